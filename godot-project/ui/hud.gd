class_name Hud
extends CanvasLayer
## The name of the place, hints for the device in use, and the menu of places.

signal place_chosen(place: Place)
## The player wants the next place (1), the last one (-1) or this one again (0).
signal stepped(by: int)
signal menu_toggled(open: bool)
signal quit_chosen

const MULTIPLAYER_SCENE := "res://multiplayer/multiplayer.tscn"
## What to do, then its key, then its gamepad button.
const HINTS: Array[Array] = [
	["Move", "WASD", "L stick"],
	["Look", "Mouse", "R stick"],
	["Jump", "Space", "A"],
	["Sprint", "Shift", "RT"],
	["Crouch", "C", "B"],
	["Zoom", "Wheel", "D-pad"],
	["Travel", "Q E", "LB RB"],
	["Restart", "R", "Back"],
	["Menu", "Esc", "Start"],
]
const KEY_STEPS: Dictionary[Key, int] = {KEY_Q: -1, KEY_R: 0, KEY_E: 1}
const PAD_STEPS: Dictionary[JoyButton, int] = {
	JOY_BUTTON_LEFT_SHOULDER: -1, JOY_BUTTON_BACK: 0, JOY_BUTTON_RIGHT_SHOULDER: 1
}

var buttons: Dictionary[Place, Button] = {}

var _place: Place
var _on_pad := false

@onready var menu: Control = %Menu
@onready var _hints: Control = %Hints


func _ready() -> void:
	_write_hints()
	(%Multiplayer as Button).visible = ResourceLoader.exists(MULTIPLAYER_SCENE)


func _input(event: InputEvent) -> void:
	var key := event as InputEventKey
	var button := event as InputEventJoypadButton
	if event is InputEventScreenTouch:
		(%Bar as Control).hide()
		(%OpenMenu as Button).show()
	if not event.is_pressed() or event.is_echo():
		return
	if key or button or event is InputEventJoypadMotion:
		(%Bar as Control).show()
		if _on_pad != (key == null):
			_on_pad = key == null
			_write_hints()
	if key and key.physical_keycode in KEY_STEPS:
		stepped.emit(KEY_STEPS[key.physical_keycode])
	elif button and button.button_index in PAD_STEPS:
		stepped.emit(PAD_STEPS[button.button_index])
	elif _toggles_menu(key, button):
		set_menu_open(not menu.visible)
		get_viewport().set_input_as_handled()
	elif button and button.button_index == JOY_BUTTON_A and menu.visible:
		_press_focused.call_deferred()
		get_viewport().set_input_as_handled()


func list(places: Array[Place]) -> void:
	for place: Place in places:
		var button := Button.new()
		button.text = place.title
		button.alignment = HORIZONTAL_ALIGNMENT_LEFT
		button.size_flags_horizontal = Control.SIZE_EXPAND_FILL
		button.pressed.connect(_choose.bind(place))
		%Places.add_child(button)
		buttons[place] = button


func show_place(place: Place) -> void:
	_place = place
	(%Title as Label).text = place.title
	(%Caption as Label).text = place.caption


func set_menu_open(open: bool) -> void:
	menu.visible = open
	if open:
		buttons[_place].grab_focus()
	menu_toggled.emit(open)


func _toggles_menu(key: InputEventKey, button: InputEventJoypadButton) -> bool:
	if key:
		return key.physical_keycode in [KEY_ESCAPE, KEY_TAB]
	var pressed := button.button_index if button else JOY_BUTTON_INVALID
	return pressed == JOY_BUTTON_START or (pressed == JOY_BUTTON_B and menu.visible)


## Godot's own `ui_accept` has no gamepad button in every version.
func _press_focused() -> void:
	var focused := get_viewport().gui_get_focus_owner() as Button
	if focused:
		focused.pressed.emit()


func _choose(place: Place) -> void:
	set_menu_open(false)
	place_chosen.emit(place)


func _write_hints() -> void:
	for old: Node in _hints.get_children():
		old.free()
	for hint: Array in HINTS:
		var cap := Label.new()
		cap.text = hint[2 if _on_pad else 1]
		cap.theme_type_variation = &"KeyCap"
		_hints.add_child(cap)
		var meaning := Label.new()
		meaning.text = hint[0] + "   "
		_hints.add_child(meaning)


func _on_multiplayer_pressed() -> void:
	get_tree().change_scene_to_file(MULTIPLAYER_SCENE)


func _on_quit_pressed() -> void:
	quit_chosen.emit()

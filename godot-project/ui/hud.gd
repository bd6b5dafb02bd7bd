class_name Hud
extends CanvasLayer
## The name of the place, the count of stars, and what to do next with the device in use.

signal restart_pressed
signal skip_pressed
signal menu_pressed

const Pointer := preload("pointer.gd")
const HINTS := (
	"{move} Move    {look} Look    {jump} Jump    {sprint} Sprint    {crouch} Crouch    "
	+ "{restart} Restart    {skip} Skip    {menu} Menu"
)
const NO_GOAL := "No stars to find here. Explore, or go on with {skip}"
const FADE_TIME := 0.3

var _place: Place
var _fade: Tween

@onready var prompt: Prompt = %Prompt
@onready var _hints: Prompt = %Hints
@onready var _curtain: ColorRect = $Curtain


func _ready() -> void:
	_hints.text = HINTS
	_use(
		Prompt.Device.TOUCH if DisplayServer.is_touchscreen_available() else Prompt.Device.KEYBOARD
	)
	set_process(OS.has_feature("web"))


## A browser gives the mouse only to a page that has been clicked.
func _process(_delta: float) -> void:
	var is_free := Input.mouse_mode != Input.MOUSE_MODE_CAPTURED
	(%ClickToLook as Control).visible = is_free and prompt.device == Prompt.Device.KEYBOARD


func _input(event: InputEvent) -> void:
	if not event.is_pressed():
		return
	var device := prompt.device
	if event is InputEventKey:
		device = Prompt.Device.KEYBOARD
	elif event is InputEventJoypadButton or event is InputEventJoypadMotion:
		device = Prompt.Device.PAD
	elif event is InputEventScreenTouch:
		device = Prompt.Device.TOUCH
	if device != prompt.device:
		_use(device)


func show_place(place: Place, score: Vector2i) -> void:
	_place = place
	(%Title as Label).text = place.title
	(%Caption as Label).text = place.caption
	(%Pointer as Pointer).place = place
	prompt.text = place.goal.prompt if place.goal else NO_GOAL
	_write_score(score)


func count_star(score: Vector2i) -> void:
	_write_score(score)
	if _place.goal:
		prompt.text = _place.goal.prompt
	create_tween().tween_property(%Icon, ^"scale", Vector2.ONE, 0.3).from(Vector2.ONE * 1.8)


## Sums the place up for `seconds`, at the end of which the view is dark if `is_leaving`.
func celebrate(seconds: float, is_leaving: bool) -> void:
	var score := _place.score()
	prompt.text = "Well done!"
	if score.x < score.y:
		prompt.text = "%d of %d stars here. {menu} brings you back" % [score.x, score.y]
	if is_leaving:
		_fade_to(1.0).set_delay(seconds - FADE_TIME)


func fade_in() -> void:
	_curtain.color.a = 1.0
	_fade_to(0.0)


## Hides the prompts while a menu is open.
func set_playing(is_playing: bool) -> void:
	(%Play as Control).visible = is_playing


func _fade_to(alpha: float) -> PropertyTweener:
	if _fade:
		_fade.kill()
	_fade = create_tween()
	return _fade.tween_property(_curtain, ^"color:a", alpha, FADE_TIME)


func _write_score(score: Vector2i) -> void:
	(%Score as Label).text = "%d / %d" % [score.x, score.y]


func _use(device: Prompt.Device) -> void:
	prompt.device = device
	_hints.device = device
	var is_touch := device == Prompt.Device.TOUCH
	(%Bar as Control).visible = not is_touch
	(%Buttons as Control).visible = is_touch
	# The thumbs have the bottom of a touch screen.
	(%Lines as BoxContainer).alignment = (
		BoxContainer.ALIGNMENT_BEGIN if is_touch else BoxContainer.ALIGNMENT_END
	)


func _on_restart_pressed() -> void:
	restart_pressed.emit()


func _on_skip_pressed() -> void:
	skip_pressed.emit()


func _on_menu_pressed() -> void:
	menu_pressed.emit()

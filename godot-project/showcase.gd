class_name Showcase
extends Node3D
## Sends the player from place to place, and brings back one who has fallen off.

## Outside every zone for this many seconds, the player is lost in space.
const LOST_AFTER := 1.5
## Longer than the audio mixer's longest buffer.
const AUDIO_DRAIN_MSEC := 250
## Q, E and the shoulder buttons travel here, so the jetpack rolls by others.
const ROLL_CONTROLS: Dictionary[StringName, Array] = {
	&"roll_left": [KEY_Z, JOY_BUTTON_DPAD_LEFT], &"roll_right": [KEY_X, JOY_BUTTON_DPAD_RIGHT]
}

var places: Array[Place] = []
var place: Place

var _adrift := 0.0

@onready var player: GravityCharacterBody3D = $Player
@onready var camera: GravityCamera3D = $Player/Camera
@onready var hud: Hud = $Hud


func _ready() -> void:
	_add_roll_actions()
	places.assign(get_tree().get_nodes_in_group(&"places"))
	hud.list(places)
	visit(places[0])
	if "--tour" in OS.get_cmdline_user_args():
		add_child(Tour.new())


func _physics_process(delta: float) -> void:
	_adrift = 0.0 if player.get_dominant_zone() or _is_in_open_space() else _adrift + delta
	if _adrift > LOST_AFTER:
		visit(place)


func visit(next: Place) -> void:
	if next != place:
		if place:
			place.left.emit()
		if place is MovePlace:
			(place as MovePlace).unequip(player)
		place = next
		if place is MovePlace:
			(place as MovePlace).equip(player)
		place.visited.emit()
	_adrift = 0.0
	player.teleport_to(place.global_transform)
	camera.distance = place.camera_distance
	camera.pitch = place.camera_pitch
	hud.show_place(place)


func quit(exit_code := 0) -> void:
	# A sound that is still playing at exit is reported as a leak, so give the mixer time to end it.
	player.get_node(^"Sounds").free()
	OS.delay_msec(AUDIO_DRAIN_MSEC)
	await get_tree().process_frame
	get_tree().quit(exit_code)


func _is_in_open_space() -> bool:
	var distance := player.global_position.distance_to(place.global_position)
	return place is MovePlace and distance < (place as MovePlace).open_space


func _add_roll_actions() -> void:
	for action: StringName in ROLL_CONTROLS:
		if not InputMap.has_action(action):
			var key := InputEventKey.new()
			key.physical_keycode = ROLL_CONTROLS[action][0]
			var button := InputEventJoypadButton.new()
			button.button_index = ROLL_CONTROLS[action][1]
			button.device = -1
			InputMap.add_action(action)
			InputMap.action_add_event(action, key)
			InputMap.action_add_event(action, button)


func _on_hud_stepped(by: int) -> void:
	visit(places[posmod(places.find(place) + by, places.size())])


func _on_hud_menu_toggled(open: bool) -> void:
	($Player/Input as GravityPlayerInput).enabled = not open

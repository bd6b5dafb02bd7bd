extends "res://tests/harness/scenario.gd"
## What the scenarios of the camera, input, animator and sounds share: a rig, and real input events.

const Film := preload("res://film/film.gd")
const PLAYER := "res://addons/gravity_controller/player.tscn"
const FIGURE := "res://addons/gravity_controller/player/figure.tscn"

var camera: GravityCamera3D
var input: GravityPlayerInput

## For each control that is held, the event that lets it go.
var _releases := {}


func _exit_tree() -> void:
	for event: InputEvent in _releases.values():
		Input.parse_input_event(event)
	Input.flush_buffered_events()


func add_camera(properties := {}, who: Variant = body) -> GravityCamera3D:
	camera = configure(GravityCamera3D.new(), properties)
	who.add_child(camera)
	camera.make_current()
	return camera


func add_input(properties := {}, who: Variant = body) -> GravityPlayerInput:
	input = configure(GravityPlayerInput.new(), properties)
	who.add_child(input)
	return input


## The addon's player scene, standing at the origin. Its sounds have scenarios of their own.
func add_player() -> void:
	var player: Node = load(PLAYER).instantiate()
	player.get_node("Sounds").free()
	body = place(player, Vector3.UP * STAND_GAP)
	camera = body.get_node("Camera")
	input = body.get_node("Input")


## Starts to measure what `camera` shows.
func film() -> Film:
	return place(Film.new(body, camera))


## Checks that a film has kept to the limits of a comfortable view.
func judge(made: Film) -> void:
	note("film", made.figures())
	equal("the film's faults", Array(made.faults()), [])


func send(event: InputEvent, properties: Dictionary) -> void:
	Input.parse_input_event(configure(event, properties))
	Input.flush_buffered_events()


func key(code: Key, pressed := true) -> void:
	_press(InputEventKey.new(), {physical_keycode = code, keycode = code}, {pressed = pressed})


func pad_button(button: JoyButton, pressed := true, device := 0) -> void:
	var which := {button_index = button, device = device}
	_press(InputEventJoypadButton.new(), which, {pressed = pressed})


func pad_axis(axis: JoyAxis, value: float, device := 0) -> void:
	_press(InputEventJoypadMotion.new(), {axis = axis, device = device}, {axis_value = value})


## `at` is in shares of the screen.
func touch(index: int, at: Vector2, pressed := true) -> void:
	_press(InputEventScreenTouch.new(), {index = index}, {position = _pixel(at), pressed = pressed})


func drag(index: int, to: Vector2) -> void:
	send(InputEventScreenDrag.new(), {index = index, position = _pixel(to)})


## The degrees by which the screen's horizon is off level, for a character with this up.
func roll(up: Vector3) -> float:
	return absf(rad_to_deg(asin(to_level(camera.global_basis.x).dot(up))))


static func degrees_between(a: Basis, b: Basis) -> float:
	return rad_to_deg(_difference(a, b))


func _press(event: InputEvent, which: Dictionary, state: Dictionary) -> void:
	_releases[event.get_class() + str(which)] = configure(event, which).duplicate()
	send(event, state)


func _pixel(share: Vector2) -> Vector2:
	return get_tree().root.get_final_transform() * (share * get_tree().root.get_visible_rect().size)

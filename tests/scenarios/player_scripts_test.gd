extends "player_fixture.gd"
## A script on one of the player's nodes takes nothing away, whichever callbacks it defines.

const CALLBACKS := """
var heard := 0
func _enter_tree() -> void: pass
func _exit_tree() -> void: pass
func _ready() -> void: pass
func _process(_delta: float) -> void: pass
func _physics_process(_delta: float) -> void: pass
func _notification(_what: int) -> void: pass
func _input(_event: InputEvent) -> void: pass
func _unhandled_key_input(_event: InputEvent) -> void: pass
func _unhandled_input(_event: InputEvent) -> void: heard += 1
"""
## What one notch of the wheel leaves of the camera's 5 m.
const AFTER_A_NOTCH := 7.0 / 1.14 - 2.0


func _scripted_player() -> void:
	ground()
	var player: Node = load(PLAYER).instantiate()
	player.get_node("Sounds").free()
	for node: Node in [player] + ["Input", "Camera", "Animator"].map(player.get_node):
		var script := GDScript.new()
		script.source_code = "extends " + node.get_class() + CALLBACKS
		script.reload()
		node.set_script(script)
	body = place(player, Vector3.UP * STAND_GAP)
	camera = body.get_node("Camera")
	input = body.get_node("Input")
	await tick(5)


func _notch() -> void:
	for pressed: bool in [true, false]:
		send(InputEventMouseButton.new(), {button_index = MOUSE_BUTTON_WHEEL_UP, pressed = pressed})


func test_the_keys_and_the_wheel_work_and_the_scripts_hear_them() -> void:
	await alone(true)
	await _scripted_player()
	_notch()
	near("distance", camera.distance, AFTER_A_NOTCH, 1e-4)
	equal("events heard", [camera.get("heard"), input.get("heard")], [2, 2])
	key(KEY_W)
	await seconds(0.3)
	near("velocity", vel(), Vector3.FORWARD * 5.0, 0.01)


func sweep_a_notch_counts_once() -> Array:
	return ["script stops listening", "added again", "duplicated"]


func test_a_notch_counts_once(after: String) -> void:
	await alone(true)
	await _scripted_player()
	match after:
		"script stops listening":
			camera.set_process_unhandled_input(false)
		"added again":
			body.remove_child(camera)
			body.add_child(camera)
		"duplicated":
			camera = camera.duplicate()
			body.add_child(camera)
	camera.make_current()
	await tick(5)
	_notch()
	near("distance", camera.distance, AFTER_A_NOTCH, 1e-4)
	equal("children that a script sees", camera.get_child_count(), 0)

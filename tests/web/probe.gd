extends Node
## An autoload for the exported showcase. It tells the scripts beside it what the player is doing,
## and draws only a few frames of each place, since a frame drawn in software takes a second.

const FRAMES_BETWEEN_REPORTS := 10
## Counted from the arrival. A portal's view is a frame behind, so more than one is drawn.
const FIRST_DRAWN_FRAME := 97
const LAST_DRAWN_FRAME := 99

var _place: Node
var _frames := 0
var _airborne_frames := 0


func _ready() -> void:
	# The tour's keys are not the user's, so the browser would refuse to lock the pointer for them.
	if "--tour" in OS.get_cmdline_user_args():
		for input: Node in get_tree().root.find_children("*", "GravityPlayerInput", true, false):
			input.set(&"capture_mouse", false)


func _process(_delta: float) -> void:
	var showcase := get_tree().current_scene
	var player: GravityCharacterBody3D = showcase.get(&"player")
	var camera: Node3D = showcase.get(&"camera")
	_frames = _frames + 1 if showcase.get(&"place") == _place else 0
	_place = showcase.get(&"place")
	_airborne_frames += int(not player.gravity_mover.is_on_floor())
	RenderingServer.render_loop_enabled = (
		_frames >= FIRST_DRAWN_FRAME and _frames <= LAST_DRAWN_FRAME
	)
	if _frames % FRAMES_BETWEEN_REPORTS == 0:
		var report := {
			place = _place.name,
			drawn = _frames == LAST_DRAWN_FRAME + 1,
			up = _to_array(player.up_direction),
			right = _to_array(camera.global_basis.x),
			speed = player.velocity.length(),
			on_floor = player.gravity_mover.is_on_floor(),
			airborne_frames = _airborne_frames,
			captured = Input.mouse_mode == Input.MOUSE_MODE_CAPTURED,
		}
		print("@probe ", JSON.stringify(report))


func _to_array(vector: Vector3) -> Array[float]:
	return [vector.x, vector.y, vector.z]

extends AnimatableBody3D
## A ship that whoever sits in its seat steers. Let go near a dock, it lands there.
##
## Nothing here moves the crew or the cargo: the zone's `carry_bodies` does.

const CRUISE_SPEED := 20.0
const CRUISE_HEIGHT := 4.0
const TURN_SPEED := 1.3
const BANK := 0.45
const DOCKING_RANGE := 16.0
## How quickly the ship follows the stick, and settles on a dock, per second.
const RESPONSE := 1.5

## The first is where it starts. All are at one height.
@export var docks: Array[Node3D] = []

var _pilot: GravityCharacterBody3D
var _dock: Node3D
## Relative to `_dock`, or to the world while there is none.
var _pose := Transform3D.IDENTITY
var _speed := 0.0
var _turn := 0.0


func _ready() -> void:
	return_home()


func _physics_process(delta: float) -> void:
	var weight := 1.0 - exp(-RESPONSE * delta)
	var stick := _stick()
	_set_dock(_dock_in_range() if stick.is_zero_approx() else null)
	_speed = lerpf(_speed, CRUISE_SPEED * maxf(-stick.z, 0.0), weight)
	_turn = lerpf(_turn, -stick.x if stick.z <= 0.0 else -signf(stick.x), 2.0 * weight)

	var heading := _pose.basis.get_euler().y + _turn * TURN_SPEED * delta
	_pose.basis = Basis.from_euler(Vector3(0.0, heading, _turn * BANK))
	_pose.origin += Vector3.FORWARD.rotated(Vector3.UP, heading) * _speed * delta
	if _dock:
		_pose.origin = _pose.origin.lerp(Vector3.ZERO, weight)
	else:
		_pose.origin.y = lerpf(_pose.origin.y, docks[0].global_position.y + CRUISE_HEIGHT, weight)
	global_transform = _dock_transform() * _pose


func return_home() -> void:
	_dock = docks[0]
	_pose = Transform3D.IDENTITY
	_speed = 0.0
	_turn = 0.0


## The pilot's steering, in the ship's axes.
func _stick() -> Vector3:
	if _pilot and _pilot.is_ability_active(&"sitting"):
		return _pilot.move_intent * global_basis
	return Vector3.ZERO


func _dock_in_range() -> Node3D:
	for dock: Node3D in docks:
		if dock == _dock or dock.global_position.distance_to(global_position) < DOCKING_RANGE:
			return dock
	return null


func _set_dock(dock: Node3D) -> void:
	if dock != _dock:
		var in_world := _dock_transform() * _pose
		_dock = dock
		_pose = _dock_transform().affine_inverse() * in_world


func _dock_transform() -> Transform3D:
	return _dock.global_transform if _dock else Transform3D.IDENTITY


func _on_seat_body_entered(body: Node3D) -> void:
	if body is GravityCharacterBody3D:
		_pilot = body

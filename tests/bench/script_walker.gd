extends CharacterBody3D
## The baseline: a lean, typed GDScript character on `move_and_slide`.
##
## It does the least that its scene allows. It is told where its planet is, so needs no Area3D. It
## feels for walls with two rays, tries a step only when blocked, and turns only when up changes.

const SPEED := 5.0
const ACCELERATION := 60.0
const GRAVITY := 9.8
const STEP_HEIGHT := 0.35
const HALF_HEIGHT := 0.9
const TURN_RATE := 10.0

var move_intent := Vector3.ZERO
var planet: Node3D
var walks_walls := false
var climbs_steps := false

var _grounded := false
var _ray := PhysicsRayQueryParameters3D.new()
var _hit := KinematicCollision3D.new()

@onready var _space := get_world_3d().direct_space_state


func _ready() -> void:
	floor_snap_length = STEP_HEIGHT
	up_direction = basis.y
	_ray.collision_mask = collision_mask


func _physics_process(delta: float) -> void:
	advance(delta)


func advance(delta: float) -> void:
	var up := up_direction
	var target := up
	if planet:
		target = planet.position.direction_to(position)
	elif walks_walls:
		target = _feel_for_up(up)
	if not target.is_equal_approx(up):
		up = target
		up_direction = up
	if not basis.y.is_equal_approx(up):
		var y := up if planet else basis.y.lerp(up, TURN_RATE * delta).normalized()
		var x := y.cross(basis.z).normalized()
		basis = Basis(x, y, x.cross(y))

	var wanted := move_intent.slide(up).normalized() * SPEED
	var walk := velocity.slide(up).move_toward(wanted, ACCELERATION * delta)
	velocity = walk if _grounded else walk + up * (velocity.dot(up) - GRAVITY * delta)
	move_and_slide()
	_grounded = is_on_floor()
	if climbs_steps and is_on_wall() and _step_up(walk * delta, up):
		velocity = walk
		_grounded = true


func save_state() -> Array:
	return [transform, velocity, up_direction, _grounded]


func load_state(state: Array) -> void:
	transform = state[0]
	velocity = state[1]
	up_direction = state[2]
	_grounded = state[3]


## A wall close ahead, else the floor, else the face under the edge just walked off.
func _feel_for_up(up: Vector3) -> Vector3:
	var ahead := move_intent.slide(up).normalized()
	var hit := _cast(position, ahead * HALF_HEIGHT * 1.1)
	if hit.is_empty():
		hit = _cast(position, -up * HALF_HEIGHT * 2.0)
	if hit.is_empty():
		hit = _cast(position - up * HALF_HEIGHT * 1.5, -ahead * HALF_HEIGHT)
	return hit.get("normal", up)


func _cast(from: Vector3, along: Vector3) -> Dictionary:
	_ray.from = from
	_ray.to = from + along
	return _space.intersect_ray(_ray)


func _step_up(motion: Vector3, up: Vector3) -> bool:
	var lift := up * STEP_HEIGHT
	var raised := transform.translated(lift)
	if test_move(raised, motion) or not test_move(raised.translated(motion), -lift, _hit):
		return false
	position += lift + motion + _hit.get_travel()
	return true

extends Area3D
## One end of a portal. A body whose centre goes in by its front, +Z, comes out of the front of
## `exit` with its speed and its view. Put it flat on a wall or a floor, and do not scale it.

const Geometry := preload("../abilities/geometry.gd")
## The opening, which the scene's rim and view are built round.
const SIZE := Vector2(1.6, 2.4)
## Going in by the front is coming out of the front: half a turn about Y.
const HALF_TURN := Transform3D(Vector3.LEFT, Vector3.UP, Vector3.FORWARD, Vector3.ZERO)
## How far in front of the opening a body is watched, in metres: three ticks of a fall at 55 m/s.
const DEPTH := 3.0

## The other end: another instance of this scene. With none, the portal is shut.
@export var exit: Area3D
## The wall or floor that the portal is on, which does not stop a body that is at the opening.
@export var surface: PhysicsBody3D
@export var color := Color(1.0, 0.55, 0.15)

## The bodies at the opening, each with the surface that it passes through.
var _opened: Dictionary[int, PhysicsBody3D] = {}


func _ready() -> void:
	var material := StandardMaterial3D.new()
	material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material.albedo_color = color
	($Frame as MeshInstance3D).material_override = material


func _exit_tree() -> void:
	for id: int in _opened.keys():
		_shut(id)


func _physics_process(_delta: float) -> void:
	var ids: Array[int] = _opened.keys()
	for near: Node3D in get_overlapping_bodies():
		if near is GravityCharacterBody3D and not near.get_instance_id() in ids:
			ids.append(near.get_instance_id())
	for id: int in ids:
		var body := instance_from_id(id) as GravityCharacterBody3D
		if body and body.is_inside_tree():
			update_body(body)
		else:
			_shut(id)


func is_open() -> bool:
	return is_instance_valid(exit) and exit.is_inside_tree() and exit.get_script() == get_script()


## Where the far side's view of this portal stands: things go from this node's axes to those.
func get_exit_transform() -> Transform3D:
	return exit.global_transform * HALF_TURN


## Sends `body` through if its last move crossed the opening. The portal calls this after every
## physics tick. Call it yourself after a restore, and after each tick that you replay.
func update_body(body: GravityCharacterBody3D) -> void:
	var now := to_local(Geometry.centre(body))
	var before := (
		now
		- body.gravity_mover.get_real_velocity() * get_physics_process_delta_time() * global_basis
	)
	if is_open() and now.z < 0.0 and before.z >= 0.0 and _is_at_opening(before):
		var far_end := exit
		_shut(body.get_instance_id())
		body.teleport_through(global_transform, get_exit_transform())
		if is_instance_valid(far_end) and is_instance_valid(body):
			far_end.call(&"_open_for", body)
	else:
		_open_for(body)


func _open_for(body: GravityCharacterBody3D) -> void:
	var id := body.get_instance_id()
	if not (is_open() and _is_at_opening(to_local(Geometry.centre(body)))):
		_shut(id)
	elif not _opened.has(id):
		_opened[id] = surface if is_instance_valid(surface) else null
		if _opened[id]:
			body.gravity_mover.add_collision_exception_with(surface)


func _shut(id: int) -> void:
	var body := instance_from_id(id) as GravityCharacterBody3D
	if body and is_instance_valid(_opened.get(id)):
		body.remove_collision_exception_with(_opened[id])
	_opened.erase(id)


func _is_at_opening(point: Vector3) -> bool:
	return (
		AABB(Vector3(-SIZE.x / 2.0, -SIZE.y / 2.0, -0.01), Vector3(SIZE.x, SIZE.y, DEPTH))
		. has_point(point)
	)

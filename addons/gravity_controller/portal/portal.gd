@tool
extends Area3D
## One end of a portal. A body that goes in by its front, +Z, comes out of the front of `exit` with
## its speed and its view. Put it flat on a wall or a floor. To resize it, scale it evenly.
##
## A character finds the portal by its group, and goes through in its own tick. This script sends
## rigid bodies through.

const Geometry := preload("../abilities/geometry.gd")
const GROUP := &"gravity_portal"
## A rigid body in this group goes through with the character that carries it, and not by itself.
const CARRIED_GROUP := &"gravity_carried"
## The opening, which the scene's rim and view are built round.
const SIZE := Vector2(1.6, 2.4)
## Going in by the front is coming out of the front: half a turn about Y.
const HALF_TURN := Transform3D(Vector3.LEFT, Vector3.UP, Vector3.FORWARD, Vector3.ZERO)
## A rigid body this near to the opening touches it, and one that overlaps its edge by this much
## fits. It comes out twice as far from the exit. This is in metres, at a scale of 1.
const TOUCH := 0.03

## The other end: another instance of this scene. With none, the portal is shut.
@export var exit: Area3D:
	set(value):
		exit = value
		_past.clear()
		update_configuration_warnings()
## The wall or floor that the portal is on. Leave it empty for a portal that stands free, whose rim
## is then solid.
@export var surface: Node3D:
	set(value):
		surface = value
		_fit_rim()
@export var color := Color(1.0, 0.55, 0.15)

## This end's transform and the exit's in the last three ticks, the latest first.
var _past: Array[Array] = []
## It leaves out all that it has found that is no loose rigid body.
var _query := PhysicsShapeQueryParameters3D.new()

@onready var _near: CollisionShape3D = $Near


func _enter_tree() -> void:
	add_to_group(GROUP)
	_past.clear()
	_fit_rim()


func _ready() -> void:
	_query.shape = _near.shape
	set_physics_process(not Engine.is_editor_hint())
	if not Engine.is_editor_hint():
		var material := StandardMaterial3D.new()
		material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
		material.albedo_color = color
		($Frame as MeshInstance3D).material_override = material


## It runs before any script has moved a ship, while rigid bodies are in step with their level.
func _physics_process(_delta: float) -> void:
	if not (is_open() and monitoring):
		_past.clear()
		return
	_past.push_front([global_transform.orthonormalized(), get_exit_transform().orthonormalized()])
	_past = _past.slice(0, 3)
	# The area's own list of overlaps is a tick old, and on a fast ship it misses what is in front.
	_query.transform = _near.global_transform
	_query.collision_mask = collision_mask
	var found: Dictionary[Node3D, bool] = {}
	for hit: Dictionary in get_world_3d().direct_space_state.intersect_shape(_query):
		if hit.collider is RigidBody3D and not hit.collider.is_ancestor_of(self):
			found[hit.collider] = true
		elif not hit.rid in _query.exclude:
			var known := _query.exclude
			known.append(hit.rid)
			_query.exclude = known
	for body: Node3D in found:
		update_body(body)


func _get_configuration_warnings() -> PackedStringArray:
	if is_inside_tree() and get_tree().edited_scene_root == self:
		return []
	if not is_instance_valid(exit):
		return ["This portal is shut. Set its Exit to another portal."]
	if not exit.has_method(&"get_exit_transform"):
		return [
			"This portal is shut, since its Exit is no portal. Choose an instance of portal.tscn."
		]
	return []


func is_open() -> bool:
	return is_instance_valid(exit) and exit.is_inside_tree() and exit.is_in_group(GROUP)


## Where the far side's view of this portal stands: things go from this node's axes to those.
func get_exit_transform() -> Transform3D:
	return exit.global_transform * HALF_TURN


## Sends a rigid body through, if it fits the opening and the next physics step would bring it
## there. The portal calls this for the bodies in front of it. A character needs no such call.
func update_body(body: Node3D) -> void:
	var rigid := body as RigidBody3D
	if not rigid or rigid.freeze or _past.size() < 3:
		return
	if rigid.is_in_group(CARRIED_GROUP) or rigid == surface:
		return
	var here: Transform3D = _past[0][0]
	var local := here.inverse() * rigid.global_transform
	var box := Geometry.bounds(rigid, local)
	var touch := TOUCH * global_basis.y.length()
	var room := SIZE / 2.0 * global_basis.y.length() + Vector2(touch, touch)
	var span := box.position.abs().max(box.end.abs())
	if span.x > room.x or span.y > room.y or box.get_center().z < 0.0:
		return
	# A shift of the origin spoils one tick's measure of the portal's own velocity, and never two.
	var latest := rigid.linear_velocity - _velocity_of_end(0, 0, local.origin)
	var earlier := rigid.linear_velocity - _velocity_of_end(0, 1, local.origin)
	var age := 1 if latest.length() > 2.0 * earlier.length() else 0
	var velocity := (earlier if age else latest) * here.basis
	if box.position.z + velocity.z * get_physics_process_delta_time() < touch:
		local.origin.z -= box.end.z + 2.0 * touch
		var carried := _velocity_of_end(1, age, local.origin)
		# It is put there last, once the exit's ship has moved too.
		_send.call_deferred(rigid.get_instance_id(), local, velocity, carried)


## Puts `item` at the portal that its carrier has just come out of, if it has come out of one.
static func bring_along(item: RigidBody3D, carrier: GravityCharacterBody3D) -> void:
	var centre := Geometry.centre(carrier)
	var travel := carrier.velocity.length() * carrier.get_physics_process_delta_time()
	for portal: Node3D in carrier.get_tree().get_nodes_in_group(GROUP):
		var size := portal.global_basis.y.length()
		var frame := portal.global_transform.orthonormalized()
		var mouth := Vector3(SIZE.x * size, SIZE.y * size, 2.0 * (travel + TOUCH * size))
		var at := centre * frame
		if (
			portal.get_world_3d() == carrier.get_world_3d()
			and AABB(-mouth / 2.0, mouth).has_point(at)
		):
			var box := Geometry.bounds(item, Transform3D(frame.basis.inverse() * item.global_basis))
			at.z += 2.0 * TOUCH * size - box.position.z
			item.global_position = frame * at
			item.linear_velocity = carrier.gravity_mover.get_real_velocity()
			item.reset_physics_interpolation()
			return


## The velocity of a point that is fixed to this end (0) or to the exit (1), `age` ticks ago.
func _velocity_of_end(end: int, age: int, point: Vector3) -> Vector3:
	var moved: Vector3 = _past[age][end] * point - _past[age + 1][end] * point
	return moved / get_physics_process_delta_time()


## `place` and `velocity` are in this end's axes, and `carried` is the exit's own velocity.
func _send(id: int, place: Transform3D, velocity: Vector3, carried: Vector3) -> void:
	var rigid := instance_from_id(id) as RigidBody3D
	if rigid and rigid.is_inside_tree() and is_inside_tree() and is_open():
		var far := get_exit_transform().orthonormalized()
		rigid.global_transform = far * place
		rigid.linear_velocity = far.basis * velocity + carried
		rigid.angular_velocity = (
			far.basis * (rigid.angular_velocity * global_basis.orthonormalized())
		)
		rigid.sleeping = false
		rigid.reset_physics_interpolation()


## A rim that is sunk in a wall would only stick out behind it. One that is under a physics body
## would collide with that body's hull or its cargo.
func _fit_rim() -> void:
	var rim := get_node_or_null(^"Rim")
	if rim and not Engine.is_editor_hint():
		var above := get_parent()
		while above and not above is PhysicsBody3D:
			above = above.get_parent()
		var stands_free := not (is_instance_valid(surface) or above)
		rim.set_deferred(
			&"process_mode", PROCESS_MODE_INHERIT if stands_free else PROCESS_MODE_DISABLED
		)

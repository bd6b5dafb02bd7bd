@tool
extends GravityAbility
## The action "carry" lifts the RigidBody3D in front overhead, and the next press throws it.
##
## The item stays a rigid body, steered by its velocity, so it never goes through a wall. Like all
## rigid bodies it is not in the body's snapshot, and a replayed tick leaves it alone.

const Geometry := preload("geometry.gd")
## The most items that are looked at for one press.
const MAX_CANDIDATES := 16
## The share of the item's error of rotation that is taken out in a tick.
const TURN_SHARE := 0.3

## How far in front of the body an item can be.
@export_range(0.0, 5.0, 0.01, "or_greater", "suffix:m") var reach := 1.0
@export_range(0.0, 100.0, 0.1, "or_greater", "suffix:kg") var max_mass := 20.0
## How far above the head the item's origin is held.
@export_range(0.0, 2.0, 0.01, "or_greater", "suffix:m") var hold_height := 0.55
@export_range(0.1, 50.0, 0.1, "or_greater", "suffix:m/s") var lift_speed := 10.0
## An item that is kept further than this from its place is dropped.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:m") var drop_distance := 3.5
## The throw's speed forward and up, on top of the body's own velocity.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var throw_speed := Vector2(8.0, 3.0)


## Keeps a body and its item from colliding. It lets go by itself if a rollback or a load ends the
## carry, since those call no `_stop`.
class Grip:
	var item: RigidBody3D
	var _item_rid: RID
	var _body: GravityCharacterBody3D
	var _ability_name: StringName

	func _init(body: GravityCharacterBody3D, held: RigidBody3D, ability_name: StringName) -> void:
		item = held
		_item_rid = held.get_rid()
		_body = body
		_ability_name = ability_name
		body.gravity_mover.add_collision_exception_with(item)
		body.get_tree().physics_frame.connect(_check)

	func release() -> void:
		# By its RID, since the item may have been freed.
		if _item_rid.is_valid() and is_instance_valid(_body):
			PhysicsServer3D.body_remove_collision_exception(_body.get_rid(), _item_rid)
		_item_rid = RID()
		item = null

	func _check() -> void:
		if is_instance_valid(_body) and not _body.is_ability_active(_ability_name):
			release()


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"carry"
	action = &"carry"
	starts_when = "on_foot and not (carry_cooldown or control_lock or rooted)"
	runs_while = "not (input or climbing or swimming or sitting)"
	timed_on_stop = {&"carry_cooldown": 0.2}


func _can_start(context: GravityAbilityContext) -> bool:
	var body := context.body
	var item := _find_item(body)
	if item:
		var turn := (body.global_basis.inverse() * item.global_basis).get_rotation_quaternion()
		context.memory = {item = item.get_path(), turn = turn}
	return item != null


func _can_continue(context: GravityAbilityContext) -> bool:
	var item := Geometry.recall(context, &"item") as RigidBody3D
	if not item or item.freeze:
		return false
	return (
		not context.fresh or item.global_position.distance_to(_place(context.body)) < drop_distance
	)


func _update(context: GravityAbilityContext) -> void:
	var body := context.body
	var item := Geometry.recall(context, &"item") as RigidBody3D
	_grip(context, item)
	if not item or not context.fresh:
		return
	# The body has yet to move in this tick, and the item is drawn a physics step later.
	var along := body.gravity_mover.get_real_velocity()
	var error := _place(body) + body.velocity * context.delta - item.global_position
	item.linear_velocity = (
		along + (error / context.delta).limit_length(lift_speed + body.velocity.length())
	)
	var wanted: Quaternion = body.global_basis.get_rotation_quaternion() * context.memory.turn
	var turn := wanted * item.global_basis.get_rotation_quaternion().inverse()
	var angle := Vector3(turn.x, turn.y, turn.z) * (2.0 if turn.w >= 0.0 else -2.0)
	item.angular_velocity = angle * TURN_SHARE / context.delta
	item.sleeping = false


func _stop(context: GravityAbilityContext) -> void:
	var body := context.body
	var item := Geometry.recall(context, &"item") as RigidBody3D
	if item and context.fresh:
		item.linear_velocity = body.gravity_mover.get_real_velocity()
		if context.is_action_held(action):
			var ahead := -body.global_basis.z
			item.linear_velocity += ahead * throw_speed.x + body.gravity_up * throw_speed.y
	_grip(context, null)
	context.memory.clear()


func _place(body: GravityCharacterBody3D) -> Vector3:
	var bounds := Geometry.bounds(body)
	return body.to_global(bounds.get_center() + Vector3.UP * (bounds.size.y / 2.0 + hold_height))


func _grip(context: GravityAbilityContext, item: RigidBody3D) -> void:
	var grip: Grip = context.local.get(&"grip")
	if grip and item and is_instance_valid(grip.item) and grip.item == item:
		return
	if grip:
		grip.release()
	context.local.grip = Grip.new(context.body, item, ability_name) if item else null


## The nearest light rigid body in front, unless a wall is between or the body stands on it.
func _find_item(body: GravityCharacterBody3D) -> RigidBody3D:
	var size := Geometry.bounds(body).size
	var centre := Geometry.centre(body)
	var box := BoxShape3D.new()
	box.size = Vector3(size.x, size.y, maxf(reach, 0.0) + size.z / 2.0)
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = box
	query.transform = Transform3D(
		body.global_basis, centre - body.global_basis.z * box.size.z / 2.0
	)
	query.transform = Geometry.to_server(body) * query.transform
	query.collision_mask = body.collision_mask
	var nearest: RigidBody3D
	var least := INF
	for hit: Dictionary in body.get_world_3d().direct_space_state.intersect_shape(
		query, MAX_CANDIDATES
	):
		var item := hit.collider as RigidBody3D
		if not item or item.freeze or item.mass > max_mass or item == body.get_floor_collider():
			continue
		var way := item.global_position * Geometry.to_server(body) - centre
		if way.length() < least and Geometry.ray(body, centre, way).get("collider", item) == item:
			nearest = item
			least = way.length()
	return nearest

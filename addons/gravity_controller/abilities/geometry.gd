extends RefCounted
## What the shipped moves ask about a body, and do to it. None of it uses a sine, whose last bit
## differs between machines, so the moves replay exactly everywhere.


## The box round the body's first collision shape, in the body's own axes.
static func bounds(body: GravityCharacterBody3D) -> AABB:
	for child: Node in body.get_children():
		var collider := child as CollisionShape3D
		if collider and collider.shape and not collider.disabled:
			var size := _size_of(collider.shape)
			return collider.transform * AABB(-size / 2.0, size)
	return AABB()


static func centre(body: GravityCharacterBody3D) -> Vector3:
	return body.global_transform * bounds(body).get_center()


## Where the body is steered along the ground, or else where it faces.
static func heading(body: GravityCharacterBody3D) -> Vector3:
	var steered := body.move_intent.slide(body.gravity_up)
	var way := -body.global_basis.z if steered.is_zero_approx() else steered
	return way.slide(body.gravity_up).normalized()


## Queries see a moving ship where the physics server has it, a tick behind its node. This takes a
## point in the ship that carries the body to where they see it. The ship is the nearest body above
## the carrying zone, as it is for the body itself.
static func to_server(body: GravityCharacterBody3D) -> Transform3D:
	for zone: GravityZone3D in body.get_zones():
		var above := zone.get_parent_node_3d() if zone.carry_bodies else null
		while above and not above is PhysicsBody3D:
			above = above.get_parent_node_3d()
		var ship := above as PhysicsBody3D
		if ship:
			return server_transform(ship.get_rid()) * ship.global_transform.affine_inverse()
	return Transform3D.IDENTITY


static func server_transform(collider: RID) -> Transform3D:
	return PhysicsServer3D.body_get_state(collider, PhysicsServer3D.BODY_STATE_TRANSFORM)


## The first thing that the body would collide with along `path`, as `intersect_ray()` returns it.
static func ray(body: GravityCharacterBody3D, from: Vector3, path: Vector3) -> Dictionary:
	var lag := to_server(body)
	var query := PhysicsRayQueryParameters3D.create(
		lag * from, lag * (from + path), body.collision_mask
	)
	query.exclude = [body.get_rid()]
	query.hit_from_inside = true
	var hit := body.get_world_3d().direct_space_state.intersect_ray(query)
	if hit:
		hit.merge({"position": hit.position * lag, "normal": hit.normal * lag.basis}, true)
	return hit


## Sets the velocity that takes the body's centre to `goal` in this tick.
static func move_to(context: GravityAbilityContext, goal: Vector3) -> void:
	var body := context.body
	body.velocity = context.get_velocity_to(goal + body.global_position - centre(body))


## Turns the body about its own up, `share` of the way toward `direction`.
static func face(body: GravityCharacterBody3D, direction: Vector3, share: float) -> void:
	var local := direction * body.global_basis
	var level := Vector2(local.x, local.z)
	if not level.is_zero_approx():
		level = level.normalized()
		var whole := (
			Quaternion(0, -level.x, 0, 1.0 - level.y)
			if level.y < 0.9999
			else Quaternion(0, 1, 0, 0)
		)
		share = minf(share, 1.0)
		turn(body, Quaternion.IDENTITY * (1.0 - share) + whole.normalized() * share)


## Turns the body about its centre. `by` is in its own axes, and need not be normalised.
static func turn(body: GravityCharacterBody3D, by: Quaternion) -> void:
	if not Vector3(by.x, by.y, by.z).is_zero_approx():
		var basis := (body.global_basis * Basis(by.normalized())).orthonormalized()
		body.global_transform = Transform3D(basis, centre(body) - basis * bounds(body).get_center())


## The node whose path is in `memory`, which cannot hold the node itself. Null if it has gone.
static func recall(context: GravityAbilityContext, key: StringName) -> Node3D:
	var node := context.body.get_node_or_null(context.memory.get(key, ^"")) as Node3D
	return node if node and node.is_inside_tree() else null


static func _size_of(shape: Shape3D) -> Vector3:
	if shape is BoxShape3D:
		return (shape as BoxShape3D).size
	if not &"radius" in shape:
		return shape.get_debug_mesh().get_aabb().size
	var width: float = 2.0 * shape.get(&"radius")
	return Vector3(width, shape.get(&"height") if &"height" in shape else width, width)

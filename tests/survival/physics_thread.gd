extends SceneTree
## With physics on its own thread, restores and asks a body outside the physics frame, while a
## rigid ship carries a crate.


func _initialize() -> void:
	await process_frame
	_add(StaticBody3D.new(), WorldBoundaryShape3D.new())
	var body := GravityCharacterBody3D.new()
	body.position.y = 1.0
	_add(body, CapsuleShape3D.new())
	var cargo := _add_ship_with_cargo()
	await _frames(20)
	var standing := body.movement_snapshot
	for i in 3:
		body.request_jump()
		await _frames(15)
		body.movement_snapshot = standing
		body.preview_move(Vector3.RIGHT)
		body.simulate_tick(0.01)
		await _frames(5)
		if not (body.gravity_mover.is_on_floor() and (body as CharacterBody3D).is_on_floor()):
			print("FAULT: the snapshot did not put it back on the floor")
	var place := cargo.get_parent_node_3d().to_local(cargo.global_position)
	if place.distance_to(Vector3.UP) > 0.05:
		print("FAULT: the cargo is at ", place)
	print("survived")
	quit()


func _add_ship_with_cargo() -> RigidBody3D:
	var ship := RigidBody3D.new()
	ship.mass = 1000.0
	ship.gravity_scale = 0.0
	ship.position.y = 50.0
	ship.linear_velocity = Vector3.RIGHT * 10.0
	_add(ship, BoxShape3D.new())
	var zone := GravityZone3D.new()
	zone.field = GravityZone3D.FIELD_DIRECTIONAL
	zone.carry_bodies = true
	var air := SphereShape3D.new()
	air.radius = 6.0
	_add(zone, air, ship)
	var drone := RigidBody3D.new()
	drone.custom_integrator = true
	drone.position.y = 3.0
	_add(drone, BoxShape3D.new(), ship)
	var cargo := RigidBody3D.new()
	cargo.position.y = 1.0
	_add(cargo, BoxShape3D.new(), ship)
	return cargo


func _add(body: Node3D, shape: Shape3D, parent: Node = root) -> void:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	parent.add_child(body)


func _frames(count: int) -> void:
	for i in count:
		await process_frame

extends "walking.gd"
## Outside zones, a body obeys Godot's own gravity as the rigid body beside it does.


func area(at: Vector3, size: float, properties: Dictionary) -> Area3D:
	var defaults := {gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE}
	return box(at, Vector3.ONE * size, configure(Area3D.new(), defaults.merged(properties, true)))


func set_world(parameter: PhysicsServer3D.AreaParameter, value: Variant) -> void:
	PhysicsServer3D.area_set_param(stage.get_world_3d().space, parameter, value)


func gravity() -> Vector3:
	return body.gravity_mover.get_gravity()


func sweep_overlapping_areas_add_up_as_the_engines_do() -> Array:
	return combine(range(1, 5), range(1, 5))


func test_overlapping_areas_add_up_as_the_engines_do(high: int, low: int) -> void:
	var sideways := {gravity_direction = Vector3.LEFT, gravity = 3.0, collision_layer = 0}
	area(Vector3.ZERO, 50.0, sideways.merged({gravity_space_override = low}))
	var point := {gravity_point = true, gravity_point_center = Vector3(0, 0, 400), priority = 1}
	point.gravity_point_unit_distance = 200.0
	area(Vector3.ZERO, 50.0, point.merged({gravity_space_override = high}))
	area(Vector3.ZERO, 50.0, {gravity = 99.0, priority = 2, collision_mask = 2})
	spawn(Vector3.ZERO, Vector3.UP, {collision_mask = 0})
	var crate: RigidBody3D = ball(
		Vector3.ZERO, 0.1, configure(RigidBody3D.new(), {collision_mask = 0})
	)
	await tick()
	var first := gravity()
	await tick(4)
	near("as the crate's", gravity(), crate.get_gravity(), 0.01)
	near("from the first tick", first, gravity(), 0.01)


func sweep_leaving_an_area_gives_the_worlds_gravity_back() -> Array:
	return combine([Vector3.DOWN * 1.6, Vector3.LEFT * 5.0, Vector3.ZERO], [false, true])


func test_leaving_an_area_gives_the_worlds_gravity_back(pull: Vector3, saved: bool) -> void:
	var room_area := area(Vector3.ZERO, 50.0, {gravity = 1.0, gravity_direction = pull})
	spawn()
	await tick(2)
	near("inside", gravity(), pull, 0.001)
	if saved:
		var json: String = body.snapshot_to_json()
		body.free()
		equal("loaded", spawn().snapshot_from_json(json), OK)
	room_area.position.x = 500.0
	await tick()
	near("outside", gravity(), Vector3.DOWN * 9.8, 0.001)


func test_a_change_to_the_world_wakes_a_body_at_rest() -> void:
	ground()
	stand()
	await seconds(1.0)
	set_world(PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR, Vector3.UP)
	await tick()
	near("turned", gravity(), Vector3.UP * 9.8, 0.001)
	set_world(PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR, Vector3.DOWN)
	await tick()
	near("turned back", gravity(), Vector3.DOWN * 9.8, 0.001)


func test_a_kept_up_wins_until_the_world_is_turned() -> void:
	spawn(Vector3.ZERO, Vector3.RIGHT)
	await tick(2)
	near("unchanged", gravity(), Vector3.LEFT * 9.8, 0.001)
	set_world(PhysicsServer3D.AREA_PARAM_GRAVITY, 2.0)
	await tick()
	near("weaker", gravity(), Vector3.LEFT * 2.0, 0.001)
	set_world(PhysicsServer3D.AREA_PARAM_GRAVITY, 9.8)
	await tick()
	near("as it was", gravity(), Vector3.LEFT * 9.8, 0.001)
	set_world(PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR, Vector3.FORWARD)
	await tick()
	near("turned", gravity(), Vector3.FORWARD * 9.8, 0.001)


func test_a_zone_wins_and_its_pull_is_kept() -> void:
	var moon := area(Vector3.ZERO, 50.0, {gravity = 1.6})
	var field: Node = directional_zone(
		Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 50.0, {pull = 4.0}
	)
	spawn()
	await tick(5)
	near("in both", gravity(), Vector3.LEFT * 4.0, 0.001)
	moon.free()
	field.position.y = 500.0
	await tick(5)
	near("in neither", gravity(), Vector3.LEFT * 4.0, 0.001)


func test_an_area_that_it_carries_does_not_pull_it() -> void:
	spawn()
	area(Vector3.ZERO, 5.0, {gravity_direction = Vector3.UP}).reparent(body)
	await tick(3)
	near("gravity", gravity(), Vector3.DOWN * 9.8, 0.001)


func test_an_ordinary_character_takes_an_areas_strength() -> void:
	area(Vector3.ZERO, 50.0, {gravity = 1.6})
	spawn(Vector3.ZERO, Vector3.UP, {alignment_enabled = false})
	await seconds(1.0)
	near("velocity", vel(), Vector3.DOWN * 1.6, 0.001)


func test_walks_round_a_planet_with_a_plain_area() -> void:
	ball(Vector3.ZERO, 5.0)
	area(Vector3.ZERO, 40.0, {gravity_point = true, gravity_point_center = Vector3.ZERO})
	stand(Vector3.UP * 5.0)
	await settle()
	for i in 200:
		drive(pos().cross(Vector3.BACK).normalized())
		await tick()
	at_most("underneath", pos().y, -5.0)
	at_most("lean", lean(pos()), 1.0)


func test_a_platforms_override_of_the_project_is_read() -> void:
	await alone()
	ProjectSettings.set_setting("physics/3d/default_gravity.pc", 2.0)
	var level: SubViewport = place(configure(SubViewport.new(), {own_world_3d = true}))
	spawn(Vector3.ZERO, Vector3.RIGHT, {gravity_outside_zones = 1}).reparent(level)
	await tick(2)
	near("gravity", gravity(), Vector3.LEFT * 2.0, 0.001)
	ProjectSettings.set_setting("physics/3d/default_gravity.pc", null)

extends "walking.gd"
## One-way grounds.


func shelf(make: String, top: float, thickness := 0.2) -> Variant:
	var collider: Node = made_block(make, Vector3(-2, top - thickness, -2), Vector3(2, top, 2))
	add_ground(collider, {one_way = true})
	return collider


func drop() -> void:
	body.set_ability_action(&"crouch", true)
	body.request_jump()
	await tick()
	body.set_ability_action(&"crouch", false)


func sweep_it_is_passed_from_the_side_and_below_and_holds_from_above() -> Array:
	return combine(SHAPES, MAKES, [0.02, 0.4])


func test_it_is_passed_from_the_side_and_below_and_holds_from_above(
	shape: String, make: String, thickness: float
) -> void:
	frame = ASKEW
	ground()
	shelf(make, 0.7, thickness)
	stand(Vector3(-4, 0, 0.3), Vector3.UP, {shape = shape_named(shape)})
	var heard := record(body, ["jumped", "landed"])
	var seen := await walk(Vector3.RIGHT, 0.9)
	near("from the side", seen.slowest, 5.0, 0.01)
	at_most("lifted", seen.high, 0.021)
	await walk(Vector3.ZERO, 0.3)
	heard.clear()
	body.request_jump()
	near("height of the jump", (await walk(Vector3.ZERO, 1.5)).high, 1.2 + GAP, 0.01)
	near("on top", feet().y, 0.7 + GAP, 0.002)
	equal("walking on top", (await walk(heading(170.0), 0.3)).airborne, 0)
	await walk(Vector3.ZERO, 0.2)
	var start := flat(pos())
	await drop()
	await seconds(1.0)
	near("dropped", feet().y, GAP, 0.002)
	at_most("pushed aside", flat(pos()).distance_to(start), 0.002)
	equal("signals", heard.names(), ["jumped", "landed", "landed"])


func sweep_a_jump_that_is_too_low_falls_back() -> Array:
	return MAKES


func test_a_jump_that_is_too_low_falls_back(make: String) -> void:
	ground()
	shelf(make, 1.35)
	stand()
	await settle()
	body.request_jump()
	near("height", (await walk(Vector3.ZERO, 1.5)).high, 1.2 + GAP, 0.01)
	near("back", feet(), Vector3.UP * GAP, 0.002)


func sweep_shelves_of_one_collider_are_climbed_and_left_one_by_one() -> Array:
	return ["shapes", "csg"]


func test_shelves_of_one_collider_are_climbed_and_left_one_by_one(make: String) -> void:
	ground()
	var rack: Node3D = place(StaticBody3D.new() if make == "shapes" else CSGCombiner3D.new())
	for top: float in [0.8, 1.6, 2.4]:
		if make == "shapes":
			box(Vector3.UP * (top - 0.05), Vector3(4, 0.1, 4), rack)
		else:
			var board := {size = Vector3(4, 0.1, 4), position = Vector3.UP * (top - 0.05)}
			rack.add_child(configure(CSGBox3D.new(), board))
			rack.use_collision = true
	add_ground(rack, {one_way = true})
	stand(Vector3(0.3, 0, 0))
	await settle()
	for top: float in [0.8, 1.6, 2.4]:
		body.request_jump()
		await seconds(1.2)
		near("up", feet(), Vector3(0.3, top + GAP, 0), 0.003)
	for top: float in [1.6, 0.8, 0.0]:
		await drop()
		await seconds(1.0)
		near("down", feet(), Vector3(0.3, top + GAP, 0), 0.003)


func sweep_it_stops_a_fall_at_any_speed() -> Array:
	return combine(MAKES, [5.0, 55.0, 400.0])


func test_it_stops_a_fall_at_any_speed(make: String, speed: float) -> void:
	shelf(make, 0.0, 0.02)
	stand(Vector3.UP * 9.3).velocity = Vector3.DOWN * speed
	await seconds(1.5)
	near("on top", feet().y, GAP, 0.002)


func sweep_a_rising_lift_picks_a_body_up() -> Array:
	return combine([true, false], [1.0, 5.0])


func test_a_rising_lift_picks_a_body_up(is_synced: bool, speed: float) -> void:
	ground()
	var lift: Node3D = configure(AnimatableBody3D.new(), {sync_to_physics = is_synced})
	add_ground(box(Vector3.DOWN * 0.53, Vector3(3, 0.2, 3), lift), {one_way = true})
	stand()
	await settle()
	for i in 60:
		lift.position.y = speed * dt * (i + 1) - 0.53
		await tick()
	await seconds(0.2)
	near("aboard", feet().y, pos(lift).y + 0.1 + GAP, 0.01)


func test_a_wall_still_blocks_a_body_that_is_inside_a_shelf() -> void:
	ground()
	shelf("box", 1.0)
	block(Vector3(1, 0, -5), Vector3(2, 3, 5))
	stand(Vector3(-4, 0, 0))
	await walk(Vector3.RIGHT, 2.0)
	near("at the wall", feet(), Vector3(1.0 - RADIUS - GAP, GAP, 0), 0.002)


func test_a_script_that_moves_the_body_passes_and_drops_by_the_label() -> void:
	ground()
	shelf("box", 0.8)
	stand().velocity = Vector3.UP * 5.0
	for height: float in [0.8, 0.0]:
		for i in 90:
			body.velocity += body.gravity_mover.get_gravity() * dt
			body.gravity_mover.move_and_slide()
			await tick()
		near("height", feet().y, height + GAP, 0.002)
		body.set_ability_label(&"drop_through", true, 0.25)


func test_crouch_and_jump_on_solid_ground_is_a_jump() -> void:
	ground()
	shelf("box", 5.0)
	stand()
	await settle()
	await drop()
	equal("state", body.movement_state, &"jumping")


func test_a_shelf_on_a_planet() -> void:
	planet(Vector3.ZERO, 8.0)
	add_ground(ball(Vector3.ZERO, 8.8), {one_way = true})
	var up := Vector3(1, -2, 2) / 3.0
	stand(up * 8.0, up)
	await settle()
	near("inside the shell", feet().length(), 8.0 + GAP, 0.003)
	body.request_jump()
	await seconds(1.5)
	equal("walking on it", (await walk(up.cross(Vector3.UP).normalized(), 1.0)).airborne, 0)
	near("on the shell", feet().length(), 8.8 + GAP, 0.003)

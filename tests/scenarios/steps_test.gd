extends "walking.gd"
## Steps up and down, ledges, and what is too high, too narrow or too low overhead to be a step.


func flight(make: String, rise: float, run: float) -> void:
	ground()
	for i in 6:
		made_block(make, Vector3(i * run, i * rise, -12), Vector3(12, (i + 1) * rise, 12))


func sweep_climbs_stairs_without_slowing() -> Array:
	return combine(SHAPES, MAKES, [[0.17, 5.0, 0.0], [0.3, 2.0, 50.0], [0.35, 8.0, 10.0]])


func test_climbs_stairs_without_slowing(shape: String, make: String, how: Array) -> void:
	frame = ASKEW
	flight(make, how[0], 0.4)
	stand(
		Vector3(-2, 0, -4),
		Vector3.UP,
		{shape = shape_named(shape), profile = {walk_speed = how[1]}}
	)
	await settle()
	var seen := await walk(heading(how[2]), 5.5 / how[1] / heading(how[2]).x)
	near("height", feet().y, 6 * how[0] + GAP, 0.01)
	equal("airborne", seen.airborne, 0)
	at_least("slowest", seen.slowest, 0.95 * how[1])
	at_most("fastest", seen.fastest, 1.05 * how[1])


func sweep_keeps_to_stairs_going_down() -> Array:
	return combine(SHAPES, MAKES, [[0.17, 8.0], [0.33, 1.5]])


func test_keeps_to_stairs_going_down(shape: String, make: String, how: Array) -> void:
	frame = SIDEWAYS
	flight(make, how[0], 0.3)
	var options := {shape = shape_named(shape), profile = {walk_speed = how[1]}}
	stand(Vector3(3, 6 * how[0], 0), Vector3.UP, options)
	await settle()
	var seen := await walk(heading(170.0), 5.0 / how[1])
	near("height", feet().y, GAP, 0.01)
	equal("airborne", seen.airborne, 0)
	at_most("fastest", seen.fastest, 1.05 * how[1])


func sweep_step_height_is_the_limit() -> Array:
	return combine(["capsule", "box"], MAKES, [0.15, 0.6], [3.0, 12.0])


func test_step_height_is_the_limit(shape: String, make: String, limit: float, speed: float) -> void:
	ground()
	made_block(make, Vector3(0, 0, -2), Vector3(30, limit, 2))
	made_block(make, Vector3(0, 0, 4), Vector3(30, limit + 0.03, 8))
	var options := {
		shape = shape_named(shape), floor_step_height = limit, profile = {walk_speed = speed}
	}
	stand(Vector3(-2, 0, 0), Vector3.UP, options)
	var refused: Variant = stand(Vector3(-2, 0, 6), Vector3.UP, options)
	await settle()
	drive(Vector3.RIGHT, refused)
	await walk(Vector3.RIGHT, 1.5)
	near("at the limit", feet().y, limit + GAP, 0.005)
	near("over the limit", feet(refused).y, GAP, 0.005)


func sweep_takes_a_step_while_leaning_on_a_wall() -> Array:
	return combine(["capsule", "cylinder"], MAKES, [UPRIGHT, ASKEW])


func test_takes_a_step_while_leaning_on_a_wall(
	shape: String, make: String, at: Transform3D
) -> void:
	frame = at
	ground()
	made_block(make, Vector3(-5, 0, 0), Vector3(15, 3, 1))
	made_block(make, Vector3(2, 0, -4), Vector3(15, 0.25, 0))
	stand(Vector3(-1, 0, -0.45), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	var seen := await walk(heading(20.0), 1.5)
	near("height", feet().y, 0.25 + GAP, 0.005)
	near("off the wall", pos().z, -RADIUS - GAP, 0.01)
	at_least("slowest", seen.slowest, 0.85 * 5.0 * heading(20.0).x)
	equal("airborne", seen.airborne, 0)


func sweep_creeps_up_a_step_from_rest_at_240_hz() -> Array:
	return combine(["capsule", "box"], MAKES)


func test_creeps_up_a_step_from_rest_at_240_hz(shape: String, make: String) -> void:
	await alone()
	Engine.physics_ticks_per_second = 240
	ground()
	made_block(make, Vector3(0, 0, -4), Vector3(8, 0.3, 4))
	stand(
		Vector3(-0.6, 0, 0), Vector3.UP, {shape = shape_named(shape), profile = {walk_speed = 0.5}}
	)
	body.floor_step_height = 0.0
	await walk(Vector3.RIGHT, 0.8)
	body.floor_step_height = 0.35
	near("at rest below", (await walk(Vector3.ZERO, 0.2)).high, GAP, 0.005)
	equal("airborne", (await walk(Vector3.RIGHT, 1.5)).airborne, 0)
	near("height", feet().y, 0.3 + GAP, 0.005)


func sweep_refuses_what_is_no_step() -> Array:
	return combine(["capsule", "box"], MAKES, ["ledge", "ladder", "rail", "low roof", "table"])


func test_refuses_what_is_no_step(shape: String, make: String, what: String) -> void:
	ground()
	match what:
		"ledge":
			made_block(make, Vector3(0, 0, -4), Vector3(4, 0.25, 4))
			made_block(make, Vector3(0.1, 0, -4), Vector3(4, 3, 4))
		"ladder":
			for i in 10:
				made_block(make, Vector3(i * 0.08, i * 0.16, -4), Vector3(4, (i + 1) * 0.16, 4))
		"rail":
			made_block(make, Vector3(0, 0, -4), Vector3(0.06, 0.3, 4))
		"low roof":
			made_block(make, Vector3(0, 0, -4), Vector3(4, 0.25, 4))
			made_block(make, Vector3(-4, 1.95, -4), Vector3(4, 3, 4))
		"table":
			made_block(make, Vector3(0, 0.6, -4), Vector3(4, 0.7, 4))
	stand(Vector3(-2, 0, 0), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	var seen := await walk(Vector3.RIGHT, 1.5)
	at_most("rise", seen.high, 2.0 * GAP)
	between("stopped at", pos().x, -0.42, -0.25)
	expect("on a wall", body.gravity_mover.is_on_wall())
	at_most("jitter", (await walk(Vector3.RIGHT, 0.5)).path, 0.002)


func sweep_steps_up_a_bevel() -> Array:
	return combine(["capsule", "cylinder"], [50.0, 70.0], [1.0, 5.0])


func test_steps_up_a_bevel(shape: String, degrees: float, speed: float) -> void:
	ground()
	var points := []
	for z: float in [-4.0, 4.0]:
		var top := Vector3(0.3 / tan(deg_to_rad(degrees)), 0.3, z)
		points += [Vector3(0, 0, z), top, Vector3(12, 0.3, z), Vector3(12, 0, z)]
	hull(points)
	stand(
		Vector3(-1, 0, 0), Vector3.UP, {shape = shape_named(shape), profile = {walk_speed = speed}}
	)
	await settle()
	var seen := await walk(Vector3.RIGHT, 2.0)
	near("height", feet().y, 0.3 + GAP, 0.005)
	equal("airborne", seen.airborne, 0)


func sweep_crosses_rocks() -> Array:
	return combine(["capsule", "cylinder"], [1, 2, 3, 4], [2.0, 5.0])


func test_crosses_rocks(shape: String, layout: int, speed: float) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = layout
	ground()
	for i in 40:
		var points := []
		for j in 12:
			var out := Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU)
			var height := 0.0 if j < 6 else 0.15 if j == 6 else random.randf_range(0.05, 0.15)
			points.append(out * random.randf_range(0.05, 0.3 - height) + Vector3.UP * height)
		hull(points, Vector3(random.randf_range(0, 8), 0, random.randf_range(-0.8, 0.8)))
	stand(
		Vector3(-1.5, 0, 0),
		Vector3.UP,
		{shape = shape_named(shape), profile = {walk_speed = speed}}
	)
	await settle()
	var seen := await walk(Vector3.RIGHT, 12.0 / speed)
	at_least("covered", pos().x, 9.0)
	between("highest", seen.high, 0.1, 0.25)
	equal("airborne", seen.airborne, 0)


func sweep_falls_off_a_ledge_deeper_than_the_snap() -> Array:
	return combine(["capsule", "box"], [0.5, 5.0])


func test_falls_off_a_ledge_deeper_than_the_snap(shape: String, speed: float) -> void:
	ground()
	block(Vector3(-4, 0, -4), Vector3(0, 0.6, 4))
	stand(
		Vector3(-0.5, 0.6, 0),
		Vector3.UP,
		{shape = shape_named(shape), profile = {walk_speed = speed}}
	)
	await settle()
	var heard := record(body, ["left_floor", "landed"])
	drive(Vector3.RIGHT)
	await until("left", func(): return not body.gravity_mover.is_on_floor())
	# A round foot rolls over the edge as far as the steepest floor.
	at_least("height on leaving", feet().y, 0.6 - RADIUS * (1.0 - cos(PI / 4.0)) - 0.08)
	await seconds(1.0)
	equal("signals", heard.names(), ["left_floor", "landed"])


func sweep_announces_each_step_once() -> Array:
	return combine(["capsule", "box"], [1.0, 5.0])


func test_announces_each_step_once(shape: String, speed: float) -> void:
	ground()
	block(Vector3(0, 0, -4), Vector3(2, 0.25, 4))
	ramp(Vector3(4, 0, 0), 30.0)
	stand(
		Vector3(-1, 0, 0), Vector3.UP, {shape = shape_named(shape), profile = {walk_speed = speed}}
	)
	await settle()
	var heard := record(body, ["floor_stepped"])
	await walk(Vector3.RIGHT, 7.0 / speed)
	if equal("steps", heard.count("floor_stepped"), 2):
		near("up", heard.all("floor_stepped")[0][0], 0.25, 0.02)
		near("down", heard.all("floor_stepped")[1][0], -0.25, 0.02)


func test_relative_lengths_follow_the_height() -> void:
	ground()
	block(Vector3(0, 0, -4), Vector3(12, 0.5, 4))
	stand(Vector3(-1, 0, 0), Vector3.UP, {floor_relative_lengths = true, floor_step_height = 0.3})
	await settle()
	await walk(Vector3.RIGHT, 1.0)
	near("height", feet().y, 0.5 + GAP, 0.005)


func test_stands_still_on_the_edge_of_a_step() -> void:
	frame = ASKEW
	flight("box", 0.3, 0.5)
	stand(Vector3(-1, 0, 0), Vector3.UP, {profile = {walk_speed = 0.5}})
	drive(Vector3.RIGHT)
	await until("half way up", func(): return feet().y > 0.12)
	await walk(Vector3.ZERO, 0.1)
	var seen := await walk(Vector3.ZERO, 2.0)
	equal("path", seen.path, 0.0)
	equal("airborne", seen.airborne, 0)
	near("floor normal", to_level(body.gravity_mover.get_floor_normal()), Vector3.UP, 0.001)

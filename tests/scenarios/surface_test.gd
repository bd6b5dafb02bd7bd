extends "walking.gd"
## Walking on whatever is underfoot.

const ALIGNED := {align_to_surface = true}


## Holds "forward" in the XY plane until it has stood on each face in turn.
func tour(faces: Array, length: float, speed := 5.0) -> void:
	await settle()
	var seen := {airborne = 0, turn = 0.0, veer = 0.0, ticks = 0}
	var allowed := 1.3 * length / speed / dt + 20.0
	while faces and seen.ticks < 2.0 * allowed:
		var before := up_of()
		drive(before.cross(Vector3.BACK).normalized())
		await tick()
		seen.ticks += 1
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.turn = maxf(seen.turn, lean(before))
		seen.veer = maxf(seen.veer, absf(pos().z))
		if lean(faces[0]) < 10.0:
			faces = faces.slice(1)
	at_most("faces left", faces.size(), 0)
	at_most("ticks", seen.ticks, allowed)
	at_most("airborne", seen.airborne, 0)
	at_most("degrees a second", seen.turn / dt, 1200.0)
	at_most("veer", seen.veer, 0.1)


func sweep_goes_round_the_inside_of_a_room() -> Array:
	return combine(SHAPES, [2.0, 8.0])


func test_goes_round_the_inside_of_a_room(shape: String, speed: float) -> void:
	frame = ASKEW
	room(Vector3.ONE * 8.0)
	stand(
		Vector3.DOWN * 4.0,
		Vector3.UP,
		ALIGNED.merged({shape = shape_named(shape), profile = {walk_speed = speed}})
	)
	await tour([Vector3.LEFT, Vector3.DOWN, Vector3.RIGHT, Vector3.UP], 30.0, speed)


func sweep_goes_round_the_outside_of_a_plate() -> Array:
	return combine(["capsule", "sphere", "box"], MAKES, [0.05, 0.3, 6.0], [1.5, 8.0])


func test_goes_round_the_outside_of_a_plate(
	shape: String, make: String, thickness: float, speed: float
) -> void:
	frame = SIDEWAYS
	made_block(make, Vector3(-3, -thickness, -3), Vector3(3, 0, 3))
	stand(
		Vector3.ZERO,
		Vector3.UP,
		ALIGNED.merged({shape = shape_named(shape), profile = {walk_speed = speed}})
	)
	await tour([Vector3.DOWN, Vector3.UP], 12.0 + 2.0 * thickness + TAU * 0.9, speed)


func test_goes_round_an_edge_at_20_hz() -> void:
	await alone()
	Engine.physics_ticks_per_second = 20
	box(Vector3.DOWN * 3.0, Vector3.ONE * 6.0)
	stand(Vector3.ZERO, Vector3.UP, ALIGNED)
	await tour([Vector3.RIGHT, Vector3.DOWN, Vector3.LEFT, Vector3.UP], 24.0 + TAU * 0.9)


func test_takes_an_acute_corner() -> void:
	ground()
	ramp(Vector3(4, 0, 0), 125.0, 20.0)
	stand(Vector3(-2, 0, 0), Vector3.UP, ALIGNED)
	await tour([Vector3.UP.rotated(Vector3.BACK, deg_to_rad(125.0))], 8.0)


func sweep_stairs_stay_stairs() -> Array:
	return combine([0.1, 0.3], [1.0, -1.0])


func test_stairs_stay_stairs(rise: float, way: float) -> void:
	ground()
	stairs(Vector3.ZERO, 6, rise, 0.4)
	block(Vector3(2.4, 0, -5), Vector3(12, 6 * rise, 5))
	stand(Vector3(-3, 0, 0) if way > 0 else Vector3(5, 6 * rise, 0), Vector3.UP, ALIGNED)
	await settle()
	var most := 0.0
	drive(Vector3.RIGHT * way)
	for i in 90:
		await tick()
		most = maxf(most, lean())
	at_most("lean", most, 2.0)
	near("height", feet().y, maxf(way, 0.0) * 6 * rise + GAP, 0.005)


func test_rough_ground_neither_throws_nor_shakes_it() -> void:
	var random := RandomNumberGenerator.new()
	random.seed = 3
	sheet(
		30, 80, func(u, v): return Vector3(v * 32 - 2, random.randf_range(-0.08, 0.08), u * 12 - 6)
	)
	stand(Vector3.UP * 0.1, Vector3.UP, ALIGNED)
	await settle()
	var seen := {airborne = 0, lean = 0.0, turn = 0.0}
	drive(Vector3.RIGHT)
	for i in 300:
		var before := up_of()
		await tick()
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.lean = maxf(seen.lean, lean())
		seen.turn = maxf(seen.turn, lean(before))
	equal("airborne", seen.airborne, 0)
	at_most("lean", seen.lean, 12.0)
	at_most("turn in a tick", seen.turn, 5.0)
	at_least("covered", pos().x, 23.0)


func test_walking_beside_a_wall_does_not_lean() -> void:
	room(Vector3(40, 6, 6))
	stand(Vector3(-15, -3, 1.5), Vector3.UP, ALIGNED)
	await seconds(1.0)
	await walk(heading(10.0), 3.0)
	expect("beside the wall", body.gravity_mover.is_on_wall())
	at_most("lean", lean(), 0.1)


func test_layers_outside_the_mask_block_and_never_turn_it() -> void:
	ground()
	block(Vector3(3, 0, -5), Vector3(4, 5, 5)).collision_layer = 2
	stand(Vector3.ZERO, Vector3.UP, ALIGNED.merged({collision_mask = 3, surface_mask = 1}))
	await walk(Vector3.RIGHT, 2.0)
	at_most("lean", lean(), 0.1)
	near("blocked", pos().x, 3.0 - RADIUS - GAP, 0.003)


func test_a_jump_on_the_ceiling_comes_back_to_it() -> void:
	room(Vector3.ONE * 20.0)
	stand(Vector3.UP * 10.0, Vector3.DOWN, ALIGNED)
	await settle()
	body.request_jump()
	near("lowest", (await walk(Vector3.ZERO, 1.2)).low, 10.0 - GAP - 1.2, 0.01)
	expect("back", body.gravity_mover.is_on_floor())


func test_the_sweep_gives_the_normal_within_its_reach() -> void:
	frame = ASKEW
	spawn(Vector3.UP * 6.0)
	await tick()
	equal("with nothing near", body.sweep_surface_normal(), Vector3.ZERO)
	ramp(Vector3(-10, -3, 0), 20.0, 20.0, 20.0)
	await tick()
	near(
		"normal",
		to_level(body.sweep_surface_normal()),
		Vector3.UP.rotated(Vector3.BACK, PI / 9.0),
		0.001
	)
	body.surface_reach = 2.0
	equal("out of reach", body.sweep_surface_normal(), Vector3.ZERO)


## Only the three front feelers reach a wall 0.7 m ahead, and three outer and one or two inner rays
## start inside it and find the floor under it.
func test_the_sweep_weighs_a_wall_ahead_as_its_pattern_says() -> void:
	ground()
	block(Vector3(-5, 0, -3), Vector3(5, 5, -0.7))
	stand()
	await settle()
	var wall := 8.0 * (1.0 + 2.0 * (0.625 + 0.375 * cos(TAU / 9.0)))
	var level := 1.0 + 24.0 * 0.625
	near("normal", body.sweep_surface_normal(), Vector3(0, level, wall).normalized(), 0.002)


func sweep_a_helpless_wall_walker_falls() -> Array:
	return [&"dead", &"falling_down"]


func test_a_helpless_wall_walker_falls(ability: StringName) -> void:
	ground()
	block(Vector3(-20, 0, -3.5), Vector3(20, 40, -2.5))
	stand(Vector3.ZERO, Vector3.UP, {align_to_surface = true})
	for i in 150:
		await tick()
		drive(facing())
	drive(Vector3.ZERO)
	at_least("climbed", pos().y, 8.0)
	body.start_ability(ability)
	await seconds(3.0)
	near("on the ground", feet().y, GAP, 0.01)


func sweep_a_runner_keeps_its_speed_through_a_corner() -> Array:
	return combine([0.0, 3.0, 9.0], [10.0, 25.0], [0.0, 0.05, 0.11])


func test_a_runner_keeps_its_speed_through_a_corner(
	least: float, speed: float, start: float
) -> void:
	ground()
	block(Vector3(-20, 0, -13), Vector3(20, 60, -12))
	var options := {
		align_to_surface = true, surface_min_speed = least, profile = {walk_speed = speed}
	}
	stand(Vector3.BACK * start, Vector3.UP, options)
	await settle()
	var slowest := INF
	for i in 120:
		drive(facing())
		await tick()
		slowest = minf(slowest, vel().length() if i > 28 else INF)
	at_least("slowest", slowest, speed * 0.9)
	at_least("height", pos().y, 6.0)


func test_a_runner_that_is_too_slow_stops_at_a_corner() -> void:
	ground()
	block(Vector3(-20, 0, -4), Vector3(20, 40, -3))
	stand(Vector3.ZERO, Vector3.UP, {align_to_surface = true, surface_min_speed = 8.0})
	await walk(Vector3.FORWARD, 2.0)
	near("velocity", vel(), Vector3.ZERO, 0.01)
	at_most("height", pos().y, 1.0)

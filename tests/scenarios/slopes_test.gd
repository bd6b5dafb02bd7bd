extends "walking.gd"
## Climbing, standing, slipping and sliding on slopes, and wedges between them.


func sweep_climbs_at_its_speed_along_the_slope() -> Array:
	return combine(SHAPES, [15.0, 45.0])


func test_climbs_at_its_speed_along_the_slope(shape: String, degrees: float) -> void:
	frame = ASKEW
	ground()
	ramp(Vector3.ZERO, degrees, 20.0)
	stand(Vector3(-1, 0, 0), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	var first := await walk(Vector3.RIGHT, 0.8)
	var seen := await walk(Vector3.RIGHT, 1.0)
	near("path", seen.path, 5.0, 0.05)
	equal("airborne", first.airborne + seen.airborne, 0)
	near("floor angle", rad_to_deg(body.gravity_mover.get_floor_angle()), degrees, 0.2)


func test_without_constant_speed_a_slope_slows_it() -> void:
	ramp(Vector3.ZERO, 30.0, 20.0)
	stand(Vector3(2, 1.3, 0), Vector3.UP, {floor_constant_speed = false})
	await walk(Vector3.RIGHT, 0.6)
	near("path", (await walk(Vector3.RIGHT, 1.0)).path, 5.0 * cos(PI / 6.0), 0.05)


func test_crossing_a_slope_keeps_the_heading() -> void:
	frame = UPSIDE_DOWN
	ramp(Vector3.ZERO, 40.0, 20.0, 30.0)
	stand(Vector3(2, 1.9, 0))
	await settle()
	var start := pos()
	await walk(heading(55.0), 1.5)
	near("heading", flat(pos() - start).normalized(), heading(55.0), 0.002)


func sweep_pressing_into_a_steep_ramp_does_nothing() -> Array:
	return combine(SHAPES, MAKES, [47.0, 60.0])


func test_pressing_into_a_steep_ramp_does_nothing(
	shape: String, make: String, degrees: float
) -> void:
	ground()
	var slant := Transform3D(Basis(Vector3.BACK, deg_to_rad(degrees)))
	made(make, slant.translated_local(Vector3(2, -0.5, 0)), Vector3(8, 1, 10))
	stand(Vector3(-1.5, 0, 0), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	var arriving := await walk(Vector3.RIGHT, 1.0)
	var heard := record(body)
	var seen := await walk(Vector3.RIGHT, 5.0)
	at_most("lift", maxf(arriving.high, seen.high), GAP + 0.002)
	at_most("jitter", seen.path, 0.005)
	equal("signals", heard.names(), [])
	between("clearance", clearance(), -0.005, 0.02)


func sweep_jumping_does_not_climb_a_steep_slope() -> Array:
	return [46.5, 60.0]


func test_jumping_does_not_climb_a_steep_slope(degrees: float) -> void:
	ground()
	ramp(Vector3.ZERO, degrees, 20.0)
	stand(Vector3(-3, 0, 0), Vector3.UP, {profile = {walk_speed = 10.0}})
	var highest := 0.0
	for i in 30:
		body.request_jump()
		highest = maxf(highest, (await walk(Vector3.RIGHT, 0.2)).high)
	between("highest", highest, 1.1, 1.25)


func test_slides_down_a_steep_slope_as_gravity_says() -> void:
	ramp(Vector3.ZERO, 60.0, 40.0)
	spawn(Vector3(15, 15 * sqrt(3.0) + 1.35, 0))
	await seconds(0.5)
	var speed := vel().length()
	await seconds(1.0)
	near("gain", vel().length() - speed, 9.8 * sin(PI / 3.0), 0.1)
	expect("on a wall only", body.gravity_mover.is_on_wall_only())


func sweep_stands_still_from_the_moment_it_lands() -> Array:
	return combine(SHAPES, [20.0, 44.0])


func test_stands_still_from_the_moment_it_lands(shape: String, degrees: float) -> void:
	frame = ASKEW
	ramp(Vector3.ZERO, degrees)
	stand(Vector3(3, 6, 0), Vector3.UP, {shape = shape_named(shape)})
	await until("landed", body.gravity_mover.is_on_floor)
	await tick(3)
	near("where it fell", flat(pos()), Vector3(3, 0, 0), 0.002)
	equal("path", (await walk(Vector3.ZERO, 2.0)).path, 0.0)


func test_slips_beyond_the_slide_angle_and_still_climbs() -> void:
	ramp(Vector3.ZERO, 35.0, 40.0)
	stand(Vector3(20, 14.15, 0), Vector3.UP, {floor_slide_angle = deg_to_rad(30.0)})
	await until("landed", body.gravity_mover.is_on_floor)
	var seen := await walk(Vector3.ZERO, 1.0)
	near("slipped", seen.path, 0.5 * 9.8 * sin(deg_to_rad(35.0)), 0.15)
	equal("airborne", seen.airborne, 0)
	await walk(Vector3.RIGHT, 1.0)
	var height := feet().y
	await walk(Vector3.RIGHT, 1.0)
	near("climbed", feet().y - height, 5.0 * sin(deg_to_rad(35.0)), 0.05)


func sweep_walks_along_a_ditch() -> Array:
	return ["capsule", "sphere", "cylinder"]


func test_walks_along_a_ditch(shape: String) -> void:
	frame = ASKEW
	ramp(Vector3.ZERO, 60.0, 5.0, 30.0)
	ramp(Vector3(-2.5, 2.5 * sqrt(3.0), 0), -60.0, 5.0, 30.0)
	spawn(Vector3(0.3, 3, 0), Vector3.UP, {shape = shape_named(shape)})
	await seconds(1.5)
	equal("at rest", (await walk(Vector3.ZERO, 0.5)).path, 0.0)
	var seen := await walk(heading(80.0), 1.5)
	equal("airborne", seen.airborne, 0)
	at_most("bob", seen.high - seen.low, 0.005)
	at_least("covered", pos().z, 6.5)


func test_stops_where_a_ramp_meets_the_ceiling() -> void:
	ground()
	ramp(Vector3.ZERO, 20.0)
	block(Vector3(-5, 2.8, -5), Vector3(10, 4, 5))
	stand(Vector3(-1, 0, 0))
	await walk(Vector3.RIGHT, 1.5)
	at_most("jitter", (await walk(Vector3.RIGHT, 1.0)).path, 0.002)
	near("head", feet().y + HEIGHT, 2.8 - GAP, 0.003)
	expect(
		"on floor and ceiling",
		body.gravity_mover.is_on_floor() and body.gravity_mover.is_on_ceiling()
	)
	at_least("backs out", (await walk(Vector3.LEFT, 0.5)).path, 2.0)

extends "walking.gd"
## The label `stop_at_ledges`.


func sneak(spot := Vector3.ZERO, options := {}) -> void:
	stand(spot, Vector3.UP, options).set_ability_label(&"stop_at_ledges", true)
	await settle()


func sweep_it_stops_at_a_brink_and_slides_along_it() -> Array:
	return combine(SHAPES, MAKES, [0.0, 30.0, 70.0])


func test_it_stops_at_a_brink_and_slides_along_it(
	shape: String, make: String, degrees: float
) -> void:
	frame = ASKEW
	made_block(make, Vector3(-5, -1, -5), Vector3(1, 0, 30))
	await sneak(Vector3.ZERO, {shape = shape_named(shape)})
	var seen := await walk(heading(degrees), 1.5)
	equal("ticks in the air", seen.airborne, 0)
	near("at the brink", pos().x, 1.0, 0.03)
	at_least("height", seen.low, -0.02)
	# It slides as it would along a wall.
	near("velocity", vel(), Vector3.BACK * 5.0 * heading(degrees).z, 0.1)
	await walk(Vector3.LEFT, 0.5)
	at_most("walks back", pos().x, -1.0)


func sweep_no_random_walk_falls_off() -> Array:
	return combine(["capsule", "box"], range(6))


## A table with a round wing, a beam, and a wall that turns a runner toward the drop.
func test_no_random_walk_falls_off(shape: String, from_seed: int) -> void:
	frame = FRAMES[from_seed % 4]
	block(Vector3(-2, -1, -2), Vector3(2, 0, 2))
	solid(cylinder_shape(1.5, 1.0), Vector3(2.5, -0.5, 0))
	block(Vector3(-0.1, -1, 2), Vector3(0.1, 0, 5))
	box(Transform3D(Basis(Vector3.UP, 0.6), Vector3(-1.5, 1, -1)), Vector3(3, 2, 0.2))
	await sneak(
		Vector3.ZERO, {shape = shape_named(shape), profile = {walk_speed = 3.0 + 4.0 * from_seed}}
	)
	var random := RandomNumberGenerator.new()
	random.seed = from_seed
	var total := {airborne = 0, path = 0.0}
	for i in 25:
		var seen := await walk(heading(random.randf() * 360.0), random.randf_range(0.1, 0.9))
		total = {airborne = total.airborne + seen.airborne, path = total.path + seen.path}
	equal("ticks in the air", total.airborne, 0)
	at_least("metres walked", total.path, 15.0)


func sweep_what_can_be_walked_down_is_no_ledge() -> Array:
	return combine(["capsule", "box"], ["stairs", "ramp", "planks"])


func test_what_can_be_walked_down_is_no_ledge(shape: String, way: String) -> void:
	var top := 0.0 if way == "planks" else 2.7
	block(Vector3(-20, -1, -5), Vector3(0, 0, 5))
	block(Vector3(3, top - 1, -5), Vector3(9, top, 5))
	match way:
		"stairs":
			stairs(Vector3(0.3, 0, 0), 9, 0.3, 0.3)
			block(Vector3(0, -1, -5), Vector3(3, 0, 5))
		"ramp":
			ramp(Vector3.ZERO, rad_to_deg(atan(0.9)), Vector2(3, 2.7).length())
		"planks":
			for i in 6:
				block(Vector3(0.5 * i + 0.1, -0.1, -5), Vector3(0.5 * i + 0.5, 0, 5))
	await sneak(Vector3(4, top, 0), {shape = shape_named(shape)})
	await walk(heading(165.0), 2.0)
	at_most("down", pos().x, -3.0)
	await walk(heading(0.0), 2.6)
	at_least("and up again", pos().x, 4.0)


func test_a_drop_just_over_the_step_height_is_a_ledge_and_a_jump_clears_it() -> void:
	ground()
	block(Vector3(-5, 0, -5), Vector3(1, 0.4, 5))
	await sneak(Vector3.UP * 0.4)
	await walk(Vector3.RIGHT, 1.0)
	near("stopped", feet(), Vector3(1, 0.4, 0), 0.02)
	body.request_jump()
	await seconds(1.5)
	near("jumped down", feet().y, GAP, 0.002)


func test_a_body_that_hangs_over_the_brink_goes_no_further_and_can_come_back() -> void:
	block(Vector3(-5, -1, -5), Vector3(0, 0, 5))
	await sneak(Vector3(0.2, 0, 0))
	equal("ticks in the air", (await walk(heading(20.0), 1.0)).airborne, 0)
	at_most("overhang", pos().x, 0.21)
	await walk(Vector3.LEFT, 0.5)
	at_most("back", pos().x, -1.5)


func test_it_falls_when_the_floor_goes() -> void:
	var floor_block: Node = ground()
	await sneak()
	drive(Vector3.RIGHT)
	await tick(5)
	floor_block.collision_layer = 0
	await seconds(0.5)
	at_most("height", feet().y, -0.8)


func test_an_ability_keeps_a_dash_on_a_tower_on_a_planet() -> void:
	planet(Vector3.ZERO, 8.0)
	var tower := Transform3D(upright(Vector3.LEFT), Vector3.LEFT * 9.0)
	box(tower, Vector3(3, 2, 3))
	var dash: Resource = load("res://addons/gravity_controller/abilities/dash.tres").duplicate()
	stand(Vector3.LEFT * 10.0, Vector3.LEFT).add_ability(dash)
	dash.labels = ["stop_at_ledges"]
	dash.exit_speed = 0.0
	await settle()
	body.set_ability_action(&"dash", true)
	equal("ticks in the air", (await walk(Vector3.ZERO, 1.0)).airborne, 0)
	between("at the brink", -pos().z, 1.4, 1.7)

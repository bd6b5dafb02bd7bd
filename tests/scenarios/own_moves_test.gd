extends "walking.gd"
## Scripts that aim a body with look_at(), or move it with move_and_collide().


func sweep_aiming_leaves_gravity_alone() -> Array:
	return combine(FRAMES, [0.0, 0.9], ["gravity", "world"], [3.0, -0.5])


func test_aiming_leaves_gravity_alone(
	at: Transform3D, origin: float, hint: String, y: float
) -> void:
	frame = at
	ground()
	stand(Vector3.ZERO, Vector3.UP, {shape_offset = Vector3.UP * origin})
	await settle()
	var post := pos()
	var up := to_world(Vector3.UP)
	var turned := 0.0
	for i in 120:
		body.look_at(frame * Vector3(2.5, y, 0.7), up if hint == "gravity" else Vector3.UP)
		await tick()
		turned = maxf(turned, body.gravity_up.distance_to(up))
	at_most("gravity turned", turned, 0.0001)
	await seconds(2.0)
	at_most("upright again", lean(), 0.01)
	near("at its post", pos(), post, 0.05)


func test_aiming_leaves_the_gravity_of_a_script_that_slides_alone() -> void:
	spawn()
	for i in 30:
		await tick()
		body.look_at(body.global_position + Vector3(5, 5, 0))
		body.gravity_mover.move_and_slide()
	near("gravity", body.gravity_mover.get_gravity(), Vector3.DOWN * 9.8, 0.001)


func test_aiming_a_new_body_leaves_gravity_alone() -> void:
	spawn(Vector3(4, 5, 6)).look_at(Vector3.ZERO)
	await tick(2)
	near("gravity", body.gravity_up, Vector3.UP, 0.0001)


func sweep_turning_it_over_sets_its_up() -> Array:
	return combine([PI / 2.0, PI, -PI], [1, 7, 30])


func test_turning_it_over_sets_its_up(pitch: float, ticks: int) -> void:
	spawn()
	await tick()
	for i in ticks:
		body.basis = Basis(Vector3.RIGHT, pitch * (i + 1) / ticks)
		await tick()
	near("gravity", body.gravity_up, Vector3.UP.rotated(Vector3.RIGHT, pitch), 0.001)


func test_a_respawn_sets_its_up() -> void:
	spawn()
	await tick()
	body.transform = Transform3D(Basis(Vector3.RIGHT, 0.5), Vector3.RIGHT * 10.0)
	await tick()
	near("gravity", body.gravity_up, Vector3.UP.rotated(Vector3.RIGHT, 0.5), 0.0001)


func sweep_move_and_collide_moves_it_once() -> Array:
	# Without the stock names, only a move by `velocity` can be recognised.
	var hears_calls := OS.get_environment("GRAVITY_CONTROLLER_STOCK_NAMES") != "0"
	return [true, false] if hears_calls else [true]


func test_move_and_collide_moves_it_once(sets_velocity: bool) -> void:
	directional_zone(Vector3.ZERO, Vector3.BACK, Vector3.ONE * 100.0, {pull = 3.0})
	var source := "extends GravityCharacterBody3D\nvar own := Vector3.RIGHT * 3.0\n"
	source += "func _physics_process(delta: float) -> void:\n"
	source += "\tvelocity = own\n" if sets_velocity else ""
	source += "\tmove_and_collide(own * delta)\n"
	spawn(Vector3.ZERO, Vector3.UP, {script = script_from(source)})
	await tick(2)
	var start := pos()
	await seconds(1.0)
	near("moved", pos() - start, Vector3.RIGHT * 3.0, 0.001)
	near("zones still act", body.gravity_mover.get_gravity(), Vector3.FORWARD * 3.0, 0.001)
	body.set_physics_process(false)
	await seconds(0.5)
	near("stays when the script stops", pos() - start, Vector3.RIGHT * 3.0, 0.001)
	drive(Vector3.ZERO)
	await seconds(0.5)
	at_most("falls once it is steered", pos().z, -0.3)


func test_move_and_collide_only_nudges_a_body_that_is_steered() -> void:
	ground()
	stand()
	await walk(Vector3.RIGHT, 0.5)
	var start := pos()
	for i in 60:
		body.move_and_collide(Vector3.BACK * dt)
		await tick()
	near("moved", flat(pos() - start), Vector3(5, 0, 1), 0.01)


func test_one_move_and_collide_does_not_stop_a_fall() -> void:
	spawn()
	await tick(5)
	body.move_and_collide(Vector3.RIGHT)
	await seconds(1.0)
	at_most("height", pos().y, -4.9)

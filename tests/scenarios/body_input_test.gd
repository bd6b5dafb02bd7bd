extends "walking.gd"
## Bad input to the body: one message, the last good state, and the game goes on.

const NOWHERE := Vector3(NAN, 0, 0)


func sweep_a_bad_property_is_refused_once() -> Array:
	return [
		["align_smoothing", NAN],
		["gravity_scale", INF],
		["floor_step_height", -1.0],
		["push_mass", NAN],
		["align_flip_axis", 7],
		["stop_direction", NOWHERE],
		["move_intent", NOWHERE],
		["look_intent", Vector3.INF],
		["local_velocity", NOWHERE],
		["gravity_up", Vector3.ZERO],
		["velocity", NOWHERE],
	]


func test_a_bad_property_is_refused_once(property: String, value: Variant) -> void:
	expect_message('GravityCharacterBody3D": %s was given' % property)
	ground()
	stand()
	await settle()
	var good: Variant = body.get(property)
	for i in 2:
		body.set(property, value)
		await tick()
	equal("kept", body.get(property), good)
	near("walks on", (await walk(Vector3.RIGHT, 0.5)).fastest, 5.0, 0.01)


func sweep_a_bad_argument_is_refused() -> Array:
	return [
		["simulate_tick", [-0.1], "delta was given"],
		["simulate_tick", [NAN], "delta was given"],
		["reset_gravity", [Vector3.ZERO], "reset_gravity() was given"],
		["preview_move", [NOWHERE], "preview_move() was given"],
		["teleport_to", [Transform3D(Basis.IDENTITY, NOWHERE)], "teleport_to() was given"],
		["register_zone", [null], "register_zone() was given null"],
		["get_slide_collision", [9], "get_slide_collision() was given 9"],
	]


func test_a_bad_argument_is_refused(method: String, arguments: Array, message: String) -> void:
	expect_message(message)
	ground()
	stand()
	await settle()
	var before: Transform3D = body.transform
	(body.gravity_mover if body.gravity_mover.has_method(method) else body).callv(method, arguments)
	await tick()
	equal("transform", body.transform, before)
	near("walks on", (await walk(Vector3.RIGHT, 0.5)).fastest, 5.0, 0.01)


func sweep_waits_for_a_usable_shape() -> Array:
	return [
		["none", "Add a CollisionShape3D"], ["disabled", "Enable one"], ["plane", "Use a capsule"]
	]


func test_waits_for_a_usable_shape(fault: String, message: String) -> void:
	expect_message(message)
	spawn(Vector3.ZERO, Vector3.UP, {shape = null})
	if fault == "disabled":
		_add_shape(body, sphere_shape(0.5)).disabled = true
	elif fault == "plane":
		_add_shape(body, SeparationRayShape3D.new())
	await tick(10)
	equal("waits", pos(), Vector3.ZERO)
	_add_shape(body, capsule_shape(RADIUS, HEIGHT))
	await tick(10)
	at_most("falls", pos().y, -0.1)


func test_a_scaled_body_runs_at_scale_one() -> void:
	expect_message("It is scaled")
	ground()
	stand()
	await settle()
	body.scale = Vector3.ONE * 2.0
	await tick(2)
	near("scale", body.scale, Vector3.ONE, 0.0001)
	near("height", pos().y, 0.9 + GAP, 0.002)


func test_a_script_up_that_is_not_finite_is_no_answer() -> void:
	expect_message("_get_gravity_up() returned")
	var source := "extends GravityCharacterBody3D\nfunc _get_gravity_up(_up): return Vector3.INF"
	spawn(Vector3.ZERO, Vector3.RIGHT, {script = script_from(source)})
	await tick(5)
	near("up", body.gravity_up, Vector3.RIGHT, 0.0001)


func sweep_a_handler_may_get_rid_of_the_body() -> Array:
	return combine(["landed", "contact_made", "movement_state_changed"], ["queue_free", "remove"])


func test_a_handler_may_get_rid_of_the_body(signal_name: String, how: String) -> void:
	ground()
	var doomed: Node = stand()
	var other: Variant = stand(Vector3(3, 1, 0))
	var handler := func(_a = null, _b = null):
		if how == "remove":
			stage.remove_child(doomed)
		doomed.queue_free()
	doomed.connect(signal_name, handler, CONNECT_ONE_SHOT)
	await seconds(1.0)
	expect("freed", not is_instance_valid(doomed))
	expect("the other landed", other.gravity_mover.is_on_floor())


func test_a_handler_may_free_another_body_or_move_this_one() -> void:
	ground()
	stand()
	var other: Node = stand(Vector3(3, 0, 0))
	var handler := func(_speed, _height):
		other.free()
		body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(9, 2, 0)))
		body.simulate_tick(0.1)
	body.landed.connect(handler, CONNECT_ONE_SHOT)
	await settle()
	near("place", pos(), Vector3(9, 2.0 - 0.5 * 9.8 * 0.01, 0), 0.0001)


func test_a_handler_that_frees_the_body_at_once_is_refused_by_godot() -> void:
	expect_message("Object is locked and can't be freed")
	expect_message("Attempted to free a locked object")
	ground()
	var doomed: Node = stand()
	doomed.landed.connect(func(_speed, _height): doomed.free())
	await settle()
	near("walks on", (await walk(Vector3.RIGHT, 0.5)).fastest, 5.0, 0.01)


func test_a_transform_that_is_not_finite_is_put_back() -> void:
	expect_message("Its transform was set to NAN")
	ground()
	stand()
	await settle()
	var good: Transform3D = body.transform
	body.position.x = NAN
	await tick(2)
	equal("transform", body.transform, good)

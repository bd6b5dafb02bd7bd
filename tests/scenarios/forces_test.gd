extends "walking.gd"
## Forces, impulses, wind, currents and the blows of rigid bodies.

const ADDON := "res://addons/gravity_controller/"
const MASS := 80.0
const FADE_TIME := 0.25


func scene(file: String, at: Variant, properties := {}) -> Variant:
	return place(configure(load(ADDON + file + ".tscn").instantiate(), properties), at)


## Pushes the body in each tick, and returns its real velocity at the end.
func blow(acceleration: Vector3, duration: float) -> Vector3:
	for i in roundi(duration / dt):
		body.gravity_mover.apply_force(to_world(acceleration) * MASS)
		await tick()
	return to_level(body.gravity_mover.get_real_velocity())


func boulder(at: Vector3, mass: float, radius: float, velocity: Vector3) -> RigidBody3D:
	var properties := {mass = mass, linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE}
	var rock: RigidBody3D = ball(at, radius, configure(RigidBody3D.new(), properties))
	rock.linear_velocity = velocity
	return rock


func sweep_a_steady_force_gives_a_steady_drift() -> Array:
	return combine([1.0, 0.5], [0.0, -1.0])


func test_a_steady_force_gives_a_steady_drift(grip: float, steering: float) -> void:
	frame = ASKEW
	add_ground(ground(), {modify_grip = grip})
	stand()
	await seconds(1.0)
	drive(Vector3.RIGHT * steering)
	var wanted := Vector3.RIGHT * (20.0 * FADE_TIME / grip + 5.0 * steering)
	near("drift", await blow(Vector3.RIGHT * 20.0, 3.5), wanted, 0.02)
	near("own velocity", vel(), Vector3.RIGHT * 5.0 * steering, 0.001)
	drive(Vector3.ZERO)
	await seconds(5.0)
	equal("at rest", body.gravity_mover.get_real_velocity(), Vector3.ZERO)


func test_a_force_lifts_a_body_only_if_it_is_more_than_its_weight() -> void:
	ground()
	var heard := record(stand(), ["left_floor"])
	await settle()
	await blow(Vector3.UP * 9.5, 0.5)
	equal("times off the floor", heard.count("left_floor"), 0)
	await blow(Vector3.UP * 13.8, 1.0)
	near("lifted by (F - mg) / m", feet().y, GAP + 4.0 / 2.0, 0.005)


func test_an_upward_impulse_is_not_cut_short_by_letting_go_of_jump() -> void:
	ground()
	stand()
	await settle()
	body.set_ability_action(&"jump", true)
	await tick(5)
	var top := feet().y + pow(vel().y + 3.0, 2.0) / 19.6
	body.gravity_mover.apply_impulse(Vector3.UP * 3.0 * MASS)
	body.set_ability_action(&"jump", false)
	near("height", (await walk(Vector3.ZERO, 2.0)).high, top, 0.01)


func test_with_no_gravity_a_force_gives_momentum_that_can_be_braked() -> void:
	spawn(Vector3.ZERO, Vector3.UP, {gravity_scale = 0.0, push_mass = 40.0})
	await blow(Vector3(1, 2, 0), 1.0)
	near("place", pos(), Vector3(1, 2, 0), 0.001)
	body.gravity_mover.apply_impulse(Vector3.DOWN * 160.0)
	await tick()
	near("velocity", vel(), Vector3.RIGHT * 2.0, 0.001)
	drive(Vector3.LEFT)
	await seconds(1.0)
	near("braked", vel(), Vector3.LEFT * 5.0, 0.001)


func test_a_wall_takes_the_drift_away() -> void:
	add_ground(ground(), {modify_grip = 0.0})
	var wall: Node = block(Vector3(1, 0, -50), Vector3(2, 3, 50))
	stand()
	await settle()
	body.gravity_mover.apply_impulse(Vector3(8, 0, 2) * MASS)
	await seconds(0.5)
	wall.free()
	await seconds(0.5)
	near("velocity", body.gravity_mover.get_real_velocity(), Vector3.BACK * 2.0, 0.001)


func test_a_drift_follows_a_planet_of_ice() -> void:
	add_ground(ball(Vector3.ZERO, 6.0), {modify_grip = 0.0})
	point_zone(Vector3.ZERO, 20.0)
	stand(Vector3.UP * 6.0)
	await settle()
	body.gravity_mover.apply_impulse(Vector3(6, 0.2, 0) * MASS)
	var seen := await walk(Vector3.ZERO, 8.0)
	equal("ticks in the air", seen.airborne, 0)
	near("path", seen.path, 48.0, 0.1)


func test_a_body_that_its_script_moves_is_blown_too() -> void:
	ground()
	scene("wind", Vector3.ZERO, {size = Vector3.ONE * 40.0, strength = 4.0})
	stand()
	for i in 120:
		body.gravity_mover.apply_force(Vector3.RIGHT * 8.0 * MASS)
		body.velocity = Vector3.DOWN
		body.gravity_mover.move_and_slide()
		await tick()
	near("drift", body.gravity_mover.get_real_velocity(), Vector3(2, 0, -1), 0.01)


func sweep_a_body_that_holds_on_is_not_blown_away() -> Array:
	return ["climbing", "sitting", "hanging"]


func test_a_body_that_holds_on_is_not_blown_away(state: String) -> void:
	ground()
	block(Vector3(-5, 0, -3), Vector3(5, 2.8, -0.6))
	stand().add_ability(load(ADDON + "abilities/ledge_grab.tres"))
	await settle()
	if state == "hanging":
		body.request_jump()
	else:
		scene(
			"ladder" if state == "climbing" else "seat",
			Vector3(0, 0, -0.6 if state == "climbing" else 0.0)
		)
	drive(Vector3.FORWARD)
	await until(state, func() -> bool: return body.movement_state == state)
	drive(Vector3.ZERO)
	await seconds(0.5)
	var start := pos()
	await blow(Vector3(20, 0, 20), 2.0)
	near("moved", pos(), start, 0.002)
	body.request_jump()
	await tick(2)
	at_most("speed that it had saved up", absf(body.gravity_mover.get_real_velocity().x), 0.1)


func test_forces_that_wait_for_a_tick_are_saved() -> void:
	ground()
	stand()
	await settle()
	await blow(Vector3.RIGHT * 9.0, 0.2)
	body.gravity_mover.apply_impulse(Vector3.BACK * 300.0)
	body.gravity_mover.apply_force(Vector3.LEFT * 9000.0)
	var saved: String = body.snapshot_to_json()
	await seconds(0.5)
	var later: PackedByteArray = body.movement_snapshot
	body.snapshot_from_json(saved)
	await seconds(0.5)
	equal("replayed", body.movement_snapshot, later)


func test_a_hard_impulse_knocks_a_body_down_and_a_teleport_ends_it() -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {profile = {knockdown_speed = 6.0}})
	await settle()
	for case: Array in [[5.0, &"idle"], [7.0, &"falling_down"]]:
		body.gravity_mover.apply_impulse(Vector3.RIGHT * case[0] * MASS)
		await tick(2)
		equal("state", body.movement_state, case[1])
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3.UP))
	await settle()
	near("after a teleport", flat(pos()), Vector3.ZERO, 0.0001)


func test_bad_forces_are_refused_once() -> void:
	expect_message("apply_force() was given (NaN")
	expect_message("apply_impulse() was given (inf")
	expect_message("too much for a push_mass of 0 kg")
	ground()
	stand()
	await settle()
	for i in 3:
		body.gravity_mover.apply_force(Vector3(NAN, 0, 0))
		body.gravity_mover.apply_impulse(Vector3(INF, 0, 0))
		body.push_mass = 0.0
		body.gravity_mover.apply_impulse(Vector3.RIGHT)
		await tick()
	near("place", flat(pos()), Vector3.ZERO, 0.0)


func test_a_disabled_body_saves_up_no_force() -> void:
	ground()
	stand()
	await settle()
	body.process_mode = Node.PROCESS_MODE_DISABLED
	await blow(Vector3.RIGHT * 20.0, 0.5)
	body.process_mode = Node.PROCESS_MODE_INHERIT
	await settle()
	near("place", flat(pos()), Vector3.ZERO, 0.0001)


func test_a_planets_sea_flows_round_it() -> void:
	planet(Vector3.ZERO, 8.0)
	scene("water", Vector3.ZERO, {shape = 1, radius = 12.0, current = 2.0})
	stand(Vector3.BACK * 10.7, Vector3.BACK)
	await seconds(2.0)
	var seen := await walk(Vector3.ZERO, 10.0)
	equal("state", body.movement_state, &"swimming")
	near("path", seen.path, 20.0, 0.2)
	near("afloat", feet().length(), 12.0 - 0.72 * HEIGHT, 0.1)
	near("on the equator", pos().y, 0.0, 0.01)


func test_the_scenes_are_sized_one_by_one_and_refuse_bad_values() -> void:
	expect_message("height was given -1")
	expect_message("size was given", 3)
	expect_message("current was given nan")
	expect_message("strength was given inf")
	var ladder: Area3D = scene("ladder", Vector3.ZERO)
	var twin: Area3D = place(ladder.duplicate())
	configure(ladder, {height = 7.0}).height = -1.0
	equal("heights", [collider_of(ladder).shape.size.y, collider_of(twin).shape.size.y], [7.0, 3.0])
	equal("parts", twin.get_child_count(true), ladder.get_child_count(true))
	scene("seat", Vector3.ZERO, {size = Vector3(1, 0, 1)})
	scene("water", Vector3.ZERO, {size = Vector3(1, NAN, 1), current = NAN})
	equal("wind", scene("wind", Vector3.ZERO, {size = -Vector3.ONE, strength = INF}).strength, 8.0)


func sweep_a_blow_keeps_its_momentum() -> Array:
	return combine([2.0, 80.0, 2000.0], [3.0, 40.0], [0.0, 0.5])


func test_a_blow_keeps_its_momentum(mass: float, speed: float, bounce: float) -> void:
	spawn(
		Vector3.ZERO, Vector3.UP, {gravity_scale = 0.0, profile = {pushed_by_rigid_bodies = true}}
	)
	var rock := boulder(Vector3.LEFT * 3.0, mass, 0.5, Vector3.RIGHT * speed)
	rock.gravity_scale = 0.0
	rock.physics_material_override = configure(PhysicsMaterial.new(), {bounce = bounce})
	await seconds(1.2)
	var own: float = body.gravity_mover.get_real_velocity().x
	near("momentum", (MASS * own + mass * rock.linear_velocity.x) / (mass * speed), 1.0, 0.01)
	near("parting speed", own - rock.linear_velocity.x, bounce * speed, 0.02 * speed)


func sweep_a_rolling_boulder_carries_a_body_along() -> Array:
	return combine([0.5, 1.5], [true, false])


func test_a_rolling_boulder_carries_a_body_along(radius: float, is_pushed: bool) -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {profile = {pushed_by_rigid_bodies = is_pushed}})
	await seconds(1.0)
	var rock := boulder(Vector3(-3, radius, 0), 2000.0, radius, Vector3.RIGHT * 6.0)
	rock.angular_velocity = Vector3.FORWARD * 6.0 / radius
	await seconds(1.2)
	if is_pushed:
		between("the boulder's speed", rock.linear_velocity.x, 4.8, 5.8)
		at_least("carried", pos().x, 4.0)
		at_least("clear of it", pos().x - pos(rock).x, radius)
	else:
		at_most("carried", pos().x, 1.0)


func test_a_boulder_does_not_push_a_body_through_a_wall() -> void:
	ground()
	block(Vector3(2, 0, -5), Vector3(2.1, 3, 5))
	stand(Vector3.ZERO, Vector3.UP, {profile = {pushed_by_rigid_bodies = true}})
	var rock := boulder(Vector3(-3, 1, 0), 2000.0, 1.0, Vector3.RIGHT * 8.0)
	await seconds(3.0)
	between("the body", pos().x, 1.0, 2.0 - RADIUS + 0.1)
	at_most("the boulder", pos(rock).x, 0.7)


func test_a_body_that_can_be_pushed_still_pushes_as_any_other() -> void:
	ground()
	var crates := [0.0, 5.0].map(
		func(z):
			return box(Vector3(2, 0.5, z), Vector3.ONE, configure(RigidBody3D.new(), {mass = 20.0}))
	)
	drive(Vector3.RIGHT, stand())
	drive(
		Vector3.RIGHT,
		stand(Vector3.BACK * 5.0, Vector3.UP, {profile = {pushed_by_rigid_bodies = true}})
	)
	await seconds(1.5)
	at_least("pushed", pos(crates[0]).x, 4.0)
	near("alike", pos(crates[1]).x, pos(crates[0]).x, 0.1)


func sweep_a_jump_in_space_kicks_no_crate() -> Array:
	return ["teleport", "load"]


func test_a_jump_in_space_kicks_no_crate(way: String) -> void:
	ground()
	var crate: RigidBody3D = box(Vector3(0.91, 0.5, 0), Vector3.ONE, RigidBody3D.new())
	crate.can_sleep = false
	stand()
	await settle()
	if way == "teleport":
		body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(5, 0.905, 0)))
	else:
		body.snapshot_from_json('{"position": [5, 0.905, 0]}')
	await settle()
	near("crate", pos(crate), Vector3(0.91, 0.5, 0), 0.03)

extends "moves_fixture.gd"
## The jetpack: thrust, turning, matching a velocity, and the camera's handover.

const THRUST := 14.0


func sweep_thrust_is_newtons() -> Array:
	return [UPRIGHT, ASKEW]


func test_thrust_is_newtons(at: Transform3D) -> void:
	await _begin(at)
	drive(Vector3(0.6, 0, -0.8))
	body.set_ability_action(&"jump", true)
	await seconds(1.0)
	near("a t", vel(), Vector3(0.6, 1, -0.8) * THRUST, 0.01)
	drive(Vector3.ZERO)
	body.set_ability_action(&"jump", false)
	body.set_ability_action(&"crouch", true)
	await seconds(1.0)
	body.set_ability_action(&"crouch", false)
	await seconds(1.0)
	near("it coasts", vel(), Vector3(0.6, 0, -0.8) * THRUST, 0.01)


func test_it_rolls_about_its_centre_and_turns_to_the_view() -> void:
	await _begin(ASKEW, {shape_offset = Vector3.UP * 0.9})
	var centre := pos(collider_of())
	body.set_ability_action(&"roll_left", true)
	await seconds(1.0)
	body.set_ability_action(&"roll_left", false)
	near("a quarter turn in a second", up_of(), Vector3.LEFT, 0.001)
	var way := Vector3(2, 3, 6) / 7.0
	body.look_intent = to_world(way)
	await seconds(1.5)
	near("facing", facing(), way, 0.002)
	near("centre", pos(collider_of()), centre, 0.001)


func test_view_loops_the_loop_and_holds_still_when_let_go() -> void:
	await alone(true)
	await _begin(ASKEW)
	add_input()
	add_camera({pitch = 0.0})
	await frames(5)
	for i in 120:
		camera.orbit(Vector2(0, PI / 120.0))
		await frames()
	await frames(60)
	near("half a loop", facing(camera), Vector3.BACK, 0.002)
	near("upside down", up_of(camera), Vector3.DOWN, 0.002)
	near("the body has followed", up_of(), Vector3.DOWN, 0.002)


func test_free_view_goes_through_a_portal() -> void:
	await _begin(UPRIGHT)
	add_camera({pitch = 0.0})
	await frames(5)
	body.teleport_through(Transform3D.IDENTITY, ASKEW)
	await frames(5)
	near("view", camera.global_basis, ASKEW.basis, 0.002)


func test_a_held_jump_turns_into_a_climb_under_gravity() -> void:
	frame = ASKEW
	ground()
	stand().add_ability(ability("jetpack"))
	await tick(10)
	body.set_ability_action(&"jump", true)
	await until("takes over", func(): return body.movement_state == &"flying")
	near("at the top of the jump", feet().y, 1.2, 0.02)
	var rise := vel().y
	await seconds(1.0)
	near("thrust less gravity", vel().y - rise, THRUST - GRAVITY, 0.01)
	body.set_ability_action(&"jump", false)
	await until("lands", func(): return body.movement_state == &"idle")


func test_flight_replays() -> void:
	await _begin(ASKEW)
	deck(Vector3(2, 0, 1))
	platform.get_child(0).position.y -= 6.0
	directional_zone(Vector3.DOWN * 6.0, Vector3.UP, Vector3(80, 6, 80))
	var act := func(i: int) -> void:
		body.look_intent = to_world(Vector3(1, -0.5, i / 50.0))
		drive(Vector3.DOWN if i < 50 else Vector3.ZERO)
		body.set_ability_action(&"roll_right", i < 30)
		body.set_ability_action(&"match_velocity", i > 20 and i < 30)
	equal("states", await check_replay(120, act), [&"flying", &"running", &"idle"])


func test_matching_a_moon_that_swings_replays() -> void:
	await _begin(ASKEW)
	var field: GravityZone3D = point_zone(Vector3.DOWN * 20.0, 100.0, {pull = 1.0})
	var act := func(i: int) -> void:
		field.global_position = frame * Vector3(5.0 * sin(i * dt), -20, 0)
		GravityCharacterBody3D.rollback_sync_node(field)
		body.set_ability_action(&"match_velocity", true)
	await check_replay(90, act)
	near("velocity", vel(), Vector3.RIGHT * 5.0 * cos(88 * dt), 0.2)


func sweep_level_with_a_moving_moon() -> Array:
	return [UPRIGHT, ASKEW]


## By keys: match the moon's velocity, thrust toward it head first, and fall the rest of the way.
func test_level_with_a_moving_moon(at: Transform3D) -> void:
	await alone(true)
	await _begin(at)
	platform = place(configure(AnimatableBody3D.new(), {sync_to_physics = false}))
	platform_velocity = Vector3(7, 0, 0)
	var centre := Vector3(-1.9, -5, -25)
	ball(centre, 8.0, platform)
	var field: GravityZone3D = point_zone(centre, 16.0, {pull = 4.0})
	field.reparent(platform)
	field.add_to_group(&"gravity_target")
	add_input()
	add_camera({pitch = 0.0})
	await ride(5)
	key(KEY_F)
	var ticks := await ride_until(
		"matched", func(): return vel().distance_to(platform_velocity) < 0.01
	)
	near("7 m/s at 14 m/s²", ticks * dt, 0.5, 2.0 * dt)
	key(KEY_F, false)
	key(KEY_W)
	await ride(30)
	key(KEY_W, false)
	near("closing speed", vel() - platform_velocity, Vector3.FORWARD * 7.0, 0.25)
	var energy := (vel() - platform_velocity).length_squared() + 2.0 * 4.0 * (16.0 - 8.9)
	var view := {basis = camera.global_basis, turn = 0.0, speed = 0.0}
	var watch := func() -> bool:
		view.turn = maxf(view.turn, degrees_between(view.basis, camera.global_basis))
		view.basis = camera.global_basis
		if not body.gravity_mover.is_on_floor():
			view.speed = (vel() - platform_velocity).length()
		return body.gravity_mover.is_on_floor()
	await ride_until("lands", watch)
	near("speed from the energy", view.speed, sqrt(energy), 0.2)
	for i in 90:
		await ride()
		watch.call()
	at_most("the view's greatest turn in a frame", view.turn, 3.0)
	var up := (pos() - pos(field)).normalized()
	equal("state", body.movement_state, &"idle")
	at_most("lean", lean(up), 1.0)
	at_most("roll", roll(up), 1.0)


func _begin(at: Transform3D, options := {}) -> void:
	frame = at
	var outside := {gravity_outside_zones = GravityCharacterBody3D.OUTSIDE_ZONES_NONE}
	spawn(Vector3.ZERO, Vector3.UP, options.merged(outside)).add_ability(ability("jetpack"))
	await tick(2)


func test_it_turns_freely_in_a_zone_with_no_pull() -> void:
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 50.0, {pull = 0.0})
	spawn().add_ability(load("res://addons/gravity_controller/abilities/jetpack.tres"))
	body.look_intent = Vector3(0, 0.8, -0.6)
	await seconds(2.0)
	near("facing", facing(), Vector3(0, 0.8, -0.6), 0.002)

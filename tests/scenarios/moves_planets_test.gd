extends "moves_fixture.gd"
## The moves of a planet-hopping platformer, each in a turned level and on a moving platform.

const MOVES := ["ledge_grab", "ground_pound", "long_jump", "carry", "path_launch"]
const LEDGE := 2.6
const SITES := [
	[UPRIGHT, Vector3.ZERO],
	[ASKEW, Vector3.ZERO],
	[ASKEW, Vector3(3, 1, 2)],
	[UPSIDE_DOWN, Vector3(-4, -1, 0)],
	[SIDEWAYS, Vector3(50, 10, -30)],
]
## A platform faster than this is a ship, whose zone carries what is in it.
const SHIP_SPEED := 20.0


func sweep_ledge_is_caught_and_climbed() -> Array:
	return SITES


func test_ledge_is_caught_and_climbed(at: Transform3D, velocity: Vector3) -> void:
	await _hang(at, velocity)
	drive(Vector3.ZERO)
	await ride(60)
	near("hangs with its head at the lip", on_deck(feet()), Vector3(0.57, LEDGE - HEIGHT, 0), 0.08)
	near("faces the wall", facing(), Vector3.RIGHT, 0.01)
	var heard := record(body, ["jumped"])
	tap(&"jump")
	var ticks := await ride_until("lands", body.gravity_mover.is_on_floor)
	near("2.66 m at 5 m/s", ticks * dt, 0.53, 0.12)
	await ride(20)
	near("on top", on_deck(feet()).y, LEDGE, 0.02)
	between("just past the lip", on_deck(feet()).x, 1.3, 2.0)
	equal("jumps", heard.count("jumped"), 0)


func test_steering_away_lets_go_of_a_ledge() -> void:
	await _hang(ASKEW, Vector3.ZERO)
	drive(Vector3.LEFT)
	await ride(40)
	near("on the ground", feet().y, 0.0, 0.02)


func test_ledge_with_no_room_on_it_is_not_climbed() -> void:
	await _hang(ASKEW, Vector3.ZERO)
	block(Vector3(1, LEDGE + 1, -5), Vector3(6, LEDGE + 2, 5))
	await ride(90)
	equal("state", body.movement_state, &"hanging")


func test_ledge_that_is_freed_drops_the_body() -> void:
	await _hang(ASKEW, Vector3.ZERO)
	platform.free()
	await tick(2)
	equal("state", body.movement_state, &"freefall")


func sweep_rigid_body_is_a_ledge_only_if_it_is_heavy() -> Array:
	return [[50.0, false], [5000.0, true]]


func test_rigid_body_is_a_ledge_only_if_it_is_heavy(mass: float, is_caught: bool) -> void:
	await _begin(UPRIGHT)
	block(Vector3(1, 0, -2), Vector3(4, LEDGE, 2), configure(RigidBody3D.new(), {mass = mass}))
	var heard := record(body, ["ability_started"])
	drive(Vector3.RIGHT)
	body.request_jump()
	await ride(80)
	equal("is caught", [&"ledge_grab"] in heard.all("ability_started"), is_caught)


func test_wall_with_no_ledge_starts_nothing() -> void:
	await _begin(ASKEW)
	block(Vector3(1, 0, -5), Vector3(6, 9, 5))
	var heard := record(body, ["ability_started"])
	drive(Vector3.RIGHT)
	body.request_jump()
	await ride(80)
	expect("no grab", not [&"ledge_grab"] in heard.all("ability_started"))


func sweep_ground_pound_comes_straight_down() -> Array:
	return SITES


func test_ground_pound_comes_straight_down(at: Transform3D, velocity: Vector3) -> void:
	await _begin(at, velocity)
	drive(Vector3.RIGHT)
	body.request_jump()
	await ride(30)
	var start := on_deck(feet())
	var heard := record(body, ["landed"])
	tap(&"crouch")
	await ride(15)
	near("the windup", on_deck(feet()), start, 0.01)
	var ticks := await ride_until("lands", body.gravity_mover.is_on_floor)
	near("at 25 m/s", ticks * dt, start.y / 25.0, dt)
	near("impact", heard.last("landed")[0], 25.0, 1.01)
	await ride(10)
	near("on the spot below", on_deck(feet()), start * Vector3(1, 0, 1), 0.1)


func sweep_long_jump_flies_a_parabola() -> Array:
	return SITES


func test_long_jump_flies_a_parabola(at: Transform3D, velocity: Vector3) -> void:
	await _begin(at, velocity)
	drive(Vector3.RIGHT)
	body.set_ability_action(&"crouch", true)
	await ride(10)
	var start := on_deck(feet())
	tap(&"jump")
	await ride(26)
	equal("state", body.movement_state, &"leaping")
	near("height", on_deck(feet()).y - start.y, 0.9, 0.02)
	await ride_until("lands", body.gravity_mover.is_on_floor)
	near("range", on_deck(feet()).x - start.x, 11.0 * 2.0 * sqrt(2.0 * 0.9 / GRAVITY), 0.25)


func sweep_item_is_carried_and_thrown() -> Array:
	return SITES


func test_item_is_carried_and_thrown(at: Transform3D, velocity: Vector3) -> void:
	await _begin(at, velocity)
	var item := await _lift()
	drive(Vector3.RIGHT)
	body.request_jump()
	var top := 0.0
	for i in 80:
		await ride()
		top = maxf(top, on_deck(feet()).y)
	near("the jump is a full one", top, 1.2, 0.02)
	# Cargo is where it is drawn only once the physics frame is over.
	await frames()
	near("overhead", pos(item) - feet(), Vector3.UP * (HEIGHT + 0.3), 0.03)
	tap(&"carry")
	await ride()
	near("throw", to_level(item.linear_velocity), velocity + Vector3(5 + 8, 3, 0), 0.05)
	equal("exceptions", body.get_collision_exceptions(), [])


func test_heavy_item_is_left_and_a_freed_one_is_forgotten() -> void:
	await _begin(ASKEW)
	var heavy := await _lift(50.0)
	expect("too heavy", not body.is_ability_active(&"carry"))
	heavy.free()
	var item := await _lift()
	expect("carries", body.is_ability_active(&"carry"))
	item.free()
	await ride(2)
	expect("has stopped", not body.is_ability_active(&"carry"))
	equal("exceptions", body.get_collision_exceptions(), [])


func test_item_has_one_carrier() -> void:
	await _begin(ASKEW)
	var rival: Variant = stand(
		Vector3(0, 0, -2), Vector3.UP, {profile = {abilities = [ability("carry")]}}
	)
	rival.look_at(body.global_position, to_world(Vector3.UP))
	var item: RigidBody3D = box(Vector3(0, 0.31, -1), Vector3.ONE * 0.6, RigidBody3D.new())
	await ride(20)
	for who: Variant in [body, rival]:
		who.set_ability_action(&"carry", true)
	await ride(30)
	equal(
		"carriers",
		[body, rival].map(func(it): return it.is_ability_active(&"carry")),
		[true, false]
	)
	near("overhead", pos(item) - feet(), Vector3.UP * (HEIGHT + 0.3), 0.03)
	body.free()
	expect("is free again", item.get_groups().is_empty())


func test_carry_replays_and_a_rollback_lets_go() -> void:
	await _begin(ASKEW, Vector3(3, 1, 2))
	var empty_handed: PackedByteArray = body.movement_snapshot
	await _lift()
	var act := func(i: int) -> void:
		drive(Vector3.RIGHT)
		body.set_ability_action(&"jump", i < 20)
	await check_replay(40, act)
	expect("carries", body.is_ability_active(&"carry"))
	body.movement_snapshot = empty_handed
	await tick(2)
	equal("exceptions", body.get_collision_exceptions(), [])


func sweep_launch_follows_its_path() -> Array:
	return SITES


func test_launch_follows_its_path(at: Transform3D, velocity: Vector3) -> void:
	await _begin(at, velocity)
	_path([Vector3(0, 1, 0), Vector3(0, 13, 16)]).reparent(platform)
	tap(&"jump")
	await ride(30)
	near("half way", on_deck(pos()), Vector3(0, 7, 8), 0.01)
	await ride(32)
	equal("state", body.movement_state, &"freefall")
	near(
		"exit velocity",
		to_level(body.gravity_mover.get_real_velocity()),
		velocity + Vector3(0, 0.6, 0.8) * 6.0,
		0.4
	)


func test_launch_ends_at_a_wall() -> void:
	await _begin(ASKEW)
	_path([Vector3(0, 1, 0), Vector3(0, 13, 16)])
	block(Vector3(-5, 0, 5), Vector3(5, 20, 6))
	tap(&"jump")
	await ride(30)
	equal("state", body.movement_state, &"freefall")
	at_most("in front of the wall", pos().z, 5.0 - RADIUS)


func sweep_move_that_a_script_starts_with_nothing_to_hold_ends() -> Array:
	return [&"ledge_grab", &"carry", &"path_launch"]


func test_move_that_a_script_starts_with_nothing_to_hold_ends(move: StringName) -> void:
	await _begin(UPRIGHT)
	expect("starts", body.start_ability(move))
	await ride(2)
	expect("has ended", not body.is_ability_active(move))


func test_ledge_that_turns_takes_the_body_round() -> void:
	await _hang(ASKEW, Vector3.ZERO)
	drive(Vector3.ZERO)
	for i in 90:
		await get_tree().physics_frame
		platform.rotate_object_local(Vector3.UP, PI / 180.0)
		await tick()
	near("a quarter turn on", feet(), Vector3(0, LEDGE - HEIGHT, -0.57), 0.05)
	near("facing", facing(), Vector3.FORWARD, 0.05)


func sweep_moves_replay() -> Array:
	return [SITES[0], SITES[2], SITES[4]]


func test_moves_replay(at: Transform3D, velocity: Vector3) -> void:
	await _begin(at, velocity)
	var corner := pos(platform) + Vector3(1, 0, -5)
	block(corner, corner + Vector3(25, LEDGE, 10), platform)
	var path := _path([Vector3(13, LEDGE + 1, 0), Vector3(13, 12, 9)])
	path.reparent(platform)
	path.position = Vector3.ZERO
	var act := func(i: int) -> void:
		var x := on_deck(pos()).x
		drive(Vector3.RIGHT if x < 12.5 else Vector3.ZERO)
		body.set_ability_action(&"jump", i < 25 or i in [110, 215])
		body.set_ability_action(&"crouch", (i > 105 and i < 112) or i == 260)
	var states := await check_replay(280, act)
	for state: StringName in [&"hanging", &"leaping", &"soaring", &"pounding"]:
		expect(state, state in states)


func sweep_level_of_two_planets() -> Array:
	return [UPRIGHT, ASKEW]


## With one key held under a fixed camera, round to the far pole; then a launch and a pound.
func test_level_of_two_planets(at: Transform3D) -> void:
	await alone(true)
	frame = at
	planet(Vector3.ZERO, 5.0)
	planet(Vector3(0, -40, 0), 5.0)
	_path([Vector3(0, -6, 0), Vector3(0, -28, 0)])
	stand(Vector3.UP * 5.0, Vector3.UP, {profile = {abilities = MOVES.map(ability)}})
	add_input({camera = place(Camera3D.new(), Vector3.BACK * 25.0)})
	await tick(10)
	key(KEY_D)
	var ticks := await until("the far pole", func(): return pos().x < 0.0 and pos().y < 0.0)
	near("half a lap at 5 m/s", ticks * dt, PI * 5.9 / 5.0, 0.1)
	key(KEY_D, false)
	key(KEY_SPACE)
	await tick(2)
	ticks = await until("the path's end", func(): return body.movement_state != &"soaring")
	near("22 m at 20 m/s", ticks * dt, 1.1, 0.05)
	key(KEY_C)
	ticks = await until("the landing", body.gravity_mover.is_on_floor)
	near("the windup, and 6 m at 25 m/s", ticks * dt, 0.25 + 6.0 / 25.0, 0.05)
	await tick(60)
	near("on the other planet", feet(), Vector3(0, -35, 0), 0.05)
	at_most("lean", lean(), 1.0)


func _begin(at: Transform3D, velocity := Vector3.ZERO) -> void:
	frame = at
	deck(velocity)
	var field: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 200.0)
	if velocity.length() > SHIP_SPEED:
		field.carry_bodies = true
		field.reparent(platform)
	stand(Vector3.ZERO, Vector3.UP, {profile = {abilities = MOVES.map(ability)}})
	body.velocity = to_world(velocity)
	await ride(20)


func _hang(at: Transform3D, velocity: Vector3) -> void:
	await _begin(at, velocity)
	var corner := pos(platform) + Vector3(1, 0, -5)
	block(corner, corner + Vector3(5, LEDGE, 10), platform)
	drive(Vector3.RIGHT)
	body.request_jump()
	await ride_until("hangs", func(): return body.movement_state == &"hanging")


func _lift(mass := 5.0) -> RigidBody3D:
	var item: RigidBody3D = configure(RigidBody3D.new(), {mass = mass})
	box(feet() + Vector3(0, 0.31, -1), Vector3.ONE * 0.6, item)
	item.linear_velocity = to_world(platform_velocity)
	await ride(20)
	tap(&"carry")
	await ride(30)
	return item


## The points are from the platform's origin, if there is one.
func _path(points: Array) -> Path3D:
	var path := Path3D.new()
	path.curve = Curve3D.new()
	for point: Vector3 in points:
		path.curve.add_point(point)
	path.add_to_group(&"gravity_launch")
	return place(path, pos(platform) if platform else Vector3.ZERO)

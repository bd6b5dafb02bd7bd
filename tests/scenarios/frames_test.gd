extends "ships.gd"
## Getting into moving frames and out of them, and what they meet on their way.

const FAST := Vector3(300, 0, 0)


func sweep_a_jump_at_a_wall_needs_no_cabin() -> Array:
	return combine(SHIPS, [FAST, -FAST, Vector3(0, -30, 8)])


func test_a_jump_at_a_wall_needs_no_cabin(make: String, velocity: Vector3) -> void:
	var root := ship(make, false)
	add_part(root, Vector3(2, 2, 0), Vector3(0.2, 4, 8))
	crew(root)
	await settle()
	fly(root, cruise(velocity))
	await seconds(1.2)
	var heard := record(body, ["landed"])
	drive(Vector3.RIGHT)
	body.request_jump()
	await seconds(1.3)
	near("place", aboard(root, body), Vector3(1.9 - RADIUS - GAP, 0.9 + GAP, 0), 0.02)
	equal("landings", heard.count("landed"), 1)
	near("impact", heard.last("landed")[0], sqrt(2.0 * 9.8 * 1.2), 0.25)


func sweep_a_parent_keeps_a_jump_over_its_spot_while_it_accelerates() -> Array:
	return [false, true]


## A zone that carries bodies and stands still, as the shipped planet's does, makes no difference.
func test_a_parent_keeps_a_jump_over_its_spot_while_it_accelerates(in_still_zone: bool) -> void:
	if in_still_zone:
		directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 400.0, {carry_bodies = true})
	var root := ship("crew's parent", false)
	crew(root)
	await settle()
	fly(root, func(t): return Transform3D(Basis(Vector3.UP, t), Vector3(20, 5, 0) * t * t))
	await seconds(0.3)
	body.request_jump()
	at_most("stray", await stray(root, 1.5), 0.02)


func sweep_a_jump_on_a_tween_comes_down_where_it_left() -> Array:
	return combine([50, 120], [true, false])


func test_a_jump_on_a_tween_comes_down_where_it_left(rate: int, cabin: bool) -> void:
	await alone()
	Engine.physics_ticks_per_second = rate
	var root := ship("tween", cabin)
	crew(root)
	await settle()
	fly(root, cruise(Vector3.RIGHT * 4.0))
	await seconds(2.0)
	for i in 3:
		body.request_jump()
		at_most("stray", await stray(root, 1.2 + dt), 0.01 if cabin else 0.35)


func sweep_is_put_aboard_at_rest() -> Array:
	return combine(["synced", "static"], ["spawned", "teleported"], [true, false], [-1, 1])


## `order` says whether it is put there before the ship's own move in that tick, or after.
func test_is_put_aboard_at_rest(make: String, how: String, cabin: bool, order: int) -> void:
	var root := ship(make, cabin, Vector3(40, 1, 16))
	spawn(Vector3.UP * 100.0, Vector3.UP, {gravity_scale = 0.0})
	fly(root, cruise(FAST))
	await seconds(1.2)
	var spot := Vector3(2, 0.92, 1)
	var put := func(time: float) -> void:
		if time < 1.5 * dt and how == "spawned":
			body = spawn(root.to_global(spot))
		elif time < 1.5 * dt:
			body.gravity_scale = 1.0
			body.teleport_to(Transform3D(Basis.IDENTITY, root.to_global(spot)))
	pilot(put).process_physics_priority = order
	await seconds(0.5)
	# With no cabin it finds the deck only in its first tick, when that may have moved on.
	var allowed := 0.02 if cabin or order > 0 or make == "synced" else FAST.x * dt + 0.02
	near("place", aboard(root, body), spot, allowed)
	near("velocity", vel(), Vector3.ZERO, 0.01)
	expect("standing", body.gravity_mover.is_on_floor())


func test_boards_a_train_at_any_speed() -> void:
	var root := ship("unsynced", false, Vector3(800, 1, 8))
	fly(root, cruise(Vector3.RIGHT * 150.0))
	await seconds(1.0)
	stand(Vector3(250, 2, 0))
	await seconds(2.0)
	at_most("stray", await stray(root, 0.5), 0.01)
	near("carried", body.gravity_mover.get_platform_velocity(), Vector3.RIGHT * 150.0, 0.1)


func test_a_floor_in_a_ship_has_the_ship_s_velocity_in_the_tick_of_the_landing() -> void:
	var root := ship("synced")
	crew(root)
	await settle()
	fly(root, cruise(FAST))
	await seconds(1.2)
	var seen: Array[Vector3] = []
	body.landed.connect(
		func(_speed, _height): seen.append(body.gravity_mover.get_platform_velocity())
	)
	body.teleport_to(body.global_transform.translated(Vector3.UP))
	await seconds(1.0)
	equal("landings", seen.size(), 1)
	near("floor's velocity", seen[0], FAST, 0.1)


func test_a_jump_on_a_lift_in_a_ship_on_a_planet_keeps_to_the_lift() -> void:
	var world: Node3D = place(Node3D.new())
	point_zone(Vector3.DOWN * 40.0, 80.0, {carry_bodies = true}).reparent(world)
	var root := ship("parent")
	root.find_children("*", "GravityZone3D", true, false)[0].priority = 1
	root.reparent(world)
	var lift: Node3D = block(Vector3(-7, 0.1, -1), Vector3(-5, 0.3, 1))
	lift.reparent(root)
	stand(Vector3(-6, 0.3, 0))
	await settle()
	var home := lift.position
	pilot(
		func(t):
			world.transform = Transform3D(
				Basis(Vector3.BACK, 0.1 * t * t), Vector3.BACK * 30.0 * t * t
			)
	)
	pilot(func(t): root.position.x = -10.0 * t * t)
	pilot(func(t): lift.position = home + Vector3(4, 1, 0) * t)
	await seconds(0.5)
	body.request_jump()
	at_most("stray", await stray(lift, 1.5), 0.03)
	equal("floor", body.get_floor_collider(), lift)


func test_takes_the_ship_s_velocity_out_of_its_cabin() -> void:
	var root := ship("synced")
	crew(root)
	await settle()
	fly(root, cruise(FAST))
	await seconds(1.1)
	drive(Vector3.BACK)
	await seconds(3.0)
	equal("zones", body.get_zones(), [])
	near("velocity", vel().x, FAST.x, 0.1)
	near("abeam", aboard(root, body).x, 0.0, 0.1)


func test_a_cabin_that_passes_over_the_ground_takes_nobody() -> void:
	ground()
	stand()
	var cabin: Node3D = directional_zone(Vector3.ZERO, Vector3.UP, Vector3(80, 20, 20))
	cabin.carry_bodies = true
	await settle()
	pilot(func(t): cabin.position.x = 10.0 * t)
	await settle()
	body.request_jump()
	await seconds(1.5)
	near("place", flat(pos()), Vector3.ZERO, 0.01)


func sweep_a_fixed_beam_stops_the_whole_body() -> Array:
	return combine(["synced", "static", "parent", "tween"], [15.0, 300.0], [0.6, 1.5])


func test_a_fixed_beam_stops_the_whole_body(make: String, speed: float, height: float) -> void:
	var root := ship(make, false, Vector3(100, 1, 8))
	add_part(root, Vector3(3, 1, 3), Vector3(1, 2, 1))
	var beam := speed * 0.7
	made_block("mesh", Vector3(beam, height - 0.15, -2), Vector3(beam + 0.05, height + 0.15, 2))
	crew(root)
	await settle()
	fly(root, cruise(Vector3.RIGHT * speed))
	await seconds(1.3)
	near("x", pos().x, beam - RADIUS - GAP, 0.01)


## Under a level that is not at the origin, only the beam's standing still shows that it is no part
## of the train. A body that is given the snapshot has not watched it do so.
func test_a_beam_stops_a_body_that_has_just_been_loaded() -> void:
	stage.position.z = 1.0
	var root := ship("unsynced", false, Vector3(100, 1, 8))
	made_block("mesh", Vector3(210, 1.35, -2), Vector3(210.05, 1.65, 2))
	crew(root)
	await settle()
	fly(
		root,
		func(time: float): return cruise(Vector3.RIGHT * 300.0).call(time).translated(Vector3.BACK)
	)
	await until("the beam is within a tick's travel", func(): return pos().x > 204.7)
	var snapshot: PackedByteArray = body.movement_snapshot
	body.free()
	crew(root).movement_snapshot = snapshot
	await tick(3)
	near("x", pos().x, 210.0 - RADIUS - GAP, 0.01)


func test_a_body_that_has_never_stood_lands_in_the_tick_of_an_origin_shift() -> void:
	var slab: Node3D = block(Vector3(-5, -0.1, -5), Vector3(5, 0, 5))
	spawn(Vector3.UP * 9.0).velocity = Vector3.DOWN * 50.0
	await until("the floor is within a tick's fall", func(): return feet().y < 0.7)
	await get_tree().physics_frame
	for node: Node3D in [slab, body]:
		node.position.x += 500.0
	await tick()
	near("feet", feet(), Vector3(500, GAP, 0), 0.01)


## Otherwise it is a tick's travel astern to the ship's areas, its cargo and its other passengers.
func test_a_passenger_keeps_up_in_the_server_with_a_ship_that_rolls() -> void:
	var root := ship("synced")
	crew(root)
	var flight := cruise(Vector3.RIGHT * 60.0)
	fly(root, func(time: float): return flight.call(time).rotated_local(Vector3.BACK, 0.3 * time))
	await tick(70)
	await get_tree().physics_frame
	var seen: Transform3D = PhysicsServer3D.body_get_state(
		body.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM
	)
	near("in the ship", root.to_local(seen.origin), Vector3.UP * HEIGHT / 2.0, 0.02)


func sweep_passengers_keep_their_places() -> Array:
	return combine(SHIPS, [8.0, 300.0])


func test_passengers_keep_their_places(make: String, speed: float) -> void:
	var root := ship(make, false)
	var passengers := [0.0, 0.85, -0.85].map(func(x): return crew(root, Vector3.RIGHT * x))
	await settle()
	fly(root, cruise(Vector3.RIGHT * speed * 0.25))
	await seconds(2.0)
	for i in 3:
		near("place", aboard(root, passengers[i]).x, [0.0, 0.85, -0.85][i], 0.02)


func sweep_an_origin_shift_changes_nothing() -> Array:
	return combine(
		["synced", "unsynced", "static"], [3.0, 2000.0], ["nodes", "parent"], [true, false]
	)


func test_an_origin_shift_changes_nothing(
	make: String, way: float, by: String, cabin: bool
) -> void:
	# A parent does not move a synced body in the physics server.
	var root := ship("unsynced" if by == "parent" and make == "synced" else make, cabin)
	crew(root, Vector3.LEFT * 7.0)
	var camera: Node3D = GravityCamera3D.new()
	body.add_child(camera)
	var shift := [Vector3.ZERO, Vector3.ZERO]
	var steer := func(time: float) -> void:
		if by == "parent":
			stage.position += shift[0]
		else:
			body.position += shift[0]
			shift[1] += shift[0]
		shift[0] = Vector3.ZERO
		root.position = cruise(Vector3.BACK * 20.0).call(time).origin + shift[1]
	await settle()
	pilot(steer)
	await seconds(1.1)
	drive(Vector3.RIGHT * 0.4)
	await settle()
	var heard := record(body, ["landed", "left_floor", "zone_exited"])
	var start := aboard(root, body)
	var view := camera.global_basis
	for i in 120:
		if i in [10, 50]:
			shift[0] = Vector3(-1, 0.5, 0.2) * way
		if i == 30:
			body.request_jump()
		await tick()
		at_most("speed", body.velocity.length(), 6.0 if cabin else 21.0)
	near("place", aboard(root, body), start + Vector3.RIGHT * 4.0, 0.02)
	equal("signals", heard.names(), ["left_floor", "landed"])
	near("view", camera.global_basis.z, view.z, 0.001)


func sweep_a_save_loads_onto_a_planet_that_has_moved_on() -> Array:
	return ["standing", "jumping"]


func test_a_save_loads_onto_a_planet_that_has_moved_on(doing: String) -> void:
	var globe: Node3D = ball(Vector3.ZERO, 10.0, AnimatableBody3D.new())
	point_zone(Vector3.ZERO, 30.0, {carry_bodies = true}).reparent(globe)
	stand(Vector3.UP * 10.0)
	await settle()
	var orbit := func(t: float) -> void:
		var turn := Basis(Vector3.BACK, 0.1 * t * t)
		globe.transform = Transform3D(
			turn * turn, turn * Vector3.RIGHT * 200.0 - Vector3.RIGHT * 200.0
		)
	pilot(orbit)
	await seconds(1.0)
	if doing == "jumping":
		body.request_jump()
		await tick(10)
	var saved: String = body.snapshot_to_json()
	body.free()
	await seconds(2.0)
	body = spawn(Vector3.LEFT * 900.0)
	equal("loaded", body.snapshot_from_json(saved), OK)
	await seconds(1.2)
	near("place", aboard(globe, body), Vector3.UP * (10.9 + GAP), 0.02)
	near("up", up_of(), globe.global_basis.y, 0.002)


func test_a_seat_in_a_fast_ship_lets_go_at_rest() -> void:
	var root := ship("synced")
	var seat: Area3D = solid(box_shape(Vector3(0.6, 3, 0.6)), Vector3.ZERO, Area3D.new())
	seat.add_to_group(&"gravity_seat")
	seat.reparent(root)
	crew(root)
	await settle()
	fly(root, cruise(FAST))
	await seconds(0.5)
	equal("state", body.movement_state, &"sitting")
	body.request_jump()
	at_most("stray", await stray(root, 1.5), 0.02)
	equal("state", body.movement_state, &"idle")


func test_a_ship_s_own_gravity_gives_it_no_push() -> void:
	var root := ship("rigid")
	root.mass = 1000.0
	crew(root, Vector3(5, 0, 3))
	await seconds(3.0)
	at_most("speed", root.linear_velocity.length(), 0.001)
	at_most("spin", root.angular_velocity.length(), 0.001)


func sweep_rides_a_floor_that_has_no_node() -> Array:
	return [PhysicsServer3D.BODY_MODE_STATIC, PhysicsServer3D.BODY_MODE_KINEMATIC]


func test_rides_a_floor_that_has_no_node(mode: int) -> void:
	var shape := box_shape(Vector3(30, 1, 6))
	var at := Transform3D(Basis.IDENTITY, Vector3.DOWN * 0.5)
	var rid := PhysicsServer3D.body_create()
	PhysicsServer3D.body_set_mode(rid, mode)
	PhysicsServer3D.body_add_shape(rid, shape.get_rid())
	PhysicsServer3D.body_set_state(rid, PhysicsServer3D.BODY_STATE_TRANSFORM, at)
	PhysicsServer3D.body_set_space(rid, stage.get_world_3d().space)
	stand()
	await settle()
	var velocity := Vector3.RIGHT * 2.0
	for i in 120:
		if mode == PhysicsServer3D.BODY_MODE_STATIC:
			PhysicsServer3D.body_set_state(
				rid, PhysicsServer3D.BODY_STATE_LINEAR_VELOCITY, velocity
			)
		else:
			at.origin += velocity * dt
			PhysicsServer3D.body_set_state(rid, PhysicsServer3D.BODY_STATE_TRANSFORM, at)
		if i == 30:
			body.request_jump()
		await tick()
	near("x", pos().x, 4.0, 0.05)
	PhysicsServer3D.free_rid(rid)
	await settle()
	expect("falls once it is freed", not body.gravity_mover.is_on_floor())


func sweep_replays_exactly_aboard() -> Array:
	return [true, false]


func test_replays_exactly_aboard(cabin: bool) -> void:
	var root := ship("unsynced", cabin)
	add_part(root, Vector3(3, 0.1, 0), Vector3(2, 0.2, 4))
	crew(root)
	await settle()
	var play := func(i: int, fresh: bool) -> PackedByteArray:
		root.transform = cruise(Vector3(200, 10, 0)).call(i * dt).rotated_local(
			Vector3.UP, i * 0.002
		)
		GravityCharacterBody3D.rollback_sync_node(root)
		body.move_intent = Vector3.RIGHT * float(i in range(60, 110))
		body.set_ability_action(&"jump", i in range(70, 100))
		body.simulate_tick(dt, fresh)
		return body.movement_snapshot
	var history := []
	for i in 150:
		history.append(play.call(i, true))
		await tick()
	at_most("bytes", history.map(func(bytes): return bytes.size()).max(), 360)
	for from: int in [5, 69, 90, 128]:
		body.movement_snapshot = history[from]
		var differing := range(from + 1, 150).filter(
			func(i): return play.call(i, false) != history[i]
		)
		equal("ticks that differ", differing, [])

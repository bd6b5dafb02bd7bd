extends "walking.gd"
## Seats on vehicles and on other characters.


func seat(parent: Node3D, at: Vector3) -> Area3D:
	var area := Area3D.new()
	area.add_to_group(&"gravity_seat")
	_add_shape(area, box_shape(Vector3(1, 1.5, 1))).position.y = 0.75
	area.position = at
	parent.add_child(area, true)
	return area


func cart() -> RigidBody3D:
	var vehicle: RigidBody3D = configure(RigidBody3D.new(), {mass = 300.0})
	box(Vector3.UP * 0.5, Vector3(2, 1, 4), vehicle)
	seat(vehicle, Vector3(0.3, 0.1, 0.5))
	return vehicle


func sweep_getting_in_and_out_leaves_a_cart_where_it_is() -> Array:
	return ["jump", "teleport", "load"]


func test_getting_in_and_out_leaves_a_cart_where_it_is(way_out: String) -> void:
	ground()
	var vehicle := cart()
	stand(Vector3(0.3, 2.5, 0.5))
	var before: PackedByteArray = body.movement_snapshot
	await seconds(2.0)
	equal("state", body.movement_state, &"sitting")
	near("parked", pos(vehicle), Vector3.UP * 0.5, 0.03)
	match way_out:
		"jump":
			body.request_jump()
		"teleport":
			body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(8, 1, 0)))
		"load":
			body.movement_snapshot = before
	await tick(2)
	equal("exceptions", body.get_collision_exceptions(), [])
	await seconds(2.0)
	near("still parked", pos(vehicle), Vector3.UP * 0.5, 0.03)
	at_least("not under it", feet().y, 0.0)


func test_a_body_that_is_loaded_into_a_seat_leaves_the_cart_where_it_is() -> void:
	ground()
	var vehicle := cart()
	stand(Vector3(0.3, 1.5, 0.5))
	await seconds(1.0)
	var saved: String = body.snapshot_to_json()
	body.free()
	stand(Vector3(9, 0, 0))
	await settle()
	equal("loaded", body.snapshot_from_json(saved), OK)
	await seconds(1.0)
	equal("state", body.movement_state, &"sitting")
	near("parked", pos(vehicle), Vector3.UP * 0.5, 0.03)


func test_the_games_own_exception_stays() -> void:
	ground()
	var vehicle := cart()
	stand(Vector3(0.3, 1.5, 0.5))
	body.gravity_mover.add_collision_exception_with(vehicle)
	await seconds(1.0)
	body.request_jump()
	await tick(5)
	equal("exceptions", body.get_collision_exceptions(), [vehicle])


func test_the_vehicle_may_be_freed_under_it() -> void:
	ground()
	var vehicle := cart()
	stand(Vector3(0.3, 1.5, 0.5))
	await seconds(1.0)
	vehicle.free()
	await seconds(1.0)
	equal("exceptions", body.get_collision_exceptions(), [])
	near("on the ground", feet().y, GAP, 0.002)


func sweep_a_rider_stays_in_the_saddle() -> Array:
	return [[0, 1, 2], [2, 1, 0], [1, 2, 0]]


## Each has a saddle, and the arguments are their places in the tree, from the bottom one up.
func test_a_rider_stays_in_the_saddle(bottom: int, middle: int, top: int) -> void:
	ground()
	var all := range(3).map(func(i): return stand(Vector3(0, 0, 5 * i), Vector3.UP, {profile = {}}))
	var saddles := all.map(func(it): return seat(it, Vector3.UP * 0.3))
	await settle()
	equal(
		"none sits in its own",
		all.map(func(it): return it.movement_state),
		[&"idle", &"idle", &"idle"]
	)
	for pair: Array in [[middle, bottom], [top, middle]]:
		all[pair[0]].teleport_to(saddles[pair[1]].global_transform.translated(Vector3.UP * 1.5))
		await settle()
	all[bottom].movement_profile.walk_speed = 14.0
	var start := pos(all[bottom])
	drive(Vector3.RIGHT, all[bottom])
	var gap := 0.0
	for i in 60:
		await tick()
		for pair: Array in [[middle, bottom], [top, middle]]:
			gap = maxf(gap, feet(all[pair[0]]).distance_to(pos(saddles[pair[1]])))
	at_most("off the saddle", gap, 0.001)
	near("ridden", pos(all[bottom]) - start, Vector3.RIGHT * 12.5, 0.1)


func sweep_one_that_stands_on_another_does_not_trail_it() -> Array:
	return [true, false]


func test_one_that_stands_on_another_does_not_trail_it(rider_first: bool) -> void:
	ground()
	var heights := [HEIGHT + 0.05, 0.0] if rider_first else [0.0, HEIGHT + 0.05]
	var pair := heights.map(
		func(y): return stand(Vector3.UP * y, Vector3.UP, {shape = shape_named("box")})
	)
	await settle()
	drive(Vector3.FORWARD, pair[int(rider_first)])
	await seconds(1.0)
	at_most("moved", pos().z, -4.0)
	near("apart", flat(pos(pair[0]) - pos(pair[1])), Vector3.ZERO, 0.005)


func test_a_seat_whose_shape_is_moved_from_afar_is_seen_at_once() -> void:
	ground()
	var level: Node3D = place(Node3D.new())
	var seats := range(30).map(func(i): return seat(level, Vector3(20 + i, 0, 0)))
	stand()
	await settle()
	seats[17].get_child(0).global_position = pos()
	await tick()
	equal("state", body.movement_state, &"sitting")


func rider(spot: Vector3) -> Variant:
	return stand(spot, Vector3.UP, {profile = {}})


func sweep_a_script_boards_a_seat_from_anywhere() -> Array:
	return [2.0, 40.0]


func test_a_script_boards_a_seat_from_anywhere(distance: float) -> void:
	ground()
	var vehicle := cart()
	var place_in_cart: Area3D = vehicle.get_child(1)
	place_in_cart.remove_from_group(&"gravity_seat")
	var others := [rider(Vector3.RIGHT * distance), rider(Vector3.LEFT * 5.0)]
	var heard := record(body, ["teleported"])
	await settle()
	var answers := others.map(func(it): return it.gravity_mover.sit_in(place_in_cart))
	equal("answers", answers, [true, false])
	equal("seats", others.map(func(it): return it.gravity_mover.get_seat()), [place_in_cart, null])
	await tick()
	at_most("speed", vel().length(), 0.1)
	await seconds(1.0)
	equal("asked again", body.gravity_mover.sit_in(place_in_cart), true)
	near("in the seat", feet(), pos(place_in_cart), 0.002)
	near("parked", pos(vehicle), Vector3.UP * 0.5, 0.03)
	equal("teleports", heard.count("teleported"), int(distance > 10.0))
	body.set_ability_action(&"crouch", true)
	equal("buttons", [&"crouch", &"jump"].map(body.gravity_mover.is_action_held), [true, false])
	vehicle.free()
	await tick(2)
	equal("after the cart has gone", body.gravity_mover.get_seat(), null)


func test_a_rider_changes_seats_and_a_dead_one_takes_none() -> void:
	ground()
	var level: Node3D = place(Node3D.new())
	var seats := [seat(level, Vector3(2, 0.01, 0)), seat(level, Vector3(4, 0.01, 0))]
	rider(Vector3.ZERO)
	await settle()
	for next: Area3D in seats:
		body.gravity_mover.sit_in(next)
		await tick()
		near("seated", feet(), pos(next), 0.002)
		near("velocity", vel(), Vector3.ZERO, 0.001)
	body.start_ability(&"dead")
	equal("dead", body.gravity_mover.sit_in(seats[0]), false)


func test_a_seat_that_cannot_be_taken_is_reported() -> void:
	expect_message("sit_in() was given null")
	expect_message("sit_in() was given a freed object")
	expect_message("not in the same world")
	expect_message("that the body itself carries")
	expect_message("needs the sitting ability")
	rider(Vector3.ZERO)
	var seats := [null, Area3D.new(), Area3D.new(), seat(body, Vector3.UP), place(Area3D.new())]
	seats[1].free()
	body.remove_ability(&"sitting")
	for i in 2 * seats.size():
		equal("answer", body.gravity_mover.sit_in(seats[i / 2]), false)
	seats[2].free()


func sweep_getting_out_finds_the_clear_side() -> Array:
	return combine(FRAMES.slice(2), ["wall", "thin mesh", "cliff", "alley"], [true, false])


## The trouble is on the left, which is the nearer side.
func test_getting_out_finds_the_clear_side(at: Transform3D, trouble: String, jumps: bool) -> void:
	frame = at
	block(Vector3(-1.1 if trouble == "cliff" else -20.0, -1, -20), Vector3(20, 0, 20))
	var car: Node3D = box(Vector3.UP * 0.9, Vector3(2, 1.4, 4), AnimatableBody3D.new())
	if trouble != "cliff":
		var make := "mesh" if trouble == "thin mesh" else "box"
		made_block(make, Vector3(-1.15, 0, -9), Vector3(-1.1, 4, 9))
	if trouble == "alley":
		block(Vector3(1.1, 0, -9), Vector3(1.3, 4, 9))
	rider(Vector3(0, 0, -8))
	await settle()
	body.gravity_mover.sit_in(seat(car, Vector3(-0.4, -0.5, 0)))
	await settle()
	if jumps:
		body.request_jump()
	else:
		body.stop_ability(&"sitting")
	await tick()
	at_least("clear at once", clearance(), -0.002)
	await seconds(1.5)
	near(
		"beside it",
		feet(),
		Vector3(-0.4, 0, 2.5) if trouble == "alley" else Vector3(1.5, 0, 0),
		0.12
	)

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

extends "zone_ships.gd"
## In a zone that carries, rigid bodies behave as if it stood still.

const CRUISE := Vector3(50, 0, 0)
const SHIFT := Vector3(-1000, 200, 0)


func sweep_cargo_stays_put_in_a_wild_flight() -> Array:
	return MAKES


func test_cargo_stays_put_in_a_wild_flight(make: String) -> void:
	var hull := ship(make)
	var pile := [crate(Vector3(5, 0.3, -4)), crate(Vector3(5, 0.9, -4)), crate(Vector3(-3, 0.3, 0))]
	await until("asleep", func(): return pile.all(func(it): return it.sleeping), 200)
	fly(hull, wild)
	at_most("stray", await stray(hull, pile, 220), 0.05)


func sweep_a_throw_takes_the_path_that_it_does_at_rest() -> Array:
	return MAKES


func test_a_throw_takes_the_path_that_it_does_at_rest(make: String) -> void:
	var hulls := [ship(make), ship("static", Vector3.DOWN * 200.0)]
	var crates := [crate(Vector3(-3, 0.3, 0)), crate(Vector3(-3, -199.7, 0))]
	await tick(10)
	fly(hulls[0], wild)
	await tick(90)
	# An impulse counts in the ship's axes as of the start of the last step.
	var deck: PhysicsBody3D = hulls[0].get_child(0) if make.ends_with("parent") else hulls[0]
	var axes := PhysicsServer3D.body_get_direct_state(deck.get_rid()).transform.basis
	axes = deck.global_basis if make in ["static", "parent"] else axes
	await frames()
	crates[0].apply_central_impulse(axes * Vector3(3, 6, 1) * crates[0].mass)
	crates[1].apply_central_impulse(Vector3(3, 6, 1) * crates[1].mass)
	var places := []
	var off := 0.0
	for i in 65:
		await frames()
		places = [0, 1].map(func(k): return hulls[k].to_local(crates[k].global_position))
		off = maxf(off, places[0].distance_to(places[1]))
	at_least("thrown", places[1].x, -0.5)
	at_most("off", off, 0.02)


func sweep_a_jolt_throws_nothing() -> Array:
	return combine(["synced", "kinematic", "static", "rigid"], [Vector3.DOWN * 20.0, CRUISE])


func test_a_jolt_throws_nothing(make: String, velocity: Vector3) -> void:
	var hull := ship(make)
	var it := crate(Vector3(2, 0.3, 1))
	await tick(10)
	var start := hull.to_local(it.global_position)
	fly(hull, func(time): return Transform3D(Basis.IDENTITY, velocity * minf(time, 0.5)))
	await tick(5)
	at_most("stray", await stray(hull, [it], 20), 0.05)
	await tick(15)
	near("after the stop", hull.to_local(it.global_position), start, 0.05)


func sweep_an_origin_shift_changes_nothing() -> Array:
	return combine(["synced", "kinematic", "static", "rigid"], ["each", "parent", "ship"])


func test_an_origin_shift_changes_nothing(make: String, moved: String) -> void:
	var hull := ship(make)
	var it := crate(Vector3(2, 0.3, 1))
	await tick(10)
	var start := hull.to_local(it.global_position)
	var origin := {at = hull.global_position, due = false}
	var act := func(time: float) -> void:
		if origin.due:
			origin.merge({at = origin.at + SHIFT, due = false}, true)
			if moved == "parent":
				stage.position += SHIFT
			else:
				hull.global_position += SHIFT
				it.global_position += SHIFT if moved == "each" else Vector3.ZERO
		steer(hull, straight(time, CRUISE).translated(origin.at))
	pilot(act)
	await tick(50)
	origin.due = true
	await tick(3)
	at_most("stray", await stray(hull, [it], 30), 0.05)
	near("place", hull.to_local(it.global_position), start, 0.05)
	near("velocity", it.linear_velocity, CRUISE, 0.1)


func sweep_cargo_may_be_a_child_of_the_ship() -> Array:
	return MAKES


func test_cargo_may_be_a_child_of_the_ship(make: String) -> void:
	var hull := ship(make)
	var it := crate(Vector3(2, 0.3, 1))
	it.reparent(hull)
	await tick(10)
	fly(hull, straight.bind(CRUISE))
	await tick(60)
	await frames()
	near("place", hull.to_local(it.global_position), Vector3(2, 0.8, 1), 0.05)


func sweep_what_is_put_aboard_starts_at_rest_there() -> Array:
	return combine(["synced", "kinematic", "static", "rigid"], ["new", "teleported", "thawed"])


func test_what_is_put_aboard_starts_at_rest_there(make: String, how: String) -> void:
	var hull := ship(make)
	var it := crate(Vector3.UP * 500.0, {freeze = how == "thawed"})
	fly(hull, straight.bind(CRUISE))
	await tick(50)
	var spot := hull.to_global(Vector3(2, 2, 1))
	if how == "new":
		it = crate(spot)
	else:
		configure(it, {global_position = spot, linear_velocity = Vector3.ZERO, freeze = false})
	await tick(60)
	await frames()
	near("place", hull.to_local(it.global_position), Vector3(2, 0.8, 1), 0.05)


func sweep_what_leaves_keeps_the_ships_velocity() -> Array:
	return ["synced", "static"]


func test_what_leaves_keeps_the_ships_velocity(make: String) -> void:
	var hull := ship(make, Vector3.ZERO, {pull = 0.0})
	var it := crate(Vector3(0, 2, 0), {linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE})
	await tick(2)
	fly(hull, straight.bind(CRUISE))
	await tick(40)
	it.apply_central_impulse(Vector3.BACK * 20.0 * it.mass)
	await tick(40)
	at_least("outside", it.position.z, 10.0)
	near("velocity", it.linear_velocity.slide(Vector3.UP), CRUISE + Vector3.BACK * 20.0, 0.05)


func sweep_what_a_zone_sweeps_over_stays_where_it_is() -> Array:
	return [0.3, 30.0]


func test_what_a_zone_sweeps_over_stays_where_it_is(height: float) -> void:
	ground()
	var it := crate(Vector3.UP * height)
	var options := {carry_bodies = true}
	var area: Node3D = directional_zone(
		Vector3.LEFT * 40.0, Vector3.UP, Vector3(30, 99, 30), options
	)
	pilot(func(_time): area.position.x += 20.0 * dt)
	await seconds(2.0)
	near("the zone is over it", area.position.x, 0.0, 1.0)
	await seconds(1.0)
	at_most("dragged", absf(it.position.x), 0.05)


func test_two_zones_give_gravity_and_carry_only_characters() -> void:
	var hull := ship("kinematic", Vector3.ZERO, {affects_rigid_bodies = false})
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 99.0, {pull = 0.0}).reparent(hull)
	var it := crate(Vector3.UP * 2.0)
	await tick(2)
	fly(hull, straight.bind(Vector3.RIGHT * 5.0))
	await seconds(1.0)
	near("left behind", it.position, Vector3.UP * 2.0, 0.01)


func test_a_gravity_plate_in_a_ship_on_a_planet_leaves_it_in_the_ship() -> void:
	var hull := ship("kinematic")
	var plate := {priority = 5, pull = 0.0}
	directional_zone(Vector3.UP * 2.0, Vector3.UP, Vector3.ONE * 8.0, plate).reparent(hull)
	point_zone(Vector3.DOWN * 100.0, 5000.0, {carry_bodies = true, influence_multiplier = 9.0})
	var it := crate(Vector3.UP * 2.0)
	spawn(Vector3(2, 2, 0))
	await tick(5)
	fly(hull, straight.bind(Vector3.RIGHT * 10.0))
	at_most("stray", await stray(hull, [it, body], 60), 0.05)


func sweep_cargo_rides_a_ship_that_rides_a_planet() -> Array:
	return ["synced", "static"]


func test_cargo_rides_a_ship_that_rides_a_planet(make: String) -> void:
	var it := crate(Vector3(2, 1.3, 1))
	var lander := ship("rigid", Vector3.UP)
	lander.gravity_scale = 1.0
	var world := ship(make)
	world.get_node("Zone").get_child(0).shape.size *= 10.0
	await tick(20)
	fly(world, straight.bind(CRUISE))
	at_most("stray", await stray(world, [it, lander], 90), 0.05)


func test_a_ragdoll_falls_by_the_zone_and_rides_it() -> void:
	frame = ASKEW
	var hull := ship("synced")
	var bones := ragdoll(Vector3.UP * 2.0)
	await seconds(2.0)
	for bone: Node3D in bones:
		between("height", pos(bone).y, 0.1, 0.2)
	fly(hull, straight.bind(CRUISE))
	at_most("stray", await stray(hull, bones, 90), 0.05)


func sweep_the_weight_of_cargo_leaves_a_ship_at_rest() -> Array:
	return combine([true, false], [0.3, 3.0])


func test_the_weight_of_cargo_leaves_a_ship_at_rest(carry: bool, height: float) -> void:
	var hull := ship("rigid", Vector3.ZERO, {carry_bodies = carry})
	var options := {can_sleep = false, linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE}
	var it := crate(Vector3(6, height, 2), options)
	await seconds(4.0)
	near("on the deck", hull.to_local(it.global_position).y, 0.8, 0.03)
	at_most("speed", hull.linear_velocity.length(), 0.005)
	at_most("spin", hull.angular_velocity.length(), 0.002)


## A ship of ten times the crate's mass, and one of the same. The crate lands at 5.8 m/s.
func sweep_falling_cargo_hardly_moves_a_light_ship() -> Array:
	return [[200.0, 0.03], [20.0, 0.5]]


func test_falling_cargo_hardly_moves_a_light_ship(mass: float, limit: float) -> void:
	var hull := ship("rigid")
	hull.mass = mass
	var it := crate(Vector3(2, 2, 1), {can_sleep = false})
	await seconds(4.0)
	near("on the deck", hull.to_local(it.global_position).y, 0.8, 0.03)
	at_most("speed", hull.linear_velocity.length(), limit)
	at_most("spin", hull.angular_velocity.length(), 0.05)


func sweep_cargo_stays_put_under_thrust_and_in_a_crash() -> Array:
	return [20.0, 1000.0]


func test_cargo_stays_put_under_thrust_and_in_a_crash(mass: float) -> void:
	var hull := ship("rigid")
	hull.mass = mass
	var it := crate(Vector3(0, 0.3, 0))
	box(Vector3.DOWN * 17.0, Vector3(200, 10, 200))
	await tick(10)
	pilot(func(time): hull.apply_central_force(Vector3(15, -20, 0) * mass * float(time < 1.0)))
	at_most("under thrust", await stray(hull, [it], 55), 0.05)
	at_most("in the crash", await stray(hull, [it], 60), 0.5)
	near("stopped", hull.linear_velocity.y, 0.0, 0.5)


func test_a_tween_may_fly_the_ship() -> void:
	var hull := ship("static")
	var it := crate(Vector3(2, 0.3, 1))
	await tick(10)
	var tween := hull.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	tween.tween_property(hull, "position", Vector3(40, 30, 0), 1.0).set_trans(Tween.TRANS_SINE)
	at_most("stray", await stray(hull, [it], 80), 0.05)


func sweep_a_slow_frame_throws_nothing() -> Array:
	var ways := [Vector3.RIGHT, Vector3.UP, Vector3.DOWN]
	return combine(
		MAKES.filter(func(it): return it != "rigid"), ways, [0.4, 1.0, 3.5, 6.0, 20.0, 50.0]
	)


## A tween moves the ship once in each drawn frame. One frame here lasts for eight ticks.
func test_a_slow_frame_throws_nothing(make: String, way: Vector3, speed: float) -> void:
	var hull := ship(make)
	var pile := [crate(Vector3(2, 0.3, 1)), crate(Vector3(2, 0.9, 1))]
	await tick(30)
	var home := hull.global_transform
	var spots := pile.map(func(it: Node3D) -> Vector3: return hull.to_local(it.global_position))
	for i in range(1, 120):
		await frames()
		if i <= 60 or i >= 68:
			hull.global_transform = home * straight(i * dt, way * speed)
	await tick(20)
	for i in pile.size():
		near("place", hull.to_local(pile[i].global_position), spots[i], 0.05)
		at_most("speed", pile[i].linear_velocity.length(), 0.05)


func test_a_kick_in_the_tick_of_a_jolt_is_kept() -> void:
	var hull := ship("synced")
	var it := crate(Vector3(2, 0.3, 1), {can_sleep = false})
	await tick(30)
	fly(hull, func(time): return Transform3D(Basis.IDENTITY, Vector3.RIGHT * 10.0 * time))
	await until("under way", func(): return hull.position.x > 0.0, 5)
	it.apply_central_impulse(Vector3.UP * 5.0 * it.mass)
	await tick()
	near("velocity", it.linear_velocity, Vector3(10, 5.0 - 9.8 * dt, 0), 0.05)


func sweep_cargo_lands_in_a_ship_that_moves_unevenly() -> Array:
	return combine(["synced", "kinematic", "static"], [30.0, 45.0, 144.0], [1.0, 5.0, 20.0])


## A tween moves the ship once in each drawn frame, of which there are `fps` in a second.
func test_cargo_lands_in_a_ship_that_moves_unevenly(make: String, fps: float, speed: float) -> void:
	var hull := ship(make)
	fly(hull, func(time): return straight(floorf(time * fps + 0.25) / fps, Vector3.RIGHT * speed))
	await tick(60)
	var it := crate(hull.to_global(Vector3(2, 2, 1)))
	await tick(90)
	await frames()
	var landed := hull.to_local(it.global_position)
	near("height", landed.y, 0.8, 0.05)
	await tick(120)
	await frames()
	near("two seconds later", hull.to_local(it.global_position), landed, 0.05)


func sweep_a_zone_knows_its_velocity() -> Array:
	return MAKES


func test_a_zone_knows_its_velocity(make: String) -> void:
	var hull := ship(make)
	var area: GravityZone3D = hull.get_node("Zone")
	await tick(2)
	equal("at rest", area.get_velocity_at(Vector3.ONE), Vector3.ZERO)
	var flying := fly(hull, func(time): return Transform3D(Basis(Vector3.UP, time), CRUISE * time))
	await tick(10)
	var wanted := CRUISE + Vector3.FORWARD * 5.0
	near("in a tick", area.get_velocity_at(hull.position + Vector3.RIGHT * 5.0), wanted, 0.02)
	await frames()
	near("in a frame", area.get_velocity_at(hull.position + Vector3.RIGHT * 5.0), wanted, 0.02)
	flying.free()
	steer(hull, hull.global_transform)
	await tick(4)
	hull.position += SHIFT
	for i in 3:
		near("teleported", area.get_velocity_at(hull.position), Vector3.ZERO, 1e-3)
		await tick()

extends "navigation_fixture.gd"
## How agents cope with what the mesh does not show: crates, obstacles, shut doors and each other.

const SIGNALS := ["got_stuck", "target_reached", "navigation_finished"]
const ARRIVED := ["target_reached", "navigation_finished"]


func sweep_it_goes_round_a_crate() -> Array:
	return combine(
		[UPRIGHT, ASKEW], [Vector3(2, 1.5, 2), Vector3(1, 0.6, 1), Vector3(0.5, 2, 7)], [0.0, 0.6]
	)


func test_it_goes_round_a_crate(at: Transform3D, size: Vector3, turn: float) -> void:
	frame = at
	await _yard()
	var crate: RigidBody3D = configure(RigidBody3D.new(), {mass = 5000.0})
	box(Transform3D(Basis(Vector3.UP, turn), Vector3.UP * size.y / 2.0), size, crate)
	var agent: Variant = send(Vector3(-7, 0, 0.1), Vector3(7, 0, 0.1))
	var heard := record(agent, SIGNALS)
	note("ticks", await until("it arrives", agent.is_target_reached, 330))
	equal("signals", heard.names(), ARRIVED)


## Set GRAVITY_CONTROLLER_SEEDS for more yards than usual.
func sweep_six_cross_a_yard_of_crates() -> Array:
	var count := maxi(20, OS.get_environment("GRAVITY_CONTROLLER_SEEDS").to_int())
	# In these, a body has been wedged between two crates.
	return range(count) + [61, 64, 68, 70, 142, 180].filter(func(number): return number >= count)


func test_six_cross_a_yard_of_crates(number: int) -> void:
	rng.seed = number
	ground(40.0)
	await bake()
	_scatter_crates()
	var agents := []
	for i in 6:
		var at := Vector3.RIGHT.rotated(Vector3.UP, i * TAU / 6.0 + rng.randf() * 0.5) * 16.0
		agents.append(configure(send(at, -at), {radius = 0.45}))
	await until(
		"all arrive", func(): return agents.all(func(it): return it.is_target_reached()), 1200
	)


func test_it_goes_round_a_crate_on_a_planet() -> void:
	planet(Vector3.ZERO, 7.0)
	await bake()
	box(Vector3.RIGHT * 7.5, Vector3(2, 2, 3))
	var way := Vector3(1, 1, 0).normalized()
	await until("it arrives", send(way * 7.0, way * Vector3(7, -7, 0), way).is_target_reached, 300)


func test_it_goes_round_a_character_that_has_no_agent() -> void:
	await _yard()
	var agent: Variant = send(Vector3(-5, 0, 0), Vector3(5, 0, 0))
	stand(Vector3.ZERO)
	await until("it arrives", agent.is_target_reached, 180)


func sweep_it_keeps_out_of_an_obstacle() -> Array:
	var square := [Vector3(-2, 0, -2), Vector3(2, 0, -2), Vector3(2, 0, 2), Vector3(-2, 0, 2)]
	return [
		[UPRIGHT, {radius = 2.0}],
		[ASKEW, {radius = 2.0}],
		[UPRIGHT, {radius = 2.0, use_3d_avoidance = true}],
		[UPRIGHT, {vertices = square}],
	]


func test_it_keeps_out_of_an_obstacle(at: Transform3D, properties: Dictionary) -> void:
	frame = at
	await _yard()
	place(configure(NavigationObstacle3D.new(), properties))
	var agent: Variant = send(Vector3(-8, 0, 0), Vector3(8, 0, 0))
	var seen := {nearest = INF}
	var arrived := func() -> bool:
		seen.nearest = minf(seen.nearest, pos().length())
		return agent.is_target_reached()
	await until("it arrives", arrived, 240)
	at_least("the least distance from its middle", seen.nearest, 2.0 + RADIUS)


func test_it_ignores_an_obstacle_on_another_layer() -> void:
	await _yard()
	place(configure(NavigationObstacle3D.new(), {radius = 2.0, avoidance_layers = 2}))
	send(Vector3(-5, 0, 0), Vector3(5, 0, 0))
	await seconds(1.05)
	near("where it is", pos(), Vector3.ZERO, 0.2)


func test_it_goes_round_one_of_godots_own_agents() -> void:
	await _yard()
	var other: Node3D = place(Node3D.new())
	other.add_child(configure(NavigationAgent3D.new(), {avoidance_enabled = true}))
	var agent: Variant = send(Vector3(-5, 0, 0), Vector3(5, 0, 0))
	await until("it is level with it", func(): return pos().x > 0.0, 90)
	at_least("the distance", pos().length(), 0.9)
	await until("it arrives", agent.is_target_reached, 90)


func test_it_takes_another_door_if_a_crate_is_in_the_near_one() -> void:
	wall_with_doors(40.0, [-1.0, 1.0, 15.0, 17.0])
	await _yard()
	box(Vector3.UP, Vector3(1, 2, 1.9))
	var agent: Variant = send(Vector3(-5, 0, 0), Vector3(5, 0, 0))
	var heard := record(agent, SIGNALS)
	await until("it arrives", agent.is_target_reached, 600)
	equal("signals", heard.names(), ARRIVED)


func sweep_at_a_shut_door_it_says_so_stands_and_goes_on_when_it_opens() -> Array:
	return combine([1, 8], ["once", "in every tick", "as a target"])


func test_at_a_shut_door_it_says_so_stands_and_goes_on_when_it_opens(
	count: int, sent: String
) -> void:
	wall_with_doors(40.0, [-1.0, 1.0])
	await _yard()
	var door: Node3D = box(Vector3.UP * 1.5, Vector3(0.2, 3, 2))
	var goals := range(count).map(func(i): return place(Marker3D.new(), Vector3(7, 0, i * 2.5)))
	var agents := range(count).map(func(i): return send(Vector3(-5, 0, i * 1.2), goals[i].position))
	var heard := agents.map(func(agent): return record(agent, SIGNALS))
	var run := func(duration: float) -> float:
		var steering := 0.0
		for time in roundi(duration / dt):
			for i in count:
				if sent == "in every tick" and not agents[i].is_target_reached():
					agents[i].target_position = goals[i].position
				agents[i].target = goals[i] if sent == "as a target" else null
				steering = maxf(steering, agents[i].get_parent().move_intent.length())
			await tick()
		return steering
	await run.call(4.0 if count == 1 else 10.0)
	expect("each has said so", heard.all(func(it): return "got_stuck" in it.names()))
	equal("the most steering since", await run.call(6.0), 0.0)
	if count == 1:
		equal("signals", heard[0].names(), ["got_stuck"])
	door.free()
	await run.call(3.0 + count)
	expect("all have arrived", agents.all(func(agent): return agent.is_target_reached()))


func sweep_a_whole_queue_comes_to_rest_at_a_shut_door() -> Array:
	# In these, one has stood in the door beside another, and pushed at it for ever.
	return [16, 20, 26, 52]


func test_a_whole_queue_comes_to_rest_at_a_shut_door(number: int) -> void:
	rng.seed = number
	wall_with_doors(40.0, [-1.0, 1.0])
	await _yard()
	box(Vector3.UP * 1.5, Vector3(0.2, 3, 2))
	var bodies := []
	for i in 5 + number % 4:
		var from := Vector3(rng.randf() - 5.0, 0, i * 1.2 - number % 3)
		bodies.append(send(from, Vector3(7, 0, i * 2.5)).get_parent())
	await seconds(10.0)
	var steering := 0.0
	for i in 240:
		await tick()
		steering = maxf(steering, bodies.map(func(it): return it.move_intent.length()).max())
	equal("the most steering since", steering, 0.0)


func test_a_body_that_is_rooted_says_so_and_goes_on_at_once() -> void:
	await _yard()
	var agent: Variant = send(Vector3(-5, 0, 0), Vector3(5, 0, 0))
	var heard := record(agent, SIGNALS)
	body.set_ability_label(&"rooted", true, 3.0)
	await until("it arrives", agent.is_target_reached, 180 + 120)
	equal("signals", heard.names(), ["got_stuck"] + ARRIVED)


func sweep_a_squad_settles_round_one_place() -> Array:
	return [[12, true, 3.5], [12, false, 4.5], [40, true, 6.5]]


func test_a_squad_settles_round_one_place(count: int, avoids: bool, radius: float) -> void:
	await _yard()
	var agents := []
	for i in count:
		var properties := {target_position = Vector3(3, 0, 0), avoidance_enabled = avoids}
		agents.append(npc(Vector3(-6 - i / 5 * 1.5, 0, i % 5 * 1.5 - 3), Vector3.UP, properties))
	var heard := agents.map(func(agent): return record(agent, SIGNALS))
	var all_finished := func():
		return agents.all(func(agent): return agent.is_navigation_finished())
	note("ticks", await until("all finish", all_finished, 1200))
	await seconds(0.5)
	var places := agents.map(func(agent): return pos(agent.get_parent()))
	at_most(
		"the farthest", places.map(func(at): return at.distance_to(Vector3(3, 0, 0))).max(), radius
	)
	await seconds(2.0)
	equal("where they stand", agents.map(func(agent): return pos(agent.get_parent())), places)
	expect(
		"each has finished once", heard.all(func(it): return it.count("navigation_finished") == 1)
	)


func test_a_hundred_queue_through_a_door() -> void:
	wall_with_doors(60.0, [-0.8, 0.8])
	await _yard(60.0)
	var bodies := []
	for i in 100:
		var at := Vector3(4.0 + i / 10 * 1.3, 0, (i % 10 - 4.5) * 1.3)
		bodies.append(send(at * Vector3(-1, 1, 1), Vector3(16, 0, 0)).get_parent())
	var all_through := func(): return bodies.all(func(it): return pos(it).x > 0.0)
	note("ticks", await until("all are through", all_through, 2400))


func sweep_two_squads_pass_each_other() -> Array:
	return ["door", "bridge"]


func test_two_squads_pass_each_other(way: String) -> void:
	if way == "door":
		wall_with_doors(40.0, [-0.8, 0.8])
		ground(40.0)
	else:
		block(Vector3(-20, -1, -20), Vector3(-4, 0, 20))
		block(Vector3(4, -1, -20), Vector3(20, 0, 20))
		block(Vector3(-4, -1, -1.25), Vector3(4, 0, 1.25))
	await bake()
	var agents := []
	for i in 16:
		var at := Vector3(1 if i % 2 else -1, 0, i / 2 - 3.5)
		agents.append(send(at * Vector3(7, 0, 1.5), at * Vector3(-12, 0, 3)))
	var all_arrived := func(): return agents.all(func(agent): return agent.is_target_reached())
	note("ticks", await until("all arrive", all_arrived, 1500))


func _scatter_crates() -> void:
	var places := []
	for i in 16:
		var at := Vector3(rng.randf_range(-9, 9), 0, rng.randf_range(-9, 9))
		var size := rng.randf_range(0.5, 2.2)
		if places.any(func(other): return other.distance_to(at) < 2.6):
			continue
		places.append(at)
		var mass: float = [10.0, 100.0, 2000.0, 2000.0][rng.randi() % 4]
		var crate: RigidBody3D = configure(RigidBody3D.new(), {mass = mass})
		var turn := Basis(Vector3.UP, rng.randf() * TAU * (i % 2))
		box(Transform3D(turn, at + Vector3.UP * size / 2.0), Vector3.ONE * size, crate)
		if rng.randf() < 0.25:
			crate.add_child(configure(NavigationObstacle3D.new(), {radius = size * 0.7}))


func _yard(width := 40.0) -> void:
	ground(width)
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * width * 1.5)
	await bake()

extends "navigation_fixture.gd"
## How GravityNavigationAgent3D chases, stops, gives way and rides, and what it makes of bad input.

const NPC := preload("res://addons/gravity_controller/npc.tscn")
const SIGNALS := ["target_reached", "navigation_finished"]


## Moves its parent's first region in every tick, as a game's script would.
class Mover:
	extends Node
	var ship: Node3D
	var velocity: Vector3
	var spin: Vector3
	var time := 0.0

	func _physics_process(delta: float) -> void:
		time += delta
		ship.position += velocity * minf(time, 1.0) * delta
		if spin:
			ship.rotate(spin.normalized(), spin.length() * delta)


func test_the_npc_scene_arrives_once_and_stands_still() -> void:
	planet(Vector3.ZERO, 6.0)
	await bake()
	body = place(NPC.instantiate(), Vector3.UP * 6.02)
	var agent: GravityNavigationAgent3D = body.get_node(^"Agent")
	var heard := record(agent, SIGNALS)
	await tick(10)
	equal("the intent with nowhere to go", body.move_intent, Vector3.ZERO)
	agent.target = place(Marker3D.new(), Vector3(0, -6, 0))
	await until("it arrives", agent.is_target_reached, 260)
	await seconds(0.3)
	var stopped := pos()
	await seconds(1.5)
	near("where it stands", pos(), stopped, 0.001)
	equal("signals", heard.names(), SIGNALS)


func test_it_can_stop_within_a_hand_of_its_place() -> void:
	ground(12.0)
	await bake()
	await expect_a_stop_within_a_hand()


func test_it_chases_a_runner_and_sets_off_again() -> void:
	planet(Vector3.ZERO, 8.0)
	await bake()
	var runner: Node3D = place(Marker3D.new(), Vector3.BACK * 8.0)
	var agent: Variant = npc(Vector3.UP * 8.0, Vector3.UP, {target = runner})
	var gaps := []
	agent.target_reached.connect(func(): gaps.append(pos().distance_to(pos(runner))))
	var farthest := 0.0
	for i in 480:
		runner.position = runner.position.rotated(Vector3.UP, 3.0 / 8.0 * dt)
		farthest = maxf(farthest, pos().distance_to(pos(runner))) if gaps else 0.0
		await tick()
	at_least("catches", gaps.size(), 2)
	at_most("the gap at a catch", gaps.max(), 1.3)
	at_most("the gap afterwards", farthest, 2.5)
	agent.target = null
	runner.position *= -1.0
	await tick(20)
	equal("the intent with no target", body.move_intent, Vector3.ZERO)


func test_an_unreachable_target_gives_the_nearest_point() -> void:
	ground(40.0)
	block(Vector3(24, -1, 3), Vector3(30, 0, 9))
	await bake()
	var agent: Variant = npc(Vector3(5, 0, -10), Vector3.UP, {path_desired_distance = 0.3})
	var heard := record(agent, SIGNALS)
	agent.target_position = Vector3(27, 0, 6)
	expect("it is not reachable", not agent.is_target_reachable())
	await until("it finishes", agent.is_navigation_finished, 330)
	await seconds(0.5)
	near("where it stands", pos(), Vector3(19.5, 0, 6), 0.45)
	equal("signals", heard.names(), ["navigation_finished"])


func sweep_a_handler_may_send_it_on_to_the_next_place() -> Array:
	return SIGNALS


func test_a_handler_may_send_it_on_to_the_next_place(signal_name: String) -> void:
	ground(12.0)
	await bake()
	var agent: Variant = npc(Vector3.ZERO)
	var places := [Vector3(-3, 0, 3), Vector3(3, 0, 3)]
	var go_on := func() -> void:
		if places:
			agent.target_position = places.pop_back()
	agent.connect(signal_name, go_on)
	agent.target_position = Vector3(3, 0, 0)
	await seconds(3.0)
	near("where it stands", pos(), Vector3(-3, 0, 3), 1.0)


func sweep_they_keep_out_of_each_others_way() -> Array:
	return combine([UPRIGHT, SIDEWAYS], [2, 8])


## They start in a circle, and each crosses to the opposite side.
func test_they_keep_out_of_each_others_way(at: Transform3D, count: int) -> void:
	frame = at
	ground(20.0)
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 30.0)
	await bake()
	var agents := []
	for i in count:
		var start := Vector3.RIGHT.rotated(Vector3.UP, TAU * i / count) * 6.0
		agents.append(
			npc(
				start,
				Vector3.UP,
				{target_position = frame * -start},
				{collision_layer = GHOST_LAYER}
			)
		)
	var seen := {least = INF}
	var all_arrived := func() -> bool:
		for i in count:
			for j in i:
				seen.least = minf(
					seen.least, pos(agents[i].get_parent()).distance_to(pos(agents[j].get_parent()))
				)
		return agents.all(func(agent): return agent.is_target_reached())
	note("ticks", await until("all arrive", all_arrived, 360))
	at_least("the least distance between two", seen.least, 2.0 * RADIUS)


func test_it_walks_round_one_who_stands_and_not_off_the_bridge() -> void:
	box(Vector3.DOWN * 0.5, Vector3(16, 1, 3.2))
	await bake()
	var agent: Variant = npc(Vector3(-6, 0, 0), Vector3.UP, {target_position = Vector3(6, 0, 0)})
	var idler: Node3D = npc(Vector3.ZERO).get_parent()
	var seen := {widest = 0.0}
	var arrived := func() -> bool:
		seen.widest = maxf(seen.widest, absf(pos().z))
		return agent.is_target_reached()
	await until("it arrives", arrived, 240)
	at_most("the widest swerve", seen.widest, 1.3)
	near("the one who stands", pos(idler), Vector3.ZERO, 0.02)


func sweep_it_walks_a_moving_level() -> Array:
	return [
		["flat", Vector3(40, 10, 0), Vector3(0.3, 0.1, 0.4)],
		["sphere", Vector3(0, 0, 60), Vector3(0.5, 0, 0)]
	]


func test_it_walks_a_moving_level(level: String, velocity: Vector3, spin: Vector3) -> void:
	build(level)
	await bake()
	var from := Vector3(-12, 0, 2) if level == "flat" else Vector3.UP * 15.0
	var to := Vector3(5, 2, -8) if level == "flat" else Vector3(0, -9, 12)
	var agent: Variant = npc(from)
	var heard := record(agent, SIGNALS + ["path_changed"])
	await tick(5)
	place(configure(Mover.new(), {ship = region, velocity = velocity, spin = spin}))
	await seconds(1.2)
	agent.target_position = region.to_global(to)
	await until("it arrives", agent.is_target_reached, 600)
	near("where it is on board", region.to_local(body.global_position), to, 1.1)
	at_most("searches", heard.count("path_changed"), 12)
	equal("arrivals", heard.count("target_reached"), 1)


func test_it_crosses_a_link_and_a_region_that_godot_baked() -> void:
	var stock: NavigationRegion3D = place(NavigationRegion3D.new())
	block(Vector3(-8, -1, -3), Vector3(-1, 0, 3))
	stage.remove_child(stock)
	enclose()
	stage.add_child(stock)
	block(Vector3(1, -1, -3), Vector3(12, 0, 3)).reparent(stock)
	block(Vector3(6, 0, -3), Vector3(7, 1, 1)).reparent(stock)
	stock.navigation_mesh = NavigationMesh.new()
	stock.bake_navigation_mesh(false)
	place(
		configure(
			NavigationLink3D.new(),
			{start_position = Vector3(-1.5, 0, 0), end_position = Vector3(2, 0, 0)}
		)
	)
	await bake()
	var agent: Variant = npc(Vector3(-6, 0, 0), Vector3.UP, {target_position = Vector3(10, 0, -1)})
	agent.link_reached.connect(body.request_jump.unbind(1))
	await until("it arrives", agent.is_target_reached, 400)


func test_it_waits_for_a_bake_and_follows_the_next() -> void:
	# A map stops updating if `bake()` turns this off while the map is being built on a thread.
	NavigationServer3D.map_set_use_async_iterations(map(), false)
	ground(16.0)
	enclose().bake_for_gravity()
	var agent: Variant = npc(Vector3(-6, 0, 0), Vector3.UP, {target_position = Vector3(6, 0, 0)})
	while body.move_intent == Vector3.ZERO:
		OS.delay_msec(1)
		await tick()
	block(Vector3(2, 0, -5), Vector3(3, 3, 8)).reparent(region)
	await bake()
	await until("it arrives", agent.is_target_reached, 360)


func test_a_crowd_takes_turns_to_search() -> void:
	planet(Vector3.ZERO, 10.0)
	await bake()
	var runner: Node3D = place(Marker3D.new(), Vector3.BACK * 10.0)
	var searches := {}
	var count := func() -> void:
		searches[Engine.get_physics_frames()] = searches.get(Engine.get_physics_frames(), 0) + 1
	var agents := []
	for i in 60:
		var up := random_direction()
		agents.append(npc(up * 10.0, up, {target = runner}, {collision_layer = GHOST_LAYER}))
		agents[-1].path_changed.connect(count)
	for i in 60:
		runner.position = runner.position.rotated(Vector3.UP, 0.5 * dt)
		await tick()
	at_most("searches in one tick", searches.values().max(), 6)
	expect(
		"all have a path",
		agents.all(func(agent): return agent.get_current_navigation_path().size() > 1)
	)


func test_a_crowd_that_keeps_changing_its_target_keeps_walking() -> void:
	ground(80.0)
	await bake()
	var targets := [-39.0, 39.0].map(func(x): return place(Marker3D.new(), Vector3(x, 0, 0)))
	var agents := []
	for i in 150:
		var properties := {target = targets[0], avoidance_enabled = false}
		var at := Vector3(i % 15 - 7, 0, i / 15)
		agents.append(npc(at, Vector3.UP, properties, {collision_layer = GHOST_LAYER}))
	var idle := 0
	for time in 240:
		await tick()
		for i in agents.size():
			if (time + i) % 30 == 0:
				agents[i].target = targets[int(agents[i].target == targets[0])]
			idle += int(time >= 180 and agents[i].get_parent().move_intent == Vector3.ZERO)
	at_most("the share that stands", idle / 60.0 / agents.size(), 0.1)


func test_it_crosses_regions_that_were_placed_late_while_the_origin_shifts() -> void:
	ground(60.0)
	for x: float in [-10.0, 0.0, 10.0]:
		region = place(configure(GravityNavigationRegion3D.new(), {navigation_mesh = square(5.0)}))
		region.position.x = x
	await synced()
	var agent: Variant = send(Vector3(-13, 0, -3), Vector3(13, 0, 3))
	var heard := record(agent, ["path_changed"])
	for i in 4:
		await seconds(0.8)
		frame.origin.z += 500.0
		for node: Node3D in stage.get_children():
			node.position.z += 500.0
	await until("it arrives", agent.is_target_reached, 130)
	near("where it stands", pos(), Vector3(13, 0, 3), 1.0)
	equal("searches", heard.count("path_changed"), 1)


func test_it_crosses_a_region_that_only_the_server_has() -> void:
	ground(60.0)
	region = place(configure(GravityNavigationRegion3D.new(), {navigation_mesh = square(5.0)}))
	var bare := NavigationServer3D.region_create()
	NavigationServer3D.region_set_transform(bare, Transform3D(Basis.IDENTITY, Vector3.RIGHT * 10.0))
	NavigationServer3D.region_set_navigation_mesh(bare, square(5.0))
	NavigationServer3D.region_set_map(bare, map())
	await synced()
	while not covers(Vector3(13, 0, 0)):
		OS.delay_msec(1)
		await tick()
	await until("it arrives", send(Vector3(-3, 0, 0), Vector3(13, 0, 0)).is_target_reached, 240)
	NavigationServer3D.free_rid(bare)


func sweep_it_comes_to_rest_by_its_target_on_a_fast_ship() -> Array:
	return [true, false]


## The ship is baked far from the origin, and the target is one of the crew.
func test_it_comes_to_rest_by_its_target_on_a_fast_ship(is_synced: bool) -> void:
	frame = Transform3D(Basis.IDENTITY, Vector3(0, 0, 200))
	var ship: Node3D = ground(24.0, configure(AnimatableBody3D.new(), {sync_to_physics = false}))
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 30.0, {carry_bodies = true}).reparent(
		ship
	)
	await bake()
	ship.reparent(stage)
	region.reparent(ship)
	ship.sync_to_physics = is_synced
	var agent: Variant = npc(Vector3(-4, 0, -4))
	var crew: Node3D = npc(Vector3(4, 0, 4)).get_parent()
	await tick(5)
	place(configure(Mover.new(), {ship = ship, velocity = Vector3(0, 0, 200), spin = Vector3.ZERO}))
	await seconds(1.2)
	agent.target = crew
	await until("it arrives", agent.is_target_reached, 150)
	await seconds(0.3)
	var stopped := ship.to_local(body.global_position)
	await seconds(1.0)
	near("where it stands", ship.to_local(body.global_position), stopped, 0.01)
	at_most("the gap", pos().distance_to(pos(crew)), 1.0)


func sweep_a_body_of_any_size_keeps_its_speed_through_a_slalom() -> Array:
	return [0.1, 1.0, 5.0]


func test_a_body_of_any_size_keeps_its_speed_through_a_slalom(size: float) -> void:
	box(Vector3.DOWN * 0.5 * size, Vector3(30, 1, 16) * size)
	for i in 5:
		box(Vector3(i * 4 - 8, 1, 3 - i % 2 * 6) * size, Vector3(0.3, 2, 10) * size)
	NavigationServer3D.map_set_cell_size(map(), 0.25 * size)
	var sizes := {cell_size = 0.25, agent_radius = 0.5, agent_height = 1.8, agent_max_climb = 0.3}
	var mesh := NavigationMesh.new()
	for property: String in sizes:
		mesh.set(property, sizes[property] * size)
	await bake({navigation_mesh = mesh})
	var options := {
		shape = capsule_shape(RADIUS * size, HEIGHT * size),
		shape_offset = Vector3.UP * HEIGHT * size / 2.0,
		floor_step_height = 0.35 * size,
		profile = {walk_speed = 5.0 * size, acceleration = 60.0 * size},
	}
	var agent: Variant = send(
		Vector3.LEFT * 12.0 * size, Vector3.RIGHT * 12.0 * size, Vector3.UP, options
	)
	configure(agent, {target_desired_distance = size, max_speed = 100.0})
	await tick(2)
	var ticks: float = agent.get_path_length() / (5.0 * size * dt)
	at_most("ticks", await until("it arrives", agent.is_target_reached, 900), ticks)


## As when a game goes from a level to its menu and back: the map is not new, and is empty.
func test_a_level_that_is_loaded_again_brings_no_error() -> void:
	await alone()
	ground(30.0)
	await bake()
	stage.remove_child(region)
	await tick(10)
	# A scene is changed at the start of a physics frame, or after the server's turn in a drawn one.
	await get_tree().physics_frame
	stage.add_child(region)
	npc(Vector3.ZERO, Vector3.UP, {target = place(Marker3D.new(), Vector3(12, 0, 0))})
	await seconds(2.0)
	at_least("way", pos().x, 3.0)


func sweep_a_mesh_with_no_ground_is_told_once() -> Array:
	return [[[], []], [[Vector3.ZERO, Vector3.RIGHT, Vector3.RIGHT * 2.0], [0, 1, 2]]]


func test_a_mesh_with_no_ground_is_told_once(corners: Array, polygon: Array) -> void:
	expect_message("no navigation mesh")
	ground(30.0)
	var mesh: NavigationMesh = configure(NavigationMesh.new(), {vertices = corners})
	if polygon:
		mesh.add_polygon(polygon)
	enclose({navigation_mesh = mesh})
	await synced()
	send(Vector3.ZERO, Vector3(5, 0, 0))
	await seconds(2.5)
	equal("the intent", body.move_intent, Vector3.ZERO)


func sweep_bad_input_is_told_once() -> Array:
	return [
		"target was freed",
		"target_position is not finite",
		"target's position is not finite",
		"no navigation mesh",
		"child of a GravityCharacterBody3D"
	]


func test_bad_input_is_told_once(message: String) -> void:
	expect_message(message)
	ground(30.0)
	await bake()
	var agent: Variant = npc(
		Vector3.ZERO, Vector3.UP, {target = place(Marker3D.new(), Vector3(12, 0, 0))}
	)
	await tick(20)
	at_least("the intent before", body.move_intent.length(), 0.9)
	match message:
		"target was freed":
			agent.target.free()
		"target_position is not finite":
			agent.target = null
			agent.target_position = Vector3(NAN, 0, 0)
		"target's position is not finite":
			agent.target.position.x = NAN
		"no navigation mesh":
			region.navigation_mesh = null
		_:
			agent.reparent(stage)
	await seconds(2.5)
	equal("the intent after", body.move_intent, Vector3.ZERO)

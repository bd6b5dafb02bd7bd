extends "navigation_fixture.gd"
## NPCs walk between seeded pairs of points on each kind of level, all at once.
##
## NAVIGATION_PAIRS=100 in the environment runs the whole sweep.

## Covering less than this many metres in a second is being stuck.
const HEADWAY := 0.5

var _pairs := maxi(int(OS.get_environment("NAVIGATION_PAIRS")), 10)


func sweep_arrives() -> Array:
	return LEVELS.map(func(level): return [level, SIDEWAYS if level == "flat" else UPRIGHT])


func test_arrives(level: String, at: Transform3D) -> void:
	frame = at
	build(level)
	await bake()
	note("polygons", region.navigation_mesh.get_polygon_count())
	var walking := {}
	for i in _pairs:
		var from := covered_spot()
		var options := {collision_layer = GHOST_LAYER}
		# Every other character has its origin at its centre.
		if i % 2:
			options.shape_offset = Vector3.ZERO
		var agent: Variant = npc(from[0], from[1], {avoidance_enabled = false}, options)
		agent.target_position = frame * covered_spot()[0]
		walking[agent] = [pos(agent.get_parent())]
	var agents := walking.keys()
	var stuck := {}
	for quarter in 4 * 30:
		await seconds(0.25)
		for agent: Variant in walking.keys():
			var trail: Array = walking[agent]
			trail.append(pos(agent.get_parent()))
			if agent.is_navigation_finished():
				walking.erase(agent)
			elif trail.size() > 4 and trail.slice(-5).all(_is_near.bind(trail[-1])):
				stuck[agent] = trail[-1]
		if walking.is_empty():
			break
	var missed := agents.filter(func(agent): return not agent.is_target_reached())
	equal("stuck at", stuck.values(), [])
	note("missed", missed.map(func(agent): return [pos(agent.get_parent()), agent.target_position]))
	at_least("arrived", _pairs - missed.size(), ceili(0.99 * _pairs))


func test_a_planet_is_covered_and_its_paths_are_great_circles() -> void:
	build("sphere")
	await bake()
	var spots := range(400).map(func(_i): return spot.call()[0])
	at_least("covered", spots.filter(covers).size() / 400.0, 0.95)
	var agent: Variant = npc(Vector3.UP * 15.0)
	var worst := {agent = 0.0, server = 0.0}
	for i in 100:
		var from: Array = spot.call()
		var to: Vector3 = spot.call()[0]
		body.teleport_to(Transform3D(upright(from[1]), from[0]))
		agent.target_position = to
		agent.get_next_path_position()
		var great_circle: float = 15.0 * to.angle_to(from[0])
		var servers := NavigationServer3D.map_get_path(map(), from[0], to, true)
		worst.agent = maxf(worst.agent, _length(agent.get_current_navigation_path()) / great_circle)
		worst.server = maxf(worst.server, _length(servers) / great_circle)
	at_most("the longest path, against its great circle", worst.agent, 1.03)
	note("the same for map_get_path", worst.server)


func sweep_an_upright_level_has_all_that_godots_bake_reaches() -> Array:
	return ["flat", "doors"]


func test_an_upright_level_has_all_that_godots_bake_reaches(level: String) -> void:
	build(level)
	var stock := NavigationMesh.new()
	enclose({navigation_mesh = stock.duplicate()})
	var source := NavigationMeshSourceGeometryData3D.new()
	NavigationServer3D.parse_source_geometry_data(stock, source, region)
	NavigationServer3D.bake_from_source_geometry_data(stock, source)
	var stock_map := NavigationServer3D.map_create()
	var stock_region: NavigationRegion3D = place(NavigationRegion3D.new())
	NavigationServer3D.map_set_active(stock_map, true)
	stock_region.navigation_mesh = stock
	stock_region.set_navigation_map(stock_map)
	await bake()
	var start := Vector3(13.0, 0.0, 13.0)
	while NavigationServer3D.map_get_path(stock_map, start, start, true).is_empty():
		await frames()
		OS.delay_msec(1)
	var reached := 0
	var missing := []
	for i in 300:
		var to := NavigationServer3D.map_get_closest_point(
			stock_map, spot.call()[0] + Vector3.UP * 0.5
		)
		if NavigationServer3D.map_get_path(stock_map, start, to, true)[-1].distance_to(to) < 0.01:
			reached += 1
			# Godot's mesh floats up to two cells over the ground, and its borders stray by one.
			var off := (
				NavigationServer3D.map_get_path(map(), start, to + Vector3.DOWN * 0.3, true)[-1]
				- to
			)
			if off.slide(Vector3.UP).length() > 0.35 or absf(off.y) > 1.0:
				missing.append(to)
	at_least("places that Godot's bake reaches", reached, 100)
	equal("those that ours does not", missing, [])
	stock_region.free()
	NavigationServer3D.free_rid(stock_map)


func _is_near(a: Vector3, b: Vector3) -> bool:
	return a.distance_to(b) < HEADWAY


func _length(path: PackedVector3Array) -> float:
	var length := 0.0
	for i in range(1, path.size()):
		length += path[i].distance_to(path[i - 1])
	return length

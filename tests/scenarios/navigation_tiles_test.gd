extends "manual_fixture.gd"
## Tiles that are baked one by one, by Godot's recipe and by the manual's sample.

const GROUP := &"level"


## Puts what has been built in the group that tiles read.
func _group_level() -> void:
	for node in stage.get_children():
		node.add_to_group(GROUP)


## Bakes `tile`, of level space, in a region that stands at `origin`.
func _bake_tile(tile: AABB, border: float, origin := Vector3.ZERO) -> void:
	var mesh := NavigationMesh.new()
	mesh.geometry_source_geometry_mode = NavigationMesh.SOURCE_GEOMETRY_GROUPS_WITH_CHILDREN
	mesh.geometry_source_group_name = GROUP
	mesh.filter_baking_aabb = AABB(tile.position - origin, tile.size).grow(border)
	mesh.border_size = border
	region = place(configure(GravityNavigationRegion3D.new(), {navigation_mesh = mesh}), origin)
	region.bake_for_gravity(false)


func _bake_cubes(side: float, reach: int, at_own_places := false) -> void:
	_group_level()
	var keys := range(-reach, reach)
	for key: Array in combine(keys, keys, keys):
		var corner := Vector3(key[0], key[1], key[2]) * side
		_bake_tile(AABB(corner, Vector3.ONE * side), 1.0, corner if at_own_places else Vector3.ZERO)
	await synced()


func _path_length(from: Vector3, to: Vector3) -> float:
	var path := NavigationServer3D.map_get_path(map(), frame * from, frame * to, true)
	var length := 0.0
	for i in range(1, path.size()):
		length += path[i - 1].distance_to(path[i])
	return length


func sweep_flat_tiles_join_edge_to_edge() -> Array:
	return [0.0, 0.3, 1.0, 16.0]


func test_flat_tiles_join_edge_to_edge(border: float) -> void:
	await alone()
	ground()
	block(Vector3(-1, 0, 4), Vector3(3, 3, 6))
	_group_level()
	for corner: Array in combine([-16.0, 0.0], [-16.0, 0.0]):
		_bake_tile(AABB(Vector3(corner[0], -2, corner[1]), Vector3(16, 6, 16)), border)
		region.use_edge_connections = false
	await synced()
	near("the tiles' end", on_mesh(Vector3(30, 0, 5)).x, 16.0, 0.02)
	for ends: Array in [
		[Vector3(-5, 0, -8), Vector3(5, 0, -8)], [Vector3(9, 0, -5), Vector3(9, 0, 5)]
	]:
		expect("%s is reached" % ends[1], connects(ends[0], ends[1]))
		at_most("the way there", _path_length(ends[0], ends[1]), 11.0)
	expect("the wall on the seam is left out", not covers(Vector3(0, 0, 5)))


func sweep_an_agent_walks_round_a_tiled_planet() -> Array:
	return combine(["sphere", "mesh_planet", "cube"], [false, true])


func test_an_agent_walks_round_a_tiled_planet(level: String, at_own_places: bool) -> void:
	await alone()
	build(level)
	await _bake_cubes(10.0, 2, at_own_places)
	var agents := []
	for i in 8:
		var from := covered_spot()
		agents.append(
			npc(from[0], from[1], {avoidance_enabled = false}, {collision_layer = GHOST_LAYER})
		)
		agents[-1].target_position = covered_spot()[0]
	for node in stage.get_children().filter(func(it): return it is GravityZone3D):
		node.collision_mask |= GHOST_LAYER
	var have_arrived := func(): return agents.all(func(agent): return agent.is_target_reached())
	await until("all arrive", have_arrived, 1500)


## The cube's top is level, and lies in the border of the tile under it.
func test_tiles_above_each_other_do_not_bake_the_same_ground() -> void:
	await alone()
	build("cube")
	_group_level()
	var counts := []
	for bottom: float in [-1.0, 7.0]:
		_bake_tile(AABB(Vector3(-2, bottom, -2), Vector3(4, 8, 4)), 1.0)
		counts.append(signi(region.navigation_mesh.get_polygon_count()))
	equal("which has polygons", counts, [0, 1])


func test_a_box_that_is_grown_only_sideways_keeps_its_floor_as_in_godot() -> void:
	ground(30.0)
	var bounds := AABB(Vector3(-10, -1, -10), Vector3(20, 8, 20))
	var mesh: Resource = configure(
		NavigationMesh.new(), {filter_baking_aabb = bounds, border_size = 2.0}
	)
	await bake({navigation_mesh = mesh})
	near("the corner", on_mesh(Vector3(20, 0, 20)), Vector3(8, 0.1, 8), 0.02)


func test_a_tile_whose_ground_has_gone_is_emptied() -> void:
	await alone()
	var floor_body: Node3D = ground(6.0)
	_group_level()
	_bake_tile(AABB(-Vector3.ONE * 4.0, Vector3.ONE * 8.0), 1.0)
	at_least("polygons before", region.navigation_mesh.get_polygon_count(), 1)
	floor_body.position.x = 100.0
	region.bake_for_gravity(false)
	equal("polygons after", region.navigation_mesh.get_polygon_count(), 0)


func test_the_manuals_sample_opens_a_door_by_baking_its_tile() -> void:
	await alone()
	block(Vector3(2, -1, 2), Vector3(94, 0, 14))
	block(Vector3(47, 0, 2), Vector3(48, 3, 6))
	block(Vector3(47, 0, 10), Vector3(48, 3, 14))
	var door: Node3D = block(Vector3(47, 0, 6), Vector3(48, 3, 10))
	_group_level()
	var world: Node3D = place(sample_of("baking", "bake_around").new())
	await _bake_around(world, AABB(Vector3(2, -1, 2), Vector3(92, 4, 12)))
	expect("over one seam", connects(Vector3(5, 0, 8), Vector3(45, 0, 8)))
	expect("not through the door", not connects(Vector3(5, 0, 8), Vector3(90, 0, 8)))
	var heard := world.get_children().map(func(tile): return record(tile, ["bake_finished"]))
	door.free()
	await _bake_around(world, AABB(Vector3(47, 0, 6), Vector3(1, 3, 4)))
	var bakes := heard.map(func(it): return it.count("bake_finished"))
	equal("bakes of each tile, below the floor and above it", bakes, [0, 0, 1, 1, 0, 0])
	var meshes := world.get_children().map(func(tile): return tile.navigation_mesh)
	equal(
		"with ground",
		meshes.map(func(it): return signi(it.get_polygon_count())),
		[0, 1, 0, 1, 0, 1]
	)
	var agent: Variant = npc(Vector3(28, 0, 4))
	agent.target_position = Vector3(68, 0, 4)
	await until("an agent crosses both seams", agent.is_target_reached, 720)


## The bake's thread goes by the clock, and a test's frames do not.
func _bake_around(world: Node3D, around: AABB) -> void:
	var state := {done = false}
	var work := func() -> void:
		await world.bake_around(around)
		state.done = true
	work.call()
	while not state.done:
		OS.delay_msec(5)
		await frames()
	region = world.get_child(0)
	await synced()

extends "walking.gd"
## Levels as people build them, and characters of every shape in them.

const FLOORS := ["tiles", "two-sided", "height map", "boundary", "csg", "grid map", "scaled"]


func build_floor(kind: String) -> void:
	match kind:
		"tiles":
			for i in 42:
				var corner := Vector3(i % 14 - 2, -1, i / 14 * 2 - 1)
				made_block(MAKES[i % 3], corner, corner + Vector3(1, 1, 2))
		"two-sided":
			var under: Node = sheet(20, 20, func(u, v): return Vector3(u * 20 - 4, 0, v * 20 - 4))
			under.get_child(0).shape.backface_collision = true
		"height map":
			var map := HeightMapShape3D.new()
			map.map_width = 33
			map.map_depth = 33
			solid(map)
		"boundary":
			solid(WorldBoundaryShape3D.new())
		"csg":
			var slab := (
				configure(CSGBox3D.new(), {size = Vector3(40, 1, 40), use_collision = true}) as Node
			)
			place(slab, Vector3.DOWN * 0.5)
		"grid map":
			var grid := GridMap.new()
			grid.mesh_library = MeshLibrary.new()
			grid.mesh_library.create_item(0)
			grid.mesh_library.set_item_shapes(
				0, [box_shape(Vector3.ONE * 2.0), Transform3D.IDENTITY]
			)
			for i in 60:
				grid.set_cell_item(Vector3i(i % 10 - 2, -1, i / 10 - 2), 0)
			place(grid)
		"scaled":
			box(Transform3D(Basis.from_scale(Vector3.ONE * 10), Vector3.DOWN), Vector3(4, 0.2, 4))


func sweep_glides_over_any_floor() -> Array:
	return combine(SHAPES, FLOORS)


func test_glides_over_any_floor(shape: String, kind: String) -> void:
	frame = ASKEW
	build_floor(kind)
	stand(Vector3(0.3, 0, 0.2), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	var heard := record(body, ["floor_stepped", "left_floor"])
	var seen := await walk(heading(17.0), 2.0)
	at_most("bob", seen.high - seen.low, 0.005)
	near("height", feet().y, GAP, 0.003)
	at_least("slowest", seen.slowest, 4.95)
	equal("signals", heard.names(), [])
	expect("knows its floor", body.get_floor_collider() != null)


func sweep_glides_along_a_wall_of_pieces() -> Array:
	return combine(["capsule", "cylinder", "box"], MAKES)


func test_glides_along_a_wall_of_pieces(shape: String, make: String) -> void:
	frame = SIDEWAYS
	ground()
	for i in 42:
		made_block(make, Vector3(i % 14 - 2, i / 14, 0), Vector3(i % 14 - 1, i / 14 + 1, 1))
	stand(Vector3(0, 0, -0.6), Vector3.UP, {shape = shape_named(shape)})
	await walk(heading(45.0), 0.6)
	var seen := await walk(heading(45.0), 2.0)
	near("slowest", seen.slowest, 5.0 * sqrt(0.5), 0.15)
	at_most("lift", seen.high, GAP + 0.003)
	between("clearance", clearance(), -0.002, 0.01)


func sweep_follows_rolling_terrain() -> Array:
	return SHAPES


func test_follows_rolling_terrain(shape: String) -> void:
	var map := HeightMapShape3D.new()
	map.map_width = 41
	map.map_depth = 41
	map.map_data = range(41 * 41).map(func(i): return sin(i % 41 * 0.6) * cos(i / 41 * 0.5))
	solid(map)
	stand(Vector3(-15, 1.5, -3), Vector3.UP, {shape = shape_named(shape)})
	await until("landed", body.gravity_mover.is_on_floor)
	var seen := await walk(heading(12.0), 5.0)
	equal("airborne", seen.airborne, 0)
	at_least("slowest", seen.slowest, 3.5)
	near("path", seen.path, 25.0, 1.0)


func sweep_is_steady_on_a_huge_shape() -> Array:
	return MAKES


func test_is_steady_on_a_huge_shape(make: String) -> void:
	made_block(make, Vector3(-500, -1, -500), Vector3(500, 0, 500))
	stand(Vector3(400, 0, 30))
	await settle()
	var seen := await walk(heading(200.0), 4.0)
	at_most("bob", seen.high - seen.low, 0.005)
	equal("airborne", seen.airborne, 0)


func sweep_takes_stairs_10_km_out() -> Array:
	return ["capsule", "box"]


func test_takes_stairs_10_km_out(shape: String) -> void:
	frame = ASKEW.translated(Vector3(7000, -5000, 5000))
	ground()
	stairs(Vector3.ZERO, 6, 0.25, 0.4)
	block(Vector3(2.4, 0, -5), Vector3(12, 1.5, 5))
	stand(Vector3(-2, 0, 0), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	equal("airborne", (await walk(heading(10.0), 1.5)).airborne, 0)
	near("height", feet().y, 1.5 + GAP, 0.005)
	await walk(Vector3.ZERO, 0.3)
	equal("at rest", (await walk(Vector3.ZERO, 1.0)).path, 0.0)


func sweep_never_tunnels() -> Array:
	return combine(["capsule", "box"], MAKES, [40.0, 300.0, 20000.0])


func test_never_tunnels(shape: String, make: String, speed: float) -> void:
	made_block(make, Vector3(0, -20, -20), Vector3(0.02, 20, 20))
	spawn(Vector3(-0.05 * speed - 1.0, 0, 0), Vector3.UP, {shape = shape_named(shape)})
	body.velocity = Vector3.RIGHT * speed
	await tick(8)
	near("stopped at", pos().x, (-RADIUS if shape == "capsule" else -0.35) - GAP, 0.01)


func sweep_comes_out_by_the_shortest_way() -> Array:
	return combine(["capsule", "box"], ["box", "hull"])


func test_comes_out_by_the_shortest_way(shape: String, make: String) -> void:
	ground()
	made_block(make, Vector3(0, 0, -5), Vector3(4, 5, 5))
	stand(Vector3(0.6, 0, 0), Vector3.UP, {shape = shape_named(shape)})
	await settle()
	near("place", feet(), Vector3((-RADIUS if shape == "capsule" else -0.35) - GAP, GAP, 0), 0.02)


func test_the_origin_may_be_at_the_feet() -> void:
	frame = ASKEW
	planet(Vector3.ZERO, 4.0)
	stand(Vector3.UP * 4.0, Vector3.UP, {shape_offset = Vector3.UP * 0.9})
	await settle()
	var furthest := 0.0
	for i in 200:
		drive(pos().cross(Vector3.BACK).normalized())
		await tick()
		furthest = maxf(furthest, absf(pos().length() - 4.0 - GAP))
	at_most("origin off the ground", furthest, 0.003)


func test_follows_its_shape_when_that_changes() -> void:
	ground()
	stand()
	await settle()
	var collider := collider_of()
	collider.shape.height = 2.4
	await tick()
	near("taller", pos().y, 1.2 + GAP, 0.002)
	collider.position.y = 0.2
	await tick()
	near("moved", pos().y, 1.0 + GAP, 0.002)
	collider.shape = box_shape(Vector3.ONE * 2.2)
	await tick()
	near("swapped", pos().y, 0.9 + GAP, 0.002)
	expect("still standing", body.gravity_mover.is_on_floor())


func test_every_shape_of_a_body_collides() -> void:
	ground()
	block(Vector3(3, 1.2, -5), Vector3(4, 3, 5))
	stand(Vector3.ZERO, Vector3.UP, {profile = {face_mode = 2}})
	var nose := _add_shape(body, box_shape(Vector3(1, 0.3, 0.3)))
	nose.position = Vector3(0.8, 0.6, 0)
	await walk(Vector3.RIGHT, 1.0)
	near("stopped by the nose", pos(), Vector3(1.7 - GAP, 0.9 + GAP, 0), 0.005)
	nose.disabled = true
	await walk(Vector3.RIGHT, 1.0)
	near("stopped by the capsule", pos().x, 3.0 - RADIUS - GAP, 0.005)


func test_a_locked_axis_holds_against_a_slanted_wall() -> void:
	ground()
	box(Transform3D(Basis(Vector3.UP, 0.5), Vector3(3, 1, 0)), Vector3(1, 4, 8))
	stand(Vector3.ZERO, Vector3.UP, {axis_lock_linear_z = true})
	await walk(heading(30.0), 1.5)
	equal("z", pos().z, 0.0)
	near("x", pos().x, 3.0 - (0.5 + RADIUS + GAP) / cos(0.5), 0.005)

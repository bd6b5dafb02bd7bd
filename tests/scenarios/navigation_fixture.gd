extends "res://tests/harness/scenario.gd"
## What the navigation scenarios share: regions, NPCs and the levels that they walk.

const LEVELS := ["sphere", "mesh_planet", "cube", "torus", "ring", "room", "flat"]
## A layer that NPCs do not collide with, so that many can walk one level at once.
const GHOST_LAYER := 2

var region: GravityNavigationRegion3D
## For the level that was built last: a seeded place on its ground, as `[point, up]`.
var spot: Callable
## The properties that a character needs there.
var walker_options := {}
var rng := RandomNumberGenerator.new()


## Puts all that has been built under a new region, which stands at `frame`.
func enclose(properties := {}) -> GravityNavigationRegion3D:
	var built := stage.get_children()
	region = place(configure(GravityNavigationRegion3D.new(), properties))
	for node in built:
		node.reparent(region)
		if node is GravityZone3D:
			node.collision_mask |= GHOST_LAYER
	return region


## Encloses the level if need be, bakes it, and waits for the server.
func bake(properties := {}) -> void:
	if not region:
		enclose(properties)
	region.bake_for_gravity(false)
	await synced()


## The server builds maps on threads, whose timing would make a test differ from run to run.
func synced() -> void:
	NavigationServer3D.map_set_use_async_iterations(map(), false)
	for rid in NavigationServer3D.map_get_regions(map()) + ([region.get_rid()] if region else []):
		if NavigationServer3D.has_method("region_set_use_async_iterations"):
			NavigationServer3D.call("region_set_use_async_iterations", rid, false)
	await tick(3)


func map() -> RID:
	return stage.get_world_3d().navigation_map


## The nearest point of the mesh, in level space.
func on_mesh(point: Vector3) -> Vector3:
	return frame.affine_inverse() * NavigationServer3D.map_get_closest_point(map(), frame * point)


func covers(point: Vector3) -> bool:
	return on_mesh(point).distance_to(point) < 0.3


func connects(from: Vector3, to: Vector3) -> bool:
	var path := NavigationServer3D.map_get_path(map(), frame * from, frame * to, false)
	return covers(from) and not path.is_empty() and path[-1].distance_to(frame * to) < 0.3


## A character with its origin at its feet, and an agent. Returns the agent.
func npc(at: Vector3, up := Vector3.UP, properties := {}, options := {}) -> Variant:
	var defaults := {shape_offset = Vector3.UP * HEIGHT / 2.0}
	var character: Node = stand(at, up, options.merged(walker_options).merged(defaults))
	var agent: Node = configure(GravityNavigationAgent3D.new(), properties)
	character.add_child(agent)
	return agent


## Sends a new character from one place to another, and returns its agent.
func send(from: Vector3, to: Vector3, up := Vector3.UP, options := {}) -> Variant:
	return npc(from, up, {target_position = frame * to}, options)


## Sends a new character over level ground, to a place that it has to stop within 0.1 m of.
func expect_a_stop_within_a_hand() -> void:
	var agent: Variant = npc(Vector3(-4, 0, 0), Vector3.UP, {target_desired_distance = 0.1})
	agent.target_position = Vector3(3, 0, 2)
	await until("it arrives", agent.is_target_reached, 150)
	await seconds(0.3)
	near("where it stands", pos(), Vector3(3, 0, 2), 0.1)


func link(from: Vector3, to: Vector3) -> NavigationLink3D:
	return place(configure(NavigationLink3D.new(), {start_position = from, end_position = to}))


## A level mesh of one polygon.
func square(half: float) -> NavigationMesh:
	var mesh := NavigationMesh.new()
	var corners := [Vector3(-1, 0, -1), Vector3(1, 0, -1), Vector3(1, 0, 1), Vector3(-1, 0, 1)]
	mesh.vertices = corners.map(func(corner): return corner * half)
	mesh.add_polygon([0, 1, 2, 3])
	return mesh


## A wall along Z through the origin, with a door from each of these Zs to the next.
func wall_with_doors(length: float, doors: Array) -> void:
	var ends := [-length / 2.0] + doors + [length / 2.0]
	for i in range(0, ends.size(), 2):
		block(Vector3(-0.15, 0, ends[i]), Vector3(0.15, 3, ends[i + 1]))


func build(level: String) -> void:
	rng.seed = hash(level)
	call("_build_" + level)


## A seeded place that the mesh covers.
func covered_spot() -> Array:
	for attempt in 100:
		var found: Array = spot.call()
		if covers(found[0]):
			return [on_mesh(found[0]), found[1]]
	fail("the mesh covers hardly any of the level")
	return spot.call()


func random_direction() -> Vector3:
	return Vector3(rng.randfn(), rng.randfn(), rng.randfn()).normalized()


func _build_sphere() -> void:
	planet(Vector3.ZERO, 15.0)
	spot = func() -> Array:
		var up := random_direction()
		return [up * 15.0, up]


## Hills, rocks, and two flights of stairs to terraces, one of them on the equator.
func _build_mesh_planet() -> void:
	var radius := func(up: Vector3) -> float:
		return 14.0 + 2.0 * sin(4.0 * up.x) * sin(4.0 * up.z) * absf(up.y * up.x)
	var point := func(u: float, v: float) -> Vector3:
		var up := Vector3.UP.rotated(Vector3.RIGHT, u * PI).rotated(Vector3.UP, v * TAU)
		return up * radius.call(up)
	sheet(32, 64, point)
	point_zone(Vector3.ZERO, 40.0)
	var terraces: Array[Transform3D] = []
	for up: Vector3 in [Vector3.DOWN, Vector3.BACK]:
		terraces.append(Transform3D(upright(up), up * 14.0))
		for i in 8:
			var size := Vector3(5.5 - 0.35 * i, 1.5, 3.0)
			box(terraces[-1].translated_local(Vector3(0.175 * i, 0.2 * i - 0.85, 0.0)), size)
	for i in 24:
		var up := random_direction()
		var corners := range(12).map(
			func(_i): return random_direction() * rng.randf_range(1.0, 1.8)
		)
		if terraces.all(func(it): return it.basis.y.angle_to(up) > 0.45):
			hull(corners, up * radius.call(up))
	spot = func() -> Array:
		var up := random_direction()
		if rng.randf() < 0.2:
			var top: Vector3 = terraces[rng.randi() % 2] * Vector3(1.0, 1.3, up.z * 0.8)
			return [top, top.normalized()]
		return [up * radius.call(up), up]


func _build_cube() -> void:
	var size := Vector3.ONE * 14.0
	box(Vector3.ZERO, size)
	zone(box_shape(size * 3.0), Vector3.ZERO, {field = GravityZone3D.FIELD_BOX, field_size = size})
	spot = _box_spot.bind(size, 1.0)


func _build_torus() -> void:
	var out := func(u: float, v: float) -> Vector3:
		return Vector3.BACK.rotated(Vector3.RIGHT, u * TAU).rotated(Vector3.UP, v * TAU)
	var point := func(u: float, v: float) -> Vector3:
		return Vector3.BACK.rotated(Vector3.UP, v * TAU) * 11.0 + out.call(u, v) * 4.0
	sheet(24, 48, point)
	point_zone(Vector3.ZERO, 30.0, {field = GravityZone3D.FIELD_RING, field_radius = 11.0})
	spot = func() -> Array:
		var at := Vector2(rng.randf(), rng.randf())
		return [point.call(at.x, at.y), out.call(at.x, at.y)]


## Open at both sides, with partitions that leave a way past on alternate sides.
func _build_ring() -> void:
	var point := func(u: float, v: float) -> Vector3:
		return Vector3(0.0, 8.0 * u - 4.0, 14.0).rotated(Vector3.UP, v * TAU)
	sheet(1, 48, point)
	for i in 4:
		var turn := Transform3D(Basis(Vector3.UP, i * TAU / 4.0))
		box(turn.translated_local(Vector3(0.0, 3.0 * (i % 2) - 1.5, 13.0)), Vector3(0.4, 5.0, 3.0))
	var field := {field = GravityZone3D.FIELD_SEGMENT, field_height = 20.0, inverted = true}
	zone(cylinder_shape(16.0, 20.0), Vector3.ZERO, field)
	spot = func() -> Array:
		var at: Vector3 = point.call(rng.randf(), rng.randf())
		return [at, -at.slide(Vector3.UP).normalized()]


func _build_room() -> void:
	var size := Vector3(16.0, 10.0, 14.0)
	room(size)
	box(Vector3(3.0, 0.0, 2.0), Vector3(2.0, 10.0, 2.0))
	zone(box_shape(size), Vector3.ZERO, {field = GravityZone3D.FIELD_SURFACE})
	spot = _box_spot.bind(size, -1.0)


## Walls with doorways, pillars, and stairs and a ramp to a platform.
func _build_flat() -> void:
	ground(30.0)
	for wall: Array in [[-15.0, -9.0], [-7.4, 4.0], [6.0, 12.0]]:
		block(Vector3(wall[0], 0.0, -0.2), Vector3(wall[1], 3.0, 0.2))
	block(Vector3(-2.2, 0.0, 0.0), Vector3(-1.8, 3.0, 10.0))
	for i in 5:
		solid(cylinder_shape(0.4 + 0.2 * i, 3.0), Vector3(-12.0 + 5.5 * i, 1.5, 6.0 + i % 2 * 4))
	block(Vector3(0.0, 0.0, -12.0), Vector3(8.0, 2.0, -5.0))
	stairs(Vector3(-3.0, 0.0, -7.0), 10, 0.2, 0.3, 2.0)
	ramp(Vector3(-2.0 * sqrt(3.0), 0.0, -10.5), 30.0, 4.0, 2.5)
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3(40.0, 20.0, 40.0))
	spot = func() -> Array:
		var at := Vector3(rng.randf_range(-15.0, 15.0), 0.0, rng.randf_range(-15.0, 15.0))
		return [at + Vector3.UP * (2.0 if rng.randf() < 0.7 and at.z < -5.0 else 0.0), Vector3.UP]


## Huts at every angle, whose doors are from a little too narrow to a little wider than need be.
func _build_doors() -> void:
	ground(64.0)
	var huts: Array[Transform3D] = []
	for i in 64:
		var at := Vector3(i % 8 * 7.6 - 29.0 + rng.randf() * 0.5, 1.0, i / 8 * 7.6 - 29.0)
		var hut := Transform3D(Basis(Vector3.UP, rng.randf() * TAU if i % 2 else 0.0), at)
		var jamb := 1.8 - rng.randf_range(1.2, 1.8) / 2.0
		huts.append(hut)
		box(hut.translated_local(Vector3.FORWARD * 1.6), Vector3(3.6, 2.0, 0.4))
		for side: float in [-1.0, 1.0]:
			box(hut.translated_local(Vector3.RIGHT * 1.6 * side), Vector3(0.4, 2.0, 3.6))
			box(
				hut.translated_local(Vector3(side * (1.8 - jamb / 2.0), 0.0, 1.5)),
				Vector3(jamb, 2.0, 0.6)
			)
	spot = func() -> Array: return [huts[rng.randi() % 64].origin + Vector3.DOWN, Vector3.UP]


func _box_spot(size: Vector3, facing_out: float) -> Array:
	var way := random_direction()
	var axis := way.abs().max_axis_index()
	var up := Vector3.ZERO
	up[axis] = signf(way[axis]) * facing_out
	return [way / absf(way[axis]) * size / 2.0, up]

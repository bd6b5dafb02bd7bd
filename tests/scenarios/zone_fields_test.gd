extends "res://tests/harness/scenario.gd"
## What zones answer, asked through `get_up_at` and `sample_gravity`.

const Zone := preload("zone_kit.gd")
const DOWN := Vector3.DOWN * 9.8


func gravity(at: Vector3, layers := 1) -> Vector3:
	return to_level(GravityZone3D.sample_gravity(stage.get_world_3d(), frame * at, layers))


func up_at(of: GravityZone3D, at: Vector3) -> Vector3:
	return to_level(of.get_up_at(frame * at))


func sweep_up_is_away_from_the_nearest_point() -> Array:
	return combine([UPRIGHT, ASKEW], [false, true])


func test_up_is_away_from_the_nearest_point(at: Transform3D, inverted: bool) -> void:
	frame = at
	var sizes := {field_size = Vector3(2, 4, 6), field_radius = 3.0, field_height = 8.0}
	var it: GravityZone3D = point_zone(Vector3.ZERO, 30.0, sizes)
	it.inverted = inverted
	it.reach = 20.0
	for case: Array in [
		[GravityZone3D.FIELD_POINT, Vector3(3, 0, 4), Vector3.ZERO],
		[GravityZone3D.FIELD_SEGMENT, Vector3(3, 1, 4), Vector3(0, 1, 0)],
		[GravityZone3D.FIELD_SEGMENT, Vector3(3, -9, 4), Vector3(0, -4, 0)],
		[GravityZone3D.FIELD_BOX, Vector3(5, 1, 2), Vector3(1, 1, 2)],
		[GravityZone3D.FIELD_BOX, Vector3(5, -4, 9), Vector3(1, -2, 3)],
		[GravityZone3D.FIELD_DISC, Vector3(1, -2, 1), Vector3(1, 0, 1)],
		[GravityZone3D.FIELD_DISC, Vector3(0, 2, 7), Vector3(0, 0, 3)],
		[GravityZone3D.FIELD_RING, Vector3(1, 2, 0), Vector3(3, 0, 0)],
		[GravityZone3D.FIELD_CONE, Vector3(1, -6, 0), Vector3(1, -4, 0)],
		[GravityZone3D.FIELD_CONE, Vector3(9.5, 3, 0), Vector3(1.5, 0, 0)],
		[GravityZone3D.FIELD_CONE, Vector3(1, 9, 0), Vector3(0, 4, 0)],
	]:
		it.field = case[0]
		var offset: Vector3 = case[1] - case[2]
		var up := offset.normalized() * (-1.0 if inverted else 1.0)
		near("up %s" % [case], up_at(it, case[1]), up * (1.0 - offset.length() / 20.0), 1e-4)
		near("gravity %s" % [case], gravity(case[1]), up * -9.8, 1e-3)


func test_weight_follows_reach_curve_multiplier_and_scale() -> void:
	var it: GravityZone3D = point_zone(Vector3.ZERO, 10.0)
	near("from the shape", up_at(it, Vector3.UP * 4.0).y, 0.6, 1e-5)
	it.scale = Vector3.ONE * 2.0
	near("scaled", up_at(it, Vector3.UP * 4.0).y, 0.8, 1e-5)
	it.reach = 4.0
	near("own reach, scaled", up_at(it, Vector3.UP * 4.0).y, 0.5, 1e-5)
	equal("beyond reach", up_at(it, Vector3.UP * 9.0), Vector3.ZERO)
	it.influence_multiplier = 3.0
	it.influence_curve = Zone.curve(0.2, 0.6)
	near("curve", up_at(it, Vector3.UP * 4.0).y, 1.2, 1e-4)
	it.influence_curve.set_point_value(0, 0.6)
	near("edited curve", up_at(it, Vector3.UP * 4.0).y, 1.8, 1e-2)
	equal("at the core", up_at(it, Vector3.ZERO), Vector3.ZERO)
	it.influence_curve = null
	it.field = GravityZone3D.FIELD_DIRECTIONAL
	near("directional", up_at(it, Vector3(5, 5, 5)), Vector3.UP * 3.0, 1e-5)


func test_pull_falls_off() -> void:
	var it: GravityZone3D = point_zone(Vector3.ZERO, 20.0, {pull = 8.0, pull_distance = 5.0})
	for case: Array in [
		[GravityZone3D.FALLOFF_NONE, 8.0],
		[GravityZone3D.FALLOFF_LINEAR, 8.0 * 10.0 / 15.0],
		[GravityZone3D.FALLOFF_INVERSE_SQUARE, 2.0],
		[GravityZone3D.FALLOFF_CENTRIFUGAL, 16.0],
	]:
		it.pull_falloff = case[0]
		near("at pull_distance", gravity(Vector3.UP * 5.0).y, -8.0, 1e-4)
		near("twice as far", gravity(Vector3.UP * 10.0).y, -case[1], 1e-4)


func test_zones_blend_by_weight_within_the_highest_priority() -> void:
	var size := Vector3.ONE * 10.0
	directional_zone(Vector3.ZERO, Vector3.UP, size, {influence_multiplier = 3.0, pull = 4.0})
	var side: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, size, {pull = 8.0})
	near("blend", gravity(Vector3.ONE), Vector3(1, 3, 0).normalized() * -5.0, 1e-4)
	side.priority = 1
	near("priority", gravity(Vector3.ONE), Vector3.LEFT * 8.0, 1e-4)
	side.collision_mask = 2
	near("masked out", gravity(Vector3.ONE), Vector3.DOWN * 4.0, 1e-4)
	near("other layer", gravity(Vector3.ONE, 2), Vector3.LEFT * 8.0, 1e-4)
	equal("outside", gravity(Vector3.ONE * 6.0), Vector3.ZERO)
	directional_zone(Vector3.ZERO, Vector3.LEFT, size, {priority = 1, collision_mask = 2})
	equal("cancelled", gravity(Vector3.ONE, 2), Vector3.ZERO)


func test_order_of_entry_changes_no_bit() -> void:
	var zones := []
	for i in 7:
		zones.append(point_zone(Vector3(sin(i), cos(i * 2.0), i * 0.3) * 3.0, 20.0 + i))
	var first := gravity(Vector3(1, 5, 2))
	for turn in 6:
		var again: GravityZone3D = zones[turn * 3 % 7]
		stage.remove_child(again)
		gravity(Vector3.ZERO)
		stage.add_child(again)
		equal("gravity", gravity(Vector3(1, 5, 2)), first)


func sweep_every_shape_is_a_volume() -> Array:
	return [[UPRIGHT], [ASKEW]]


func test_every_shape_is_a_volume(at: Transform3D) -> void:
	frame = at
	var cube := BoxMesh.new()
	cube.size = Vector3.ONE * 4.0
	var hill := HeightMapShape3D.new()
	configure(hill, {map_width = 3, map_depth = 3, map_data = [0, 0, 0, 0, 4, 0, 0, 0, 0]})
	for case: Array in [
		[sphere_shape(2.0), Vector3(1.1, 1.1, 1.1), Vector3(1.2, 1.2, 1.2)],
		[box_shape(Vector3(2, 4, 6)), Vector3(0.9, 1.9, 2.9), Vector3(1.1, 0, 0)],
		[capsule_shape(1.0, 6.0), Vector3(0.7, 2.7, 0), Vector3(0.8, 2.8, 0)],
		[cylinder_shape(1.0, 6.0), Vector3(0.7, 2.9, 0.7), Vector3(0.75, 0, 0.75)],
		[cube.create_convex_shape(), Vector3.ONE * 1.9, Vector3(0, 2.1, 0)],
		[cube.create_trimesh_shape(), Vector3.ONE * -1.9, Vector3(0, -2.1, 0)],
		[hill, Vector3(0.5, 1.9, 0), Vector3(0.5, 2.1, 0)],
		[WorldBoundaryShape3D.new(), Vector3(900, -0.1, 0), Vector3(0, 0.1, 0)],
	]:
		var it: Area3D = zone(case[0], Vector3.ZERO, {field = GravityZone3D.FIELD_DIRECTIONAL})
		near("inside " + case[0].get_class(), gravity(case[1]), DOWN, 1e-4)
		equal("outside " + case[0].get_class(), gravity(case[2]), Vector3.ZERO)
		it.free()


func test_a_collision_polygon_is_a_volume() -> void:
	var it := GravityZone3D.new()
	it.field = GravityZone3D.FIELD_DIRECTIONAL
	var outline := CollisionPolygon3D.new()
	outline.polygon = [Vector2(0, 0), Vector2(4, 0), Vector2(1, 1), Vector2(0, 4)]
	it.add_child(outline)
	place(it)
	near("in an arm", gravity(Vector3(2, 0.3, 0)), DOWN, 1e-4)
	equal("between the arms", gravity(Vector3(1.5, 1.5, 0)), Vector3.ZERO)


func sweep_a_change_is_seen_in_the_same_frame() -> Array:
	return [[0], [200]]


func test_a_change_is_seen_in_the_same_frame(others: int) -> void:
	for i in others:
		point_zone(Vector3(i * 10.0, 500, 0), 2.0)
	var ship: Node3D = place(Node3D.new())
	var it: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 4.0)
	it.reparent(ship)
	var collider := collider_of(it)
	var far := Vector3.RIGHT * 100.0
	await tick(3)
	var acts := func(at: Vector3) -> bool: return gravity(at) != Vector3.ZERO
	ship.position.x = 0.9
	expect("its parent brings it near", acts.call(Vector3.RIGHT * 2.8))
	ship.rotation.z = PI
	near("its parent turns it", gravity(Vector3.ZERO), -DOWN, 1e-4)
	ship.transform = Transform3D.IDENTITY
	it.position = far
	expect("moved far", acts.call(far) and not acts.call(Vector3.ZERO))
	it.position = Vector3.ZERO
	collider.shape.size = Vector3.ONE * 300.0
	expect("resized", acts.call(far))
	collider.shape = sphere_shape(1.0)
	expect("shape swapped", not acts.call(far) and acts.call(Vector3.ZERO))
	collider.disabled = true
	expect("shape disabled", not acts.call(Vector3.ZERO))
	collider.disabled = false
	expect("shape enabled", acts.call(Vector3.ZERO))
	collider.position.y = 1.5
	expect("shape moved", acts.call(Vector3.UP * 2.4) and not acts.call(Vector3.ZERO))
	solid(sphere_shape(1.0), far, it)
	expect("shape added", acts.call(far) and acts.call(Vector3.UP) and not acts.call(far / 2.0))
	it.enabled = false
	expect("disabled", not acts.call(far))
	it.enabled = true
	it.process_mode = Node.PROCESS_MODE_DISABLED
	expect("processing disabled", not acts.call(far))
	it.process_mode = Node.PROCESS_MODE_INHERIT
	await tick()
	ship.position.z = 1000.0
	expect("its parent teleports it", acts.call(far + ship.position))


func test_worlds_keep_their_zones_apart() -> void:
	var other: SubViewport = place(configure(SubViewport.new(), {own_world_3d = true}))
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0)
	equal(
		"not there", GravityZone3D.sample_gravity(other.find_world_3d(), Vector3.UP), Vector3.ZERO
	)
	it.reparent(other)
	near("there", GravityZone3D.sample_gravity(other.find_world_3d(), Vector3.UP), DOWN, 1e-4)
	equal("no longer here", gravity(Vector3.UP), Vector3.ZERO)


func test_a_path_field_follows_its_path() -> void:
	frame = ASKEW
	var it: GravityZone3D = point_zone(Vector3.ZERO, 30.0, {field = GravityZone3D.FIELD_PATH})
	var path := Zone.path([Vector3.ZERO, Vector3(10, 0, 0)])
	it.add_child(path)
	near("beside it", gravity(Vector3(4, 3, 0)), DOWN, 1e-3)
	path.position.y = 6.0
	near("moved", gravity(Vector3(4, 3, 0)), -DOWN, 1e-3)
	path.curve.add_point(Vector3(10, 0, 20))
	near("lengthened", gravity(Vector3(12, 6, 15)), Vector3.LEFT * 9.8, 1e-3)


func test_a_shape_field_follows_its_collider() -> void:
	frame = ASKEW
	var rock: StaticBody3D = box(Vector3.ZERO, Vector3.ONE * 4.0)
	ball(Vector3(10, 0, 0), 1.0, rock)
	var it: GravityZone3D = point_zone(Vector3.UP, 30.0, {field = GravityZone3D.FIELD_SHAPE})
	it.field_collider = it.get_path_to(rock)
	near("over the box", gravity(Vector3(1, 5, 1)), DOWN, 1e-3)
	near("nearer the ball", gravity(Vector3(7, 0, 0)), Vector3.RIGHT * 9.8, 1e-3)
	it.field_collider = it.get_path_to(collider_of(rock))
	near("the box alone", gravity(Vector3(7, 0, 0)), Vector3.LEFT * 9.8, 1e-3)
	rock.translate(Vector3(0, 10, 0))
	near("moved", gravity(Vector3(1, 5, 1)), -DOWN, 1e-3)


func test_a_script_makes_its_own_field() -> void:
	var it: GravityZone3D = point_zone(Vector3.ZERO, 10.0, {pull = 5.0})
	near("built in", gravity(Vector3.RIGHT), Vector3.LEFT * 5.0, 1e-4)
	it.set_script(Zone.Swirl)
	it.influence_multiplier = 2.0
	near("weight", up_at(it, Vector3.RIGHT * 5.0), Vector3.BACK, 1e-4)
	near("gravity", gravity(Vector3.RIGHT), Vector3.FORWARD * 5.0, 1e-4)


func test_the_inspector_shows_only_what_is_used() -> void:
	var it: GravityZone3D = point_zone(Vector3.ZERO, 1.0)
	var sizes := [[], [], ["height"], ["size"], ["radius"], ["radius"], ["radius", "height"]]
	sizes += [["path"], ["collider"], []]
	for field in sizes.size():
		it.field = field
		var shown := []
		for property in it.get_property_list():
			if property.usage & PROPERTY_USAGE_EDITOR:
				expect("no " + property.name, not property.name.begins_with("gravity"))
				if property.name.begins_with("field_"):
					shown.append(property.name.trim_prefix("field_"))
		equal("sizes of field %d" % field, shown, sizes[field])


func test_a_zone_survives_being_saved_and_duplicated() -> void:
	var options := {field = GravityZone3D.FIELD_RING, field_radius = 2.0, monitoring = false}
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0, options)
	collider_of(it).owner = it
	var scene := PackedScene.new()
	scene.pack(it)
	place(scene.instantiate(), Vector3.RIGHT * 20.0)
	var twin: GravityZone3D = place(it.duplicate(), Vector3.RIGHT * 40.0)
	it.free()
	near("loaded", gravity(Vector3(22, 1, 0)), DOWN, 1e-4)
	near("duplicated", gravity(Vector3(42, 1, 0)), DOWN, 1e-4)
	equal("monitoring", twin.monitoring, false)


func test_zones_share_a_mesh_and_its_changes() -> void:
	await alone()
	var sphere := SphereMesh.new()
	configure(sphere, {rings = 100, radial_segments = 100, radius = 2.0, height = 4.0})
	var shape := sphere.create_trimesh_shape()
	var rocks := range(12).map(func(i): return solid(shape, Vector3.RIGHT * 30.0 * i))
	await tick(2)
	var zones := []
	var before := 0.0
	for rock: Node3D in rocks:
		zones.append(point_zone(rock.position, 9.0, {field = GravityZone3D.FIELD_SHAPE}))
		zones[-1].reparent(rock)
		await tick()
		before = before if before else resident_mib()
	# A copy takes about 2 MiB.
	at_most("MiB for 11 more", resident_mib() - before, 6.0)
	rocks[0].free()
	shape.set_faces(PackedVector3Array([Vector3(0, -9, -9), Vector3(0, -9, 9), Vector3(0, 9, 0)]))
	for it: GravityZone3D in zones.slice(1):
		near("up", it.get_up_at(it.global_position + Vector3.ONE).normalized(), Vector3.RIGHT, 1e-4)


## Zero on a system that does not tell.
func resident_mib() -> float:
	var file := FileAccess.open("/proc/self/statm", FileAccess.READ)
	return file.get_line().get_slice(" ", 1).to_int() / 256.0 if file else 0.0

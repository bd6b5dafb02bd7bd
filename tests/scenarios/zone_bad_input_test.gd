extends "res://tests/harness/scenario.gd"
## A broken zone says so once, by name, gives no answer, and works again when it is mended.

const Zone := preload("zone_kit.gd")


func gravity() -> Vector3:
	return GravityZone3D.sample_gravity(stage.get_world_3d(), Vector3.UP)


func stays_silent(it: GravityZone3D) -> void:
	for i in 3:
		await tick()
		equal("gravity", gravity(), Vector3.ZERO)
		equal("up", it.get_up_at(Vector3.UP), Vector3.ZERO)


func works() -> void:
	near("mended", gravity(), Vector3.DOWN * 9.8, 1e-4)


func test_no_shape() -> void:
	expect_message('Bare": It has no shape')
	var it: GravityZone3D = place(configure(GravityZone3D.new(), {name = "Bare"}))
	await stays_silent(it)
	solid(sphere_shape(5.0), Vector3.ZERO, it)
	works()


func test_a_shape_added_later_in_the_frame_is_no_fault() -> void:
	var it: GravityZone3D = place(GravityZone3D.new())
	solid(sphere_shape(5.0), Vector3.ZERO, it)
	await tick(2)
	works()


func test_a_shape_with_no_volume() -> void:
	expect_message('Hollow": It has no shape')
	await stays_silent(zone(SeparationRayShape3D.new(), Vector3.ZERO, {name = "Hollow"}))


func test_an_empty_path() -> void:
	expect_message('Wire": Its path is missing or empty')
	var options := {name = "Wire", field = GravityZone3D.FIELD_PATH}
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0, options)
	var path := Zone.path([])
	it.add_child(path)
	await stays_silent(it)
	path.curve.add_point(Vector3.LEFT)
	path.curve.add_point(Vector3.RIGHT)
	works()


func test_a_freed_collider() -> void:
	expect_message('Rock": It has no collider')
	var rock: Node3D = ball(Vector3.ZERO, 0.5)
	var options := {name = "Rock", field = GravityZone3D.FIELD_SHAPE}
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0, options)
	it.field_collider = rock.get_path()
	works()
	rock.free()
	await stays_silent(it)


func test_a_zero_scale() -> void:
	expect_message('Flat": Its scale is zero')
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0, {name = "Flat"})
	# An exact zero has the physics engine complain as well.
	it.scale = Vector3.ONE * 0.00001
	await stays_silent(it)
	it.scale = Vector3.ONE
	works()


func sweep_a_curve_of_zero_or_less() -> Array:
	return [[0.0], [-0.5]]


func test_a_curve_of_zero_or_less(value: float) -> void:
	expect_message('Sunk": Its influence_curve is zero or less')
	var options := {name = "Sunk", influence_curve = Zone.curve(value, value)}
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0, options)
	await stays_silent(it)
	it.influence_curve = Zone.curve(0.0, 1.0)
	works()


func sweep_a_script_that_returns_nonsense() -> Array:
	return [["Vector3(NAN, 0, 0)"], ["Vector3.INF"], ["42"], ["null"]]


func test_a_script_that_returns_nonsense(what: String) -> void:
	expect_message('Odd": Its _get_up_at() returned')
	var source := "extends GravityZone3D\nfunc _get_up_at(_at):\n\tvar it = %s\n\treturn it" % what
	await stays_silent(point_zone(Vector3.ZERO, 5.0, {name = "Odd", script = script_from(source)}))


func test_a_bad_value_is_refused() -> void:
	expect_message("It keeps its value", 8)
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0)
	var bad := {field = 99, pull = NAN, reach = -1.0, pull_distance = 0.0, pull_falloff = -1}
	bad.merge({field_size = Vector3.INF, field_radius = -2.0, influence_multiplier = INF})
	for key: String in bad:
		var before: Variant = it.get(key)
		it.set(key, bad[key])
		it.set(key, bad[key])
		equal(key, it.get(key), before)
	works()


func test_a_bad_question() -> void:
	expect_message("needs a finite position", 3)
	expect_message("needs a world")
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0)
	var world := stage.get_world_3d()
	for i in 2:
		equal("up", it.get_up_at(Vector3.INF), Vector3.ZERO)
		equal("velocity", it.get_velocity_at(Vector3(NAN, 0, 0)), Vector3.ZERO)
		equal("gravity", GravityZone3D.sample_gravity(world, Vector3.INF), Vector3.ZERO)
		equal("no world", GravityZone3D.sample_gravity(null, Vector3.UP), Vector3.ZERO)


func test_a_question_from_another_thread() -> void:
	expect_message("get_velocity_at() works only on the main thread")
	var it: GravityZone3D = point_zone(Vector3.ZERO, 5.0)
	for i in 2:
		var thread := Thread.new()
		thread.start(func() -> Vector3: return it.get_velocity_at(Vector3.UP))
		equal("velocity", thread.wait_to_finish(), Vector3.ZERO)

extends "walking.gd"
## Running and jumping at random in rooms full of random solids, measured with the real shape.
##
## For a long sweep of 25 s in each room, name the first seed and the number of rooms:
##
##     GRAVITY_ROOMS="1000 500" cargo xtask scenarios --verbose "rooms_test/test_long_sweep(box"

const Overlap := preload("res://tests/harness/overlap.gd")

## Jolt rounds a solid's edges, which lets a round body about 3 cm into a corner.
const MAX_DEPTH := 0.04

var _random := RandomNumberGenerator.new()


func sweep_overlap_is_measured_on_the_real_shape() -> Array:
	return SHAPES


## A corner of a cube is pressed 2 cm into the shape's side, and then held 2 cm clear of it.
func test_overlap_is_measured_on_the_real_shape(shape: String) -> void:
	var overlap := Overlap.new(shape_named(shape))
	var reach: float = {box = 0.35, convex = RADIUS * cos(PI / 8.0)}.get(shape, RADIUS)
	var side := heading(22.5 if shape == "convex" else 0.0)
	var turn := Basis(Quaternion(side, -Vector3.ONE.normalized()))
	for inside: float in [0.02, -0.02]:
		var at := Transform3D(turn, Vector3.ONE + Vector3.ONE.normalized() * (reach - inside))
		near("depth", overlap.depth(at, box_shape(Vector3.ONE * 2.0)), maxf(inside, 0.0), 0.0005)


func sweep_stays_out_of_a_random_level() -> Array:
	return combine(SHAPES, MAKES, [false, true], [1, 2, 3])


func test_stays_out_of_a_random_level(
	shape: String, make: String, surface_aligned: bool, level: int
) -> void:
	_random.seed = hash([shape, make, surface_aligned, level])
	var seen := await _roam(shape, make, surface_aligned, 300, 150)
	at_most("deepest", seen.deepest, MAX_DEPTH)
	at_least("path", seen.path, 8.0)


func sweep_long_sweep() -> Array:
	var wanted := OS.get_environment("GRAVITY_ROOMS").split(" ", false)
	var rooms := [int(wanted[0]), int(wanted[1])] if wanted.size() == 2 else [0, 1]
	return SHAPES.map(func(shape): return [shape] + rooms)


func test_long_sweep(shape: String, first_seed: int, count: int) -> void:
	var depths := {}
	var path := 0.0
	for number in range(first_seed, first_seed + count):
		_random.seed = number
		var seen := await _roam(shape, MAKES[number % 3], number % 2 == 1, 1500, 200)
		depths[number] = seen.deepest
		path += seen.path
		stage.get_children().map(func(child): child.free())
	var too_deep := depths.keys().filter(func(number): return depths[number] > MAX_DEPTH)
	note("deepest", depths.values().max())
	note("mean path", path / count)
	equal("seeds too deep", too_deep.map(func(it): return "%d: %.3f" % [it, depths[it]]), [])


## Builds a room and plays `ticks` in it, with a new up after every `ticks_per_up`. Returns the
## greatest depth in a solid, and the length of the path.
func _roam(
	shape: String, make: String, surface_aligned: bool, ticks: int, ticks_per_up: int
) -> Dictionary:
	var overlap := Overlap.new(shape_named(shape))
	for wall: CollisionShape3D in room(Vector3.ONE * 10.0).get_children():
		overlap.add_box(wall.global_transform, wall.shape)
	for i in 30:
		var at := Transform3D(Basis(_any(), (i % 2) * _random.randf() * TAU), _any() * 5.5)
		var size := _any().abs() * 3.0 + Vector3.ONE * 0.1
		made(make, at, size)
		overlap.add_box(at, box_shape(size))
	await tick()
	var options := {shape = shape_named(shape), profile = {walk_speed = 8.0}}
	spawn(Vector3.ZERO, Vector3.UP, options.merged({align_to_surface = surface_aligned}))
	var seen := {deepest = 0.0, path = 0.0}
	for i in ticks:
		if i % 20 == 0:
			drive(_any())
		if _random.randf() < 0.02:
			body.request_jump()
		if i > 0 and i % ticks_per_up == 0:
			body.up_direction = _any()
		var before: Vector3 = body.position
		body.simulate_tick(dt)
		seen.path += before.distance_to(body.position)
		seen.deepest = maxf(seen.deepest, overlap.deepest(body.transform))
	return seen


func _any() -> Vector3:
	return Vector3(_random.randfn(), _random.randfn(), _random.randfn()).normalized()

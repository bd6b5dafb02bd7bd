extends "walking.gd"
## A body that finds itself deep inside something comes out on the side that it belongs on.

const Overlap := preload("res://tests/harness/overlap.gd")

const THIN_FLOORS := ["height map", "two-sided", "one-sided"]


func thin_floor(kind: String) -> void:
	if kind == "height map":
		solid(configure(HeightMapShape3D.new(), {map_width = 17, map_depth = 17}))
		return
	var mesh: Node = sheet(32, 32, func(u, v): return Vector3(v * 16 - 8, 0, u * 16 - 8))
	mesh.get_child(0).shape.backface_collision = kind == "two-sided"


func sweep_comes_up_out_of_a_thin_floor() -> Array:
	return combine(["capsule", "box", "cylinder"], THIN_FLOORS)


func test_comes_up_out_of_a_thin_floor(shape: String, kind: String) -> void:
	frame = ASKEW
	thin_floor(kind)
	var spots := range(8).map(func(i): return Vector3(i * 1.5 - 6, -0.1 * i - 0.1, sin(i) * 4))
	var all := spots.map(func(spot): return stand(spot, Vector3.UP, {shape = shape_named(shape)}))
	await settle()
	for i in all.size():
		near("feet", feet(all[i]), flat(spots[i]) + Vector3.UP * GAP, 0.1)


func sweep_is_not_pressed_through_a_thin_floor() -> Array:
	return combine(["capsule", "box"], THIN_FLOORS, [0.3, 0.05])


func test_is_not_pressed_through_a_thin_floor(
	shape: String, kind: String, room_left: float
) -> void:
	thin_floor(kind)
	var ram: Node3D = box(Vector3.UP * 3.0, Vector3(8, 2, 8), AnimatableBody3D.new())
	stand(Vector3(0.3, 0, 0.2), Vector3.UP, {shape = shape_named(shape)})
	for i in 120:
		ram.position.y = 1.0 + room_left + clampf(absf(i - 55) * 3.0 * dt - 0.4, 0.0, 2.0)
		await tick()
	near("feet", feet().y, GAP, 0.01)


func sweep_characters_on_one_spot_step_apart() -> Array:
	return combine(["capsule", "sphere", "box"], [2, 8])


func test_characters_on_one_spot_step_apart(shape: String, count: int) -> void:
	ground()
	var all := range(count).map(
		func(_i): return stand(Vector3.ZERO, Vector3.UP, {shape = shape_named(shape)})
	)
	await seconds(1.0)
	for one: Node3D in all:
		near("height", feet(one).y, GAP, 0.01)
		at_most("distance", flat(pos(one)).length(), 3.0)
		for other: Node3D in all.filter(func(it): return it != one):
			at_least("apart", pos(one).distance_to(pos(other)), 0.7)


## It lands on a steep slab and turns to stand on it, beside a block that is square with the slab.
func test_a_tumbling_capsule_stays_out_of_a_corner() -> void:
	var tilt := Basis.from_euler(Vector3(-72.6, -93, 90) * PI / 180.0)
	var corner := Transform3D(tilt, Vector3(-1.11, 1.36, -1.26))
	var size := Vector3(1.05, 1.07, 2.77)
	made("hull", Transform3D(tilt, Vector3(-2.17, 3.28, -1.56)), Vector3(1, 12, 12))
	made("hull", corner, size)
	var overlap := Overlap.new(shape_named("capsule"))
	overlap.add_box(corner, box_shape(size))
	await tick()
	for i in 9:
		var start := Vector3(i % 3 - 1, 0.1, i / 3 - 1) * 0.1
		spawn(start, Vector3.UP, {align_to_surface = true, profile = {walk_speed = 8.0}})
		body.velocity = Vector3(-2.7, 3.2, -4.1)
		drive(Vector3(0.04, 0.34, -0.94))
		for j in 30:
			body.simulate_tick(dt)
			at_most("depth", overlap.deepest(body.transform), 0.04)
		body.free()


func sweep_an_upright_capsule_stops_at_a_corner() -> Array:
	return combine([0.0, 0.3, 0.8], [-0.2, -0.1, 0.1, 0.2], [0.0, 30.0])


## A plate stands on edge, all but parallel to the capsule, and points a corner at its side. With
## `distance` to go, it is out of sight at first.
func test_an_upright_capsule_stops_at_a_corner(
	degrees: float, aside: float, distance: float
) -> void:
	ground()
	var turn := Basis(Vector3.RIGHT, deg_to_rad(degrees)) * Basis(Vector3.BACK, PI / 4.0)
	var at := Transform3D(turn, Vector3(distance + 2.0, 1.0, aside + 0.5 * signf(aside)))
	var size := Vector3.ONE
	made("hull", at, size)
	var overlap := Overlap.new(shape_named("capsule"))
	overlap.add_box(at, box_shape(size))
	stand(Vector3.ZERO, Vector3.UP, {profile = {walk_speed = 8.0}})
	await tick(2)
	drive(Vector3.RIGHT)
	var deepest := 0.0
	for i in roundi((distance + 4.0) / 8.0 / dt):
		body.simulate_tick(dt)
		deepest = maxf(deepest, overlap.deepest(body.transform))
	at_most("depth", deepest, 0.04)


func sweep_a_capsule_stops_at_a_slab_that_it_only_just_misses() -> Array:
	var leans := [0.0, 0.00005, 0.005, 0.3, 2.5]
	var levels := [
		UPRIGHT, ASKEW, UPRIGHT.rotated(Vector3.UP, 0.7).translated(Vector3(3.3, 1.7, 9))
	]
	return combine(["box", "hull"], leans, [Vector3.RIGHT, Vector3.BACK], levels)


## The capsule's axis passes beside the slab's face, by a few distances.
func test_a_capsule_stops_at_a_slab_that_it_only_just_misses(
	make: String, degrees: float, about: Vector3, level: Transform3D
) -> void:
	frame = level
	ground()
	var at := Transform3D(Basis(about, deg_to_rad(degrees)), Vector3(2, 1, 0.5))
	var size := Vector3(1, 0.1, 1)
	made(make, at, size)
	var overlap := Overlap.new(shape_named("capsule"))
	overlap.add_box(frame * at, box_shape(size))
	await tick(2)
	var deepest := 0.0
	for aside: float in [0.0005, 0.002, 0.008, 0.05]:
		stand(Vector3.FORWARD * aside, Vector3.UP, {profile = {walk_speed = 8.0}})
		drive(Vector3.RIGHT)
		for i in 25:
			body.simulate_tick(dt)
			deepest = maxf(deepest, overlap.deepest(body.transform))
		body.free()
	at_most("depth", deepest, 0.04)


func sweep_a_capsule_stops_at_a_slab_that_is_moved_into_its_way() -> Array:
	return [0.005, 0.3]


func test_a_capsule_stops_at_a_slab_that_is_moved_into_its_way(degrees: float) -> void:
	ground()
	var at := Transform3D(Basis(Vector3.BACK, deg_to_rad(degrees)), Vector3(1.5, 1, 0.5))
	var size := Vector3(1, 0.1, 1)
	var slab: Node3D = made("box", at.translated(Vector3.BACK * 2.0), size)
	await tick(2)
	stand(Vector3.FORWARD * 0.008, Vector3.UP, {profile = {walk_speed = 8.0}})
	await tick(2)
	slab.position += Vector3.FORWARD * 2.0
	await tick(2)
	await _walk_at_slab(at, size)


func test_a_capsule_stops_at_a_slab_that_came_while_it_rested() -> void:
	ground()
	stand(Vector3.FORWARD * 0.008, Vector3.UP, {profile = {walk_speed = 8.0}})
	await seconds(0.5)
	var at := Transform3D(Basis(Vector3.BACK, deg_to_rad(0.3)), Vector3(1.5, 1, 0.5))
	var size := Vector3(1, 0.1, 1)
	made("hull", at, size)
	await _walk_at_slab(at, size)


func test_a_capsule_stops_at_a_slab_that_is_resized_into_its_way() -> void:
	ground()
	var at := Transform3D(Basis(Vector3.BACK, deg_to_rad(0.3)), Vector3(1.5, 1, 5.5))
	var slab: Node3D = made("box", at, Vector3(1, 0.1, 1))
	stand(Vector3.FORWARD * 0.008, Vector3.UP, {profile = {walk_speed = 8.0}})
	await tick(2)
	var size := Vector3(1, 0.1, 11)
	slab.get_child(0).shape.size = size
	await _walk_at_slab(at, size)


## Godot Physics gives this corner, which is beside the capsule's spine, the normal of a ceiling.
func test_a_leaning_capsule_stops_at_a_corner_beside_it() -> void:
	var at := Transform3D(Basis.IDENTITY, Vector3(-3.1921, -3.67767, -2.55641))
	var size := Vector3(2.26412, 0.33019, 2.16484)
	room(Vector3.ONE * 10.0)
	box(at, size)
	var overlap := Overlap.new(shape_named("capsule"))
	overlap.add_box(at, box_shape(size))
	await tick(2)
	var up := Vector3(0.164576, 0.925599, 0.340855)
	spawn(Vector3(-4.4792, -4.1322, -1.1702), up, {profile = {walk_speed = 8.0}})
	drive(Vector3(0.11179, -0.277152, -0.954301))
	var deepest := 0.0
	for i in 20:
		body.simulate_tick(dt)
		deepest = maxf(deepest, overlap.deepest(body.transform))
	# Jolt rounds the corner.
	at_most("depth", deepest, 0.03 if on_jolt() else 0.01)


func _walk_at_slab(at: Transform3D, size: Vector3) -> void:
	var overlap := Overlap.new(shape_named("capsule"))
	overlap.add_box(at, box_shape(size))
	drive(Vector3.RIGHT)
	var deepest := 0.0
	for i in 20:
		await tick()
		deepest = maxf(deepest, overlap.deepest(body.transform))
	at_most("depth", deepest, 0.04)

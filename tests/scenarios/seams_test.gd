extends "walking.gd"
## A body that keeps to one face casts no ray to check or name it. Its twin has a filter, and so
## does both on every tick: the two have to go the same way, on the same colliders.

const QUERIES := &"gravity_controller/queries"
const TILE := 1.5
const SPINE := HEIGHT / 2.0 - RADIUS
## On an edge of the mesh, one twin reports a face's normal and the other the edge's.
const KNOWN_FAILURES := {
	"Jolt Physics": {"test_follows_rolling_ground(0.3, 37.0)": {normal = 0.014}},
	"GodotPhysics3D": {"test_follows_rolling_ground(1.0, 0.0)": {normal = 0.026}},
}


class Plain:
	extends GravityCharacterBody3D

	func _can_collide_with(_collider: Object) -> bool:
		return true


var _plain: Variant


func sweep_names_each_tile_that_it_crosses() -> Array:
	return combine(MAKES, [0.0, 25.0], [0.5, 5.0, 11.0], [UPRIGHT, ASKEW])


func test_names_each_tile_that_it_crosses(
	make: String, degrees: float, speed: float, at: Transform3D
) -> void:
	frame = at
	var slope := Transform3D(Basis(Vector3.BACK, deg_to_rad(degrees)), Vector3.ZERO)
	for cell: Array in combine(range(-1, 6), range(-1, 5)):
		var centre := Vector3(cell[0] * TILE, -0.5, cell[1] * TILE)
		made(make, slope.translated_local(centre), Vector3(TILE, 1, TILE))
	_stand_twins(Vector3.UP * 0.05, {profile = {walk_speed = speed}})
	await settle()
	var floors := await _walk_together(heading(31.0), roundi(6.0 / speed / dt))
	at_least("tiles", floors.size(), 5)


func sweep_follows_rolling_ground() -> Array:
	return combine([0.3, 1.0, 3.0], [0.0, 37.0, 200.0])


func test_follows_rolling_ground(cell: float, degrees: float) -> void:
	frame = ASKEW
	_build_hills(cell)
	_stand_twins(Vector3.UP * 0.3)
	await seconds(0.5)
	await _walk_together(heading(degrees), 120)
	at_least("covered", flat(pos()).length(), 8.0)


func test_takes_conveyors_steps_and_ramps_alike() -> void:
	frame = ASKEW
	block(Vector3(-5, -1, -5), Vector3(2, 0, 5))
	block(Vector3(2, -1, -5), Vector3(5, 0, 5)).constant_linear_velocity = to_world(Vector3.BACK)
	block(Vector3(5, -1, -5), Vector3(30, 0.2, 9))
	ramp(Vector3(8, 0.2, 0), 20.0)
	_stand_twins()
	for i in 4:
		await _walk_together(Vector3.RIGHT, 40)
		await _walk_together(Vector3.ZERO, 20)
	at_least("covered", pos().x, 12.0)


func sweep_names_the_next_tile_when_the_last_goes_as_it_is_left() -> Array:
	return MAKES


func test_names_the_next_tile_when_the_last_goes_as_it_is_left(make: String) -> void:
	var first: Node = made_block(make, Vector3(-5, -1, -5), Vector3(2, 0, 5))
	var second: Node = made_block(make, Vector3(2, -1, -5), Vector3(20, 0, 5))
	stand()
	drive(Vector3.RIGHT)
	await until("a stride from the seam", func(): return pos().x > 2.0 - 5.0 * dt)
	collider_of(first).disabled = true
	await tick(2)
	equal("floor", body.get_floor_collider(), second)


func sweep_a_new_body_replays_a_walk_on_csg() -> Array:
	return combine([0.0, 20.0], [Vector3.ZERO, Vector3.RIGHT])


## A snapshot names the CSG node, but only a query can tell which physics body that node keeps.
func test_a_new_body_replays_a_walk_on_csg(degrees: float, way: Vector3) -> void:
	frame = ASKEW
	var slab: Node = configure(CSGBox3D.new(), {size = Vector3(30, 1, 20), use_collision = true})
	place(slab, Transform3D(Basis(Vector3.BACK, deg_to_rad(degrees)), Vector3(0, -0.6, 3)))
	await tick(2)
	stand(Vector3.ZERO, Vector3.UP, {collision_layer = 2})
	await settle()
	await walk(way, 0.3)
	var fresh: Variant = spawn(Vector3.UP * 9.0, Vector3.UP, {collision_layer = 2})
	fresh.movement_snapshot = body.movement_snapshot
	drive(way, fresh)
	for i in 20:
		await tick()
		equal("snapshot", fresh.movement_snapshot, body.movement_snapshot)
	equal("floor", fresh.get_floor_collider(), slab)


func sweep_asks_about_once_a_tick() -> Array:
	return [["ramp", 1.0], ["hills", 1.3]]


func test_asks_about_once_a_tick(level: String, most: float) -> void:
	await alone()
	if level == "ramp":
		ramp(Vector3(-2, -0.75, 0), 20.0, 30.0)
	else:
		_build_hills(3.0)
	stand(Vector3.UP * 0.3)
	await seconds(0.5)
	await walk(heading(10.0), 0.2)
	var before: int = Performance.get_custom_monitor(QUERIES)
	await tick(100)
	at_most("queries a tick", (Performance.get_custom_monitor(QUERIES) - before) / 100.0, most)


func _build_hills(cell: float) -> void:
	const WIDTH := 24.0
	var point := func(u: float, v: float) -> Vector3:
		var spot := Vector2(v - 0.5, u - 0.5) * WIDTH
		return Vector3(spot.x, 0.6 * sin(spot.x * 0.6) * cos(spot.y * 0.4), spot.y)
	sheet(roundi(WIDTH / cell), roundi(WIDTH / cell), point)


func _stand_twins(spot := Vector3.ZERO, options := {}) -> void:
	var apart := options.merged({collision_layer = 2})
	stand(spot, Vector3.UP, apart)
	_plain = stand(spot, Vector3.UP, apart.merged({script = Plain}))


## Gives the floors that they stood on.
func _walk_together(way: Vector3, ticks: int) -> Dictionary:
	var floors := {}
	var off := 0.0
	drive(way)
	drive(way, _plain)
	for i in ticks:
		await tick()
		at_most("apart", pos().distance_to(pos(_plain)), 0.001)
		if not _plain.gravity_mover.is_on_floor():
			continue
		# Right on a seam or a ridge, what is on either side is as good an answer.
		var normal: Vector3 = _plain.gravity_mover.get_floor_normal()
		var point: Vector3 = _plain.get_contacts().back().get_position()
		var foot := frame * (pos(_plain) - Vector3.UP * SPINE)
		if point.direction_to(foot).distance_to(normal) < 0.0005:
			equal("floor", body.get_floor_collider(), _plain.get_floor_collider())
			off = maxf(off, body.gravity_mover.get_floor_normal().distance_to(normal))
			floors[body.get_floor_collider()] = true
	at_most("normal", off, 0.003)
	return floors

extends "walking.gd"
## A body casts no ray to check or name a face, an edge or a character that it knows. Its twin has a
## filter, and so does both on every tick: the two have to go the same way, on the same colliders.

const QUERIES := &"gravity_controller/queries"
const TILE := 1.5
## How far the engines may misplace a contact, in metres.
const NEAR_SEAM := 0.01
const SPINE := HEIGHT / 2.0 - RADIUS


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


func sweep_takes_stairs_of_many_parts() -> Array:
	return combine(MAKES, [0.0, 50.0, 80.0], [1.5, 5.0], [UPRIGHT, ASKEW])


func test_takes_stairs_of_many_parts(
	make: String, degrees: float, speed: float, at: Transform3D
) -> void:
	frame = at
	ground()
	for cell: Array in combine(range(5), range(-1, 9)):
		var corner := Vector3(0.7 + cell[0] * 0.3, cell[0] * 0.18, cell[1] * TILE + 0.4)
		made_block(make, corner, Vector3(9.0, corner.y + 0.18, corner.z + TILE))
	_stand_twins(Vector3.ZERO, {profile = {walk_speed = speed}})
	await settle()
	var ticks := roundi(2.0 / cos(deg_to_rad(degrees)) / speed / dt)
	await _walk_together(heading(degrees), ticks)
	at_least("height", feet().y, 0.6)
	await _walk_together(-heading(degrees), ticks + 20)
	at_most("height at the end", feet().y, 0.1)


func sweep_takes_a_bevelled_step() -> Array:
	return combine([0.03, 0.1, 0.3], [0.15, 1.5, 5.0], [0.0, 50.0])


## A foot on a bevel stands as one on an edge does, but its contact moves.
func test_takes_a_bevelled_step(bevel: float, speed: float, degrees: float) -> void:
	ground()
	var corners := [[0.6, 0.0], [0.6, 0.3 - bevel], [0.6 + 0.6 * bevel, 0.3], [9, 0.3], [9, 0]]
	hull(combine(corners, [-9, 9]).map(func(it): return Vector3(it[0][0], it[0][1], it[1])))
	_stand_twins(Vector3.ZERO, {profile = {walk_speed = speed}})
	await settle()
	var ticks := roundi(1.2 / cos(deg_to_rad(degrees)) / speed / dt) + 5
	await _walk_together(heading(degrees), ticks)
	near("height", feet().y, 0.3 + GAP, 0.01)
	await _walk_together(-heading(degrees), ticks + 20)
	near("height at the end", feet().y, GAP, 0.01)


func sweep_names_each_tile_along_a_wall() -> Array:
	return MAKES


func test_names_each_tile_along_a_wall(make: String) -> void:
	for i in range(-1, 6):
		made(make, Transform3D(Basis.IDENTITY, Vector3(i * TILE, -0.5, 0)), Vector3(TILE, 1, 4))
	block(Vector3(-2, 0, 0.5), Vector3(9, 2, 1))
	_stand_twins()
	await settle()
	at_least("tiles", (await _walk_together(heading(20.0), 100)).size(), 5)
	expect("at the wall", body.gravity_mover.is_on_wall())


## Two crowds on one spot, which pass through each other. Some crouch, and two are exceptions.
func test_a_crowd_meets_the_same_neighbours() -> void:
	ground()
	var crowds := [[], []]
	for i in 12:
		for side in 2:
			var options := {collision_layer = 2 << side, collision_mask = 1 | 2 << side}
			options.merge({script = Plain} if side else {})
			crowds[side].append(stand(heading(30.0 * i) * (2.0 + 0.1 * i), Vector3.UP, options))
	var met := 0
	for count in 150:
		for crowd: Array in crowds:
			for member: Variant in crowd:
				member.move_intent = -flat(member.position).normalized().rotated(Vector3.UP, 0.5)
			crowd[3].set_ability_action(&"crouch", count > 60)
			if count == 140:
				(crowd[0] as PhysicsBody3D).add_collision_exception_with(crowd[1])
		await tick()
		for i in 12:
			near("place", pos(crowds[0][i]), pos(crowds[1][i]), 0.001)
			var touched := crowds.map(func(crowd): return _touched_by(crowd[i], crowd))
			equal("neighbours", touched[0], touched[1])
			met += touched[0].size() - 1
	at_least("meetings", met, 500)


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


func sweep_makes_few_queries() -> Array:
	return [["ramp", 1.0], ["hills", 1.3], ["stairs", 3.6]]


func test_makes_few_queries(level: String, most: float) -> void:
	await alone()
	if level == "ramp":
		ramp(Vector3(-2, -0.75, 0), 20.0, 30.0)
	elif level == "stairs":
		stairs(Vector3.RIGHT * 0.5, 40, 0.18, 0.3)
	else:
		_build_hills(3.0)
	stand(Vector3.UP * 0.3)
	await seconds(0.5)
	await walk(heading(10.0), 0.2)
	var before: int = Performance.get_custom_monitor(QUERIES)
	await tick(100)
	# On Godot Physics each overlap query has a second, for corners that the engine misses.
	var checks := 0 if on_jolt() else 100
	at_most("queries", Performance.get_custom_monitor(QUERIES) - before, most * 100 + checks)


func _touched_by(member: Variant, crowd: Array) -> Array:
	var found: Array = member.get_contacts().map(func(it): return crowd.find(it.get_collider()))
	found.sort()
	return found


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
		var good := _good_answers()
		expect("floor", body.get_floor_collider() in good.floors)
		var normal: Vector3 = body.gravity_mover.get_floor_normal()
		off = maxf(off, good.normals.map(normal.distance_to).min())
		floors[body.get_floor_collider()] = true
	at_most("normal", off, 0.003)
	return floors


## The plain twin's floor and normal. Right on a seam or a ridge, what is on either side is as good
## an answer, and so is the way from the ridge to the foot.
func _good_answers() -> Dictionary:
	var normal: Vector3 = _plain.gravity_mover.get_floor_normal()
	var good := {floors = [_plain.get_floor_collider()], normals = [normal]}
	var point := _floor_point(_plain)
	for i in 8:
		var beside := point + to_world(heading(45.0 * i + 10.0)) * NEAR_SEAM
		var ray := PhysicsRayQueryParameters3D.create(
			beside + normal * 0.05, beside - normal * 0.05, 1
		)
		var hit := stage.get_world_3d().direct_space_state.intersect_ray(ray)
		if hit:
			good.floors.append(hit.collider)
			good.normals.append(hit.normal)
	var is_at_ridge: bool = good.normals.any(func(it): return it.distance_to(normal) > 0.003)
	if is_at_ridge or good.normals.size() < 9:
		good.normals.append(_floor_point(body).direction_to(frame * (pos() - Vector3.UP * SPINE)))
	return good


func _floor_point(who: Variant) -> Vector3:
	var is_floor := func(it): return it.get_normal() == who.gravity_mover.get_floor_normal()
	return who.get_contacts().filter(is_floor).back().get_position()

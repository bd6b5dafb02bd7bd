extends "walking.gd"
## The awkward corners of real buildings and machines, met by the usual capsule.


func sweep_takes_odd_stairs_both_ways() -> Array:
	return combine(MAKES, ["open", "nosed", "short", "tilted"], [1.5, 7.0])


func test_takes_odd_stairs_both_ways(make: String, kind: String, speed: float) -> void:
	frame = ASKEW
	ground()
	var run := 0.2 if kind == "short" else 0.3
	for i in 8:
		var top := Vector3(i * run, (i + 1) * 0.22, -3)
		var plank := Vector3(run + 0.04, 0.04, 6)
		if kind in ["nosed", "short"]:
			made_block(make, top + Vector3(0.03, -0.22, 0), Vector3(8 * run, top.y - 0.001, 3))
		var tilt := Basis(Vector3.BACK, 0.12 * (i % 3 - 1) if kind == "tilted" else 0.0)
		made(make, Transform3D(tilt, top + plank * Vector3(0.5, -0.5, 0.5)), plank)
	made_block(make, Vector3(8 * run, 0, -3), Vector3(14, 1.76, 3))
	stand(Vector3(-1.5, 0, -1), Vector3.UP, {profile = {walk_speed = speed}})
	await settle()
	var up := await walk(heading(10.0), 6.0 / speed)
	near("top", feet().y, 1.76 + GAP, 0.005)
	var down := await walk(heading(190.0), 7.5 / speed)
	near("bottom", feet().y, GAP, 0.005)
	equal("airborne", [up.airborne, down.airborne], [0, 0])
	at_least("slowest", up.slowest, 0.9 * speed)


func test_climbs_a_spiral_stair_along_its_wall() -> void:
	ground()
	for i in 24:
		var turned := Transform3D(Basis(Vector3.UP, i * 0.3), Vector3.UP * (i * 0.18 + 0.09))
		box(turned.translated_local(Vector3(1.2, 0, 0)), Vector3(2.4, 0.18, 0.8))
	solid(cylinder_shape(0.5, 12.0))
	stand(Vector3(0.6, 0, 1.3), Vector3.UP, {profile = {walk_speed = 3.0}})
	await settle()
	var airborne := 0
	for i in 200:
		var out := flat(pos()).normalized()
		drive((Vector3.UP.cross(out) - out * 0.3).normalized())
		await tick()
		airborne += int(not body.gravity_mover.is_on_floor())
		if feet().y > 4.0:
			break
	at_least("height", feet().y, 4.0)
	equal("airborne", airborne, 0)


func test_takes_steps_on_a_planet_and_on_a_moving_deck() -> void:
	var deck: Node3D = ball(Vector3.ZERO, 8.0, AnimatableBody3D.new())
	for i in 6:
		box(
			Transform3D(Basis(Vector3.BACK, -0.5 - i * 0.9)).translated_local(Vector3.UP * 7.75),
			Vector3(1.5, 1, 4),
			deck
		)
	point_zone(Vector3.ZERO, 20.0).reparent(deck)
	stand(Vector3.UP * 8.0)
	await settle()
	var seen := {airborne = 0, angle = 0.0}
	for i in 600:
		var before := deck.to_local(body.global_position)
		drive(before.cross(Vector3.BACK).normalized())
		deck.position = Vector3(sin(i * dt), 0.5 * sin(2 * i * dt), 0) * 3.0
		await tick()
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.angle += before.angle_to(deck.to_local(body.global_position))
	equal("airborne", seen.airborne, 0)
	near("angle", seen.angle, 50.0 / 8.95, 0.15)


func sweep_fits_through_a_tight_door() -> Array:
	return combine(MAKES, [0.0, 0.2])


func test_fits_through_a_tight_door(make: String, off_centre: float) -> void:
	ground()
	made_block(make, Vector3(0, 0, 0.41), Vector3(1, 3, 4))
	made_block(make, Vector3(0, 0, -4), Vector3(1, 3, -0.41))
	made_block(make, Vector3(0, 1.82, -1), Vector3(1, 3, 1))
	stand(Vector3(-2, 0, off_centre))
	await settle()
	var seen := await walk(Vector3.RIGHT, 1.0)
	at_least("through", pos().x, 2.0)
	at_most("lift", seen.high, GAP + 0.001)


func sweep_walks_over_a_crack() -> Array:
	return combine(MAKES, [0.1, 0.45], [1.0, 6.0])


func test_walks_over_a_crack(make: String, width: float, speed: float) -> void:
	made_block(make, Vector3(-5, -3, -5), Vector3(0, 0, 5))
	made_block(make, Vector3(width, -3, -5), Vector3(9, 0, 5))
	stand(Vector3(-1, 0, 0), Vector3.UP, {profile = {walk_speed = speed}})
	await settle()
	var seen := await walk(heading(15.0), 3.0 / speed)
	equal("airborne", seen.airborne, 0)
	at_least("across", pos().x, 1.5)


func sweep_slides_round_the_inside_of_a_tower() -> Array:
	return [16, 64]


func test_slides_round_the_inside_of_a_tower(sides: int) -> void:
	ground()
	sheet(2, sides, func(u, v): return Vector3(4, u * 4 - 1, 0).rotated(Vector3.UP, v * TAU))
	stand(Vector3(3, 0, 0))
	await settle()
	var seen := {furthest = 0.0, angle = 0.0, high = 0.0}
	for i in 300:
		var out := flat(pos()).normalized()
		drive((Vector3.UP.cross(out) + out * 0.3).normalized())
		await tick()
		seen.furthest = maxf(seen.furthest, flat(pos()).length())
		seen.angle += out.angle_to(flat(pos()))
		seen.high = maxf(seen.high, feet().y)
	at_most("furthest", seen.furthest, 4.0 - RADIUS)
	at_least("speed", seen.angle * 3.55 / 5.0, 4.4)
	at_most("lift", seen.high, GAP + 0.001)


func sweep_a_jump_beside_a_wall_is_as_high() -> Array:
	return MAKES


func test_a_jump_beside_a_wall_is_as_high(make: String) -> void:
	ground()
	for i in 8:
		made_block(make, Vector3(0, i * 0.5, -5), Vector3(1, i * 0.5 + 0.5, 5))
	stand(Vector3(-1, 0, 0))
	await walk(Vector3.RIGHT, 0.5)
	body.request_jump()
	var seen := await walk(Vector3.RIGHT, 1.2)
	near("height", seen.high, 1.2 + GAP, 0.005)
	near("ticks in the air", seen.airborne, 2.0 * sqrt(2.0 * 1.2 / 9.8) / dt, 1.5)


func test_jumps_onto_a_ledge_just_under_its_jump_height() -> void:
	ground()
	block(Vector3(0, 0, -5), Vector3(9, 1.15, 5))
	stand(Vector3(-1, 0, 0))
	await walk(Vector3.RIGHT, 0.5)
	body.request_jump()
	await walk(Vector3.RIGHT, 1.2)
	near("height", feet().y, 1.15 + GAP, 0.002)


func sweep_any_size_of_body_takes_stairs_of_its_size() -> Array:
	return [0.1, 8.0]


func test_any_size_of_body_takes_stairs_of_its_size(size: float) -> void:
	ground(400.0)
	stairs(Vector3.ZERO, 6, 0.25 * size, 0.4 * size)
	block(Vector3(2.4 * size, 0, -5), Vector3(12 * size, 1.5 * size, 5))
	var options := {
		shape = capsule_shape(RADIUS * size, HEIGHT * size),
		floor_relative_lengths = true,
		floor_step_height = 0.2,
		floor_snap_length = 0.2,
		profile = {walk_speed = 4.0 * size},
	}
	stand(Vector3(-size, 0, 0), Vector3.UP, options)
	await settle()
	var up := await walk(Vector3.RIGHT, 1.5)
	near("top", feet().y, 1.5 * size + GAP, 0.002)
	var down := await walk(Vector3.LEFT, 3.0)
	near("bottom", feet().y, GAP, 0.002)
	equal("airborne", [up.airborne, down.airborne], [0, 0])


func test_keeps_its_footing_on_a_seesaw() -> void:
	var plank: Node3D = box(Vector3.ZERO, Vector3(12, 0.5, 4), AnimatableBody3D.new())
	stand(Vector3(4, 0.25, 0))
	await settle()
	var seen := {airborne = 0, drift = 0.0}
	for i in 400:
		plank.rotation.z = 0.5 * sin(2.0 * i * dt)
		await tick()
		var foot := plank.to_local(body.global_position + Vector3.DOWN * 0.5)
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.drift = maxf(seen.drift, foot.distance_to(Vector3(4, 0.65 + GAP, 0)))
	equal("airborne", seen.airborne, 0)
	at_most("drift", seen.drift, 0.005)
	at_most("lean", lean(), 0.01)


func test_a_turning_bar_sweeps_it_along() -> void:
	ground()
	var bar: Node3D = box(Vector3.UP * 0.9, Vector3(12, 0.3, 0.3), AnimatableBody3D.new())
	stand(Vector3(2, 0, -1))
	await settle()
	var least := INF
	for i in 90:
		bar.rotation.y = 1.5 * i * dt
		await tick()
		least = minf(least, clearance())
	at_least("clearance", least, -0.002)
	at_least("swept", flat(pos()).distance_to(Vector3(2, 0, -1)), 3.0)
	near("height", feet().y, GAP, 0.001)


func test_a_lift_picks_it_up_and_puts_it_down() -> void:
	ground()
	var lift: Node3D = box(Vector3.DOWN * 0.75, Vector3(3, 0.5, 3), AnimatableBody3D.new())
	stand()
	await settle()
	var seen := {airborne = 0, off = 0.0}
	for i in 120:
		lift.position.y = pingpong(6.0 * i * dt, 6.0) - 0.75
		await tick()
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.off = maxf(seen.off, absf(feet().y - GAP - maxf(0.0, lift.position.y + 0.25)))
	equal("airborne", seen.airborne, 0)
	at_most("off", seen.off, 0.002)


func sweep_wall_walks_round_a_curved_solid() -> Array:
	return combine(["ball", "mesh ball", "log", "hull log"], [0.5, 3.0])


func test_wall_walks_round_a_curved_solid(kind: String, radius: float) -> void:
	var lying := Transform3D(Basis(Vector3.RIGHT, PI / 2.0))
	match kind:
		"ball":
			ball(Vector3.ZERO, radius)
		"mesh ball":
			mesh_ball(Vector3.ZERO, radius, 24)
		"log":
			solid(capsule_shape(radius, 20.0), lying)
		"hull log":
			var points := []
			for i in 24:
				var end := Vector3(0, radius, i % 2 * 16 - 8)
				points.append(end.rotated(Vector3.BACK, i / 2 * TAU / 12))
			hull(points)
	stand(Vector3.UP * radius, Vector3.UP, {align_to_surface = true})
	await settle()
	var seen := {airborne = 0, angle = 0.0}
	for i in 300:
		var before := pos()
		drive(up_of().cross(Vector3.BACK).normalized())
		await tick()
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.angle += before.angle_to(pos())
	equal("airborne", seen.airborne, 0)
	between("speed", seen.angle * (radius + 0.9) / 5.0, 4.5, 6.0)

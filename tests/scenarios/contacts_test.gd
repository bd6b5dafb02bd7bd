extends "walking.gd"
## What a body says about its move, and what it passes through.


class Ghost:
	extends GravityCharacterBody3D

	func _can_collide_with(collider: Object) -> bool:
		return not (collider.has_meta("mist") and velocity.is_finite())


func test_contacts_come_in_the_order_in_which_they_happened() -> void:
	var late: Node = block(Vector3(1.2, -5, -5), Vector3(2, 5, 5))
	var early: Node = block(Vector3(-5, -5, 0.8), Vector3(5, 5, 2))
	spawn(Vector3.ZERO, Vector3.UP, {gravity_scale = 0.0})
	await tick()
	var heard := record(body, ["contact_made"])
	body.velocity = Vector3(60, 0, 60)
	await tick()
	var contacts: Array = body.get_contacts()
	equal("colliders", contacts.map(func(c): return c.get_collider()), [early, late])
	equal(
		"signals",
		heard.all("contact_made").map(func(args): return args[0].get_collider()),
		[early, late]
	)
	near("normal", contacts[1].get_normal(), Vector3.LEFT, 0.001)
	near("position", contacts[1].get_position().x, 1.2, 0.002)
	late.free()
	equal("freed collider", contacts[1].get_collider(), null)


func test_contact_made_is_sent_once_for_a_lasting_contact() -> void:
	var slab: Node = ground()
	var wall: Node = block(Vector3(1, 0, -20), Vector3(2, 3, 20))
	stand()
	var heard := record(body, ["contact_made"])
	await settle()
	await walk(heading(30.0), 2.0)
	equal(
		"colliders",
		heard.all("contact_made").map(func(args): return args[0].get_collider()),
		[slab, wall]
	)


func test_inherited_queries_are_true_of_the_move() -> void:
	frame = ASKEW
	var slab: Node = ground()
	var wall: Node = block(Vector3(1, 0, -20), Vector3(2, 3, 20))
	stand()
	await walk(heading(60.0), 1.5)
	var flags := [
		body.gravity_mover.is_on_floor(),
		body.gravity_mover.is_on_floor_only(),
		body.gravity_mover.is_on_wall(),
		body.gravity_mover.is_on_ceiling()
	]
	equal("flags", flags, [true, false, true, false])
	near("wall normal", to_level(body.gravity_mover.get_wall_normal()), Vector3.LEFT, 0.002)
	near(
		"real velocity",
		to_level(body.gravity_mover.get_real_velocity()),
		Vector3.BACK * 5.0 * sin(PI / 3.0),
		0.02
	)
	near(
		"position delta",
		body.gravity_mover.get_position_delta(),
		body.gravity_mover.get_real_velocity() * dt,
		0.0001
	)
	near("gravity", to_level(body.gravity_mover.get_gravity()), Vector3.DOWN * 9.8, 0.001)
	var colliders := range(body.gravity_mover.get_slide_collision_count()).map(
		func(i): return body.gravity_mover.get_slide_collision(i).get_collider()
	)
	expect("slide collisions", colliders.size() == 2 and slab in colliders and wall in colliders)
	equal("floor", body.get_floor_collider(), slab)


func test_is_on_floor_is_right_through_the_base_class() -> void:
	frame = ASKEW
	ground()
	stairs(Vector3(3, 0, 0), 12, 0.2, 0.5)
	var typed: CharacterBody3D = stand()
	var wrong := 0
	var airborne := 0
	drive(Vector3.RIGHT * 0.5)
	for i in 180:
		if i % 70 == 20:
			body.request_jump()
		await tick()
		wrong += int(typed.is_on_floor() != body.gravity_mover.is_on_floor())
		airborne += int(not body.gravity_mover.is_on_floor())
	equal("ticks wrong", wrong, 0)
	between("airborne", airborne, 60, 160)


func test_preview_move_changes_nothing() -> void:
	ground()
	block(Vector3(1, 0, -5), Vector3(5, 0.3, 5))
	block(Vector3(3, 0, -5), Vector3(5, 3, 5))
	stand()
	await settle()
	var start := pos()
	var heard := record(body)
	near("preview", body.preview_move(Vector3.RIGHT * 4.0), Vector3(2.6 - GAP, 1.2 + GAP, 0), 0.005)
	await tick(2)
	equal("place", pos(), start)
	equal("signals", heard.names(), [])


func test_apply_floor_snap_finds_a_floor_within_reach() -> void:
	ground()
	stand(Vector3.UP * 0.25)
	var high: Variant = stand(Vector3(3, 0.6, 0))
	await tick()
	body.gravity_mover.apply_floor_snap()
	high.gravity_mover.apply_floor_snap()
	near("snapped", feet().y, GAP, 0.002)
	equal(
		"on floor",
		[body.gravity_mover.is_on_floor(), high.gravity_mover.is_on_floor()],
		[true, false]
	)


func sweep_passes_through() -> Array:
	return ["mask", "own exception", "base-typed exception", "its exception", "script"]


func test_passes_through(how: String) -> void:
	ground()
	var wall: PhysicsBody3D = block(Vector3(1, 0, -5), Vector3(2, 3, 5))
	block(Vector3(4, 0, -5), Vector3(5, 3, 5))
	var typed: PhysicsBody3D = stand(
		Vector3.ZERO, Vector3.UP, {script = Ghost} if how == "script" else {}
	)
	match how:
		"mask":
			wall.collision_layer = 2
		"own exception":
			body.gravity_mover.add_collision_exception_with(wall)
		"base-typed exception":
			typed.add_collision_exception_with(wall)
		"its exception":
			wall.add_collision_exception_with(typed)
		"script":
			wall.set_meta("mist", true)
	await settle()
	var seen := await walk(Vector3.RIGHT, 1.5)
	near("stopped by the second wall", feet(), Vector3(3.6 - GAP, GAP, 0), 0.003)
	equal("airborne", seen.airborne, 0)


func test_drops_through_a_floor_that_becomes_an_exception() -> void:
	ground()
	var shelf: Node = block(Vector3(-2, 2.9, -2), Vector3(2, 3, 2))
	stand(Vector3.UP * 3.0)
	await settle()
	body.gravity_mover.add_collision_exception_with(shelf)
	await seconds(1.2)
	near("dropped", feet().y, GAP, 0.002)
	body.remove_collision_exception_with(shelf)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3.UP * 4.0))
	await seconds(0.5)
	near("held again", feet().y, 3.0 + GAP, 0.002)
	body.gravity_mover.add_collision_exception_with(shelf)
	shelf.free()
	await seconds(1.2)
	near("with the exception freed", feet().y, GAP, 0.002)


func sweep_stops_at_the_corner_of_a_leaning_shelf() -> Array:
	return combine(["box", "hull"], [-5.0, 5.0], [0.05, 0.15, 0.25])


## Godot Physics reports the plane of the shelf's side, down at the feet, where there is no shelf.
func test_stops_at_the_corner_of_a_leaning_shelf(make: String, degrees: float, wide: float) -> void:
	ground()
	var leaning := Basis(Vector3.BACK, deg_to_rad(degrees))
	var size := Vector3(1, 0.2, 1)
	var at := Transform3D(leaning, Vector3(2, HEIGHT / 2.0, size.z / 2.0 + wide))
	made(make, at, size)
	stand()
	drive(Vector3.RIGHT)
	var least := INF
	for i in 60:
		await tick()
		for along in range(-10, 11):
			var spine := at.affine_inverse() * (pos() + Vector3.UP * along * 0.05)
			least = minf(least, (spine.abs() - size / 2.0).maxf(0.0).length())
	at_most("deepest", RADIUS - least, 0.04)

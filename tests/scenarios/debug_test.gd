extends "res://tests/harness/scenario.gd"
## What `debug_draw` draws and `debug_abilities` tells, and that neither changes the game.

const BODY_UP := Color.WHITE
const GRAVITY_UP := Color(0.3, 1.0, 0.3)
const ZONE := Color(1.0, 0.72, 0.2)
const FLOOR := Color(0.2, 0.5, 1.0)
const WALL := Color(1.0, 0.25, 0.25)
const RAY := Color(0.3, 0.9, 1.0, 0.6)
const IDLE_RAY := Color(0.6, 0.6, 0.6, 0.25)


func drawings(who: Variant = body) -> Array:
	return who.get_children(true).filter(func(child): return child.is_class("GravityDebugDraw"))


func text() -> PackedStringArray:
	return drawings()[0].get_node("Text").text.split("\n")


## The lines of one colour, each as its two ends in level space. An arrow's first is its shaft.
func lines(color: Color) -> Array:
	var instance: MeshInstance3D = drawings()[0].get_node("Lines")
	var arrays := instance.mesh.surface_get_arrays(0)
	var inward := frame.affine_inverse() * instance.global_transform
	var points: PackedVector3Array = inward * arrays[Mesh.ARRAY_VERTEX]
	var found := []
	for i in range(0, points.size(), 2):
		var off: Color = arrays[Mesh.ARRAY_COLOR][i] - color
		if Vector4(off.r, off.g, off.b, off.a).length() < 0.01:
			found.append([points[i], points[i + 1]])
	return found


func way_of(line: Array) -> Vector3:
	return line[0].direction_to(line[1])


func sweep_draws_up_and_contacts() -> Array:
	return [UPRIGHT, ASKEW]


func test_draws_up_and_contacts(at: Transform3D) -> void:
	frame = at
	ground()
	block(Vector3(1, 0, -3), Vector3(2, 3, 3))
	stand(Vector3.ZERO, Vector3.UP, {debug_draw = true})
	drive(Vector3.RIGHT)
	await seconds(0.5)
	await frames()
	for color: Color in [BODY_UP, GRAVITY_UP]:
		near("up starts at the centre", lines(color)[0][0], pos(), 0.001)
		near("up", way_of(lines(color)[0]), Vector3.UP, 0.001)
	near("floor contact", lines(FLOOR)[0][0], Vector3(1.0 - RADIUS, 0, 0), 0.02)
	near("wall contact", lines(WALL)[0][0].x, 1.0, 0.01)
	near("wall normal", way_of(lines(WALL)[0]), Vector3.LEFT, 0.01)
	equal("rays", lines(RAY) + lines(IDLE_RAY), [])
	expect("names the abilities", "running" in text()[0].get_slice("[", 1))


func sweep_draws_the_sweep() -> Array:
	return [1, 2]


func test_draws_the_sweep(mask: int) -> void:
	frame = ASKEW
	ground()
	stand(
		Vector3.ZERO, Vector3.UP, {debug_draw = true, align_to_surface = true, surface_mask = mask}
	)
	await seconds(0.3)
	await frames()
	equal("rays", lines(RAY).size() + lines(IDLE_RAY).size(), 34)
	# The nine feelers end 0.5 m above a flat floor.
	equal("rays that count", lines(RAY).size(), 25 if mask == 1 else 0)
	for ray: Array in lines(RAY):
		near("a ray ends on the floor", ray[1].y, 0.0, 0.001)


func test_draws_each_zone_by_its_weight() -> void:
	ground()
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 10.0, {name = "Down"})
	var weak := {name = "Side", influence_multiplier = 0.25}
	var side: Node = directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 10.0, weak)
	stand(Vector3.ZERO, Vector3.UP, {debug_draw = true})
	await seconds(0.5)
	await frames()
	expect("weights", "Down 1.00 *" in text() and "Side 0.25" in text())
	var shafts := lines(ZONE).filter(func(line): return line[0].distance_to(pos()) < 0.001)
	var pulls := shafts.map(func(line): return line[1] - line[0])
	equal("arrows", pulls.size(), 2)
	near("their sum", pulls[0] + pulls[1], Vector3(-0.25, -1, 0) * HEIGHT, 0.001)
	side.free()
	await frames(2)
	equal("lines of text", text().size(), 2)


func test_is_there_only_while_on() -> void:
	ground()
	stand()
	await frames(2)
	equal("off", drawings().size(), 0)
	for on: bool in [true, false, true]:
		body.debug_draw = on
	await frames(2)
	equal("on", drawings().size(), 1)
	equal("children that scripts see", body.get_child_count(), 1)
	var copy: Node = place(body.duplicate(), Vector3(3, 1, 0))
	body.debug_draw = false
	await frames(2)
	equal("off again", drawings().size(), 0)
	equal("on a copy", drawings(copy).size(), 1)
	body.debug_draw = true
	body.free()
	await frames(2)


func test_changes_no_result() -> void:
	room(Vector3.ONE * 6.0)
	var options := {align_to_surface = true, collision_layer = 2}
	var plain: Variant = spawn(Vector3.ZERO, Vector3.UP, options)
	var drawn: Variant = spawn(Vector3.ZERO, Vector3.UP, options.merged({debug_draw = true}))
	var steepest := 0.0
	for i in 180:
		for who: Variant in [plain, drawn]:
			who.move_intent = who.up_direction.cross(Vector3.BACK)
		await tick()
		steepest = maxf(steepest, lean(Vector3.UP, drawn))
	at_least("it went up a wall", steepest, 80.0)
	equal("snapshot", drawn.movement_snapshot, plain.movement_snapshot)


func test_reports_abilities_and_is_not_saved() -> void:
	ground()
	stand()
	await seconds(0.3)
	var report: Dictionary = body.debug_abilities
	equal("running", report.running, "active")
	equal("sprinting", report.sprinting, body.explain_ability(&"sprinting"))
	expect("labels", "ground" in report["(labels)"].split(", "))
	var listed: Array = body.get_property_list().filter(
		func(it): return it.name == "debug_abilities"
	)
	equal("usage", listed[0].usage, PROPERTY_USAGE_EDITOR | PROPERTY_USAGE_READ_ONLY)

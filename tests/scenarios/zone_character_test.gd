extends "res://tests/harness/scenario.gd"
## How a character enters, follows and leaves zones.

const WIDE := Vector3.ONE * 400.0
const SIGNALS := ["zone_entered", "zone_exited", "dominant_zone_changed"]


func acceleration() -> Vector3:
	await tick(2)
	var before := vel()
	await tick(5)
	return (vel() - before) / (5.0 * dt)


func sweep_designers_checklist() -> Array:
	return combine([UPRIGHT, ASKEW], [false, true])


func test_designers_checklist(at: Transform3D, with_stop_direction: bool) -> void:
	frame = at
	ground()
	stand(Vector3(-8, 0, 0))
	var tilted := Vector3(0, 2, 1).normalized()
	var first: GravityZone3D = directional_zone(Vector3(20, 0, 0), tilted, Vector3(44, 80, 80))
	first.influence_multiplier = 2.0
	await tick(10)
	near("before the zone", lean(), 0.0, 0.01)
	drive(Vector3.RIGHT)
	await seconds(2.0)
	drive(Vector3.ZERO)
	await seconds(1.5)
	near("enters and aligns", lean(tilted), 0.0, 0.5)

	var other := Vector3(1, 2, 0).normalized()
	var second: GravityZone3D = directional_zone(pos(), other, WIDE)
	await tick(5)
	body.request_jump()
	await tick(15)
	var blend := (tilted * 2.0 + other).normalized()
	near("blends in the air", to_level(body.gravity_up), blend, 1e-4)

	await until("lands", func(): return body.gravity_mover.is_on_floor())
	await seconds(1.5)
	near("follows the strongest", lean(tilted), 0.0, 0.5)
	equal("dominant", body.get_dominant_zone(), first)

	second.influence_multiplier = 3.0
	await seconds(1.5)
	near("follows the new winner", lean(other), 0.0, 0.5)
	equal("new dominant", body.get_dominant_zone(), second)

	body.stop_direction = to_world(Vector3.UP) if with_stop_direction else Vector3.ZERO
	first.enabled = false
	second.enabled = false
	await seconds(1.5)
	var kept := Vector3.UP if with_stop_direction else other
	near("leaves the last zone", lean(kept), 0.0, 0.5)

	body.align_gravity_direction = false
	first.enabled = true
	await seconds(1.5)
	near("only the orientation changes", lean(tilted), 0.0, 0.5)
	near("gravity stays", to_level(body.gravity_up), kept, 1e-4)
	expect("still standing", body.gravity_mover.is_on_floor())


func test_is_in_its_zones_on_its_first_tick_and_on_a_teleport() -> void:
	var here: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 9.0)
	var there: GravityZone3D = point_zone(Vector3.BACK * 500.0, 9.0)
	spawn()
	var heard := record(body, SIGNALS)
	await tick()
	near("first up", body.gravity_up, Vector3.RIGHT, 1e-5)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3.BACK * 505.0))
	await tick()
	near("second up", body.gravity_up, Vector3.BACK, 1e-5)
	equal("entered", heard.all("zone_entered"), [[here], [there]])
	equal("exited", heard.all("zone_exited"), [[here]])
	equal("dominant", heard.all("dominant_zone_changed"), [[here], [there]])
	equal("zones", Array(body.get_zones()), [there])


func sweep_leaving_is_announced_once() -> Array:
	var ways := ["free", "queue_free", "free parent", "remove", "disable", "move", "move parent"]
	return combine(ways + ["mask", "shape off", "ignore zones", "remove body"], [0.0, 1.0])


func test_leaving_is_announced_once(how: String, gravity_scale: float) -> void:
	var parent: Node3D = place(Node3D.new())
	var it: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, WIDE, {pull = 3.0})
	it.reparent(parent)
	ground()
	stand(Vector3.ZERO, Vector3.UP, {gravity_scale = gravity_scale})
	await tick(30)
	var heard := record(body, SIGNALS)
	var pulls := []
	body.zone_exited.connect(func(left): pulls.append([left.pull, body.get_zones().size()]))
	var ways := {
		"free": func(): it.free(),
		"queue_free": it.queue_free,
		"free parent": parent.queue_free,
		"remove": parent.remove_child.bind(it),
		"disable": it.set_enabled.bind(false),
		"move": it.set_position.bind(WIDE),
		"move parent": parent.set_position.bind(WIDE),
		"mask": it.set_collision_mask.bind(2),
		"shape off": collider_of(it).set_disabled.bind(true),
		"ignore zones": body.set.bind("align_to_zones", false),
		"remove body": stage.remove_child.bind(body),
	}
	ways[how].call()
	await tick(2 if "free" in how else 1)
	equal("signals", heard.names(), ["zone_exited", "dominant_zone_changed"])
	equal("the handler had the live zone", pulls, [[3.0, 0]])
	equal("dominant", body.get_dominant_zone(), null)
	await tick(5)
	equal("no more", heard.events.size(), 2)
	for node: Variant in [it, body]:
		if is_instance_valid(node) and not node.is_inside_tree():
			node.free()


func test_a_reparented_zone_is_not_left() -> void:
	var it: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	spawn()
	await tick(2)
	var heard := record(body, SIGNALS)
	it.reparent(place(Node3D.new()))
	await tick(3)
	equal("signals", heard.names(), [])
	equal("dominant", body.get_dominant_zone(), it)


func test_a_reparented_body_keeps_its_signals_paired() -> void:
	var it: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	spawn()
	await tick(2)
	var heard := record(body, SIGNALS)
	body.reparent(place(Node3D.new()))
	await tick(3)
	equal("entered as often as left", heard.count("zone_entered"), heard.count("zone_exited"))
	at_most("left", heard.count("zone_exited"), 1)
	equal("zones", Array(body.get_zones()), [it])


func test_a_handler_may_free_zones_and_the_body() -> void:
	var zones := [point_zone(Vector3.DOWN, 50.0), point_zone(Vector3.LEFT, 50.0)]
	spawn()
	var names := []
	var free_both := func(_zone) -> void:
		names.append("entered")
		for it: Node in zones:
			it.queue_free()
	body.zone_entered.connect(free_both)
	body.zone_exited.connect(func(_zone): names.append("exited"))
	await tick(4)
	equal("signals", names, ["entered", "entered", "exited", "exited"])
	var last: GravityZone3D = point_zone(Vector3.ZERO, 50.0)
	body.zone_entered.disconnect(free_both)
	await tick(2)
	body.zone_exited.connect(func(_zone): body.queue_free())
	last.free()
	await tick(2)
	expect("the body is gone", not is_instance_valid(body))


func test_a_zone_registered_by_hand_acts_from_afar() -> void:
	var it: GravityZone3D = point_zone(Vector3.LEFT * 300.0, 5.0, {pull = 4.0})
	spawn()
	var heard := record(body, SIGNALS)
	body.register_zone(it)
	body.register_zone(it)
	near("acceleration", await acceleration(), Vector3.LEFT * 4.0, 0.01)
	body.unregister_zone(it)
	body.unregister_zone(it)
	await tick(2)
	body.register_zone(it)
	await tick(2)
	it.free()
	await tick(2)
	equal("entered", heard.count("zone_entered"), 2)
	equal("exited", heard.count("zone_exited"), 2)
	equal("zones", body.get_zones().size(), 0)


func sweep_gravity_outside_zones() -> Array:
	return [["KEEP", 3.0], ["DEFAULT", 9.8], ["NONE", 0.0]]


func test_gravity_outside_zones(mode: String, pull: float) -> void:
	var it: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE, {pull = 3.0})
	var value := ClassDB.class_get_integer_constant(
		"GravityCharacterBody3D", "OUTSIDE_ZONES_" + mode
	)
	spawn(Vector3.ZERO, Vector3.RIGHT, {gravity_outside_zones = value})
	near("inside", await acceleration(), Vector3.LEFT * 3.0, 0.01)
	it.enabled = false
	near("outside", await acceleration(), Vector3.LEFT * pull, 0.01)


func test_a_zone_with_no_answer_keeps_the_target() -> void:
	spawn(Vector3.ZERO, Vector3.BACK, {stop_direction = Vector3.UP})
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	directional_zone(Vector3.ZERO, Vector3.LEFT, WIDE)
	await tick(30)
	near("lean", lean(Vector3.BACK), 0.0, 0.01)


func test_a_near_tie_does_not_flicker() -> void:
	ground()
	stand()
	directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var rival: GravityZone3D = directional_zone(Vector3.ZERO, Vector3(1, 5, 0), WIDE)
	await tick(30)
	var heard := record(body, SIGNALS)
	for i in 60:
		rival.influence_multiplier = 1.01 if i % 2 == 0 else 0.99
		await tick()
	equal("signals", heard.names(), [])


func test_a_zone_does_not_pull_its_own_character() -> void:
	var other: Variant = spawn(Vector3.BACK * 5.0)
	var bearer: Variant = spawn()
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE).reparent(bearer)
	await tick(2)
	near("the bearer", bearer.gravity_up, Vector3.UP, 1e-5)
	near("the other", other.gravity_up, Vector3.RIGHT, 1e-5)


func sweep_a_jump_in_a_ship_lands_where_it_left() -> Array:
	return combine([UPRIGHT, ASKEW], [true, false])


func test_a_jump_in_a_ship_lands_where_it_left(at: Transform3D, carry: bool) -> void:
	frame = at
	var ship: AnimatableBody3D = AnimatableBody3D.new()
	ship.sync_to_physics = false
	ground(60.0, ship)
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 60.0, {carry_bodies = carry}).reparent(
		ship
	)
	stand(Vector3(3, 0, 2))
	await tick(20)
	var berth := ship.transform
	var left := ship.to_local(body.global_position)
	var highest := 0.0
	for i in 150:
		var t := (i + 1) * dt
		var turn := Basis(Vector3(0.6, 0.8, 0), 0.1 * t * t)
		ship.transform = berth * Transform3D(turn, Vector3(2.0 * t * t, 0, 0))
		if i == 40:
			body.request_jump()
		await tick()
		highest = maxf(highest, ship.to_local(body.global_position).y - left.y)
	var off := ship.to_local(body.global_position).distance_to(left)
	expect("landed", body.gravity_mover.is_on_floor())
	if carry:
		at_most("off", off, 0.02)
		near("height", highest, 1.2, 0.05)
	else:
		at_least("left behind", off, 0.5)


func test_a_surface_zone_turns_wall_walking_on_only_inside() -> void:
	room(Vector3(10, 30, 30))
	var options := {field = GravityZone3D.FIELD_SURFACE}
	zone(box_shape(Vector3(12, 32, 10)), Vector3.BACK * 6.0, options)
	var inside: Variant = stand(Vector3(0, -15, 6))
	var outside: Variant = stand(Vector3(0, -15, -6))
	for i in 150:
		drive(up_of(inside).cross(Vector3.BACK), inside)
		drive(Vector3.RIGHT, outside)
		await tick()
	near("on the wall", lean(Vector3.LEFT, inside), 0.0, 2.0)
	near("against the wall", lean(Vector3.UP, outside), 0.0, 0.01)


func sweep_a_level_with_stock_gravity_areas_works_unchanged() -> Array:
	return [[UPRIGHT], [ASKEW]]


func test_a_level_with_stock_gravity_areas_works_unchanged(at: Transform3D) -> void:
	frame = at
	ball(Vector3.ZERO, 4.0)
	var stock := {gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE, gravity_point = true}
	stock.merge({gravity_point_center = Vector3.ZERO, gravity = 5.0})
	solid(sphere_shape(20.0), Vector3.ZERO, configure(Area3D.new(), stock))
	spawn(Vector3.RIGHT * 9.0, Vector3.UP, {align_to_engine_gravity = true})
	await tick(5)
	near("acceleration", await acceleration(), -pos().normalized() * 5.0, 0.05)
	await until("lands", func(): return body.gravity_mover.is_on_floor())
	await seconds(1.0)
	var angle := 0.0
	var airborne := 0
	for i in 400:
		var before := pos()
		drive(before.cross(Vector3.BACK).normalized())
		await tick()
		airborne += int(not body.gravity_mover.is_on_floor())
		angle += before.angle_to(pos())
	at_least("angle", angle, TAU)
	equal("airborne ticks", airborne, 0)
	at_most("lean", lean(pos()), 5.0)


func test_a_zones_script_may_ask_the_body_and_the_zones() -> void:
	var source := """extends GravityZone3D
var who
func _get_up_at(at):
	who.get_zones()
	GravityZone3D.sample_gravity(get_world_3d(), at)
	return Vector3.RIGHT
"""
	spawn()
	point_zone(Vector3.DOWN, 50.0, {script = script_from(source), who = body})
	await tick(3)
	near("up", body.gravity_up, Vector3.RIGHT, 1e-5)


func test_another_process_and_order_of_entry_give_the_same_bits() -> void:
	var other := call_in_second_process("_fall_through_zones", [true])
	equal("place", await _fall_through_zones(false), other.result())


func _fall_through_zones(backwards: bool) -> Vector3:
	var level: Node3D = configure(Node3D.new(), {name = "ZoneOrderLevel"})
	var view: SubViewport = configure(SubViewport.new(), {name = "ZoneOrder", own_world_3d = true})
	view.add_child(level)
	get_tree().root.add_child(view)
	for i: int in range(5, -1, -1) if backwards else range(6):
		var centre := Vector3(sin(i), cos(i * 2.0), i * 0.3) * 9.0
		point_zone(centre, 30.0 + i, {name = "Zone%d" % i}).reparent(level)
	spawn().reparent(level)
	await tick(90)
	var end := pos()
	view.free()
	return end


func test_freeing_a_zone_calls_no_handler_of_a_body_that_is_leaving() -> void:
	await alone()
	get_tree().physics_interpolation = true
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 50.0)
	area.reparent(place(Node3D.new()))
	spawn()
	await tick(3)
	var leaving := {now = false, calls = 0}
	body.zone_exited.connect(func(_zone): leaving.calls += int(leaving.now))
	var free_zone := func() -> void:
		leaving.now = true
		area.free()
		leaving.now = false
	stage.child_exiting_tree.connect(free_zone.unbind(1), CONNECT_ONE_SHOT)
	body.queue_free()
	await tick(3)
	expect("freed", not is_instance_valid(area))
	equal("calls", leaving.calls, 0)

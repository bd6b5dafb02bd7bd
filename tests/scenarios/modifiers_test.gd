extends "walking.gd"
## Abilities and grounds that scale a body's speed, grip, jump and gravity, and locked axes.

const DASH := preload("res://addons/gravity_controller/abilities/dash.tres")
const FACTORS := ["modify_speed", "modify_grip", "modify_jump"]


func ability(title: StringName, properties: Dictionary) -> GravityAbility:
	return configure(GravityAbility.new(), {ability_name = title}.merged(properties))


func jump_height() -> float:
	var start := feet().y
	body.request_jump()
	return (await walk(Vector3.ZERO, 2.5)).high - start


func test_the_factors_of_abilities_and_of_the_ground_multiply() -> void:
	frame = ASKEW
	add_ground(ground(), {modify_speed = 0.5, modify_jump = 0.5})
	stand()
	body.add_ability(ability(&"haste", {modify_speed = 3.0, modify_jump = 2.0}))
	body.add_ability(ability(&"load", {modify_speed = 0.8, modify_jump = 1.5}))
	await settle()
	near("jump", await jump_height(), 1.2 * 1.5, 0.01)
	near("speed", (await walk(Vector3.RIGHT, 1.0)).slowest, 6.0, 0.01)
	body.remove_ability(&"haste")
	await seconds(0.3)
	near("without haste", vel().length(), 2.0, 0.01)


func test_a_suspended_ability_modifies_nothing() -> void:
	ground()
	stand()
	body.add_ability(ability(&"load", {modify_speed = 0.2}))
	body.add_ability(ability(&"rage", {starts_when = "false", suspends = ["load"]}))
	near("loaded", (await walk(Vector3.RIGHT, 1.0)).fastest, 1.0, 0.01)
	body.start_ability(&"rage")
	near("raging", (await walk(Vector3.RIGHT, 1.0)).fastest, 5.0, 0.01)


func sweep_speed_is_modified_off_the_ground_too() -> Array:
	return [["climbing", 1.5], ["swimming", 1.5], ["floating", 2.5]]


func test_speed_is_modified_off_the_ground_too(state: String, speed: float) -> void:
	if state != "floating":
		var group := "gravity_ladder" if state == "climbing" else "gravity_water"
		(
			box(Vector3.UP * -1.0, Vector3(30, 3 if state == "swimming" else 30, 30), Area3D.new())
			. add_to_group(group)
		)
	spawn(Vector3.ZERO, Vector3.UP, {gravity_scale = 0.0 if state == "floating" else 1.0})
	body.add_ability(ability(&"load", {modify_speed = 0.5}))
	drive(Vector3.FORWARD)
	await seconds(2.0)
	equal("state", body.movement_state, state)
	near("speed", vel().length(), speed, 0.02)


func sweep_gravity_changes_the_time_of_a_jump_and_not_its_height() -> Array:
	return ["", "not ground or jumping"]


func test_gravity_changes_the_time_of_a_jump_and_not_its_height(runs_while: String) -> void:
	ground()
	stand()
	body.add_ability(ability(&"feather", {modify_gravity = 0.25, runs_while = runs_while}))
	await settle()
	body.request_jump()
	await tick(2)
	near("gravity", body.gravity_mover.get_gravity(), Vector3.DOWN * 9.8 / 4.0, 0.001)
	var seen := await walk(Vector3.ZERO, 3.0)
	near("height", seen.high, 1.2 + GAP, 0.01)
	near("seconds in the air", seen.airborne * dt, 2.0 * sqrt(2.0 * 1.2 / 2.45), 0.06)
	equal("the body's own setting", body.gravity_scale, 1.0)


func test_there_is_no_jump_from_ground_that_allows_none() -> void:
	add_ground(ground(), {modify_jump = 0.0})
	var heard := record(stand(), ["jumped"])
	await settle()
	near("height", await jump_height(), 0.0, 0.001)
	equal("signals", heard.count("jumped"), 0)


func sweep_a_ground_acts_whether_or_not_its_collider_carries() -> Array:
	return [0, 1]


func test_a_ground_acts_whether_or_not_its_collider_carries(layers: int) -> void:
	block(Vector3(-5, -1, -5), Vector3(3, 0, 5))
	add_ground(block(Vector3(3, -1, -5), Vector3(6, 0, 5)), {modify_speed = 0.4, label = &"mud"})
	block(Vector3(6, -1, -5), Vector3(30, 0, 5))
	stand(Vector3.ZERO, Vector3.UP, {platform_floor_layers = layers})
	drive(Vector3.RIGHT)
	for leg: Array in [[2.0, 5.0, false], [5.0, 2.0, true], [8.0, 5.0, false]]:
		await until("at %s" % leg[0], func() -> bool: return pos().x > leg[0])
		near("speed", vel().x, leg[1], 0.01)
		equal("label", body.has_ability_label(&"mud"), leg[2])


func test_a_grounds_label_starts_an_ability_and_is_off_in_the_air() -> void:
	await alone()
	add_ground(ground(), {label = &"lava"})
	stand().add_ability(ability(&"burning", {runs_while = "lava"}))
	var heard := record(body, ["ability_started", "ability_stopped"])
	await seconds(1.0)
	expect("burning", body.is_ability_active(&"burning"))
	equal("times that it stopped", heard.all("ability_stopped").count([&"burning"]), 0)
	body.request_jump()
	await tick(2)
	expect("not in the air", not body.is_ability_active(&"burning"))


func test_a_body_at_rest_notices_every_change_of_its_ground() -> void:
	await alone()
	var slope: Node = ramp(Vector3.ZERO, 20.0)
	stand(Vector3(8, 3, 0))
	await seconds(1.5)
	var surface: Node = add_ground(slope, {label = &"wet"})
	await tick()
	expect("added", body.has_ability_label(&"wet"))
	await seconds(0.5)
	surface.label = &"dry"
	await tick()
	equal(
		"renamed", [body.has_ability_label(&"wet"), body.has_ability_label(&"dry")], [false, true]
	)
	await seconds(0.5)
	surface.modify_grip = 0.05
	await seconds(0.5)
	equal("frozen", body.movement_state, &"slipping")
	surface.free()
	await seconds(0.5)
	equal("freed", [body.movement_state, body.has_ability_label(&"dry")], [&"idle", false])


func test_a_slide_down_ice_runs_out_on_the_level() -> void:
	var ice: Node = ground()
	ramp(Vector3.ZERO, 20.0, 10.0, 10.0, ice)
	add_ground(ice, {modify_grip = 0.05})
	stand(Vector3(5, 1.85, 0))
	await until("at the foot", func() -> bool: return pos().x < -0.1)
	var speed := vel().length()
	var start := pos().x
	near("speed", speed, sqrt(2.0 * 9.8 * (1.82 - 0.05 * 5.0)), 0.15)
	await seconds(3.0)
	near("run-out", start - pos().x, speed * speed / 6.0, 0.06)


func sweep_ice_brakes_a_slide_up_or_across_a_slope() -> Array:
	return combine([2.0, 4.0, 10.0], [Vector3.RIGHT, Vector3.BACK])


func test_ice_brakes_a_slide_up_or_across_a_slope(degrees: float, way: Vector3) -> void:
	add_ground(ramp(Vector3.ZERO, degrees, 40.0, 20.0), {modify_grip = 0.05})
	var slope := deg_to_rad(degrees)
	stand(Vector3(20, 20.0 * tan(slope) + 0.02, 0))
	await until("it lands", body.is_on_floor)
	var start := pos()
	body.velocity = to_world(way * 5.0)
	await until("it stops", func() -> bool: return vel().dot(way) < 0.01, 120)
	var pull := 9.8 * maxf(sin(slope) - 0.05 * cos(slope), 0.0) * way.x
	near("the slide", (pos() - start).dot(way), 25.0 / (2.0 * (3.0 + pull)), 0.15)


func sweep_a_bad_factor_is_refused_once() -> Array:
	var of_ground := combine(["GravityGround"], FACTORS)
	return of_ground + combine(["GravityAbility"], FACTORS + ["modify_gravity"])


func test_a_bad_factor_is_refused_once(type: String, factor: String) -> void:
	expect_message(factor + " was given")
	var object: Object = ClassDB.instantiate(type)
	for value: float in [0.5, -1.0, NAN, INF]:
		object.set(factor, value)
	equal("kept", object.get(factor), 0.5)
	if object is Node:
		object.free()


func test_a_ground_says_what_is_wrong_with_it() -> void:
	expect_message("nothing that a character can stand on")
	expect_message('"water" is a sensor')
	expect_message('"wet sand" is not a name')
	add_ground(place(Node3D.new()), {})
	var slab: Node = ground()
	add_ground(slab, {label = &"water", modify_speed = 0.5})
	add_ground(slab, {label = &"wet sand"})
	stand()
	near("the rest works", (await walk(Vector3.RIGHT, 0.5)).fastest, 2.5, 0.01)


func sweep_a_locked_axis_leaves_the_stick_its_strength() -> Array:
	return [[0.0, 1.0, 5.0], [45.0, 1.0, 5.0], [-135.0, 0.5, -2.5], [85.0, 1.0, 0.0]]


func test_a_locked_axis_leaves_the_stick_its_strength(
	degrees: float, tilt: float, speed: float
) -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {axis_lock_linear_z = true})
	drive(heading(degrees) * tilt)
	await seconds(1.0)
	near("velocity", vel(), Vector3.RIGHT * speed, 0.001)
	near("facing", facing(), Vector3.RIGHT * signf(speed) if speed else Vector3.FORWARD, 0.001)
	equal("state", body.movement_state, &"running" if speed else &"idle")


func test_a_side_on_player_dashes_along_the_plane_and_climbs_into_it() -> void:
	ground()
	place(load("res://addons/gravity_controller/ladder.tscn").instantiate(), Vector3(0, 0, -0.5))
	stand(Vector3.ZERO, Vector3.UP, {axis_lock_linear_z = true})
	body.add_ability(DASH)
	drive(Vector3.FORWARD)
	await seconds(0.5)
	near("climbing", vel(), Vector3.UP * 3.0, 0.01)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(5, 0.905, 0)))
	drive(heading(45.0))
	await settle()
	body.set_ability_action(&"dash", true)
	await tick(3)
	near("dashing", vel(), Vector3.RIGHT * 18.0, 0.01)


func test_a_dash_has_a_duration_and_a_cooldown() -> void:
	expect_message("duration was given -1")
	var shipped: Resource = DASH
	var dash: Resource = configure(shipped.duplicate(), {duration = 0.5, cooldown = 2.0})
	dash.duration = -1.0
	equal("the shipped one", [shipped.duration, shipped.cooldown], [0.2, 0.5])
	ResourceSaver.save(dash, "user://long_dash.tres")
	dash = ResourceLoader.load("user://long_dash.tres", "", ResourceLoader.CACHE_MODE_IGNORE)
	equal("loaded", [dash.duration, dash.cooldown], [0.5, 2.0])
	ground()
	stand().add_ability(dash)
	await settle()
	body.set_ability_action(&"dash", true)
	await tick()
	var has_ended := func() -> bool: return body.movement_state != &"dashing"
	near("duration", await until("it ends", has_ended) * dt, 0.5, 0.02)
	var is_ready := func() -> bool: return not body.has_ability_label(&"dash_cooldown")
	near("cooldown", await until("it is ready", is_ready) * dt, 2.0, 0.02)

extends "res://tests/harness/scenario.gd"
## The four abilities that the addon ships, all on one body.

const FOLDER := "res://addons/gravity_controller/abilities/"
const GRAVITY := 9.8


func sweep_dash() -> Array:
	return FRAMES


func test_dash(at: Transform3D) -> void:
	await _begin(at)
	var start := pos()
	_tap(&"dash")
	await seconds(0.2)
	equal("state", body.movement_state, &"dashing")
	near("18 m/s for 0.2 s", pos() - start, Vector3.FORWARD * 3.6, 0.01)
	await seconds(0.25)
	_tap(&"dash")
	await tick()
	equal("during the cooldown", body.movement_state, &"idle")
	await seconds(0.25)
	body.request_jump()
	await seconds(0.6)
	start = pos()
	drive(Vector3.RIGHT)
	_tap(&"dash")
	await seconds(0.2)
	near("level, in the air", pos() - start, Vector3.RIGHT * 3.6, 0.01)
	await tick()
	near("its speed afterwards", vel().x, 5.0, 0.01)


func test_an_edited_copy_keeps_its_edits_when_it_is_saved_and_loaded() -> void:
	var dash: GravityAbility = load(FOLDER + "dash.gd").new()
	dash.timed_on_stop = {&"dash_cooldown": 3.0}
	var path := "user://dash_%d.tres" % OS.get_process_id()
	ResourceSaver.save(dash, path)
	var loaded: GravityAbility = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	DirAccess.remove_absolute(path)
	equal("cooldown", loaded.timed_on_stop.dash_cooldown, 3.0)
	equal("action", loaded.action, &"dash")


func test_a_dash_keeps_to_a_small_planet() -> void:
	planet(Vector3.ZERO, 3.0)
	stand(Vector3.UP * 3.0).add_ability(load(FOLDER + "dash.tres"))
	await seconds(0.3)
	var heard := record(body, ["left_floor"])
	_tap(&"dash")
	await seconds(0.2)
	between("radians gone round", pos().angle_to(Vector3.UP), 3.55 / 3.9, 3.6 / 3.0)
	equal("takeoffs", heard.count("left_floor"), 0)


func sweep_double_jump() -> Array:
	return FRAMES


func test_double_jump(at: Transform3D) -> void:
	await _begin(at)
	var heard := record(body, ["jumped"])
	for attempt in 2:
		var start := pos().y
		var top := start
		for i in 130:
			if i in [0, 30, 60]:
				body.request_jump()
			await tick()
			top = maxf(top, pos().y)
		near("two jumps, and no third", top - start, 2.4, 0.01)
	equal("signals", heard.count("jumped"), 4)


func sweep_wall_jump() -> Array:
	return FRAMES


func test_wall_jump(at: Transform3D) -> void:
	await _begin(at)
	block(Vector3(1, 0, -5), Vector3(2, 10, 5))
	drive(Vector3.RIGHT)
	await seconds(0.3)
	body.request_jump()
	await seconds(0.3)
	at_least("the first jump is a plain one", pos().x, 0.58)
	body.request_jump()
	await seconds(0.25)
	near("thrown clear", vel(), Vector3(-5.0, 5.5 - GRAVITY * 0.25, 0), 0.01)
	await seconds(0.3)
	body.request_jump()
	await tick()
	equal("the air jump is unspent", body.movement_state, &"jumping")


func sweep_glide() -> Array:
	return FRAMES


func test_glide(at: Transform3D) -> void:
	await _begin(at)
	body.remove_ability(&"double_jump")
	body.apply_launch(to_world(Vector3.UP * GRAVITY))
	await seconds(1.5)
	body.set_ability_action(&"jump", true)
	drive(Vector3.RIGHT)
	await seconds(0.5)
	equal("state", body.movement_state, &"gliding")
	near("velocity", vel(), Vector3(5, -1.5, 0), 0.01)
	body.set_ability_action(&"jump", false)
	await seconds(0.1)
	near("let go, it falls", vel().y, -1.5 - GRAVITY * 0.1, 0.01)


func test_a_dead_body_can_use_none_of_them() -> void:
	await _begin(ASKEW)
	body.start_ability(&"dead")
	body.apply_launch(to_world(Vector3.UP * GRAVITY))
	await seconds(1.0)
	_tap(&"dash")
	body.set_ability_action(&"jump", true)
	await seconds(0.5)
	near("it only falls", vel(), Vector3.DOWN * GRAVITY * 0.5, 0.01)


func _begin(at: Transform3D) -> void:
	frame = at
	ground()
	var abilities: Array[GravityAbility] = []
	for file: String in ["dash", "double_jump", "wall_jump", "glide"]:
		abilities.append(load(FOLDER + file + ".tres"))
	stand(Vector3.ZERO, Vector3.UP, {profile = {abilities = abilities}})
	await seconds(0.3)


func _tap(action: StringName) -> void:
	body.set_ability_action(action, true)
	body.set_ability_action(action, false)

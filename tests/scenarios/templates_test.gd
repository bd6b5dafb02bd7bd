extends "res://tests/harness/scenario.gd"
## The script templates compile as the editor fills them in, and do what they say.

const FOLDER := "res://addons/gravity_controller/script_templates/"


func template(base: String, file: String) -> GDScript:
	var source := FileAccess.get_file_as_string(FOLDER.path_join(base).path_join(file))
	return script_from(source.replace("_BASE_", base))


func sweep_body_walks_and_jumps() -> Array:
	return combine(["intent.gd", "own_movement.gd"], [UPRIGHT, ASKEW])


func test_body_walks_and_jumps(file: String, at: Transform3D) -> void:
	await alone(true)
	frame = at
	ground()
	place(Camera3D.new(), Vector3(0, 1, 6))
	stand(Vector3.ZERO, Vector3.UP, {script = template("GravityCharacterBody3D", file)})
	Input.action_press(&"ui_right")
	await seconds(0.5)
	near("velocity", vel(), Vector3.RIGHT * 5.0, 0.01)
	Input.action_release(&"ui_right")
	Input.action_press(&"ui_accept")
	await seconds(0.45)
	between("height near the top of the jump", feet().y, 1.0, 1.21)
	Input.action_release(&"ui_accept")
	await until("lands", func(): return body.gravity_mover.is_on_floor(), 60)


func test_signals_leaves_the_body_to_move_itself() -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {script = template("GravityCharacterBody3D", "signals.gd")})
	drive(Vector3.RIGHT)
	await seconds(0.5)
	near("velocity", vel(), Vector3.RIGHT * 5.0, 0.01)
	expect("it listens", body.jumped.has_connections() and body.landed.has_connections())


func test_ability_lifts_for_a_moment_and_cools_down() -> void:
	ground()
	stand()
	body.add_ability(template("GravityAbility", "timed_move.gd").new())
	await until("lands", func(): return body.gravity_mover.is_on_floor())
	body.set_ability_action(&"boost", true)
	await seconds(0.5)
	near("height", feet().y, 6.0 * 0.5, 0.02)
	body.set_ability_action(&"boost", false)
	await tick(3)
	body.set_ability_action(&"boost", true)
	await tick(3)
	expect("it has stopped, and waits", not body.is_ability_active(&"boost"))
	expect("it cools down", body.has_ability_label(&"boost_cooldown"))

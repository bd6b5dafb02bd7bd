extends "res://tests/harness/scenario.gd"
## `_can_start`, `_can_continue` and `extra_actions`.


class Guarded:
	extends GravityAbility
	var answer: Callable = func(_context): return false
	var asked := 0

	func _init() -> void:
		ability_name = &"guarded"
		runs_while = "ground"

	func _can_start(context: GravityAbilityContext) -> bool:
		asked += 1
		return answer.call(context)

	func _can_continue(context: GravityAbilityContext) -> bool:
		return answer.call(context)


var move := Guarded.new()


func test_refusal_is_silent_and_a_standing_body_hears_a_new_answer_at_once() -> void:
	await _begin()
	var heard := record(body)
	move.asked = 0
	await tick(30)
	equal("questions", move.asked, 30)
	equal("signals", heard.names(), [])
	move.answer = func(_context): return true
	await tick()
	expect("starts", body.is_ability_active(&"guarded"))
	await tick(30)
	move.answer = func(_context): return false
	await tick()
	equal("signals", heard.names(), ["ability_started", "ability_stopped"])


func test_body_rests_while_the_conditions_do_not_hold() -> void:
	await alone()
	move.runs_while = "not ground"
	await _begin()
	move.asked = 0
	await tick(30)
	equal("questions", move.asked, 0)
	equal("at rest", Performance.get_custom_monitor(&"gravity_controller/bodies_at_rest"), 1)


func test_start_ability_does_not_ask() -> void:
	await _begin()
	move.asked = 0
	expect("starts", body.start_ability(&"guarded"))
	equal("questions", move.asked, 0)


func test_guard_may_replace_abilities_for_ever() -> void:
	await _begin()
	move.answer = func(context):
		context.body.remove_ability(&"guarded")
		context.body.add_ability(move)
		return false
	drive(Vector3.RIGHT)
	await tick(3)
	at_least("walks on", pos().x, 0.05)
	move.answer = func(_context): return false


func test_guard_may_free_the_body() -> void:
	await _begin()
	move.answer = func(context):
		context.body.free()
		return true
	await tick(2)
	expect("freed", not is_instance_valid(body))


func test_extra_action_is_listed_and_read() -> void:
	expect_message("List it in the ability's extra_actions", 1)
	move.extra_actions = ["aim"]
	move.answer = func(context): return context.is_action_held(&"aim")
	await _begin()
	equal("listed", body.get_ability_actions()[-1].action, &"aim")
	body.set_ability_action(&"aim", true)
	body.set_ability_action(&"aim", false)
	await tick()
	expect("a tap counts", body.is_ability_active(&"guarded"))
	await tick()
	expect("for one tick", not body.is_ability_active(&"guarded"))
	move.answer = func(context): return context.is_action_held(&"amin")
	await tick(3)


func _begin() -> void:
	ground()
	stand().add_ability(move)
	await tick(30)

@tool
extends GravityAbility
## A short, level burst of speed on the ground or in the air. It is on X and the gamepad's top
## button, unless the Input Map has an action "dash".

@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s") var speed := 18.0
## The speed that is left when the dash ends.
@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s") var exit_speed := 5.0


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"dash"
	action = &"dash"
	starts_when = "on_foot and not (dash_cooldown or control_lock or rooted)"
	runs_while = "dash_time and not (climbing or swimming or sitting or control_lock)"
	labels = ["weightless"]
	suspends = ["on_foot"]
	timed_on_start = {&"dash_time": 0.2}
	timed_on_stop = {&"dash_cooldown": 0.5}
	reported_state = &"dashing"


func _start(context: GravityAbilityContext) -> void:
	var body := context.body
	var steered := body.move_intent.slide(body.gravity_up)
	var way := -body.global_basis.z if steered.is_zero_approx() else steered
	context.memory.way = way.normalized()


func _update(context: GravityAbilityContext) -> void:
	# Laid level again on each tick, so that it follows a planet's curve.
	var way: Vector3 = context.memory.way
	context.memory.way = way.slide(context.body.gravity_up).normalized()
	context.body.velocity = context.memory.way * speed


func _stop(context: GravityAbilityContext) -> void:
	if not context.body.has_ability_label(&"control_lock"):
		context.body.velocity = context.body.velocity.limit_length(exit_speed)

@tool
extends GravityAbility
## Jump while crouched and steered: a low, fast leap.

const Geometry := preload("geometry.gd")

@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s") var speed := 11.0
## How high it goes, whatever the pull.
@export_range(0.0, 5.0, 0.01, "or_greater", "suffix:m") var height := 0.9


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"long_jump"
	starts_when = (
		"jump_buffer and crouching and ground and move_input"
		+ " and not (cramped or control_lock or rooted)"
	)
	runs_while = "not (ground or floating)"
	# Above the standard jump, so that it gets the press first.
	priority = 21
	consumes = ["jump_buffer", "coyote"]
	reported_state = &"leaping"


func _start(context: GravityAbilityContext) -> void:
	var body := context.body
	var rise := sqrt(2.0 * body.gravity_mover.get_gravity().length() * maxf(height, 0.0))
	body.apply_launch(Geometry.heading(body) * speed + body.gravity_up * rise)


## Any move that takes over from the fall ends it.
func _can_continue(context: GravityAbilityContext) -> bool:
	return context.body.has_ability_label(&"on_foot")

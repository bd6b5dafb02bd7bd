@tool
extends GravityAbility
## Sinks slowly while jump is held in a fall.

@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m/s") var sink_speed := 1.5
## How quickly a faster fall is slowed.
@export_range(0.0, 100.0, 0.1, "or_greater", "suffix:m/s²") var braking := 30.0


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"glide"
	action = &"jump"
	input_mode = INPUT_MODE_REPEAT
	# It waits out the jump buffer, so that a press goes to any jump that wants it.
	starts_when = "freefall and not (rising or floating or jump_buffer)"
	runs_while = "input and freefall and not (rising or floating)"
	labels = ["weightless"]
	reported_state = &"gliding"


func _update(context: GravityAbilityContext) -> void:
	var body := context.body
	var rise := body.velocity.dot(body.gravity_up)
	var eased := move_toward(rise, -sink_speed, braking * context.delta)
	body.velocity += body.gravity_up * (eased - rise)

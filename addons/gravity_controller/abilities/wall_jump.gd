@tool
extends GravityAbility
## A jump up and away from a wall that the body touches in the air.

@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m/s") var up_speed := 5.5
@export_range(0.0, 20.0, 0.1, "or_greater", "suffix:m/s") var away_speed := 5.0
## How long it cannot be steered back to the wall.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:s") var control_lock_time := 0.25


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"wall_jump"
	action = &"jump"
	# The standard jump has a higher priority, and empties the buffer when it takes the press.
	starts_when = "jump_buffer and wall and on_foot and not (ground or steep_ground or rooted)"
	consumes = ["jump_buffer"]


func _start(context: GravityAbilityContext) -> void:
	var body := context.body
	var away := body.gravity_mover.get_wall_normal().slide(body.gravity_up).normalized()
	var along := body.velocity.slide(body.gravity_up).slide(away) if away else Vector3.ZERO
	body.apply_launch(along + away * away_speed + body.gravity_up * up_speed, control_lock_time)

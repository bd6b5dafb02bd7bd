@tool
extends GravityAbility
## Crouch in the air: the body stops, and then drives straight down. The body's `landed` signal
## comes while this is still active, which tells a pound from another landing.

## How long it hangs in the air first.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:s") var windup_time := 0.25
@export_range(0.0, 100.0, 0.1, "or_greater", "suffix:m/s") var speed := 25.0
## How long it cannot be steered after it has landed.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:s") var recovery_time := 0.2


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"ground_pound"
	action = &"crouch"
	starts_when = "not (ground or steep_ground or floating or control_lock or rooted)"
	runs_while = "not (ground or steep_ground or floating or control_lock)"
	exclusive_group = &"locomotion"
	priority = 25
	labels = ["weightless"]
	suspends = ["turning"]
	consumes = ["coyote"]
	reported_state = &"pounding"


func _start(context: GravityAbilityContext) -> void:
	if windup_time > 0.0:
		context.body.set_ability_label(&"pound_windup", true, windup_time)


func _update(context: GravityAbilityContext) -> void:
	var body := context.body
	# It keeps the velocity of the platform that it left, and so comes down on the spot below it.
	body.velocity = context.inherited_velocity
	if not body.has_ability_label(&"pound_windup"):
		body.velocity -= body.gravity_up * speed


func _stop(context: GravityAbilityContext) -> void:
	var body := context.body
	if body.has_ability_label(&"ground") and recovery_time > 0.0:
		if not body.has_ability_label(&"rooted"):
			body.set_ability_label(&"rooted", true, recovery_time)

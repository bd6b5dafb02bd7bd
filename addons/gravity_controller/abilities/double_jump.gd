@tool
extends GravityAbility
## More jumps in the air, until the body is next on the ground, on a ladder or in water.

@export_range(1, 10, 1, "or_greater") var air_jumps := 1


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"double_jump"
	# It only watches, so it runs for as long as the body is in the air.
	runs_while = "not (ground or climbing or swimming or sitting or floating)"


func _start(context: GravityAbilityContext) -> void:
	context.memory.left = air_jumps


func _update(context: GravityAbilityContext) -> void:
	var body := context.body
	# A press is still in the buffer only if no other jump has used it.
	if context.memory.left == 0 or not body.has_ability_label(&"jump_buffer"):
		return
	if body.has_ability_label(&"control_lock") or body.has_ability_label(&"rooted"):
		return
	body.stop_ability(&"jumping")
	if body.start_ability(&"jumping"):
		context.memory.left -= 1


func _stop(context: GravityAbilityContext) -> void:
	context.memory.clear()

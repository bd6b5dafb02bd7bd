# meta-name: Timed Move
# meta-description: A move that starts on a press, lasts a moment and then cools down
@tool
extends _BASE_

# Every body shares this resource, so its variables are settings. Keep state in context.memory.
@export var speed := 6.0


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"boost"
	action = &"boost"  # Add an action of this name to the Input Map.
	starts_when = "on_foot and not boost_cooldown"
	runs_while = "boost_time"
	timed_on_start = {&"boost_time": 0.5}
	timed_on_stop = {&"boost_cooldown": 1.0}
	labels = ["weightless"]


func _start(_context: GravityAbilityContext) -> void:
	pass


func _update(context: GravityAbilityContext) -> void:
	var body := context.body
	body.velocity = body.velocity.slide(body.gravity_up) + body.gravity_up * speed


func _stop(_context: GravityAbilityContext) -> void:
	pass

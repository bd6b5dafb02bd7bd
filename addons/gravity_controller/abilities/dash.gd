@tool
extends GravityAbility
## A short, level burst of speed on the ground or in the air. It is on X and the gamepad's top
## button, unless the Input Map has an action "dash".

const Geometry := preload("geometry.gd")
const OldSaves := preload("old_saves.gd")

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
	context.memory.clear()
	_aim(context, Geometry.heading(context.body))


func _update(context: GravityAbilityContext) -> void:
	OldSaves.upgrade_dash(context)
	# Laid level again on each tick, so that it follows a planet's curve.
	var way := (-context.anchor.basis.z).slide(context.body.gravity_up)
	if way.length_squared() < 0.01:
		# A portal has turned the dash straight up or down.
		way = -context.anchor.basis.z
	_aim(context, way)
	context.body.velocity = way.normalized() * speed


func _stop(context: GravityAbilityContext) -> void:
	if not context.body.has_ability_label(&"control_lock"):
		context.body.velocity = context.body.velocity.limit_length(exit_speed)


## The anchor keeps the dash's way as its forward, so the way turns with a ship and through a
## portal.
func _aim(context: GravityAbilityContext, way: Vector3) -> void:
	context.anchor = Transform3D(Geometry.basis_toward(way), context.body.global_position)

@tool
extends GravityAbility
## A short, level burst of speed on the ground or in the air. It is on X and the gamepad's top
## button, unless the Input Map has an action "dash".

const Geometry := preload("geometry.gd")
const OldSaves := preload("old_saves.gd")
const SECONDS := "0,2,0.01,or_greater,suffix:s"

@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s") var speed := 18.0
## The speed that is left when the dash ends.
@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s") var exit_speed := 5.0
## How long the dash lasts. It is the time of `dash_time` in [member timed_on_start].
@export_custom(PROPERTY_HINT_RANGE, SECONDS, PROPERTY_USAGE_EDITOR) var duration := 0.2:
	get:
		return _time_of(timed_on_start, &"dash_time")
	set(value):
		timed_on_start = _with_time(timed_on_start, &"dash_time", value, "duration")
## How long after a dash the next one can start. It is the time of `dash_cooldown` in
## [member timed_on_stop].
@export_custom(PROPERTY_HINT_RANGE, SECONDS, PROPERTY_USAGE_EDITOR) var cooldown := 0.5:
	get:
		return _time_of(timed_on_stop, &"dash_cooldown")
	set(value):
		timed_on_stop = _with_time(timed_on_stop, &"dash_cooldown", value, "cooldown")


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


func _time_of(timed: Dictionary, label: StringName) -> float:
	var seconds: Variant = timed.get(label)
	return seconds if seconds is float or seconds is int else 0.0


## Returns a copy, since a duplicate of this resource shares the dictionary.
func _with_time(
	timed: Dictionary, label: StringName, seconds: float, setting: String
) -> Dictionary:
	if is_finite(seconds) and seconds >= 0.0:
		return timed.merged({label: seconds}, true)
	var fix := "Give it a finite number, 0 or more."
	var fault := "%s was given %s, which is ignored." % [setting, seconds]
	push_error('Ability "%s": %s %s' % [ability_name, fault, fix])
	return timed


## The anchor keeps the dash's way as its forward, so the way turns with a ship and through a
## portal.
func _aim(context: GravityAbilityContext, way: Vector3) -> void:
	context.anchor = Transform3D(Geometry.basis_toward(way), context.body.global_position)

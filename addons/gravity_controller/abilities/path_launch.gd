@tool
extends GravityAbility
## Jump near the first point of a Path3D in the group "gravity_launch": the body flies along the
## path, from one planet to another for example. The path may move.

const Geometry := preload("geometry.gd")
## Held further than this from the path, in metres, the body has hit something.
const MAX_ERROR := 1.0
## How quickly the body turns along the path, in shares of the turn a second.
const TURN_RATE := 10.0

@export var path_group := &"gravity_launch"
## How near the body's centre has to be to the path's first point.
@export_range(0.0, 10.0, 0.01, "or_greater", "suffix:m") var reach := 2.0
@export_range(0.1, 100.0, 0.1, "or_greater", "suffix:m/s") var speed := 20.0
## The speed that is left at the end of the path.
@export_range(0.0, 100.0, 0.1, "or_greater", "suffix:m/s") var exit_speed := 6.0


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"path_launch"
	starts_when = "jump_buffer and not (control_lock or rooted)"
	runs_while = "not control_lock"
	exclusive_group = &"locomotion"
	priority = 29
	labels = ["weightless"]
	stops = ["crouching", "sprinting"]
	suspends = ["turning"]
	consumes = ["jump_buffer", "coyote"]
	reported_state = &"soaring"


func _can_start(context: GravityAbilityContext) -> bool:
	var body := context.body
	var centre := Geometry.centre(body)
	var least := reach
	context.memory.clear()
	for node: Node in body.get_tree().get_nodes_in_group(path_group):
		var path := node as Path3D
		if not _is_usable(path) or path.get_world_3d() != body.get_world_3d():
			continue
		var start := path.curve.get_point_position(0)
		if centre.distance_to(path.to_global(start)) < least:
			least = centre.distance_to(path.to_global(start))
			var at := path.to_local(centre)
			context.memory = {
				path = path.get_path(), gone = 0.0, offset = at - start, at = at, goal = centre
			}
	return not context.memory.is_empty()


func _can_continue(context: GravityAbilityContext) -> bool:
	var memory := context.memory
	var path := Geometry.recall(context, &"path") as Path3D
	if not _is_usable(path) or memory.gone >= path.curve.get_baked_length():
		return false
	var centre := Geometry.centre(context.body)
	return (
		minf(centre.distance_to(memory.goal), centre.distance_to(path.to_global(memory.at)))
		< MAX_ERROR
	)


func _update(context: GravityAbilityContext) -> void:
	var memory := context.memory
	var path := Geometry.recall(context, &"path") as Path3D
	if not _is_usable(path):
		return
	var step := speed * context.delta
	var last: Vector3 = memory.at
	memory.gone += step
	# The body starts beside the path, and joins it at 1 in 4.
	memory.offset = memory.offset.move_toward(Vector3.ZERO, step / 4.0)
	memory.at = path.curve.sample_baked(memory.gone) + memory.offset
	memory.goal = path.to_global(memory.at)
	memory.own_velocity = path.global_basis * (memory.at - last) / context.delta
	# A path that goes straight up has no heading to turn to.
	var level: Vector3 = memory.own_velocity.normalized().slide(context.body.up_direction)
	Geometry.face(context.body, level, TURN_RATE * context.delta * level.length_squared())
	Geometry.move_to(context, memory.goal)


func _stop(context: GravityAbilityContext) -> void:
	var body := context.body
	var memory := context.memory
	var path := Geometry.recall(context, &"path") as Path3D
	if (
		_is_usable(path)
		and memory.gone >= path.curve.get_baked_length()
		and body.has_ability_label(&"freefall")
	):
		# What the path's own motion has added is kept.
		body.velocity += memory.own_velocity.normalized() * exit_speed - memory.own_velocity
	memory.clear()


func _is_usable(path: Path3D) -> bool:
	return path and path.curve and path.curve.get_baked_length() > 0.0

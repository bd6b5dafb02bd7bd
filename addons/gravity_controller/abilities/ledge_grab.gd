@tool
extends GravityAbility
## Catches a ledge that the body is steered at as it falls. Jump, or steering on, climbs up, and
## steering away lets go.

const Geometry := preload("geometry.gd")
## A ledge is caught from this far above the head to this far below it, in metres.
const ABOVE_HEAD := 0.1
const BELOW_HEAD := 0.5
## The gap that the body keeps from the ledge, in metres.
const CLEARANCE := 0.03
## Held further than this from its place, in metres, the body has been pushed or teleported off.
const MAX_ERROR := 0.5
## Steering counts as at the wall, or away from it, within 60°.
const AIMED := 0.5
## How quickly the body turns to the wall, in shares of the turn a second.
const TURN_RATE := 20.0

## How far from the body a wall can be.
@export_range(0.0, 1.0, 0.01, "or_greater", "suffix:m") var reach := 0.3
## How long it hangs before steering at the wall climbs up.
@export_range(0.0, 2.0, 0.01, "or_greater", "suffix:s") var hang_time := 0.35
@export_range(0.1, 20.0, 0.1, "or_greater", "suffix:m/s") var climb_speed := 5.0


func _init() -> void:
	if ability_name:
		return  # It was loaded from a file, and keeps what was set in the inspector.
	ability_name = &"ledge_grab"
	starts_when = "move_input and not (ground or floating or ledge_cooldown or control_lock or rooted)"
	runs_while = "not (floating or control_lock)"
	exclusive_group = &"locomotion"
	priority = 28
	labels = ["weightless"]
	suspends = ["turning"]
	consumes = ["coyote"]
	timed_on_stop = {&"ledge_cooldown": 0.3}
	reported_state = &"hanging"


func _can_start(context: GravityAbilityContext) -> bool:
	var body := context.body
	var up := body.gravity_up
	if (body.velocity - context.inherited_velocity).dot(up) > 0.0:
		return false
	var size := Geometry.bounds(body).size
	var centre := Geometry.centre(body)
	var above := centre + up * (size.y / 2.0 + ABOVE_HEAD)
	var ahead := Geometry.heading(body) * (size.x / 2.0 + reach)
	var top := Geometry.ray(body, above + ahead, -up * (ABOVE_HEAD + BELOW_HEAD))
	if top.is_empty() or not _is_ledge(top, up) or Geometry.ray(body, above, ahead):
		return false
	var wall := Geometry.ray(body, top.position - ahead - up * CLEARANCE, ahead)
	if wall.is_empty() or wall.normal.dot(ahead.normalized()) > -AIMED:
		return false

	# All is kept in the ledge's own axes, so that it may move.
	var to_ledge := Geometry.server_transform(top.rid).affine_inverse() * Geometry.to_server(body)
	var out: Vector3 = wall.normal.slide(up).normalized()
	var lip: Vector3 = wall.position + up * CLEARANCE
	var beside := lip + out * (size.x / 2.0 + CLEARANCE)
	var standing := up * (size.y / 2.0 + CLEARANCE)
	context.memory = {
		ledge = top.collider.get_path(),
		up = to_ledge.basis * up,
		out = to_ledge.basis * out,
		at = top.collider.to_local(centre),
		goal = centre,
		route =
		[
			to_ledge * (beside - up * size.y / 2.0),
			to_ledge * (beside + standing),
			to_ledge * (lip - out * size.x / 2.0 + standing),
		],
		leg = 0,
		time = 0.0,
	}
	return true


func _can_continue(context: GravityAbilityContext) -> bool:
	var body := context.body
	var memory := context.memory
	var ledge := Geometry.recall(context, &"ledge")
	if not ledge or memory.leg == memory.route.size():
		return false
	var centre := Geometry.centre(body)
	var error := minf(
		centre.distance_to(memory.goal), centre.distance_to(ledge.to_global(memory.at))
	)
	var lets_go: bool = (
		memory.leg == 0 and body.move_intent.dot(ledge.global_basis * memory.out) > AIMED
	)
	var is_upright: bool = body.gravity_up.dot(ledge.global_basis * memory.up) > AIMED
	return error < MAX_ERROR and is_upright and not lets_go


func _update(context: GravityAbilityContext) -> void:
	var body := context.body
	var memory := context.memory
	var ledge := Geometry.recall(context, &"ledge")
	if not ledge or memory.leg == memory.route.size():
		return
	var inward: Vector3 = -(ledge.global_basis * memory.out)
	memory.time += context.delta
	if memory.leg == 0 and _wants_to_climb(context, inward) and _has_room(context, ledge):
		body.set_ability_label(&"jump_buffer", false)
		memory.leg = 1
	memory.at = memory.at.move_toward(memory.route[memory.leg], climb_speed * context.delta)
	if memory.leg > 0 and memory.at == memory.route[memory.leg]:
		memory.leg += 1
	memory.goal = ledge.to_global(memory.at)
	Geometry.face(body, inward, TURN_RATE * context.delta)
	Geometry.move_to(context, memory.goal)


func _stop(context: GravityAbilityContext) -> void:
	context.memory.clear()


func _is_ledge(hit: Dictionary, up: Vector3) -> bool:
	var is_loose: bool = hit.collider is CharacterBody3D or hit.collider is RigidBody3D
	return hit.collider is Node3D and not is_loose and hit.normal.dot(up) > sqrt(0.5)


func _wants_to_climb(context: GravityAbilityContext, inward: Vector3) -> bool:
	var body := context.body
	var steers_on: bool = context.memory.time >= hang_time and body.move_intent.dot(inward) > AIMED
	return (
		(steers_on or body.has_ability_label(&"jump_buffer"))
		and not body.has_ability_label(&"rooted")
	)


func _has_room(context: GravityAbilityContext, ledge: Node3D) -> bool:
	var half := context.body.gravity_up * Geometry.bounds(context.body).size.y / 2.0
	var standing := ledge.to_global(context.memory.route[-1])
	return Geometry.ray(context.body, standing - half / 2.0, half * 1.5).is_empty()

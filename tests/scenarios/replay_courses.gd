extends "res://tests/harness/scenario.gd"
## Levels for the replay tests. In each, the input and all that moves follow from the tick's number.

const COURSES := ["steps", "platforms", "zones", "walls", "abilities"]
const TICKS := 600

## The length of a tick, which has nothing to do with the engine's.
var step := 1.0 / 60.0
## The `move_intent` of each tick that has been played, for its replay.
var intents := {}

var _course := ""
var _movers := {}


class Dash:
	extends GravityAbility

	func _init() -> void:
		ability_name = &"dash"
		action = &"dash"
		starts_when = "not dash_cooldown"
		runs_while = "dashing"
		timed_on_start = {&"dashing": 0.25}
		timed_on_stop = {&"dash_cooldown": 0.4}
		reported_state = &"dash"

	func _setup(context: GravityAbilityContext) -> void:
		context.memory.trail = []

	func _start(context: GravityAbilityContext) -> void:
		context.memory.trail.append(context.body.global_position)
		context.memory.speed = 6.0 + context.memory.trail.size()

	func _update(context: GravityAbilityContext) -> void:
		context.memory.speed *= 0.97
		context.body.velocity = -context.body.global_basis.z * context.memory.speed


func build(course: String) -> void:
	_course = course
	intents = {}
	call("_build_" + course)
	body.process_callback = GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL
	move_level(0)


## Places all that moves for tick `number`.
func move_level(number: int) -> void:
	for mover: Node3D in _movers:
		mover.global_transform = frame * (_movers[mover].call(number * step) as Transform3D)
		GravityCharacterBody3D.rollback_sync_node(mover)


func play(number: int, fresh: bool) -> void:
	move_level(number)
	var time := number * step
	var way: Vector3 = -body.global_basis.z
	match _course:
		"steps":
			way = to_world(Vector3(1.0 if fmod(time, 10.0) < 6.0 else -1.0, 0, sin(time * 2.0)))
		"platforms":
			way = to_world(Vector3(0.45, 0, 0.3 * sin(time * 3.0)))
		"walls":
			way = way.rotated(body.global_basis.y, 0.01 * sin(time))
		"abilities":
			way = to_world(Vector3(1, 0, 0.1 * sin(time * 2.0)))
			body.set_ability_action(&"dash", number % 70 == 5)
			if number == 520:
				body.apply_launch(to_world(Vector3(-3, 6, 1)), 0.3)
				body.set_ability_label(&"stunned", true, 0.5)
	body.move_intent = intents.get_or_add(number, way.limit_length())
	body.set_ability_action(&"jump", number % 130 in range(100, 112))
	body.set_ability_action(&"sprint", number % 200 > 150)
	body.set_ability_action(&"crouch", number % 170 in range(45, 75))
	body.simulate_tick(step, fresh)


## Plays the course, a tick in each physics frame. Entry n is the snapshot before tick n.
func record_course() -> Array[PackedByteArray]:
	var history: Array[PackedByteArray] = [body.movement_snapshot]
	for number in TICKS:
		await tick()
		play(number, true)
		history.append(body.movement_snapshot)
	return history


## Restores each tenth snapshot and replays from it, all in this frame: to the end from each
## hundredth, and for a while from the rest. Returns what differed.
func replay_course(history: Array) -> String:
	for start in range(TICKS - 10, -1, -10):
		body.movement_snapshot = history[start]
		for number in range(start, TICKS if start % 100 == 0 else mini(start + 30, TICKS)):
			play(number, false)
			if body.movement_snapshot != history[number + 1]:
				return "from %d, tick %d: %s" % [start, number, _changes(history[number + 1])]
	return ""


func _changes(wanted: PackedByteArray) -> String:
	var got: PackedStringArray = body.snapshot_to_json().split("\n")
	body.movement_snapshot = wanted
	return str(Array(got).filter(func(line): return line not in body.snapshot_to_json()))


func _platform(size: Vector3, path: Callable) -> AnimatableBody3D:
	var platform := AnimatableBody3D.new()
	platform.sync_to_physics = false
	_movers[box(Vector3.ZERO, size, platform)] = path
	return platform


func _build_steps() -> void:
	ground()
	stairs(Vector3(2, 0, 0), 6, 0.25, 0.4)
	block(Vector3(4.4, 0, -5), Vector3(7, 1.5, 5))
	ramp(Vector3(10, 0, 0), 25.0, 4.0)
	block(Vector3(-5, 0, 2), Vector3(30, 4, 3))
	var hills := func(u: float, v: float) -> Vector3:
		return Vector3(15 + 15 * v, 0.3 + 0.3 * sin(u * 9.0) * cos(v * 14.0), 10 * u - 8)
	sheet(16, 24, hills)
	stand()


func _build_platforms() -> void:
	box(Vector3(0, -3, 0), Vector3(100, 1, 100))
	_platform(
		Vector3(6, 0.5, 6),
		func(t): return Transform3D(Basis(Vector3.UP, t * 0.6), Vector3(sin(t), -0.25, 0))
	)
	_platform(
		Vector3(6, 0.5, 9),
		func(t):
			var tilt := Basis(Vector3.RIGHT, 0.15 * sin(t * 1.3))
			return Transform3D(tilt, Vector3(6.5, -0.6 + 0.5 * sin(t * 2.0), 0))
	)
	var belt := _platform(
		Vector3(7, 0.5, 12), func(t): return Transform3D(Basis(), Vector3(13, -1.5, cos(t)))
	)
	belt.constant_linear_velocity = to_world(Vector3(0.5, 0, 0.5))
	_platform(Vector3(1, 6, 20), func(t): return Transform3D(Basis(), Vector3(24 - t * 0.6, 0, 0)))
	stand()


func _build_zones() -> void:
	ball(Vector3(0, -4, 0), 4.0)
	point_zone(Vector3(0, -4, 0), 12.0)
	var moon: Node3D = place(Node3D.new())
	var rock: Node3D = _platform(Vector3(9, 1, 9), Callable())
	var cabin := (
		directional_zone(
			Vector3(0, 3, 0), Vector3.UP, Vector3(9, 6, 9), {priority = 1, carry_bodies = true}
		)
		as Node3D
	)
	_movers.erase(rock)
	moon.global_transform = frame
	rock.reparent(moon)
	cabin.reparent(moon)
	_movers[moon] = func(t):
		return Transform3D(Basis(Vector3.UP, t * 0.3), Vector3(0.5 * sin(t), -12.5, 0))
	point_zone(Vector3(0, -4, -11), 7.0)
	stand()


func _build_walls() -> void:
	room(Vector3(9, 7, 9))
	mesh_ball(Vector3(0, 3.5, 0), 2.0, 16)
	block(Vector3(-4.5, -3.5, 1), Vector3(4.5, -1.5, 2.5))
	stand(Vector3(0, -3.5, 0), Vector3.UP, {align_to_surface = true})


func _build_abilities() -> void:
	ground(200.0)
	block(Vector3(10, 0, -5), Vector3(13, 3, 5))
	box(Vector3(9.7, 1.6, 0), Vector3(0.6, 3.2, 10), Area3D.new()).add_to_group(&"gravity_ladder")
	box(Vector3(22, 1.5, 0), Vector3(8, 3, 20), Area3D.new()).add_to_group(&"gravity_water")
	stand(Vector3.ZERO, Vector3.UP, {shape_offset = Vector3.UP * HEIGHT / 2.0})
	body.add_ability(Dash.new())

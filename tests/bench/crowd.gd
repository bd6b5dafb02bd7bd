extends "res://tests/harness/scenario.gd"
## The benchmarks' fixture: builds a scene's crowd afresh, walks it, and times whole frames.

## Who walks. For FLOOR nobody does: bare CharacterBody3Ds have their transforms set.
enum Kind { SCRIPT, OURS, FLOOR }

const ScriptWalker := preload("script_walker.gd")
const QUERIES := &"gravity_controller/queries"

const SPEED := 5.0
const PLANET_RADIUS := 20.0
## Small enough that about half of the crowd turns a corner in each second.
const ROOM_SIZE := 12.0
const STEP := Vector2(0.3, 0.18)
const STEP_COUNT := 80
## Characters are on a layer that they collide with only in the scene `crowd`.
const CROWD_LAYER := 2
## There they circle a point in rings, this many metres apart, and press toward it.
const PACKING := 0.85
const FIRST_RING := 3.0
const INWARD := 0.2
## Those who stand beside a wall have this slab through their planet.
const WALL := Vector3(50.0, 50.0, 1.0)
## The planet's velocity in each scene in which it moves.
const FLIGHTS := {riding = Vector3(3, 0, 4), riding_fast = Vector3(60, 0, 80)}
const ROLLBACK_TICKS := 8
const WARM_UP_TICKS := 20
const TIMED_TICKS := 40
## Steering and checking happen this often, with the clock stopped.
const STRETCH := 4

var rounds := int(OS.get_environment("BENCH_ROUNDS")) if OS.has_environment("BENCH_ROUNDS") else 7
var walkers: Array[CharacterBody3D] = []

var _scene: String
var _kind: Kind
var _planet: Node3D
var _shape: Shape3D
var _random := RandomNumberGenerator.new()
## Each walker circles one of these.
var _axes: Array[Vector3] = []
var _poses: Array[Transform3D] = []
var _strides: Array[Transform3D] = []
var _saved := []


func _init() -> void:
	tick_limit = 1_000_000


func _physics_process(delta: float) -> void:
	if _kind == Kind.FLOOR:
		for i in walkers.size():
			_poses[i] = _strides[i] * _poses[i]
			walkers[i].transform = _poses[i]
	elif _scene == "rollback":
		for i in walkers.size():
			_saved[i] = _roll_back(walkers[i], _saved[i], delta)
	elif _scene == "idle_by_hand":
		for walker: GravityCharacterBody3D in walkers:
			walker.simulate_tick(delta)
	elif _planet and _scene in FLIGHTS:
		_planet.position += FLIGHTS[_scene] * delta


## Runs each of `trials` once a round, in turn. Returns `usec` and `queries` for each, for one tick
## of one character. Every round does the same work, and a busy machine can only add to its time,
## so each stretch of frames counts at its fastest.
func interleave(trials: Array) -> Array:
	var best := []
	for i in rounds:
		for j in trials.size():
			var got: Dictionary = await trials[j].call()
			if i == 0:
				best.append(got)
			for k in got.times.size():
				best[j].times[k] = minf(best[j].times[k], got.times[k])
	for result: Dictionary in best:
		result.usec = result.times.reduce(func(sum, time): return sum + time) / result.ticks
	return best


## Returns the `times` of its stretches, the characters' `ticks` in them, and `queries` for each of
## those. Fails if they did not really walk.
func trial(scene: String, kind: Kind, count: int, far_zones := 0) -> Dictionary:
	build(scene, kind, count)
	for i in far_zones:
		var cell := Vector3(i % 10, i / 10 % 10, i / 100)
		point_zone(Vector3.ONE * 100.0 + cell * 30.0, 10.0).collision_mask = CROWD_LAYER
	await walk(WARM_UP_TICKS)
	var queries: Variant = _count_queries()
	var walked := await walk(TIMED_TICKS)
	var ticks := float(TIMED_TICKS * count * (ROLLBACK_TICKS if scene == "rollback" else 1))
	if queries != null:
		queries = (_count_queries() - queries) / ticks
	if kind != Kind.FLOOR:
		check_walked(walked)
	await clear()
	return {times = walked.times, ticks = ticks, queries = queries}


func check_walked(walked: Dictionary) -> void:
	var who: String = Kind.find_key(_kind)
	at_least(who + ": share on the ground", walked.standing, 0.95)
	if _scene in ["crowd", "idle_wall"]:
		at_least(who + ": share that touches", walked.touching, 0.5)
	if _is_idle():
		at_most(who + ": speed", walked.speed, 0.01)
	elif _scene == "crowd":
		# They hold each other up.
		at_least(who + ": speed", walked.speed, SPEED * 0.1)
	else:
		between(who + ": speed", walked.speed, SPEED * 0.75, SPEED * 1.25)


func build(scene: String, kind: Kind, count: int) -> void:
	_scene = scene
	_kind = kind
	_random.seed = 1
	_shape = (cylinder_shape if scene == "idle_flat" else capsule_shape).call(RADIUS, HEIGHT)
	match scene:
		"crowd":
			ground()
		"riding", "riding_fast":
			var hull: Node = configure(AnimatableBody3D.new(), {sync_to_physics = false})
			_planet = ball(Vector3.ZERO, PLANET_RADIUS, hull)
		"walls":
			room(Vector3.ONE * ROOM_SIZE)
		"stairs":
			stairs(Vector3.ZERO, STEP_COUNT, STEP.y, STEP.x, 20.0)
		"trimesh":
			_planet = mesh_ball(Vector3.ZERO, PLANET_RADIUS, 72)
		_:
			_planet = ball(Vector3.ZERO, PLANET_RADIUS)
	if scene == "idle_wall":
		box(Vector3.ZERO, WALL)
	if _planet and kind == Kind.OURS:
		var gravity: Node = point_zone(Vector3.ZERO, PLANET_RADIUS * 2.0)
		configure(gravity, {collision_mask = CROWD_LAYER, carry_bodies = scene in FLIGHTS})
		gravity.reparent(_planet)
	add_walkers(count)


func add_walkers(count: int) -> void:
	for i in count:
		var walker := _new_walker()
		_add_shape(walker, _shape)
		walker.collision_layer = CROWD_LAYER
		walker.set_collision_mask_value(CROWD_LAYER, _scene == "crowd")
		walker.name = "Walker%d" % walkers.size()
		walkers.append(place(walker, _next_start()))
		_poses.append(walker.transform)
		_strides.append(_stride(_axes.back()))
		_saved.append(null)
		if _scene == "rollback":
			walker.set_physics_process(false)


func clear() -> void:
	for list: Array in [walkers, _axes, _poses, _strides, _saved, _colliders]:
		list.clear()
	_planet = null
	for child in stage.get_children():
		child.free()
	await tick(2)


## Returns the `times` that the stretches took in µs, the mean `speed`, and the shares of the
## characters `standing` on the ground and `touching` a wall or each other.
func walk(ticks: int) -> Dictionary:
	var total := {times = [], speed = 0.0, standing = 0.0, touching = 0.0}
	var samples := float(ticks / STRETCH * walkers.size())
	for stretch in ticks / STRETCH:
		var before := walkers.map(func(walker): return _place_of(walker))
		if _kind != Kind.FLOOR and not _is_idle():
			for i in walkers.size():
				walkers[i].move_intent = _heading(i)
		var start := Time.get_ticks_usec()
		await tick(STRETCH)
		total.times.append(Time.get_ticks_usec() - start)
		for i in walkers.size():
			var centre := _place_of(walkers[i])
			total.speed += centre.distance_to(before[i]) / (STRETCH * dt) / samples
			total.standing += int(absf(_altitude(centre)) < RADIUS + 0.15) / samples
			total.touching += int(_touches(walkers[i])) / samples
	return total


## Prints what a tick of the trial `other` costs, as a multiple of one of `base`.
func compare(label: String, base: Callable, other: Callable, target := INF) -> void:
	var got := await interleave([base, other])
	var ratio: float = got[1].usec / got[0].usec
	var verdict := "" if ratio <= target else ", over the target of %.1f×" % target
	if _failures.is_empty():
		figure(label, "%.2f× (%.2f against %.2f µs)%s" % [ratio, got[1].usec, got[0].usec, verdict])


## A line for the table of other figures.
func figure(label: String, value: String) -> void:
	print("@figure %s | %s" % [label, value])


func _is_idle() -> bool:
	return _scene.begins_with("idle")


func _touches(walker: Variant) -> bool:
	if _scene not in ["crowd", "idle_wall"]:
		return false
	return (walker.gravity_mover if _kind == Kind.OURS else walker).is_on_wall()


func _place_of(walker: Node3D) -> Vector3:
	return walker.position - _planet.position if _planet else walker.position


func _heading(index: int) -> Vector3:
	var walker := walkers[index]
	if _scene == "crowd":
		var out := walker.position.slide(Vector3.UP).normalized()
		return (_axes[index].cross(out) - out * INWARD).normalized()
	return _axes[index].cross(walker.up_direction).normalized()


func _new_walker() -> CharacterBody3D:
	if _kind == Kind.FLOOR:
		return CharacterBody3D.new()
	if _kind == Kind.SCRIPT:
		var jobs := {walks_walls = _scene == "walls", climbs_steps = _scene == "stairs"}
		return configure(ScriptWalker.new(), jobs.merged({planet = _planet}))
	var walker := GravityCharacterBody3D.new()
	walker.align_to_surface = _scene == "walls"
	if _scene in ["rollback", "idle_by_hand"]:
		walker.process_callback = GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL
	return walker


## Picks a place to stand, and the axis to circle from there.
func _next_start() -> Transform3D:
	var across := Vector3(_random.randf_range(-1, 1), 0, _random.randf_range(-1, 1))
	var lift := HEIGHT / 2.0 + STAND_GAP
	var side := 1.0 if walkers.size() % 2 else -1.0
	if _scene == "stairs":
		var step := roundi(STEP_COUNT * (0.5 + across.x * 0.15))
		_axes.append(Vector3.BACK * side)
		var tread := Vector3((step - 0.5) * STEP.x, step * STEP.y, across.z * 8.0)
		return Transform3D(Basis.IDENTITY, tread + Vector3.UP * (lift + STEP.y))
	if _scene == "walls":
		var turn := Basis(Vector3.BACK, _random.randi_range(0, 3) * PI / 2.0)
		_axes.append(Vector3.BACK * side)
		var spot := across * (ROOM_SIZE / 2.0 - 1.0) + Vector3.UP * (lift - ROOM_SIZE / 2.0)
		return Transform3D(turn, turn * spot)
	if _scene == "crowd":
		_axes.append(Vector3.UP)
		return Transform3D(Basis.IDENTITY, _place_in_rings(walkers.size()) + Vector3.UP * lift)
	var up := Vector3(_random.randfn(), _random.randfn(), _random.randfn()).normalized()
	if _scene == "idle_wall":
		var beside := Vector3.BACK * side * (WALL.z / 2.0 + RADIUS)
		up = (up.slide(Vector3.BACK).normalized() * (PLANET_RADIUS + lift) + beside).normalized()
	_axes.append(up.cross(across).normalized())
	return Transform3D(upright(up), up * (PLANET_RADIUS + lift))


func _place_in_rings(index: int) -> Vector3:
	var radius := FIRST_RING
	while index >= int(TAU * radius / PACKING):
		index -= int(TAU * radius / PACKING)
		radius += PACKING
	return Vector3.RIGHT.rotated(Vector3.UP, index * PACKING / radius) * radius


## What FLOOR does to a transform in each tick.
func _stride(axis: Vector3) -> Transform3D:
	var angle := 0.0 if _is_idle() else SPEED * dt / PLANET_RADIUS
	return Transform3D(Basis(axis, angle), Vector3.ZERO)


## How far a walker's centre is from where that of one standing would be.
func _altitude(centre: Vector3) -> float:
	match _scene:
		"crowd":
			return centre.y - HEIGHT / 2.0
		"walls":
			return ROOM_SIZE / 2.0 - centre.abs()[centre.abs().max_axis_index()] - HEIGHT / 2.0
		"stairs":
			return centre.y - (centre.x / STEP.x + 1.0) * STEP.y - HEIGHT / 2.0
	return centre.length() - PLANET_RADIUS - HEIGHT / 2.0


## Goes back to `saved` and runs every tick since, saving each as netcode does. Returns the oldest.
func _roll_back(walker: Variant, saved: Variant, delta: float) -> Variant:
	var history := []
	if _kind == Kind.OURS:
		if saved != null:
			walker.movement_snapshot = saved
		for i in ROLLBACK_TICKS:
			walker.simulate_tick(delta, i == ROLLBACK_TICKS - 1)
			history.append(walker.movement_snapshot)
	else:
		if saved != null:
			walker.load_state(saved)
		for i in ROLLBACK_TICKS:
			walker.advance(delta)
			history.append(walker.save_state())
	return history[0]


func _count_queries() -> Variant:
	return (
		Performance.get_custom_monitor(QUERIES) if Performance.has_custom_monitor(QUERIES) else null
	)

extends "navigation_fixture.gd"
## A hundred agents spend ten minutes in four rooms, with doors that shut, crates that come and go,
## new bakes, shifts of the origin and changing targets. None may be without progress for three
## seconds unless it has said so.

const AGENTS := 100
const HALF_WIDTH := 30.0
const SECONDS := 600
## An agent that stays within this many metres for `PATIENCE` seconds is without progress.
const HEADWAY := 0.3
const PATIENCE := 3.0
## One that mills about makes progress by that measure. So it also has to get to a place, or say why
## not, within this many seconds. The longest way through the rooms takes about 25.
const LONGEST_WALK := 60.0


class Watch:
	extends RefCounted
	var agent: GravityNavigationAgent3D
	var body: GravityCharacterBody3D
	## Where it last made progress, and the seconds since.
	var mark := Vector3.ZERO
	var stalled := 0.0
	## The seconds for which it has been steered at speed without progress.
	var treading := 0.0
	## It has sent got_stuck or navigation_finished since it was last somewhere else.
	var has_said_so := false
	var said_at := Vector3.ZERO
	## The seconds since it was sent to a place, or last said anything.
	var walking := 0.0


var _doorways: Array[Transform3D] = []
## The door in each doorway that is shut.
var _doors := {}
var _crates: Array[Node3D] = []
var _runners: Array[Node3D] = []
var _watches: Array[Watch] = []
var _counts := {orders = 0, target_reached = 0, navigation_finished = 0, got_stuck = 0}
var _worst := {silent = 0.0, treading = 0.0, walking = 0.0, fallen = 0}


## Set GRAVITY_CONTROLLER_SEEDS for more seeds than one.
func sweep_none_stands_for_no_reason() -> Array:
	return range(1, 1 + maxi(1, OS.get_environment("GRAVITY_CONTROLLER_SEEDS").to_int()))


func test_none_stands_for_no_reason(number: int) -> void:
	await alone()
	tick_limit = (SECONDS + 10) * Engine.physics_ticks_per_second
	rng.seed = number
	_build_rooms()
	await bake()
	for i in 4:
		_runners.append(place(Marker3D.new()))
	for i in AGENTS:
		_add_agent(Vector3(i % 10 - 4.5, 0, i / 10 - 4.5) * 3.0)
	for count in roundi(SECONDS / dt):
		_meddle(count)
		await tick()
		for watch in _watches:
			_judge(watch)
	note("counts", _counts)
	note("the longest silent", _worst.who)
	at_most("the most seconds without progress or a word", _worst.silent, PATIENCE)
	at_most("the most seconds of running on the spot", _worst.treading, PATIENCE)
	at_most("the most seconds of walking without a word", _worst.walking, LONGEST_WALK)
	equal("ticks below the ground", _worst.fallen, 0)
	at_least("arrivals", _counts.target_reached, SECONDS * AGENTS / 60.0)


## Two walls cross, with two doorways in each arm. One room has a stage, with links up and down.
func _build_rooms() -> void:
	ground(2.0 * HALF_WIDTH)
	for i in 4:
		var arm := Transform3D(Basis(Vector3.UP, i * TAU / 4.0))
		for span: Vector2 in [Vector2(0, 7), Vector2(9, 20), Vector2(22, HALF_WIDTH)]:
			box(
				arm.translated_local(Vector3((span.x + span.y) / 2.0, 1.5, 0)),
				Vector3(span.y - span.x, 3, 0.3)
			)
		for x: float in [8.0, 21.0]:
			_doorways.append(arm.translated_local(Vector3(x, 1.5, 0)))
	for i in 4:
		var side := Transform3D(Basis(Vector3.UP, i * TAU / 4.0))
		box(side.translated_local(Vector3(HALF_WIDTH, 2, 0)), Vector3(0.3, 4, 2.0 * HALF_WIDTH))
	block(Vector3(17, 0, 17), Vector3(26, 0.8, 26))
	link(Vector3(16.2, 0, 21), Vector3(17.8, 0.8, 21))
	link(Vector3(21, 0, 16.2), Vector3(21, 0.8, 17.8))


func _add_agent(at: Vector3) -> void:
	var watch := Watch.new()
	watch.agent = npc(at, Vector3.UP, {radius = 0.45})
	watch.body = watch.agent.get_parent()
	for title: String in ["target_reached", "navigation_finished", "got_stuck"]:
		watch.agent.connect(title, _hear.bind(watch, title))
	_watches.append(watch)
	_give_order(watch)


func _hear(watch: Watch, title: String) -> void:
	_counts[title] += 1
	watch.has_said_so = true
	watch.said_at = pos(watch.body)
	watch.walking = 0.0


func _any_place() -> Vector3:
	var at := Vector3(rng.randf_range(-1, 1), 0, rng.randf_range(-1, 1)) * (HALF_WIDTH - 2.0)
	return at + Vector3.UP * (0.8 if Rect2(17, 17, 9, 9).has_point(Vector2(at.x, at.z)) else 0.0)


func _give_order(watch: Watch) -> void:
	_counts.orders += 1
	var runner: Node3D = _runners[rng.randi() % _runners.size()] if rng.randf() < 0.25 else null
	# The same target again is no new order. Any other has to be answered anew.
	if not runner or runner != watch.agent.target:
		if watch.has_said_so:
			watch.stalled = 0.0
		watch.has_said_so = false
	watch.walking = 0.0
	watch.agent.target = runner
	if not runner:
		watch.agent.target_position = frame * _any_place()


func _meddle(count: int) -> void:
	for i in _runners.size():
		var round := Vector3.RIGHT.rotated(Vector3.UP, count * dt * 0.1 + i * 1.5)
		_runners[i].position = frame * (round * (8.0 if i % 2 else 21.0))
	if count % 12 == 0:
		_give_order(_watches[rng.randi() % AGENTS])
	if count % 120 == 60:
		_swing_a_door()
	if count % 90 == 0:
		_move_a_crate()
	if count % 420 == 300:
		region.bake_for_gravity(false)
	if count % 660 == 500:
		var shift := random_direction() * 300.0 - frame.origin
		frame.origin += shift
		for node: Node3D in stage.get_children():
			node.position += shift


## A bake sees a door that is shut, so the mesh may have a door that has gone, or lack one that
## is there.
func _swing_a_door() -> void:
	var doorway := _doorways[rng.randi() % _doorways.size()]
	if doorway in _doors:
		_doors[doorway].free()
		_doors.erase(doorway)
	elif _doors.size() < 3 and _is_free(doorway.origin, 2.2):
		_doors[doorway] = box(doorway, Vector3(2, 3, 0.2))
		_doors[doorway].reparent(region)


func _move_a_crate() -> void:
	var at := _any_place() + Vector3.UP
	if _is_free(at, 2.5):
		var crate: RigidBody3D = configure(
			RigidBody3D.new(), {mass = [10.0, 2000.0][rng.randi() % 2]}
		)
		_crates.append(box(at, Vector3.ONE * rng.randf_range(0.8, 2.0), crate))
		if rng.randf() < 0.3:
			crate.add_child(configure(NavigationObstacle3D.new(), {radius = 1.4}))
	if _crates.size() > 15:
		_crates.pop_front().free()


func _is_free(at: Vector3, radius: float) -> bool:
	return _watches.all(func(watch): return pos(watch.body).distance_to(at) > radius)


func _judge(watch: Watch) -> void:
	var at := pos(watch.body)
	_worst.fallen += int(at.y < -1.0)
	if at.distance_to(watch.mark) > HEADWAY:
		watch.mark = at
		watch.stalled = 0.0
		watch.treading = 0.0
	# One that is stuck may step aside for another, which is not the end of its being stuck.
	if watch.has_said_so and at.distance_to(watch.said_at) > 3.0:
		watch.has_said_so = false
	watch.stalled += dt
	watch.treading = watch.treading + dt if watch.body.move_intent.length() > 0.5 else 0.0
	_worst.treading = maxf(_worst.treading, watch.treading)
	if not watch.has_said_so and not watch.agent.target:
		watch.walking += dt
		_worst.walking = maxf(_worst.walking, watch.walking)
	if not watch.has_said_so and watch.stalled > _worst.silent:
		_worst.silent = watch.stalled
		_worst.who = {tick = Engine.get_physics_frames(), at = at, intent = watch.body.move_intent}

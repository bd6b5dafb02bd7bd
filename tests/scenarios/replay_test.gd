extends "replay_courses.gd"
## A restored body replays to the same bytes, silently, here and in another process.


func sweep_replay_is_exact_and_silent() -> Array:
	return combine(COURSES, [UPRIGHT, ASKEW], [60, 30])


func test_replay_is_exact_and_silent(course: String, at: Transform3D, rate: int) -> void:
	frame = at
	step = 1.0 / rate
	build(course)
	var heard := record(body)
	var history := await record_course()
	_expect_eventful(course, heard)
	heard.clear()
	await frames()
	equal("difference", replay_course(history), "")
	await tick(2)
	equal("signals", heard.names(), [])
	if course != "abilities":
		at_most("bytes", history.map(func(bytes): return bytes.size()).max(), 256)


## A course that met nothing would prove nothing.
func _expect_eventful(course: String, heard: Recorder) -> void:
	var states := heard.all("movement_state_changed").map(func(change): return change[1])
	expect("jumps and crouches", &"jumping" in states and &"crouching" in states)
	match course:
		"steps":
			at_least("steps", heard.count("floor_stepped"), 3)
		"platforms":
			var met := heard.all("contact_made").map(func(args): return args[0].get_collider())
			at_least("platforms met", _movers.keys().filter(met.has).size(), 3)
		"zones":
			at_least("changes of zone", heard.count("dominant_zone_changed"), 2)
		"walls":
			var ups := heard.all("gravity_up_changed").map(func(args): return to_level(args[0]).y)
			at_most("lowest up", ups.min(), -0.9)
		"abilities":
			for state: StringName in [&"dash", &"climbing", &"swimming"]:
				expect(state, state in states)


func test_replay_is_exact_in_a_new_process() -> void:
	await alone(true)
	var histories := {}
	for course: String in COURSES:
		_begin_level(course)
		histories[course] = [await record_course(), intents]
	var differences: Variant = call_in_second_process("_replay_elsewhere", [histories]).result()
	equal("differences", differences, COURSES.map(func(_course_name): return ""))


## The first snapshot that each body is given is from late in a run that it never made.
func _replay_elsewhere(histories: Dictionary) -> Array:
	await alone(true)
	var differences := []
	for course: String in COURSES:
		_begin_level(course)
		await tick()
		intents = histories[course][1]
		differences.append(replay_course(histories[course][0]))
	return differences


## Snapshots name nodes by their paths, so those have to be the same in both processes.
func _begin_level(course: String) -> void:
	for node in stage.get_children():
		node.free()
	_movers.clear()
	stage.name = "Level"
	frame = ASKEW
	build(course)


func sweep_state_may_be_set_in_any_order() -> Array:
	return combine(["platforms", "zones", "walls"], [UPRIGHT, ASKEW])


## As netfox does: in a drawn frame, it sets every state property, ticks, and reads them all again.
func test_state_may_be_set_in_any_order(course: String, parent_at: Transform3D) -> void:
	step = 1.0 / 30.0
	build(course)
	body.reparent(place(Node3D.new(), parent_at))
	var keys := ["movement_snapshot", "global_transform", "velocity", "up_direction"]
	var read := func(): return keys.map(func(key): return body.get(key))
	await tick()
	play(0, true)
	var history := [[], read.call()]
	for number in range(1, 200):
		await frames()
		play(number, true)
		history.append(read.call())
	var differences := 0
	for number in range(1, 200):
		for offset in keys.size():
			var index := (number + offset) % keys.size()
			body.set(keys[index], history[number][index])
		differences += int(body.movement_snapshot != history[number][0])
		play(number, false)
		differences += int(body.movement_snapshot != history[number + 1][0])
	equal("differences", differences, 0)


func test_getters_agree_with_a_restored_snapshot() -> void:
	frame = ASKEW
	build("steps")
	var field: Node = directional_zone(Vector3(4, 3, 0), Vector3.UP, Vector3(4, 12, 12))
	var ask := func() -> Array:
		var values := [body.global_transform, body.velocity, body.gravity_up, body.movement_state]
		for getter: String in [
			"is_on_floor",
			"is_on_wall",
			"get_floor_normal",
			"get_real_velocity",
			"get_fall_height",
			"get_floor_collider",
			"get_gravity"
		]:
			var asked: Object = (
				body.gravity_mover if body.gravity_mover.has_method(getter) else body
			)
			values.append(asked.call(getter))
		return values + [body.is_ability_active(&"crouching")]
	var moments := []
	for number in 240:
		await tick()
		play(number, true)
		moments.append([body.movement_snapshot, ask.call(), pos()])
	var heard := record(body)
	var differences := 0
	for number in moments.size():
		var moment: Array = moments[number * 77 % moments.size()]
		body.movement_snapshot = moment[0]
		differences += int(ask.call() != moment[1])
		if absf(absf(moment[2].x - 4.0) - 2.0) > 0.2:
			equal("in the zone", body.get_dominant_zone() == field, absf(moment[2].x - 4.0) < 2.0)
	equal("differences", differences, 0)
	equal("signals", heard.names(), [])


func test_a_fresh_tick_sends_the_state_that_a_replay_reached() -> void:
	ground()
	stand()
	await tick(10)
	var heard := record(body)
	drive(Vector3.RIGHT)
	for i in 20:
		body.simulate_tick(step, false)
	await tick(2)
	equal("signals during the replay", heard.names(), [])
	body.simulate_tick(step)
	equal("changes", heard.all("movement_state_changed"), [[&"idle", &"running"]])


func sweep_only_a_fresh_tick_pushes() -> Array:
	return [[true], [false]]


func test_only_a_fresh_tick_pushes(fresh: bool) -> void:
	ground()
	var crate: RigidBody3D = box(Vector3(1.5, 0.5, 0), Vector3.ONE, RigidBody3D.new())
	stand(Vector3.ZERO, Vector3.UP, {process_callback = 1})
	await tick(30)
	drive(Vector3.RIGHT)
	for i in 40:
		body.simulate_tick(step, fresh)
		await tick()
	equal("crate moved", pos(crate).x > 1.55, fresh)


func test_a_snapshot_may_be_set_before_the_body_is_in_the_tree() -> void:
	build("steps")
	var history := await record_course()
	var parent: Node3D = place(Node3D.new(), ASKEW)
	# It is crouching at the second, and in the air at the third.
	for start: int in [20, 60, 110]:
		body.free()
		stand(Vector3(0, 50, 0), Vector3.UP, {process_callback = 1})
		stage.remove_child(body)
		body.movement_snapshot = history[start]
		parent.add_child(body)
		for number in range(start, start + 30):
			play(number, false)
		expect("the same from %d" % start, body.movement_snapshot == history[start + 30])


func test_a_synced_platform_is_met_where_it_now_stands() -> void:
	await alone()
	expect_message("sync_to_physics holds back each move")
	var group: Node = place(Node.new())
	var wall: AnimatableBody3D = box(Vector3(0, 20, 0), Vector3(1, 4, 4), AnimatableBody3D.new())
	wall.reparent(group)
	ground()
	stand()
	await tick(5)
	GravityCharacterBody3D.rollback_sync_node(group)
	wall.position = Vector3(2, 2, 0)
	GravityCharacterBody3D.rollback_sync_node(group)
	near("stopped at", body.preview_move(Vector3(5, 0, 0)).x, 1.5 - RADIUS, 0.02)
	await tick(3)
	near("and after a step", body.preview_move(Vector3(5, 0, 0)).x, 1.5 - RADIUS, 0.02)


func test_a_synced_conveyor_still_carries_a_crate() -> void:
	var belt := _platform(Vector3(20, 1, 20), func(_t): return Transform3D.IDENTITY)
	belt.constant_linear_velocity = Vector3(2, 0, 0)
	var crate: RigidBody3D = box(Vector3(0, 1, 0), Vector3.ONE, RigidBody3D.new())
	for number in 90:
		move_level(number)
		await tick()
	near("crate's speed", crate.linear_velocity.x, 2.0, 0.1)

extends "player_fixture.gd"
## GravityPlayerInput's `command`, and the easing of a rollback's corrections.

const DASH := preload("res://addons/gravity_controller/abilities/dash.tres")
const MANUAL := GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL


func sweep_commands_alone_move_a_second_body_alike() -> Array:
	return combine([1, 2, 3], [false, true])


## A command is taken on every `every`th physics tick, as netfox takes one at 30 Hz. The taps last
## for no tick at all.
func test_commands_alone_move_a_second_body_alike(every: int, is_first_person: bool) -> void:
	await alone(true)
	var inputs := _pilot_and_copy()
	var copy: Variant = inputs[1].get_parent()
	add_camera({distance = 0.0 if is_first_person else 5.0, yaw = 0.7})
	var heard := record(copy, ["ability_started", "jumped"])
	var differing := 0
	for t in 240:
		key(KEY_D, t in range(10, 200))
		key(KEY_C, t in range(150, 170))
		for tap: Array in [[31, KEY_SPACE], [100, KEY_X]]:
			if t == tap[0]:
				key(tap[1])
				key(tap[1], false)
		await tick()
		if t % every == 0:
			var command: PackedByteArray = inputs[0].command
			for node: GravityPlayerInput in inputs:
				var snapshot: PackedByteArray = node.get_parent().movement_snapshot
				node.command = command
				# netfox sets the state after the input.
				if node == inputs[1]:
					copy.movement_snapshot = snapshot
				node.get_parent().simulate_tick(dt * every)
			differing += int(body.movement_snapshot != copy.movement_snapshot)
			at_most("a command's bytes", command.size(), 17)
	equal("ticks in which they differ", differing, 0)
	equal("jumps", heard.count("jumped"), 1)
	for ability: StringName in [&"dash", &"crouching"]:
		equal(ability, heard.all("ability_started").count([ability]), 1)
	var run := pos(copy).slide(Vector3.UP)
	at_least("how far it has run", run.length(), 10.0)
	near("facing", rad_to_deg(facing(copy).angle_to(run)), 90.0 if is_first_person else 0.0, 1.0)


func test_a_replay_does_not_change_what_the_player_is_doing() -> void:
	await alone(true)
	var inputs := _pilot_and_copy()
	await tick(2)
	var idle: PackedByteArray = inputs[0].command
	key(KEY_W)
	await tick(2)
	var running: PackedByteArray = inputs[0].command
	inputs[0].command = idle
	expect("the two differ", running != idle)
	equal("the pilot's", inputs[0].command, running)
	inputs[1].command = running
	equal("another peer's", inputs[1].command, running)
	inputs[0].enabled = false
	await tick(2)
	inputs[1].command = inputs[0].command
	equal("in a menu", inputs[1].get_parent().move_intent, Vector3.ZERO)


func test_bad_commands_change_nothing() -> void:
	expect_message("command refused what it was given")
	await alone(true)
	var inputs := _pilot_and_copy()
	key(KEY_W)
	await tick(2)
	var good: PackedByteArray = inputs[0].command
	inputs[1].command = good
	var intent: Vector3 = inputs[1].get_parent().move_intent
	near("a good one", intent, Vector3.FORWARD, 1e-4)
	for bit in 8 * good.size():
		var bytes := good.duplicate()
		bytes[bit >> 3] ^= 1 << bit % 8
		for bad: PackedByteArray in [bytes, good.slice(0, bit >> 3), good + bytes]:
			inputs[1].command = bad
	equal("the intent", inputs[1].get_parent().move_intent, intent)
	equal("the command", inputs[1].command, good)


func sweep_a_correction_is_eased_unless_it_is_large() -> Array:
	return combine([0.4, 20.0], [false, true])


## The server says that the runner was further to the side, ten ticks ago.
func test_a_correction_is_eased_unless_it_is_large(error: float, interpolates: bool) -> void:
	await alone(true)
	get_tree().physics_interpolation = interpolates
	ground()
	add_player()
	input.free()
	var ticker: Node = place(Node.new())
	ticker.set_script(
		script_from(
			"extends Node\nvar body\nfunc _physics_process(delta):\n\tbody.simulate_tick(delta)"
		)
	)
	ticker.body = body
	ticker.set_physics_process(true)
	drive(Vector3.FORWARD)
	await seconds(1.0)
	var old: PackedByteArray = body.movement_snapshot
	await tick(10)
	await frames()
	var shown: Array[Node3D] = [body.get_node("Figure"), camera]
	var sides := shown.map(func(it): return it.global_position.x)
	body.movement_snapshot = old
	body.position.x += error
	for i in 10:
		body.simulate_tick(dt, false)
	var longest := [0.0, 0.0]
	for frame_number in 60:
		await frames()
		for i in 2:
			longest[i] = maxf(longest[i], absf(shown[i].global_position.x - sides[i]))
			sides[i] = shown[i].global_position.x
	for i in 2:
		near("where %s ends" % shown[i].name, sides[i], error, 0.002)
		var share: Vector2 = Vector2(0.05, 0.15) if error < HEIGHT else Vector2(0.99, 1.01)
		between("its longest step, as a share", longest[i] / error, share.x, share.y)


## Two bodies on one spot, which pass through each other. Returns their input nodes.
func _pilot_and_copy() -> Array:
	ground()
	var options := {collision_layer = 2, process_callback = MANUAL, profile = {abilities = [DASH]}}
	var inputs := range(2).map(
		func(_i): return add_input({}, stand(Vector3.ZERO, Vector3.UP, options))
	)
	inputs[1].set_multiplayer_authority(2)
	return inputs

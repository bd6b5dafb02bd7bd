extends "res://tests/harness/scenario.gd"
## Abilities of the user's own: callbacks, sharing, saving, and what people get wrong.


## Notes each callback in `calls`, then runs the hook of that name.
class Probe:
	extends GravityAbility

	var calls := []
	var hooks := {}

	func _setup(context: GravityAbilityContext) -> void:
		_note("setup", context)

	func _start(context: GravityAbilityContext) -> void:
		_note("start", context)

	func _update(context: GravityAbilityContext) -> void:
		_note("update", context)

	func _stop(context: GravityAbilityContext) -> void:
		_note("stop", context)

	func _teardown(context: GravityAbilityContext) -> void:
		_note("teardown", context)

	func _note(callback: String, context: GravityAbilityContext) -> void:
		calls.append(callback)
		if hooks.has(callback):
			hooks[callback].call(context)


class Awaiting:
	extends GravityAbility

	func _start(context: GravityAbilityContext) -> void:
		await context.body.jumped


func test_callbacks_come_in_order_with_their_context() -> void:
	await _begin()
	var probe := _probe({action = &"use", input_mode = GravityAbility.INPUT_MODE_HOLD})
	probe.reported_state = &"using"
	probe.hooks.update = func(context: GravityAbilityContext) -> void:
		expect("context", context.body == body and context.fresh)
		near("delta", context.delta, dt, 1e-6)
		context.body.velocity = to_world(Vector3.RIGHT * 12.0)
	body.add_ability(probe)
	var start := pos()
	body.set_ability_action(&"use", true)
	await tick(2)
	near("its velocity has the last word", pos() - start, Vector3.RIGHT * 24.0 * dt, 0.001)
	equal("state", body.movement_state, &"using")
	body.set_ability_action(&"use", false)
	await tick()
	body.remove_ability(&"probe")
	equal("calls", probe.calls, ["setup", "start", "update", "update", "stop", "teardown"])


func test_a_saved_ability_is_shared_and_its_states_do_not_mix() -> void:
	var made: GravityAbility = configure(
		GravityAbility.new(),
		{
			ability_name = &"shield",
			action = &"guard",
			starts_when = "ground &&\n!tired",
			runs_while = "up",
			labels = [&"rooted"],
			timed_on_start = {up = 0.25},
			timed_on_stop = {"tired": 1},
		}
	)
	var profile := GravityMovementProfile.new()
	profile.abilities.append(made)
	var path := "user://shield_%d.tres" % OS.get_process_id()
	equal("saving", ResourceSaver.save(profile, path), OK)
	var options := {
		movement_profile = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	}
	DirAccess.remove_absolute(path)
	await _begin(options)
	var other: Variant = stand(Vector3.BACK * 3.0, Vector3.UP, options)
	body.set_ability_action(&"guard", true)
	await tick(15)
	expect("one guards", body.has_ability_label(&"rooted") and body.is_ability_active(&"shield"))
	expect("the other does not", not other.is_ability_active(&"shield"))
	await tick()
	expect(
		"one is tired", body.has_ability_label(&"tired") and not other.has_ability_label(&"tired")
	)
	expect("and is told so", "tired is on" in body.explain_ability(&"shield"))


func test_each_body_has_its_own_memory() -> void:
	var probe := _probe()
	var counts := {}
	probe.hooks.update = func(context: GravityAbilityContext) -> void:
		context.memory.ticks = context.memory.get("ticks", 0) + 1
		counts[context.body] = context.memory.ticks
	spawn().add_ability(probe)
	await tick(3)
	spawn(Vector3.RIGHT * 3.0).add_ability(probe)
	await tick(2)
	equal("ticks", counts.values(), [5, 2])


func test_edits_act_on_the_next_tick() -> void:
	await _begin({profile = {}})
	var probe := _probe({starts_when = "false"})
	body.movement_profile.abilities.append(probe)
	await tick()
	probe.starts_when = "ground"
	await tick()
	probe.timed_on_stop[&"gone"] = 1.0
	probe.runs_while = "false"
	await tick()
	expect("its new timed label", body.has_ability_label(&"gone"))
	body.movement_profile = null
	await tick()
	equal("calls", probe.calls, ["setup", "start", "update", "stop", "teardown"])


func test_typed_and_untyped_collections_are_both_taken() -> void:
	var times: Dictionary[StringName, float] = {&"warm": 1.0}
	var labels: Array[StringName] = [&"busy"]
	var probe := _probe({timed_on_start = times, labels = labels})
	probe.hooks.setup = func(context): context.memory = times
	probe.hooks.start = func(context): equal("memory", context.memory.warm, 1.0)
	await _begin({profile = {abilities = [probe]}})
	var typed: Array[GravityAbility] = body.movement_profile.abilities
	equal("the list", typed, [probe])
	expect("labels", body.has_ability_label(&"warm") and body.has_ability_label(&"busy"))


func test_a_standard_ability_can_be_replaced() -> void:
	await _begin()
	var probe := _probe({ability_name = &"jumping", action = &"jump"})
	body.remove_ability(&"jumping")
	body.add_ability(probe)
	body.request_jump()
	await tick(2)
	expect("it stays down", body.gravity_mover.is_on_floor())
	equal("calls", probe.calls, ["setup", "start", "update", "stop"])


func test_actions_are_listed_once_in_button_order() -> void:
	var icon := PlaceholderTexture2D.new()
	spawn().add_ability(_probe({action = &"use", button_order = -1, button_icon = icon}))
	body.add_ability(_probe({ability_name = &"hop", action = &"jump"}))
	var actions: Array = body.get_ability_actions()
	equal("actions", actions.map(func(a): return a.action), ["use", "jump", "sprint", "crouch"])
	equal("icon", actions[0].button_icon, icon)


func test_128_labels_of_the_users_own() -> void:
	var names := range(128).map(func(i): return "label_%d" % i)
	spawn(Vector3.ZERO, Vector3.UP, {profile = {script_labels = names}})
	body.add_ability(_probe({runs_while = " and ".join(names)}))
	for label: String in names:
		await tick()
		expect("not yet", not body.is_ability_active(&"probe"))
		body.set_ability_label(label, true)
	await tick()
	expect("with them all", body.is_ability_active(&"probe"))


func test_a_replayed_tick_calls_back_and_sends_nothing() -> void:
	await _begin()
	var probe := _probe({action = &"use", runs_while = "true", reported_state = &"using"})
	probe.hooks.start = func(context): expect("not fresh", not context.fresh)
	body.add_ability(probe)
	var heard := record(body, ["ability_started", "jumped", "movement_state_changed"])
	body.set_ability_action(&"use", true)
	body.request_jump()
	body.simulate_tick(dt, false)
	equal("during", heard.names(), [])
	body.simulate_tick(dt)
	equal("after", heard.events.map(func(e): return e.args), [[&"idle", &"using"]])
	equal("calls", probe.calls, ["setup", "start", "update", "update"])


func test_leaving_the_tree_tears_down_and_coming_back_sets_up() -> void:
	await _begin()
	var probe := _probe()
	probe.hooks.teardown = func(context):
		expect("it may ask", not context.body.is_ability_active("probe"))
	body.add_ability(probe)
	await tick()
	stage.remove_child(body)
	stage.add_child(body)
	await tick()
	equal(
		"calls",
		probe.calls,
		["setup", "start", "update", "stop", "teardown", "setup", "start", "update"]
	)
	probe.hooks.clear()


func sweep_a_callback_may_remove_its_own_ability() -> Array:
	return [
		["setup", ["setup", "teardown"]],
		["start", ["setup", "start", "stop", "teardown"]],
		["update", ["setup", "start", "update", "stop", "teardown"]],
	]


func test_a_callback_may_remove_its_own_ability(callback: String, calls: Array) -> void:
	await _begin()
	var probe := _probe()
	probe.hooks[callback] = func(context): context.body.remove_ability(&"probe")
	body.add_ability(probe)
	await _still_walks()
	equal("calls", probe.calls, calls)


func test_callbacks_that_restart_and_re_add_themselves_do_not_hang() -> void:
	await _begin()
	var restarting := _probe()
	restarting.hooks.start = func(context): context.body.stop_ability(&"probe")
	restarting.hooks.stop = func(context): context.body.start_ability(&"probe")
	var returning := _probe({ability_name = &"returning"})
	returning.hooks.setup = func(context: GravityAbilityContext) -> void:
		context.body.remove_ability(&"returning")
		context.body.add_ability(returning)
	body.add_ability(restarting)
	body.add_ability(returning)
	await _still_walks()
	restarting.hooks.clear()
	returning.hooks.clear()


func test_abilities_that_stop_each_other_in_a_ring_do_not_hang() -> void:
	await _begin()
	for pair: String in ["ab", "bc", "ca"]:
		body.add_ability(_probe({ability_name = pair[0], stops = [pair[1]]}))
	await _still_walks()


func sweep_a_callback_or_a_handler_may_free_the_body() -> Array:
	return ["start", "update", "signal"]


func test_a_callback_or_a_handler_may_free_the_body(from: String) -> void:
	await _begin()
	var probe := _probe()
	probe.hooks[from] = func(context): context.body.free()
	body.ability_started.connect(func(_name): body.queue_free())
	body.add_ability(probe)
	await tick(3)
	expect("it has gone", not is_instance_valid(body))
	equal("it was torn down", probe.calls.slice(-2), ["stop", "teardown"])


func test_a_callback_that_errors_or_awaits_does_no_harm() -> void:
	expect_message("Invalid access to property or key 'missing'")
	expect_message('Ability "waiter": _start awaits')
	await _begin()
	var probe := _probe()
	probe.hooks.start = func(context): print(context.memory.missing)
	body.add_ability(probe)
	body.add_ability(configure(Awaiting.new(), {ability_name = &"waiter"}))
	await _still_walks()
	body.jumped.emit()


func test_each_fault_in_a_profile_gets_one_message() -> void:
	expect_message('Ability "typo" is left out: starts_when, column 12')
	expect_message("over 4096 characters")
	expect_message("over 32 deep")
	expect_message("Entry 3 of the profile's abilities is empty")
	expect_message("an earlier ability has the same ability_name")
	expect_message('names "grond", which nothing sets. Did you mean "ground"?')
	var abilities: Array[GravityAbility] = [
		_probe({ability_name = &"typo", starts_when = "ground and and wall"}),
		_probe({ability_name = &"long", starts_when = "ground or ".repeat(100_000)}),
		_probe({ability_name = &"deep", starts_when = "(".repeat(33)}),
		null,
		_probe(),
		_probe(),
		_probe({ability_name = &"vague", starts_when = "grond"}),
	]
	await _begin({profile = {abilities = abilities}})
	body.add_ability(_probe({ability_name = &"later"}))
	await _still_walks()
	expect("the good one runs", body.is_ability_active(&"probe"))
	expect("the bad one is explained", "column 12" in body.explain_ability(&"typo"))


func test_each_bad_call_gets_one_message() -> void:
	expect_message('no ability "daed". Did you mean "dead"?')
	expect_message('No ability has the action "jumo". Did you mean "jump"?')
	expect_message('"ground" is a sensor')
	expect_message("add_ability() was given null")
	expect_message('It has an ability "running" already')
	expect_message("apply_launch() was given")
	expect_message("set_move_input() was given")
	await _begin()
	for twice in 2:
		expect("an unknown ability", not body.start_ability(&"daed"))
		body.set_ability_action(&"jumo", true)
		body.set_ability_label(&"ground", false)
		body.add_ability(null)
		body.add_ability(_probe({ability_name = &"running"}))
		body.apply_launch(Vector3.INF)
		body.set_move_input(Vector2(NAN, 0), Basis.IDENTITY)
	await _still_walks()


func _probe(properties := {}) -> Probe:
	return configure(Probe.new(), properties.merged({ability_name = &"probe"}))


func _begin(options := {}) -> void:
	frame = ASKEW
	ground()
	stand(Vector3.ZERO, Vector3.UP, options)
	await seconds(0.3)


func _still_walks() -> void:
	drive(Vector3.RIGHT)
	await seconds(0.3)
	near("it still walks", vel(), Vector3.RIGHT * 5.0, 0.01)


func test_memory_is_rolled_back_and_local_is_not() -> void:
	await _begin()
	var probe := _probe()
	var seen := []
	probe.hooks.setup = func(context: GravityAbilityContext) -> void:
		context.memory.steps = [0] as Array[int]
		context.local.steps = 0
	probe.hooks.update = func(context: GravityAbilityContext) -> void:
		var steps: Array[int] = context.memory.steps
		steps[0] += 1
		context.local.steps += 1
		seen.append([steps[0], context.local.steps])
	body.add_ability(probe)
	body.simulate_tick(dt)
	var snapshot: PackedByteArray = body.movement_snapshot
	body.simulate_tick(dt)
	body.movement_snapshot = snapshot
	body.simulate_tick(dt, false)
	equal("memory and local", seen, [[1, 1], [2, 2], [2, 3]])

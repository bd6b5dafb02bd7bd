extends "res://tests/harness/scenario.gd"
## Runs every play under every condition, and under a seeded sample of pairs of conditions.

const Comparison := preload("../plays/comparison.gd")
const Conditions := preload("../plays/conditions.gd")
const Run := preload("../plays/run.gd")
const FOLDER := "res://tests/plays/"
## How many pairs each play gets, unless the variable GRAVITY_PLAY_PAIRS says otherwise.
const PAIRS := 8
## In degrees for each metre of a condition's `reach`.
const ANGLE_PER_REACH := 100.0
## netfox's limit.
const PACKET_BYTES := 508
const KNOWN_FAILURES := {"Jolt Physics": Conditions.MISSES, "GodotPhysics3D": Conditions.MISSES}
const RATES := {at_30_hz = 30, at_120_hz = 120}


func sweep_plain() -> Array:
	return _plays().keys()


func test_plain(title: String) -> void:
	var run := await _run(title, [])
	var states := []
	for sample: Dictionary in run.trace:
		if states.is_empty() or states[-1] != sample.state:
			states.append(sample.state)
	var from := 0
	for state: StringName in run.play.states:
		from = states.find(state, from) + 1
		expect("%s comes in its turn in %s" % [state, states], from > 0)
	equal("faults", Array(run.play.faults()), [])
	equal("ends that are given", run.play.ends.size(), run.trace[-1].places.size())
	for i in run.play.ends.size():
		near("end %d" % i, run.trace[-1].places[i], run.play.ends[i], run.play.end_tolerance)


func test_every_ability_has_a_play() -> void:
	var flags := ClassDB.class_get_integer_constant_list(&"GravityMovementProfile", true)
	var abilities := Array(flags).filter(func(it: String): return it.begins_with("ABILITY_"))
	abilities = abilities.map(func(it: String): return it.trim_prefix("ABILITY_").to_lower())
	for file in DirAccess.get_files_at("res://addons/gravity_controller/abilities"):
		if file.ends_with(".tres"):
			abilities.append(file.get_basename())
	var titles := _plays().keys()
	for ability: String in abilities:
		expect(ability, titles.any(func(title: String): return title.contains(ability)))


func sweep_under() -> Array:
	return _runs().filter(func(it): return not _is_threaded(it[1]) and not _is_engine_wide(it[1]))


func test_under(title: String, conditions: String) -> void:
	var plain := await _plain(title)
	_compare("", await _record(title, conditions), plain, conditions)


func sweep_alone_under() -> Array:
	return _runs().filter(func(it): return not _is_threaded(it[1]) and _is_engine_wide(it[1]))


func test_alone_under(title: String, conditions: String) -> void:
	await alone()
	var plain := await _plain(title)
	_compare("", await _record(title, conditions), plain, conditions)


## Godot reads that setting as it starts, so these runs share a second process.
func test_under_physics_thread() -> void:
	await alone()
	var runs := _runs().filter(func(it): return _is_threaded(it[1]))
	var records: Array = call_with_physics_thread("_record_on_a_thread", [runs])
	equal("runs", records.size(), runs.size())
	for i in records.size():
		_compare("%s under %s: " % runs[i], records[i], await _plain(runs[i][0]), runs[i][1])


func _record_on_a_thread(runs: Array) -> Array:
	var setting := &"physics/3d/run_on_separate_thread"
	expect("physics has a thread", ProjectSettings.get_setting_with_override(setting))
	tick_limit = 1000 * runs.size()
	var records := []
	for run: Array in runs:
		records.append(await _record(run[0], run[1]))
	return records


## The script of each play, by the play's title.
func _plays() -> Dictionary:
	var plays := {}
	for file in DirAccess.get_files_at(FOLDER):
		if file.ends_with("_plays.gd"):
			var script: GDScript = load(FOLDER + file)
			for method: Dictionary in script.get_script_method_list():
				if method.name.begins_with("play_"):
					plays[method.name.trim_prefix("play_")] = script
	return plays


## Each is a play's title, and its conditions joined by "+". A play's pairs are seeded by its title.
func _runs() -> Array:
	var runs := []
	var wanted := OS.get_environment("GRAVITY_PLAY_PAIRS")
	var plays := _plays()
	for title: String in plays:
		var random := RandomNumberGenerator.new()
		random.seed = title.hash()
		var chosen := Conditions.ALL.keys().map(func(name: String): return [name])
		var pairs := Conditions.pairs()
		for i in mini(int(wanted) if wanted else PAIRS, pairs.size()):
			chosen.append(pairs.pop_at(random.randi() % pairs.size()))
		var is_missed := func(names: Array) -> bool:
			var end := "(%s, %s)" % [title, "+".join(names)]
			return Conditions.MISSES.keys().any(func(case: String): return case.ends_with(end))
		chosen.append_array(pairs.filter(is_missed))
		var senseless := Run.senseless(plays[title], "play_" + title)
		for names: Array in chosen:
			if not Conditions.is_in(senseless, names):
				runs.append([title, "+".join(names)])
	return runs


func _is_threaded(conditions: String) -> bool:
	return conditions.contains("physics_thread")


func _is_engine_wide(conditions: String) -> bool:
	return Conditions.ENGINE_WIDE.any(conditions.contains)


## The cases of one file share the plain runs.
func _plain(title: String) -> Dictionary:
	var key := "plain_" + title
	if not get_tree().has_meta(key):
		get_tree().set_meta(key, await _record(title, ""))
	return get_tree().get_meta(key)


func _record(title: String, conditions: String) -> Dictionary:
	var run := await _run(title, Array(conditions.split("+", false)))
	var record := {
		trace = run.trace,
		characters = run.play.characters.size(),
		prop_reach = run.play.prop_reach,
		is_moved_by_props = run.play.is_moved_by_props,
		replays_that_differ = run.replays_that_differ,
		largest_snapshot = run.largest_snapshot,
		faults = Array(run.play.faults()),
	}
	run.free()
	return record


func _run(title: String, conditions: Array) -> Run:
	for name: String in conditions:
		Engine.physics_ticks_per_second = RATES.get(name, Engine.physics_ticks_per_second)
	await tick(2)
	var run := Run.new(_plays()[title], "play_" + title, conditions)
	run.name = "Run"
	stage.add_child(run)
	await run.finished
	await tick()
	if conditions.any(func(it): return it in RATES):
		Engine.physics_ticks_per_second = 60
	return run


func _compare(label: String, record: Dictionary, plain: Dictionary, conditions: String) -> void:
	var names := Array(conditions.split("+"))
	var reach := Conditions.allowance(names, "reach")
	var slack := Conditions.allowance(names, "slack")
	var found := Comparison.new(record.trace, plain.trace, slack, record.characters)
	near(label + "length", record.trace[-1].time, plain.trace[-1].time, 0.001)
	var limits := {
		character_distance = reach + (record.prop_reach if record.is_moved_by_props else 0.0),
		prop_distance = reach + record.prop_reach,
		angle = reach * ANGLE_PER_REACH,
	}
	for figure: String in limits:
		if not at_most(label + figure, found.get(figure), limits[figure]):
			note(label + figure + " is worst at", found.times[figure])
	if not at_most(label + "odd_states", found.odd_states.size(), 0):
		note(label + "states that the plain run lacks", found.odd_states)
	equal(label + "faults", record.faults, [])
	equal(label + "replays that differ", record.replays_that_differ, 0)
	at_most(label + "snapshot's bytes", record.largest_snapshot, PACKET_BYTES)

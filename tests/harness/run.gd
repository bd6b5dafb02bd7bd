extends SceneTree
## Runs the tests of one scenario file, and reports them in lines that start with "@".
##
##     godot --headless --fixed-fps 60 -s tests/harness/run.gd -- FILE [FILTER...]

const Scenario := preload("scenario.gd")
const FRAME_NAMES := ["upright", "sideways", "upside_down", "askew"]
## Each test has a physics space, and Jolt reserves megabytes for each.
const MAX_SIDE_BY_SIDE := 24
const ENGINE_SETTINGS := [
	"physics_ticks_per_second", "time_scale", "max_physics_steps_per_frame", "max_fps"
]


class Clock:
	extends Node
	signal ticked
	signal frame_drawn

	func _init() -> void:
		process_mode = PROCESS_MODE_ALWAYS
		process_priority = 1_000_000
		process_physics_priority = 1_000_000

	func _physics_process(_delta: float) -> void:
		ticked.emit()

	func _process(_delta: float) -> void:
		frame_drawn.emit()


class Case:
	var title: String
	var method: String
	var arguments: Array
	var fixture: Scenario
	var ticks := 0
	var done := false
	var result: Variant


var _clock := Clock.new()
var _script: GDScript
var _running: Array[Case] = []


func _initialize() -> void:
	root.add_child(_clock)
	_clock.ticked.connect(_on_tick)
	_clock.frame_drawn.connect(_on_frame)
	await process_frame
	var arguments := Array(OS.get_cmdline_user_args())
	_script = load(arguments.pop_front())
	if _script == null or not _script.can_instantiate():
		quit(1)
	elif arguments.has("--call"):
		quit(await _run_call(arguments.back()))
	else:
		await _run_all(_find_cases().filter(_is_selected.bind(arguments)))
		print("@finished")
		quit()


func _find_cases() -> Array:
	var cases := []
	var probe: Scenario = _script.new()
	var methods := _script.get_script_method_list().map(func(info): return info.name)
	for method: String in methods:
		var sweep := "sweep_" + method.trim_prefix("test_")
		if not method.begins_with("test_"):
			continue
		if not methods.has(sweep):
			cases.append(_new_case(method, []))
			continue
		var swept: Array = probe.call(sweep)
		if swept.is_empty():
			push_error("%s returns no cases." % sweep)
		for arguments: Variant in swept:
			cases.append(_new_case(method, arguments if arguments is Array else [arguments]))
	probe.stage.free()
	probe.free()
	for title: String in _known_failures():
		if not cases.any(func(case): return case.title == title):
			push_error("KNOWN_FAILURES lists %s, which is not a case in this file." % title)
	return cases


## A file's KNOWN_FAILURES maps each engine to the titles of cases, and each title to the labels
## and figures of its `at_most` and `at_least` checks that are known to fail.
func _known_failures() -> Dictionary:
	var by_engine: Dictionary = _script.get_script_constant_map().get("KNOWN_FAILURES", {})
	return by_engine.get(ProjectSettings.get_setting("physics/3d/physics_engine"), {})


func _new_case(method: String, arguments: Array) -> Case:
	var case := Case.new()
	case.method = method
	case.arguments = arguments
	case.title = method
	if arguments:
		case.title += "(%s)" % ", ".join(arguments.map(_label))
	return case


func _label(argument: Variant) -> String:
	if argument is Transform3D and argument in Scenario.FRAMES:
		return FRAME_NAMES[Scenario.FRAMES.find(argument)]
	return argument.get_class() if argument is Object else str(argument).c_escape().left(60)


func _is_selected(case: Case, filters: Array) -> bool:
	var title := "%s/%s" % [_script.resource_path.get_file().get_basename(), case.title]
	return filters.is_empty() or filters.any(func(filter): return title.contains(filter))


func _run_all(cases: Array) -> void:
	var together := cases.filter(func(case): return not _asks_to_be_alone(case))
	for first in range(0, together.size(), MAX_SIDE_BY_SIDE):
		await _run_batch(together.slice(first, first + MAX_SIDE_BY_SIDE), false)
	for case: Case in cases.filter(func(case): return not case.done):
		var settings := ENGINE_SETTINGS.map(Engine.get)
		var actions := InputMap.get_actions()
		await _run_batch([case], true)
		for i in settings.size():
			Engine.set(ENGINE_SETTINGS[i], settings[i])
		paused = false
		physics_interpolation = false
		Input.mouse_mode = Input.MOUSE_MODE_VISIBLE
		Input.flush_buffered_events()
		for action in InputMap.get_actions():
			Input.action_release(action)
			if action not in actions:
				InputMap.erase_action(action)


## The log does not say which test caused a message, so one that counts them has it to itself.
func _asks_to_be_alone(case: Case) -> bool:
	var text := _script.source_code.get_slice("\nfunc %s(" % case.method, 1).get_slice("\nfunc ", 0)
	return text.contains("expect_message(") or text.contains("await alone(")


func _run_batch(cases: Array, is_alone: bool) -> void:
	print("@batch")
	await _play(cases, is_alone)
	for case: Case in cases:
		if case.done:
			_report(case)
			_close(case)
	await process_frame


## Runs until every case has ended or asked to be alone.
func _play(cases: Array, is_alone: bool) -> void:
	_running.assign(cases)
	for case: Case in cases:
		if case.fixture == null:
			_start(case, is_alone)
		else:
			case.fixture._is_alone = true
			case.fixture._wants_to_be_alone = false
			case.fixture.left_alone.emit()
	while _running.any(_is_active):
		await process_frame
	_running.clear()


func _start(case: Case, is_alone: bool) -> void:
	var viewport := SubViewport.new()
	viewport.name = case.title.validate_node_name()
	viewport.own_world_3d = true
	viewport.size = Vector2i(1280, 720)
	viewport.render_target_update_mode = SubViewport.UPDATE_DISABLED
	case.fixture = _script.new()
	case.fixture.name = "Test"
	case.fixture.stage.name = "Stage"
	case.fixture._is_alone = is_alone
	case.fixture._known_failures = _known_failures().get(case.title, {})
	viewport.add_child(case.fixture.stage)
	viewport.add_child(case.fixture)
	root.add_child(viewport, true)
	case.result = await case.fixture.callv(case.method, case.arguments)
	case.done = true
	_free_level(case)


## A finished level would otherwise be simulated until the longest test beside it ends.
func _free_level(case: Case) -> void:
	if is_instance_valid(case.fixture.stage):
		case.fixture.stage.queue_free()


func _is_active(case: Case) -> bool:
	return not case.done and not case.fixture._wants_to_be_alone


func _on_tick() -> void:
	for case: Case in _running.filter(_is_active):
		case.ticks += 1
		if case.ticks > case.fixture.tick_limit:
			case.fixture.fail("it hung: still running after %d ticks" % case.fixture.tick_limit)
			case.done = true
			_free_level(case)
		else:
			case.fixture.ticked.emit()


func _on_frame() -> void:
	for case: Case in _running.filter(_is_active):
		case.fixture.frame_drawn.emit()


func _report(case: Case) -> void:
	var fixture := case.fixture
	if fixture._check_count == 0:
		fixture.fail("it checks nothing")
	for label: String in fixture._known_failures:
		if fixture._failures.is_empty() and label + Scenario.KNOWN_SUFFIX not in fixture._figures:
			fixture.fail("KNOWN_FAILURES lists %s, which no at_most or at_least checks" % label)
	var figures := PackedStringArray()
	for label: String in fixture._figures:
		figures.append("%s = %s" % [label, Scenario._show(fixture._figures[label])])
	print("@case ", JSON.stringify([case.title, fixture._failures, figures]))


func _close(case: Case) -> void:
	case.fixture.get_parent().free()


func _run_call(file: String) -> int:
	var call: Array = FileAccess.open(file + ".call", FileAccess.READ).get_var()
	var case := _new_case(call[0], call[1])
	case.title = "Second"
	var beat := func() -> void:
		if Engine.get_physics_frames() % 60 == 0:
			FileAccess.open(file + ".beat", FileAccess.WRITE).store_8(0)
	physics_frame.connect(beat)
	await _play([case], true)
	var failures := case.fixture._failures
	for failure in failures:
		push_error("In the second process: " + failure)
	FileAccess.open(file + ".result", FileAccess.WRITE).store_var(case.result)
	_close(case)
	await process_frame
	return failures.size()

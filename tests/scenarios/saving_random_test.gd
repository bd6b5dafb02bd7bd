extends "res://tests/harness/scenario.gd"
## Whatever a body writes with no error, it loads: with seeded random memories and settings, and at
## the limits of size and range.

const ROUNDS := 150
const NUMBERS := [0.0, -0.0, 0.1, 1.0, 3.2, 1e-42, 16777217.0, 1e9, 3e38, 1e300, -1.0, INF, NAN]
const LETTERS := ["a", '"', "\\", "\n", "\r", "\t", "1.0", "-", "[", "é", "\u0001", "😀", "/", ":"]

var _random := RandomNumberGenerator.new()


class Journal:
	extends GravityAbility

	var context: GravityAbilityContext

	func _init() -> void:
		ability_name = &"journal"

	func _setup(given: GravityAbilityContext) -> void:
		context = given


func sweep_any_plain_memory_is_loaded_as_it_was() -> Array:
	return [1, 2]


func test_any_plain_memory_is_loaded_as_it_was(number: int) -> void:
	_random.seed = number
	var context := await _journal()
	for i in ROUNDS:
		context.memory = {_value(1): _value(1), _value(1): _value(1)}
		var wanted := var_to_str(context.memory)
		var bytes: PackedByteArray = body.movement_snapshot
		var text: String = body.snapshot_to_json()
		context.memory = {}
		equal("JSON", [body.snapshot_from_json(text), var_to_str(context.memory)], [OK, wanted])
		context.memory = {}
		equal("bytes", [body.snapshot_from_bytes(bytes), var_to_str(context.memory)], [OK, wanted])


func test_a_memory_of_objects_that_are_gone_still_loads() -> void:
	var context := await _journal()
	var gone := Node.new()
	var nodes: Array[Node] = [gone]
	var scripted: Array[Journal] = []
	var by_name: Dictionary[String, Node] = {"a": null}
	context.memory = {node = gone, nodes = nodes, scripted = scripted, by_name = by_name, count = 3}
	gone.free()
	equal("JSON", body.snapshot_from_json(body.snapshot_to_json()), OK)
	equal("bytes", body.snapshot_from_bytes(body.movement_snapshot), OK)
	equal("memory", [context.memory.node, context.memory.count], [null, 3])


func test_a_save_that_is_far_longer_as_json_loads() -> void:
	var context := await _journal()
	var trail := range(20_000).map(func(i): return Vector3(i * 0.37, 1.0 / (i + 3), -i))
	context.memory = {trail = trail}
	var text: String = body.snapshot_to_json()
	at_least("MiB", text.length() / float(1 << 20), 1.5)
	context.memory = {}
	equal("result", body.snapshot_from_json(text), OK)
	expect("the trail is whole", context.memory.get("trail") == trail)


func test_a_snapshot_that_would_not_load_is_empty_and_says_why() -> void:
	expect_message("the limit is 1 MiB; keep less in the abilities' memory")
	expect_message("could not be loaded: position: 2e9 is not a number between", 2)
	var context := await _journal()
	context.memory = {log = "a".repeat(1 << 20)}
	equal("too long", [body.movement_snapshot.size(), body.movement_snapshot.size()], [0, 0])
	context.memory = {}
	equal("mended", body.snapshot_from_bytes(body.movement_snapshot), OK)
	body.global_position = Vector3.RIGHT * 2e9
	equal("too far", [body.snapshot_to_json(), body.movement_snapshot.size()], ["", 0])
	body.global_position = Vector3.ZERO


func test_settings_that_would_not_load_are_empty_and_say_why() -> void:
	var loose := GravityCharacterBody3D.new()
	expect_message("could not be loaded: body.safe_margin is -1; make it 0 or more")
	expect_message("could not be loaded: body.floor_max_angle is NaN")
	loose.safe_margin = -1.0
	equal("with a negative margin", loose.settings_to_json(), "")
	configure(loose, {safe_margin = 0.01, floor_max_angle = NAN})
	equal("with no angle", loose.settings_to_json(), "")
	loose.free()


func test_any_settings_that_are_written_load() -> void:
	await alone()
	_random.seed = 3
	var written := 0
	for i in ROUNDS:
		var source := GravityCharacterBody3D.new()
		var copy := GravityCharacterBody3D.new()
		source.movement_profile = GravityMovementProfile.new()
		var keys: Dictionary = JSON.parse_string(source.settings_to_json())
		# The setters' own messages are the business of other tests.
		Engine.print_error_messages = false
		for j in 4:
			source.set(_pick(keys.body.keys()), _pick(NUMBERS))
			source.movement_profile.set(_pick(keys.profile.keys()), _pick(NUMBERS))
		var text := source.settings_to_json()
		Engine.print_error_messages = true
		if text:
			written += 1
			equal("loaded", [copy.settings_from_json(text), copy.settings_to_json()], [OK, text])
		source.free()
		copy.free()
	at_least("written", written, ROUNDS * 0.8)


func _journal() -> GravityAbilityContext:
	var journal := Journal.new()
	ground()
	stand().add_ability(journal)
	await tick(2)
	var context := journal.context
	journal.context = null
	return context


func _pick(choices: Array) -> Variant:
	return choices[_random.randi() % choices.size()]


func _text() -> String:
	return "".join(range(_random.randi() % 5).map(func(_i): return _pick(LETTERS)))


func _value(depth: int) -> Variant:
	var x: float = _pick(NUMBERS)
	var choices := [null, true, _random.randi() << (_random.randi() % 33), x, _text()]
	choices += [
		StringName(_text()), ^"", ^"/a/b:c", Vector2(x, 1), Vector3(0, x, 2), Color(x, 0, 1)
	]
	choices += [Transform3D(Basis(), Vector3(x, 0, 0)), PackedStringArray([_text(), ""])]
	choices += [
		_text().to_utf8_buffer(), PackedFloat64Array([x]), Array([x], TYPE_FLOAT, &"", null)
	]
	if depth > 3 or _random.randf() < 0.5:
		return _pick(choices)
	match _random.randi() % 3:
		0:
			return [_value(depth + 1), _value(depth + 1)]
		1:
			return {_value(depth + 1): _value(depth + 1)}
	var nested: Variant = _pick(choices)
	for i in _random.randi() % (32 - depth):
		nested = [nested] if i % 2 else {i: nested}
	return nested

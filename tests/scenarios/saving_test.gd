extends "replay_courses.gd"
## Settings and snapshots as JSON, the presets, and input that has to be refused.

const PRESETS := "res://addons/gravity_controller/presets/"


class Hoard:
	extends GravityAbility

	var kept := {}
	var seen := {}

	func _init() -> void:
		ability_name = &"hoard"
		runs_while = "ground or not ground"

	func _setup(context: GravityAbilityContext) -> void:
		context.memory.merge(kept)

	func _update(context: GravityAbilityContext) -> void:
		seen = context.memory


func test_json_snapshots_keep_every_bit() -> void:
	frame = ASKEW
	build("abilities")
	var differences := 0
	for bytes in await record_course():
		differences += int(body.snapshot_from_bytes(bytes) != OK)
		var text: String = body.snapshot_to_json()
		body.teleport_to(Transform3D.IDENTITY)
		differences += int(body.snapshot_from_json(text) != OK or body.movement_snapshot != bytes)
	equal("differences", differences, 0)
	var text: String = body.snapshot_to_json()
	expect("memory can be read", '"StringName": "speed"' in text or '"String": "speed"' in text)
	var kept: PackedByteArray = body.movement_snapshot
	var rewritten := JSON.stringify(JSON.parse_string(text), "\t", true, true)
	equal("after Godot's JSON", body.snapshot_from_json(rewritten), OK)
	equal("bytes", body.movement_snapshot.size(), kept.size())


func test_memory_keeps_values_of_every_plain_type() -> void:
	var hoard := Hoard.new()
	for type in TYPE_MAX:
		if type not in [TYPE_OBJECT, TYPE_RID, TYPE_CALLABLE, TYPE_SIGNAL]:
			var packed := type >= TYPE_PACKED_BYTE_ARRAY and type <= TYPE_PACKED_FLOAT64_ARRAY
			hoard.kept[type] = type_convert([1, 2, 3] if packed else null, type)
	var typed: Dictionary[String, int] = {"a": 1}
	hoard.kept.more = [INF, 1 << 40, 0.1, 'é"\n', ^"a/bc:d", typed, Array([1], TYPE_INT, &"", null)]
	hoard.kept.packed = [
		PackedStringArray(["a", "bcde"]),
		PackedVector2Array([Vector2.ONE]),
		PackedVector3Array([Vector3.ONE]),
		PackedVector4Array([Vector4.ONE]),
		PackedColorArray([Color.RED])
	]
	spawn().add_ability(hoard)
	await tick(2)
	equal("bytes", body.snapshot_from_bytes(body.movement_snapshot), OK)
	equal("JSON", body.snapshot_from_json(body.snapshot_to_json()), OK)
	await tick()
	equal("memory", hoard.seen, hoard.kept)


func sweep_a_save_loads_without_an_ability_that_was_dropped() -> Array:
	return ["JSON", "bytes"]


func test_a_save_loads_without_an_ability_that_was_dropped(form: String) -> void:
	expect_message('which the body does not have: "crouching", "hoard"')
	var hoard := Hoard.new()
	configure(hoard, {kept = {coins = 3}, reported_state = &"hoarding", suspends = ["running"]})
	ground()
	var old: Variant = stand(Vector3.RIGHT * 7.0)
	await tick(5)
	old.set_ability_action(&"crouch", true)
	old.add_ability(hoard)
	await tick(5)
	equal("as saved", old.movement_state, &"hoarding")
	var text: String = old.snapshot_to_json()
	var bytes: PackedByteArray = old.movement_snapshot
	var place: Vector3 = pos()
	old.free()
	body = stand()
	body.remove_ability(&"crouching")
	if form == "JSON":
		equal("result", body.snapshot_from_json(text), OK)
	else:
		equal("results", [1, 2].map(func(_i): return body.snapshot_from_bytes(bytes)), [OK, OK])
	near("place", pos(), place, 0.001)
	drive(Vector3.RIGHT)
	await seconds(0.5)
	near("speed", vel().x, 5.0, 0.01)
	equal("state", body.movement_state, &"running")


func test_every_setting_survives_json() -> void:
	var profile := GravityMovementProfile.new()
	spawn(Vector3.ZERO, Vector3.UP, {movement_profile = profile, process_callback = 1})
	var saved: Dictionary = JSON.parse_string(body.settings_to_json())
	equal(
		"the body's left out",
		_unsaved(body, saved.body),
		["debug_draw", "process_callback", "signals_when_remote"]
	)
	equal("the profile's left out", _unsaved(profile, saved.profile), [])
	var changed := {}
	for pair: Array in [[body, saved.body], [profile, saved.profile]]:
		for key: String in pair[1]:
			pair[0].set(key, _other(pair[0].get(key)))
			changed[key] = pair[0].get(key)
	var other: Variant = spawn(Vector3(5, 0, 0))
	equal("result", other.settings_from_json(body.settings_to_json()), OK)
	for key: String in changed:
		equal(key, (other if key in saved.body else other.movement_profile).get(key), changed[key])
	equal("result of an empty file", other.settings_from_json("{}"), OK)
	equal("defaults", JSON.parse_string(other.settings_to_json()), saved)


static func _unsaved(object: Object, saved: Dictionary) -> Array:
	var missing := []
	for info in ClassDB.class_get_property_list(object.get_class(), true):
		var tuning: bool = info.type in [TYPE_BOOL, TYPE_INT, TYPE_FLOAT, TYPE_VECTOR3]
		if tuning and info.usage & PROPERTY_USAGE_STORAGE and info.name not in saved:
			missing.append(info.name)
	missing.sort()
	return missing


static func _other(value: Variant) -> Variant:
	match typeof(value):
		TYPE_BOOL:
			return not value
		TYPE_INT:
			return value ^ 1
		TYPE_FLOAT:
			return value * 0.7 + 0.013
	return Vector3(1, 2, 3)


func test_loading_settings_leaves_a_shared_profile_alone() -> void:
	var shared := GravityMovementProfile.new()
	shared.abilities = [Dash.new()]
	ground()
	stand(Vector3.ZERO, Vector3.UP, {movement_profile = shared})
	await tick()
	equal("result", body.settings_from_json('{"profile": {"walk_speed": 3}}'), OK)
	drive(Vector3.RIGHT)
	await seconds(0.5)
	near("speed", vel().x, 3.0, 0.01)
	equal("the shared speed", shared.walk_speed, 5.0)
	equal("abilities", body.movement_profile.abilities, shared.abilities)


func sweep_preset_walks_and_jumps_as_it_says() -> Array:
	return ["platformer.json", "first_person.json", "wall_crawler.json"]


func test_preset_walks_and_jumps_as_it_says(file: String) -> void:
	var says: Dictionary = JSON.parse_string(FileAccess.get_file_as_string(PRESETS + file))
	ground()
	block(Vector3(15, 0, -20), Vector3(16, 40, 20))
	stand()
	equal("result", body.settings_from_json(FileAccess.get_file_as_bytes(PRESETS + file)), OK)
	drive(Vector3.RIGHT)
	await seconds(0.5)
	near("speed", vel().x, says.profile.walk_speed, 0.01)
	body.request_jump()
	var highest := 0.0
	for i in 60:
		await tick()
		highest = maxf(highest, feet().y)
	near("jump", highest, says.profile.jump_height, 0.03)
	for i in 240:
		if file == "wall_crawler.json":
			body.move_intent = -body.global_basis.z
		await tick()
	equal("climbs the wall", feet().y > 2.0, file == "wall_crawler.json")


func test_files_load_as_editors_save_them() -> void:
	expect_message("is not text in UTF-8, or in UTF-16 with a byte order mark")
	spawn()
	var text := '\ufeff{\r\n"profile": {"walk_speed": 7}, "version": 1.0}'
	for form: Variant in [text, text.to_utf8_buffer(), text.to_utf16_buffer()]:
		body.movement_profile = null
		equal("result", body.settings_from_json(form), OK)
		equal("walk_speed", body.movement_profile.walk_speed, 7.0)
	equal("UTF-32", body.settings_from_json(text.to_utf32_buffer()), ERR_INVALID_DATA)


func test_bad_json_is_named_and_changes_nothing() -> void:
	await alone()
	ground()
	stand()
	await tick(5)
	var before := [body.settings_to_json(), body.movement_snapshot]
	var settings := {
		'{"body": {"gravity_scale": 2}, "profile": {"jump_height": -1}}': "jump_height is -1",
		'{"body": {"gravity_scale": 2,\n"push_mass": "heavy"}}': "body.push_mass, line 2",
		'{"body": {"gravty_scale": 2}}': 'the nearest is "gravity_scale"',
		'{"version": 2}': "update the addon",
		"[".repeat(100): "more than 32 levels",
		" ".repeat(1 << 21): "the limit is 1 MiB",
		PackedByteArray(): "it is empty",
		7: "it is of type int",
	}
	for text: Variant in settings:
		expect_message(settings[text])
		equal(settings[text], body.settings_from_json(text), ERR_INVALID_DATA)
	var snapshots := {
		'{"position": [1, 2, 3], "abilities": {"forced": ["dead"]}}': "forced is not active",
		'{"position": [1, 2, 3], "target_up": [0, 0, 0]}': "target_up: [0, 0, 0] is not",
		'{"position": [1, 2]}': "position, line 1",
		before[0]: "this call reads",
	}
	for text: String in snapshots:
		expect_message(snapshots[text])
		equal(snapshots[text], body.snapshot_from_json(text), ERR_INVALID_DATA)
	equal("after", [body.settings_to_json(), body.movement_snapshot], before)


func test_damaged_snapshots_are_told_once_and_change_nothing() -> void:
	await alone()
	expect_message("movement_snapshot refused what it was given")
	ground()
	stand()
	await tick(5)
	var old: PackedByteArray = body.movement_snapshot
	drive(Vector3.RIGHT)
	await tick(5)
	var before: PackedByteArray = body.movement_snapshot
	for index in old.size():
		var damaged := old.duplicate()
		damaged[index] ^= 0x10
		body.movement_snapshot = damaged
		equal("result", body.snapshot_from_bytes(old.slice(0, index)), ERR_INVALID_DATA)
	equal("after", body.movement_snapshot, before)


## JSON has no checksum, so it reaches the tick with whatever values pass the checks.
func test_a_body_survives_any_state_that_it_accepts() -> void:
	build("platforms")
	for number in 30:
		play(number, true)
	var clean: Dictionary = JSON.parse_string(body.snapshot_to_json())
	var random := RandomNumberGenerator.new()
	random.seed = 7
	var vector := func(size: float) -> Array:
		var way := Vector3(random.randfn(), random.randfn(), random.randfn()).normalized() * size
		return [way.x, way.y, way.z]
	for i in 300:
		var state := clean.duplicate(true)
		var sizes := [0.0, 1e-20, 1.0, 1e3, 9e8]
		for key: String in ["position", "velocity", "real_velocity", "platform_velocity"]:
			if random.randf() < 0.4:
				state[key] = vector.call(sizes[random.randi() % 5])
		state.target_up = vector.call(1.0)
		state.floor.normal = vector.call(1.0)
		state.floor.point = vector.call(sizes[random.randi() % 5])
		state.floor.slip = sizes[random.randi() % 5] * signf(random.randfn())
		state.pull = sizes[random.randi() % 5] * signf(random.randfn())
		equal("result", body.snapshot_from_json(JSON.stringify(state)), OK)
		for number in 3:
			play(number, true)
		expect("finite", body.global_transform.is_finite() and body.velocity.is_finite())

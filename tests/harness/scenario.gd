extends "level.gd"
## The fixture that every scenario extends: time, characters and measurements. See tests/README.md.

signal ticked
signal frame_drawn
signal left_alone

const Geometry := preload("geometry.gd")
const SecondProcess := preload("second_process.gd")

const RADIUS := 0.4
const HEIGHT := 1.8
## `stand` leaves this much air under the feet.
const STAND_GAP := 0.02

const UPRIGHT := Transform3D.IDENTITY
const SIDEWAYS := Transform3D(Vector3.UP, Vector3.LEFT, Vector3.BACK, Vector3(3, -2, 5))
const UPSIDE_DOWN := Transform3D(Vector3.RIGHT, Vector3.DOWN, Vector3.FORWARD, Vector3(-4, 6, 1))
const ASKEW := Transform3D(
	Vector3(2, 3, 6) / 7.0, Vector3(3, -6, 2) / 7.0, Vector3(6, 2, -3) / 7.0, Vector3(11, -7, 13)
)
const FRAMES := [UPRIGHT, SIDEWAYS, UPSIDE_DOWN, ASKEW]

## The first character spawned, and the one measured unless another is named. It is untyped
## because a variable typed CharacterBody3D would call Godot's `is_on_floor`, not ours.
var body: Variant
## A test that is still running after this many ticks has hung.
var tick_limit := 20_000
## The length of a tick in seconds.
var dt: float:
	get:
		return Engine.time_scale / Engine.physics_ticks_per_second

var _characters := []
var _is_alone := false
var _wants_to_be_alone := false


## Resumes `count` physics ticks later, when bodies and cameras have moved.
func tick(count := 1) -> void:
	for i in count:
		await ticked
		for character: Variant in _characters:
			if is_instance_valid(character):
				if not (character.transform.is_finite() and character.velocity.is_finite()):
					fail("%s is not finite" % character.name)


func seconds(duration: float) -> void:
	await tick(roundi(duration / dt))


## Ticks until `condition.call()` is true. Returns the ticks taken; at `limit` the test fails.
func until(label: String, condition: Callable, limit := 600) -> int:
	for taken in limit:
		if condition.call():
			expect(label, true)
			return taken
		await tick()
	expect("%s within %d ticks" % [label, limit], condition.call())
	return limit


## Resumes `count` drawn frames later, after every `_process`.
func frames(count := 1) -> void:
	for i in count:
		await frame_drawn


## Await this first in a test that changes anything engine-wide. It resumes when no other test is
## running. With `in_root_viewport` the stage is in the game's window, and receives real input.
func alone(in_root_viewport := false) -> void:
	if not _is_alone:
		_wants_to_be_alone = true
		await left_alone
	if in_root_viewport:
		stage.reparent(get_tree().root)


## Declares that this test logs exactly `count` errors or warnings that contain `substring`.
func expect_message(substring: String, count := 1) -> void:
	if not _is_alone:
		fail("expect_message is not in the test's own text: begin the test with `await alone()`")
		return
	_check_count += 1
	print("@expect %d %s" % [count, substring])


## Every combination of the lists' values, for a sweep.
static func combine(a: Array, b: Array, c := [], d := []) -> Array:
	var cases := [[]]
	for values: Array in [a, b, c, d].filter(func(list): return not list.is_empty()):
		var longer := []
		for case: Array in cases:
			longer.append_array(values.map(func(value): return case + [value]))
		cases = longer
	return cases


func on_jolt() -> bool:
	return ProjectSettings.get_setting("physics/3d/physics_engine") == "Jolt Physics"


## Compiles GDScript source, for the property `script`.
func script_from(source: String) -> GDScript:
	var compiled := GDScript.new()
	compiled.source_code = source
	if compiled.reload() != OK:
		fail("the script does not compile")
	return compiled


## A character with its origin at `at`. `options` are its properties, and also: `script` (or an
## inner class), `shape` (null for none), `shape_offset`, and `profile`, a dictionary of
## properties for a new GravityMovementProfile.
func spawn(at := Vector3.ZERO, up := Vector3.UP, options := {}) -> Variant:
	var character: Variant = ClassDB.instantiate(&"GravityCharacterBody3D")
	if options.has("script"):
		character.set_script(options.script)
	var shape: Shape3D = options.get("shape", capsule_shape(RADIUS, HEIGHT))
	if shape:
		_add_shape(character, shape).position = options.get("shape_offset", Vector3.ZERO)
	if options.has("profile"):
		var profile: Resource = ClassDB.instantiate(&"GravityMovementProfile")
		character.movement_profile = configure(profile, options.profile)
	var properties := options.duplicate()
	for key: String in ["script", "shape", "shape_offset", "profile"]:
		properties.erase(key)
	configure(character, properties)
	_characters.append(character)
	if not is_instance_valid(body):
		body = character
	return place(character, Transform3D(upright(up), at))


## As `spawn`, with the feet just above `spot`.
func stand(spot := Vector3.ZERO, up := Vector3.UP, options := {}) -> Variant:
	var depth := Geometry.depth(options.get("shape", capsule_shape(RADIUS, HEIGHT)))
	var offset: Vector3 = options.get("shape_offset", Vector3.ZERO)
	return spawn(spot + up.normalized() * (depth - offset.y + STAND_GAP), up, options)


## Sets `move_intent`.
func drive(direction: Vector3, who: Variant = body) -> void:
	who.move_intent = to_world(direction)


## Turns a direction or velocity from level space to world space. For a point, `frame * point`.
func to_world(direction: Vector3) -> Vector3:
	return frame.basis * direction


func to_level(direction: Vector3) -> Vector3:
	return frame.basis.inverse() * direction


## The origin of any Node3D.
func pos(who: Variant = body) -> Vector3:
	return frame.affine_inverse() * who.global_position


func vel(who: Variant = body) -> Vector3:
	return to_level(who.velocity)


## The node's own +Y.
func up_of(who: Variant = body) -> Vector3:
	return to_level(who.global_basis.y).normalized()


## The node's own -Z.
func facing(who: Variant = body) -> Vector3:
	return to_level(-who.global_basis.z).normalized()


## The bottom of the shape, on its axis.
func feet(who: Variant = body) -> Vector3:
	var collider := collider_of(who)
	return pos(collider) - up_of(who) * Geometry.depth(collider.shape)


## The degrees between the node's own +Y and `from`.
func lean(from := Vector3.UP, who: Variant = body) -> float:
	return rad_to_deg(up_of(who).angle_to(from))


## The gap between the character and the level; negative is inside. It is exact for a capsule or
## sphere among boxes, balls and cylinders. Otherwise the engine measures it, up to 0.25 m.
func clearance(who: Variant = body) -> float:
	var others := []
	for other: Variant in _colliders:
		if is_instance_valid(other) and other.is_inside_tree() and not other.disabled:
			others.append(other)
	return Geometry.gap(collider_of(who), others)


func collider_of(who: Variant = body) -> CollisionShape3D:
	return who.find_children("*", "CollisionShape3D", false, false).front()


## Starts another Godot, which runs one method of this file on a fresh fixture. The method may
## await and check. Arguments and result are plain data. An `fps` of 0 runs in real time.
func call_in_second_process(method: String, arguments := [], fps := 60) -> SecondProcess:
	var process := SecondProcess.new()
	add_child(process)
	process.start_call(get_script().resource_path, method, arguments, fps)
	return process


## Returns the result of such a call in a Godot whose physics has a thread of its own. Godot now
## and then freezes with that setting (godotengine/godot#120941), so a frozen run is made again,
## twice at most.
func call_with_physics_thread(method: String, arguments := []) -> Variant:
	for attempt in 3:
		OS.set_environment("GODOT_EDITOR_CUSTOM_FEATURES", "physics_thread")
		var process := call_in_second_process(method, arguments)
		OS.unset_environment("GODOT_EDITOR_CUSTOM_FEATURES")
		if not process.freezes():
			return process.result()
		print("Godot froze in ", method)
		process.free()
	fail("Godot froze three times")
	return null


## Starts another headless Godot on this project, with any further command-line arguments.
func start_godot(arguments: Array) -> SecondProcess:
	var process := SecondProcess.new()
	add_child(process)
	process.start(arguments)
	return process

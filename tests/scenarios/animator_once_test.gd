extends "moves_fixture.gd"
## `play_once()`, root motion and motion clips, on an AnimationPlayer and on a tree.

const Models := preload("../harness/models.gd")
const MIXERS := [false, true]
const CLIPS := {
	idle = {},
	running = {leg = Vector3.BACK},
	jumping = {length = 1.0, leg = Vector3.UP},
	freefall = {},
	dead = {},
	wave = {length = 1.0, leg = Vector3.RIGHT, chest = Vector3.RIGHT, is_state = false},
	lunge = {length = 0.5, root = Vector3.FORWARD * 2.0, chest = Vector3.UP},
	vault =
	{
		length = 0.5,
		root = Vector3(0, 1.5, -2),
		turn = PI / 2.0,
		chest = Vector3.UP,
		is_state = false
	},
}

var model: Node3D
var animator: GravityAnimator
var calls := 0


func _dress(by_tree: bool, properties := {}, clips := CLIPS) -> void:
	ground()
	stand()
	model = Models.puppet(clips, by_tree)
	body.add_child(model)
	animator = configure(GravityAnimator.new(), properties)
	body.add_child(animator)
	await tick(10)


func _joint(joint: String) -> Vector3:
	return model.get_node("Root/Hips/" + joint).position


func _give(properties: Dictionary) -> void:
	body.add_ability(
		configure(GravityAbility.new(), properties.merged({ability_name = "move", action = "move"}))
	)


func sweep_plays_once_and_goes_back() -> Array:
	return combine(MIXERS, [false, true])


func test_plays_once_and_goes_back(by_tree: bool, upper_body: bool) -> void:
	await _dress(by_tree)
	var heard := record(animator, ["clip_finished"])
	drive(Vector3.FORWARD)
	animator.play_once(&"wave", upper_body)
	await seconds(0.5)
	near("the chest", _joint("Chest").x, 0.5, 0.05)
	near("the leg", _joint("Leg").x, 0.0 if upper_body else 0.5, 0.05)
	equal("the leg runs", _joint("Leg").z > 0.1, upper_body)
	animator.play_once(&"wave", upper_body)
	await seconds(0.3)
	near("from its start again", _joint("Chest").x, 0.3, 0.05)
	await seconds(0.65)
	equal("signals before its end", heard.count("clip_finished"), 0)
	await seconds(0.1)
	equal("signals", heard.all("clip_finished"), [[&"wave"]])
	await seconds(0.4)
	near("the leg runs again", _joint("Leg").x, 0.0, 0.001)


func sweep_a_clip_makes_each_call_once() -> Array:
	return combine(MIXERS, [false, true])


func test_a_clip_makes_each_call_once(by_tree: bool, upper_body: bool) -> void:
	await _dress(by_tree)
	var mixer: AnimationMixer = model.get_node("Mixer")
	var wave := mixer.get_animation("wave")
	var track := wave.add_track(Animation.TYPE_METHOD)
	wave.track_set_path(track, model.get_path_to(self))
	for time: float in [0.05, 0.5, 1.0]:
		wave.track_insert_key(track, time, {method = &"_count", args = []})
	mixer.clear_caches()
	animator.play_once(&"wave", upper_body)
	await seconds(1.5)
	equal("calls", calls, 3)
	equal("nodes that are left", mixer.get_child_count(true), 0)


func _count() -> void:
	calls += 1


func sweep_the_next_clip_may_be_played_from_the_signal_and_death_cuts_it() -> Array:
	return MIXERS


func test_the_next_clip_may_be_played_from_the_signal_and_death_cuts_it(by_tree: bool) -> void:
	await _dress(by_tree)
	var heard := record(animator, ["clip_finished"])
	animator.clip_finished.connect(func(_clip: StringName) -> void: animator.play_once(&"wave"))
	animator.play_once(&"lunge")
	await seconds(1.0)
	near("the second clip", _joint("Chest").x, 0.5, 0.07)
	body.start_ability(&"dead")
	await seconds(1.0)
	equal("signals", heard.all("clip_finished"), [[&"lunge"]])


func test_a_clip_that_is_not_there_is_named_once() -> void:
	expect_message('play_once() was given "wav", but there is no such animation', 1)
	expect_message('has the Motion Clip "leap", but there is no such animation', 1)
	expect_message("tilt_to_slope was given", 1)
	await _dress(false)
	_give({motion_clip = "leap"})
	for i in 2:
		animator.play_once(&"wav")
		animator.tilt_to_slope = NAN
		tap(&"move")
		await tick(3)
		expect("it has ended", not body.is_ability_active(&"move"))


func test_a_motion_clip_says_what_it_lacks() -> void:
	expect_message("has no Root Motion Track", 1)
	expect_message("has no GravityAnimator", 1)
	await _dress(false)
	model.get_node("Mixer").root_motion_track = ^""
	_give({motion_clip = "lunge"})
	tap(&"move")
	await tick(3)
	animator.free()
	for i in 2:
		tap(&"move")
		await tick(3)
	near("it has not moved", feet(), Vector3.ZERO, 0.02)


func sweep_a_second_jump_plays_its_clip_again() -> Array:
	return MIXERS


func test_a_second_jump_plays_its_clip_again(by_tree: bool) -> void:
	await _dress(by_tree, {blend_time = 0.0})
	body.add_ability(ability("double_jump"))
	for i in 2:
		body.request_jump()
		await seconds(0.3)
		near("the clip's time", _joint("Leg").y, 0.3, 0.05)


func sweep_follows_a_motion_clip() -> Array:
	return combine(MIXERS, [UPRIGHT, ASKEW], [1.0, 0.5])


func test_follows_a_motion_clip(by_tree: bool, at: Transform3D, size: float) -> void:
	frame = at
	await _dress(by_tree)
	model.scale = Vector3.ONE * size
	_give({motion_clip = "vault"})
	var start := pos()
	tap(&"move")
	await tick(20)
	near("the clip shows", _joint("Chest").y, 20.0 / 30.0, 0.08)
	equal("the model stays on the body", model.get_node("Root").position, Vector3.ZERO)
	await until("it ends", func() -> bool: return not body.is_ability_active(&"move"))
	near("travel", pos() - start, Vector3(0, 1.5, -2) * size, 0.005)
	near("facing", facing(), Vector3.LEFT, 0.001)
	await seconds(1.0)
	near("it drops straight down", pos() - start, Vector3(0, 0, -2) * size, 0.02)


func test_a_motion_clip_of_a_bone_goes_by_the_skeleton_s_axes_and_scale() -> void:
	await _dress(false)
	var skeleton: Skeleton3D = configure(Skeleton3D.new(), {name = "Bones", motion_scale = 0.5})
	skeleton.add_bone("Root")
	skeleton.rotation.y = PI
	model.add_child(skeleton)
	var mixer: AnimationPlayer = model.get_node("Mixer")
	mixer.get_animation("lunge").track_set_path(0, "Bones:Root")
	mixer.root_motion_track = "Bones:Root"
	_give({motion_clip = "lunge"})
	tap(&"move")
	await seconds(1.0)
	near("travel", feet(), Vector3.BACK, 0.02)


func test_a_level_motion_clip_takes_a_slope_and_replays() -> void:
	await _dress(false, {tilt_to_slope = 1.0})
	ramp(Vector3(0.5, 0, 0), 25.0)
	body.rotation.y = -PI / 2.0
	_give({motion_clip = "lunge", reported_state = "lunge"})
	var act := func(i: int) -> void: body.set_ability_action(&"move", i == 5)
	equal("states", await check_replay(60, act), [&"idle", &"lunge"])
	near("level travel", pos().x, 2.0, 0.22)


func sweep_root_motion_moves_a_clip_that_is_played_once() -> Array:
	return MIXERS


func test_root_motion_moves_a_clip_that_is_played_once(by_tree: bool) -> void:
	await _dress(by_tree, {root_motion = true, blend_time = 0.0})
	animator.play_once(&"lunge")
	await seconds(1.0)
	near("travel", feet(), Vector3.FORWARD * 2.0, 0.1)
	body.velocity = Vector3.RIGHT * 10.0
	await tick(3)
	at_least("a standing body can be shoved", pos().x, 0.3)


func sweep_root_motion_yields() -> Array:
	return combine(MIXERS, ["to a dash", "to a stun", "in place"])


func test_root_motion_yields(by_tree: bool, to: String) -> void:
	var run := {root = Vector3.FORWARD * (0.05 if to == "in place" else 3.0)}
	await _dress(
		by_tree, {root_motion = true}, {idle = {}, freefall = {}, running = run, sprinting = run}
	)
	body.add_ability(ability("dash"))
	drive(Vector3.FORWARD)
	await seconds(0.5)
	near("before", vel().z, -5.0 if to == "in place" else -3.0, 0.01)
	if to == "to a dash":
		tap(&"dash")
	body.set_ability_label(&"rooted", to == "to a stun")
	await tick(8)
	near("after", vel().z, {"to a dash": -18.0, "to a stun": 0.0, "in place": -5.0}[to], 0.01)

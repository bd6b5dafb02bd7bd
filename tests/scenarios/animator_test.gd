extends "player_fixture.gd"
## GravityAnimator, and AnimationTrees that follow a body without it.

const STATES := ["idle", "running", "jumping", "freefall"]
const JOURNEY := [&"idle", &"running", &"jumping", &"freefall", &"idle"]

var clips: AnimationPlayer
var model: Node3D


## A body on the ground, with a model that has one-second clips of these names.
func _figure(names: Array) -> void:
	ground()
	stand()
	model = Node3D.new()
	clips = AnimationPlayer.new()
	for full: String in names:
		var library := full.get_base_dir()
		if not clips.has_animation_library(library):
			clips.add_animation_library(library, AnimationLibrary.new())
		clips.get_animation_library(library).add_animation(full.get_file(), Animation.new())
	model.add_child(clips)
	body.add_child(model)
	await tick(10)


func _animator(properties := {}) -> GravityAnimator:
	var animator: GravityAnimator = configure(GravityAnimator.new(), properties)
	body.add_child(animator)
	return animator


func _clip(clip: String) -> AnimationNodeAnimation:
	return configure(AnimationNodeAnimation.new(), {animation = clip})


func _machine(by_expression := false) -> AnimationNodeStateMachine:
	var machine := AnimationNodeStateMachine.new()
	for state: String in STATES:
		machine.add_node(state, _clip(state))
	for pair: Array in combine(["Start"] + STATES, STATES):
		var transition := AnimationNodeStateMachineTransition.new()
		if by_expression:
			transition.advance_mode = AnimationNodeStateMachineTransition.ADVANCE_MODE_AUTO
			transition.advance_expression = 'movement_state == "%s"' % pair[1]
		if pair[0] != pair[1]:
			machine.add_transition(pair[0], pair[1], transition)
	return machine


func _tree(root: AnimationRootNode) -> AnimationTree:
	var tree := AnimationTree.new()
	tree.tree_root = root
	tree.anim_player = clips.get_path()
	tree.advance_expression_base_node = body.get_path()
	body.add_child(tree)
	return tree


## Runs, jumps, and stops in the air. Returns each new thing that `showing` gave.
func _journey(showing: Callable) -> Array:
	var seen := []
	for i in 150:
		if i == 10:
			drive(Vector3.FORWARD)
		elif i == 40:
			body.request_jump()
		elif i == 75:
			drive(Vector3.ZERO)
			body.local_velocity *= Vector3.UP
		await tick()
		if i > 5 and (seen.is_empty() or seen[-1] != showing.call()):
			seen.append(showing.call())
	return seen


func sweep_tree_goes_idle_running_jumping_freefall_idle() -> Array:
	return combine([UPRIGHT, UPSIDE_DOWN], ["animator", "nested", "signal", "expressions"])


func test_tree_goes_idle_running_jumping_freefall_idle(at: Transform3D, by: String) -> void:
	frame = at
	await _figure(STATES)
	var root: AnimationRootNode = _machine(by == "expressions")
	if by == "nested":
		root = AnimationNodeBlendTree.new()
		root.add_node("Moves", _machine())
		root.connect_node("output", 0, "Moves")
	var playback: AnimationNodeStateMachinePlayback = _tree(root).get(
		"parameters/Moves/playback" if by == "nested" else "parameters/playback"
	)
	if by == "signal":
		playback.start(body.movement_state)
		body.movement_state_changed.connect(func(_from, to): playback.travel(to))
	elif by != "expressions":
		_animator()
	equal("states", await _journey(playback.get_current_node), JOURNEY)


func sweep_finds_clips_as_people_name_them() -> Array:
	return [
		[["Idle", "Armature|Run", "Jump", "Fall"], ["Crouch_Idle", "Armature|RunBack"]],
		[["mixamo/idle-loop", "mixamo/run-loop", "mixamo/jump", "mixamo/falling-idle"], []],
		[["Idle/mixamo_com", "Jog/mixamo_com", "Jump/mixamo_com", "Air/mixamo_com"], []],
		[
			["Idle_A", "Running_A", "Jump_Start", "Jump_Idle", "Jump_Land"],
			["Sit_Idle", "Fall_Down"]
		],
		[["HeroIdle", "HeroRun01", "HeroJump", "HeroFall"], ["HeroSwimIdle", "HeroRunLeft"]],
	]


func test_finds_clips_as_people_name_them(wanted: Array, decoys: Array) -> void:
	await _figure(decoys + wanted)
	_animator()
	var seen := await _journey(func(): return String(clips.assigned_animation))
	equal("clips", seen, wanted + [wanted[0]])


func test_mapping_chooses_and_a_missing_clip_warns_once() -> void:
	expect_message('no animation for "sprinting", so "Gallop" plays instead', 1)
	await _figure(["Idle", "Run", "Gallop"])
	_animator().state_animations[&"running"] = &"Gallop"
	drive(Vector3.FORWARD)
	for i in 4:
		body.set_ability_action(&"sprint", i % 2 == 1)
		await tick(20)
		equal("clip", clips.current_animation, "Gallop")
		near("rate", clips.speed_scale, 8.0 / 5.0 if i % 2 == 1 else 1.0, 0.01)


func test_mapping_to_no_such_clip_says_what_there_is() -> void:
	expect_message("Choose one of: Idle", 1)
	await _figure(["Idle"])
	_animator().state_animations[&"idle"] = &"Rest"
	await tick(5)
	equal("clip", clips.current_animation, "Idle")


func test_rate_follows_speed_and_a_clip_that_ends_starts_again() -> void:
	await _figure(["Idle", "Walk", "Run"])
	_animator().state_speeds.assign({&"running": 2.5, &"walking": 2.0})
	for gait: Array in [[0.2, "Walk", 0.5], [0.8, "Run", 1.6]]:
		drive(Vector3.FORWARD * gait[0])
		await seconds(2.4)
		equal("clip", clips.current_animation, gait[1])
		near("rate", clips.speed_scale, gait[2], 0.01)


func sweep_crouches_on_the_spot() -> Array:
	return [[["Crouch_Walk"], 0.0], [["Crouch_Idle", "Crouch_Walk"], 1.0]]


func test_crouches_on_the_spot(names: Array, rate: float) -> void:
	await _figure(["Idle"] + names)
	model.add_child(configure(Node3D.new(), {name = "Hips"}))
	for clip: String in ["Idle"] + names:
		var poses := clips.get_animation(clip)
		poses.track_set_path(poses.add_track(Animation.TYPE_POSITION_3D), "Hips")
		poses.position_track_insert_key(0, 0.0, Vector3.UP * (1.0 if clip == "Idle" else 0.5))
	clips.clear_caches()
	_animator()
	await tick(20)
	body.set_ability_action(&"crouch", true)
	await seconds(0.5)
	equal("clip", clips.current_animation, names[0])
	equal("rate", clips.speed_scale, rate)
	near("hips", model.get_node("Hips").position.y, 0.5, 0.001)


func sweep_feeds_speed_to_a_blend_space() -> Array:
	return [[10.0, 3.0], [1.0, 0.6]]


func test_feeds_speed_to_a_blend_space(most: float, wanted: float) -> void:
	frame = SIDEWAYS
	await _figure(STATES)
	var space := AnimationNodeBlendSpace1D.new()
	space.max_space = most
	space.add_blend_point(_clip("idle"), 0.0)
	space.add_blend_point(_clip("running"), most)
	var machine := _machine()
	machine.replace_node("running", space)
	var tree := _tree(machine)
	_animator()
	drive(Vector3.FORWARD * 0.6)
	await seconds(0.5)
	near("blend position", tree.get("parameters/running/blend_position"), wanted, 0.01)


func sweep_root_motion_sets_the_speed() -> Array:
	return combine([UPRIGHT, ASKEW], [false, true])


func test_root_motion_sets_the_speed(at: Transform3D, by_tree_and_bone: bool) -> void:
	frame = at
	await _figure(STATES)
	var skeleton: Skeleton3D = configure(Skeleton3D.new(), {name = "Root"})
	skeleton.add_bone("Hips")
	model.add_child(skeleton)
	var track := "Root:Hips" if by_tree_and_bone else "Root"
	# As an imported model does, it faces +Z and is turned round.
	model.rotation.y = PI
	var run := clips.get_animation("running")
	run.loop_mode = Animation.LOOP_LINEAR
	run.track_set_path(run.add_track(Animation.TYPE_POSITION_3D), track)
	run.position_track_insert_key(0, 0.0, Vector3.ZERO)
	run.position_track_insert_key(0, 1.0, Vector3.BACK * 2.0)
	var mixer: AnimationMixer = clips
	if by_tree_and_bone:
		mixer = _tree(_machine())
	mixer.root_motion_track = track
	mixer.clear_caches()
	var animator := _animator({root_motion = true})
	drive(Vector3.RIGHT)
	await seconds(1.0)
	var start := pos()
	await seconds(2.0)
	near("two seconds of it", pos() - start, Vector3.RIGHT * 4.0, 0.02)
	animator.free()
	await seconds(0.5)
	near("without the animator", vel(), Vector3.RIGHT * 5.0, 0.01)


func test_freed_mixer_and_missing_body_warn_once() -> void:
	expect_message("It has nothing to animate", 1)
	expect_message("It has no body to follow", 1)
	await _figure(["Idle"])
	var animator := _animator({mixer = clips})
	await tick(5)
	model.free()
	await tick(5)
	equal("mixer", animator.mixer, null)
	animator.reparent(stage)
	await tick(5)


func test_a_hidden_model_that_is_animated_in_place_of_a_shown_one_warns_once() -> void:
	expect_message('"Figure/AnimationPlayer", which is hidden', 1)
	await _figure(["Idle"])
	var figure: Node3D = load(FIGURE).instantiate()
	figure.hide()
	body.add_child(figure)
	body.move_child(figure, 0)
	var animator := _animator()
	await tick(5)
	animator.mixer = clips
	await tick(5)
	equal("clip", clips.current_animation, "Idle")


func test_a_tree_with_nothing_to_drive_warns_once() -> void:
	expect_message("has nothing to drive", 1)
	await _figure(STATES)
	_tree(_clip("idle"))
	_animator()
	await tick(5)


func test_player_scene_has_a_clip_for_every_step_of_a_journey() -> void:
	ground()
	add_player()
	input.enabled = false
	clips = body.get_node("Figure/AnimationPlayer")
	var seen := await _journey(func(): return String(clips.assigned_animation))
	equal("clips", seen, ["idle", "walk", "run", "jump", "fall", "land", "idle"])


func test_mappings_take_plain_dictionaries() -> void:
	await _figure(["Idle", "Run", "Gallop"])
	var animator: GravityAnimator = _animator()
	animator.state_animations = {"running": "Gallop"}
	animator.set(&"state_speeds", {running = 4})
	drive(Vector3.FORWARD)
	await tick(30)
	equal("clip", clips.current_animation, "Gallop")
	near("rate", clips.speed_scale, 5.0 / 4.0, 0.01)


func sweep_player_that_a_script_halts_stays_so_until_the_next_state() -> Array:
	return ["stop", "pause"]


func test_player_that_a_script_halts_stays_so_until_the_next_state(method: String) -> void:
	await _figure(["Idle", "Run"])
	_animator()
	await tick(10)
	clips.call(method)
	await tick(10)
	expect("halted", not clips.is_playing())
	drive(Vector3.FORWARD)
	await tick(30)
	equal("clip", clips.current_animation, "Run")

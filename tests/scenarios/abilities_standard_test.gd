extends "res://tests/harness/scenario.gd"
## Each standard ability that needs no marked place, with its states and signals in order.

const GRAVITY := 9.8
const SIGNALS := [
	"ability_started",
	"ability_stopped",
	"ability_suspended",
	"ability_resumed",
	"jumped",
	"movement_state_changed",
]
const MARKS := ["+", "-", "<", ">", "jumped", "="]

var _heard: Recorder


func sweep_running_and_turning() -> Array:
	return FRAMES


func test_running_and_turning(at: Transform3D) -> void:
	await _begin(at)
	drive(Vector3(0.3, 0.4, 0))
	await seconds(0.1)
	near("turned in 0.1 s", rad_to_deg(facing().angle_to(Vector3.FORWARD)), 72.0, 0.1)
	near("half a stick, laid level", vel(), Vector3.RIGHT * 2.5, 0.01)
	drive(Vector3.LEFT)
	await seconds(0.5)
	near("velocity", vel(), Vector3.LEFT * 5.0, 0.01)
	near("facing", facing(), Vector3.LEFT, 0.001)
	drive(Vector3.ZERO)
	await seconds(0.1)
	equal("stopped", body.velocity, Vector3.ZERO)
	equal("story", _story(), "=running =idle")


func test_face_modes_and_a_live_profile() -> void:
	await _begin(ASKEW, {face_mode = GravityMovementProfile.FACE_LOOK})
	body.look_intent = to_world(Vector3(0, -1, 1))
	drive(Vector3.RIGHT)
	await seconds(0.5)
	near("strafes", facing(), Vector3.BACK, 0.001)
	body.movement_profile.face_mode = GravityMovementProfile.FACE_NONE
	body.movement_profile.walk_speed = 4.5
	body.look_intent = to_world(Vector3.LEFT)
	await tick()
	near("keeps its facing", facing(), Vector3.BACK, 0.001)
	near("the new speed", vel().x, 4.5, 0.01)


func sweep_jumping_and_freefall() -> Array:
	return FRAMES


func test_jumping_and_freefall(at: Transform3D) -> void:
	await _begin(at)
	body.request_jump()
	near("height", await _peak(), 1.2, 0.005)
	equal(
		"story",
		_story(),
		"-running +jumping jumped =jumping -jumping +freefall =freefall =idle -freefall +running"
	)
	body.set_ability_action(&"jump", true)
	near("held", await _peak(), 1.2, 0.005)
	body.set_ability_action(&"jump", false)
	body.set_ability_action(&"jump", true)
	body.set_ability_action(&"jump", false)
	near("a tap, at half the speed", await _peak(), 0.3, 0.005)


func test_a_jump_in_weak_gravity_leaves_at_the_least_speed() -> void:
	await _begin(ASKEW)
	body.gravity_scale = 0.1
	body.request_jump()
	await tick()
	near("speed", vel().y, 2.0 - 0.1 * GRAVITY * dt, 0.001)


func test_a_fall_reaches_its_top_speed() -> void:
	frame = ASKEW
	spawn(Vector3.ZERO, Vector3.UP, {profile = {max_fall_speed = 7.0}})
	await seconds(1.0)
	near("velocity", vel(), Vector3.DOWN * 7.0, 0.001)


func sweep_coyote_time_is_right_to_the_tick() -> Array:
	return [30, 60, 120]


func test_coyote_time_is_right_to_the_tick(rate: int) -> void:
	await alone()
	Engine.physics_ticks_per_second = rate
	frame = ASKEW
	var floor_body: Node = ground()
	var in_time: Variant = stand(Vector3.LEFT)
	var late: Variant = stand(Vector3.RIGHT)
	await seconds(0.3)
	floor_body.free()
	await until("the floor has gone", func(): return not body.gravity_mover.is_on_floor())
	await tick(rate / 10 - 1)
	in_time.request_jump()
	await tick()
	late.request_jump()
	await tick()
	equal("0.1 s after", in_time.movement_state, &"jumping")
	equal("a tick later", late.movement_state, &"freefall")


func sweep_the_jump_buffer_is_right_to_the_tick() -> Array:
	return [30, 60, 120]


func test_the_jump_buffer_is_right_to_the_tick(rate: int) -> void:
	await alone()
	Engine.physics_ticks_per_second = rate
	frame = ASKEW
	ground()
	var trial: Variant = stand(Vector3.UP * 2.0)
	var fall := await until("it lands", trial.gravity_mover.is_on_floor)
	var in_time: Variant = stand(Vector3(2, 2, 0))
	var early: Variant = stand(Vector3(-2, 2, 0))
	await tick(fall - rate / 10 - 1)
	early.request_jump()
	await tick()
	in_time.request_jump()
	await tick(rate / 10)
	expect(
		"both have just landed",
		in_time.gravity_mover.is_on_floor() and early.gravity_mover.is_on_floor()
	)
	await tick()
	equal("0.1 s before", in_time.movement_state, &"jumping")
	equal("a tick earlier", early.movement_state, &"idle")


func test_a_launch_is_not_steered_or_braked_while_control_is_locked() -> void:
	await _begin(ASKEW)
	drive(Vector3.LEFT)
	body.apply_launch(to_world(Vector3(6, 1, 0)), 0.5)
	body.request_jump()
	await tick()
	expect("it has left the floor", not body.gravity_mover.is_on_floor())
	await tick(29)
	near("speed after 0.5 s", vel().x, 6.0, 0.01)
	await tick()
	near("then it is steered", vel().x, 5.0, 0.01)
	equal("jumps", _heard.count("jumped"), 0)


func sweep_floating() -> Array:
	return [{gravity_scale = 0.0}, {motion_mode = CharacterBody3D.MOTION_MODE_FLOATING}]


func test_floating(options: Dictionary) -> void:
	frame = ASKEW
	spawn(Vector3.ZERO, Vector3.UP, options)
	await tick()
	var view := frame.basis * Basis(Vector3.RIGHT, PI / 6.0)
	body.set_move_input(Vector2.UP, view)
	await seconds(1.0)
	near("flies where the view looks", body.velocity, -view.z * 5.0, 0.01)
	drive(Vector3.ZERO)
	await seconds(1.0)
	near("keeps its momentum", body.velocity, -view.z * 5.0, 0.01)
	equal("state", body.movement_state, &"floating")


func sweep_sprinting_and_crouching() -> Array:
	return FRAMES


func test_sprinting_and_crouching(at: Transform3D) -> void:
	await _begin(at)
	drive(Vector3.RIGHT)
	body.set_ability_action(&"sprint", true)
	await seconds(0.3)
	near("sprint", vel().x, 8.0, 0.01)
	body.set_ability_action(&"crouch", true)
	await seconds(0.3)
	near("crouch", vel().x, 2.5, 0.01)
	body.set_ability_action(&"crouch", false)
	await tick()
	body.set_ability_action(&"sprint", false)
	await tick()
	equal(
		"story",
		_story(),
		(
			"+sprinting =sprinting +crouching <sprinting =crouching -crouching >sprinting "
			+ "=sprinting -sprinting =running"
		)
	)


func sweep_crouching_stands_only_with_headroom() -> Array:
	return FRAMES


func test_crouching_stands_only_with_headroom(at: Transform3D) -> void:
	await _begin(at)
	block(Vector3(1, 1.15, -5), Vector3(4, 3, 5))
	drive(Vector3.RIGHT)
	await seconds(0.5)
	at_most("standing, it is stopped", pos().x, 1.0)
	body.set_ability_action(&"crouch", true)
	await until("it gets under", func(): return pos().x > 2.0)
	body.set_ability_action(&"crouch", false)
	body.request_jump()
	await until("it stands", func(): return body.movement_state != &"crouching")
	between("once clear of the roof", pos().x, 4.3, 4.5)
	equal("jumps", _heard.count("jumped"), 0)


func test_crouching_can_toggle() -> void:
	await _begin(ASKEW, {crouch_toggles = true})
	for wanted: StringName in [&"crouching", &"idle"]:
		body.set_ability_action(&"crouch", true)
		body.set_ability_action(&"crouch", false)
		await tick(5)
		equal("state", body.movement_state, wanted)


func sweep_slipping() -> Array:
	return combine(FRAMES, [35.0, 60.0])


func test_slipping(at: Transform3D, degrees: float) -> void:
	frame = at
	ground()
	ramp(Vector3.ZERO, degrees)
	var slope := deg_to_rad(degrees)
	var spot := Vector3(cos(slope), sin(slope), 0) * 3.0
	stand(spot + Vector3.UP * RADIUS / cos(slope), Vector3.UP, {floor_slide_angle = PI / 6.0})
	_heard = record(body, ["movement_state_changed"])
	await seconds(3.0)
	equal("story", _story().replace("=running ", ""), "=freefall =slipping =idle")
	at_most("at the foot", feet().y, 0.1)


func test_with_slipping_off_it_stands_on_any_floor() -> void:
	frame = ASKEW
	ramp(Vector3.ZERO, 35.0)
	var flags := _all() & ~GravityMovementProfile.ABILITY_SLIPPING
	var options := {floor_slide_angle = PI / 6.0, profile = {standard_abilities = flags}}
	stand(Vector3(3, 2.3, 0), Vector3.UP, options)
	await seconds(0.5)
	var start := pos()
	await seconds(1.0)
	near("place", pos(), start, 0.001)
	equal("state", body.movement_state, &"idle")


func sweep_falling_down_and_getting_up() -> Array:
	return FRAMES


func test_falling_down_and_getting_up(at: Transform3D) -> void:
	await _begin(at)
	var start := pos()
	drive(Vector3.RIGHT)
	expect("it starts", body.start_ability(&"falling_down"))
	body.request_jump()
	await tick(60)
	equal("after 1 s", body.movement_state, &"falling_down")
	await tick(36)
	equal("after 1.6 s", body.movement_state, &"getting_up")
	near("it has not moved", pos(), start, 0.001)
	await tick()
	equal(
		"story",
		_story(),
		(
			"-running -turning +falling_down =falling_down -falling_down +getting_up =getting_up "
			+ "-getting_up +running +turning =running"
		)
	)


func sweep_a_knock_over_the_limit_fells_it() -> Array:
	return [[7.5, false], [8.5, true]]


func test_a_knock_over_the_limit_fells_it(speed: float, fells: bool) -> void:
	frame = ASKEW
	ground()
	var options := {profile = {knockdown_speed = 8.0}}
	stand(Vector3.UP * speed * speed / (2.0 * GRAVITY), Vector3.UP, options)
	var struck: Variant = stand(Vector3.BACK * 5.0, Vector3.UP, options)
	await until("it lands", body.gravity_mover.is_on_floor)
	struck.apply_launch(to_world(Vector3.RIGHT * speed), 0.2)
	await tick()
	equal("by landing", body.is_ability_active(&"falling_down"), fells)
	equal("by a blow", struck.is_ability_active(&"falling_down"), fells)


func sweep_dead() -> Array:
	return FRAMES


func test_dead(at: Transform3D) -> void:
	await _begin(at)
	var start := pos()
	body.start_ability(&"dead")
	drive(Vector3.RIGHT)
	body.request_jump()
	body.set_ability_action(&"crouch", true)
	await seconds(0.5)
	near("it has not moved", pos(), start, 0.001)
	expect("it cannot fall down", not body.start_ability(&"falling_down"))
	body.stop_ability(&"dead")
	await tick()
	equal(
		"story",
		_story(),
		"-running -turning +dead =dead -dead +running +crouching +turning =crouching"
	)


func test_a_dead_body_still_aligns_to_zones() -> void:
	var up := Vector3(1, 1, 0).normalized()
	planet(Vector3.ZERO, 5.0)
	spawn(up * 9.0)
	body.start_ability(&"dead")
	await seconds(2.5)
	at_most("lean", lean(up), 0.5)
	expect(
		"on the ground, dead", body.gravity_mover.is_on_floor() and body.movement_state == &"dead"
	)


func test_rooted_stops_it_and_refuses_a_jump() -> void:
	await _begin(ASKEW)
	drive(Vector3.RIGHT)
	await seconds(0.2)
	body.set_ability_label(&"rooted", true, 0.5)
	body.request_jump()
	await seconds(0.5)
	equal("velocity", body.velocity, Vector3.ZERO)
	await tick()
	equal("story", _story(), "=running =idle =running")


func test_the_usual_mistakes_in_the_tick_boxes_are_warned_of() -> void:
	expect_message("The running ability is off")
	expect_message("falling_down is on without getting_up")
	var off := GravityMovementProfile.ABILITY_RUNNING | GravityMovementProfile.ABILITY_GETTING_UP
	await _begin(UPRIGHT, {standard_abilities = _all() & ~off})
	drive(Vector3.RIGHT)
	await tick(10)
	equal("it cannot walk", body.velocity, Vector3.ZERO)


func test_a_bad_number_in_the_profile_is_reported_once() -> void:
	expect_message("walk_speed is NaN")
	await _begin(UPRIGHT, {walk_speed = NAN})
	drive(Vector3.RIGHT)
	body.movement_profile.jump_height = 2.0
	await seconds(0.2)
	near("the default speed", vel().x, 5.0, 0.01)


func _all() -> int:
	return GravityMovementProfile.new().standard_abilities


func _begin(at: Transform3D, profile := {}) -> void:
	frame = at
	ground()
	stand(Vector3.ZERO, Vector3.UP, {profile = profile})
	await seconds(0.3)
	_heard = record(body, SIGNALS)


func _peak() -> float:
	var start := pos().y
	var top := start
	for i in 70:
		await tick()
		top = maxf(top, pos().y)
	return top - start


## The signals so far, each as its mark and its last argument.
func _story() -> String:
	var tell := func(event: Dictionary) -> String:
		return MARKS[SIGNALS.find(event.name)] + (event.args.back() if event.args else "")
	return " ".join(_heard.events.map(tell))

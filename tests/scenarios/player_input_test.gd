extends "player_fixture.gd"
## GravityPlayerInput and the touch controls, driven by real input events.

const JUMP_BUTTON := 0


func _rig(properties := {}) -> void:
	ground()
	stand()
	add_input(properties)
	add_camera()
	await tick(10)


func _define(action: StringName, event: InputEvent, properties: Dictionary) -> void:
	InputMap.add_action(action)
	InputMap.action_add_event(action, configure(event, properties))


func _speed_on_w() -> float:
	key(KEY_W)
	await seconds(0.3)
	key(KEY_W, false)
	return vel().length()


func test_usual_keys_work_and_leave_the_input_map_alone() -> void:
	await alone(true)
	var actions := InputMap.get_actions()
	await _rig()
	var ways := {KEY_W: Vector3.FORWARD, KEY_A: Vector3.LEFT, KEY_DOWN: Vector3.BACK}
	for code: Key in ways:
		key(code)
		await seconds(0.4)
		near(OS.get_keycode_string(code), vel(), ways[code] * 5.0, 0.01)
		key(code, false)
	key(KEY_D)
	var states := {KEY_SHIFT: &"sprinting", KEY_C: &"crouching", KEY_SPACE: &"jumping"}
	for code: Key in states:
		key(code)
		await tick(10)
		equal(OS.get_keycode_string(code), body.movement_state, states[code])
		key(code, false)
		await tick(10)
	equal("actions", InputMap.get_actions(), actions)


func test_stick_is_analog_and_has_a_deadzone() -> void:
	await alone(true)
	await _rig()
	for push: Array in [[0.15, 0.0], [0.6, 0.5], [1.0, 1.0]]:
		pad_axis(JOY_AXIS_LEFT_X, push[0], 3)
		await tick(2)
		near("intent at %s" % push[0], body.move_intent, Vector3.RIGHT * push[1], 0.001)


func test_the_projects_action_replaces_the_usual_keys() -> void:
	await alone(true)
	_define(&"onward", InputEventKey.new(), {physical_keycode = KEY_I})
	await _rig({action_forward = &"onward"})
	key(KEY_W)
	await tick(2)
	equal("W", body.move_intent, Vector3.ZERO)
	key(KEY_I)
	await tick(2)
	near("I", body.move_intent, Vector3.FORWARD, 0.001)
	equal("the action's events", InputMap.action_get_events(&"onward").size(), 1)


func sweep_tap_inside_one_tick_jumps() -> Array:
	return [false, true]


func test_tap_inside_one_tick_jumps(defined: bool) -> void:
	await alone(true)
	if defined:
		_define(&"jump", InputEventKey.new(), {physical_keycode = KEY_SPACE})
	await _rig()
	var heard := record(body, ["jumped"])
	key(KEY_SPACE)
	key(KEY_SPACE, false)
	await seconds(1.5)
	equal("jumps", heard.count("jumped"), 1)


func test_reads_a_custom_abilitys_action() -> void:
	await alone(true)
	_define(&"glow", InputEventKey.new(), {physical_keycode = KEY_G})
	await _rig()
	var settings := {
		ability_name = &"glowing", action = &"glow", input_mode = GravityAbility.INPUT_MODE_HOLD
	}
	body.add_ability(configure(GravityAbility.new(), settings))
	for down: bool in [true, false]:
		key(KEY_G, down)
		await tick(3)
		equal("active", body.is_ability_active(&"glowing"), down)


func test_ability_action_with_no_key_gives_one_warning() -> void:
	await alone(true)
	expect_message('the action "zip"', 1)
	await _rig()
	body.add_ability(configure(GravityAbility.new(), {ability_name = &"zipping", action = &"zip"}))
	await tick(10)


func sweep_split_screen_players_hear_only_their_device() -> Array:
	return [false, true]


func test_split_screen_players_hear_only_their_device(defined: bool) -> void:
	await alone(true)
	if defined:
		_define(
			&"move_right", InputEventJoypadMotion.new(), {axis = JOY_AXIS_LEFT_X, axis_value = 1}
		)
		_define(&"move_forward", InputEventKey.new(), {physical_keycode = KEY_W})
	ground()
	var players := []
	var views := []
	for device: int in [GravityPlayerInput.DEVICE_KEYBOARD, 0, 1]:
		players.append(stand(Vector3.RIGHT * 10.0 * device))
		add_input({device = device}, players[-1])
		views.append(add_camera({target = players[-1]}, place(SubViewport.new())))
	views[2].yaw = PI / 2.0
	await tick(10)
	key(KEY_W)
	pad_axis(JOY_AXIS_LEFT_X, 1.0, 1)
	pad_axis(JOY_AXIS_RIGHT_Y, 1.0, 0)
	pad_button(JOY_BUTTON_A, true, 0)
	await tick(10)
	near("keyboard", players[0].move_intent, Vector3.FORWARD, 0.001)
	equal("first pad", players[1].move_intent, Vector3.ZERO)
	near("second pad, by its own camera", players[2].move_intent, Vector3.FORWARD, 0.001)
	equal(
		"jumping",
		players.map(func(who): return not who.gravity_mover.is_on_floor()),
		[false, true, false]
	)
	equal("looking", views.map(func(view): return view.pitch < -0.5), [false, true, false])


func test_is_silent_without_authority() -> void:
	await alone(true)
	ground()
	stand()
	add_input()
	add_camera()
	body.set_multiplayer_authority(2)
	drive(Vector3.LEFT)
	key(KEY_W)
	key(KEY_SPACE)
	pad_axis(JOY_AXIS_RIGHT_X, 1.0)
	await seconds(0.5)
	near("it goes as its owner says", vel(), Vector3.LEFT * 5.0, 0.01)
	equal("yaw", camera.yaw, 0.0)
	var mine := GravityCamera3D.new()
	stand(Vector3.BACK * 9.0).add_child(mine)
	await tick(2)
	expect("the local player's camera takes over", mine.current)


func sweep_lets_go_when_it_falls_silent() -> Array:
	return ["disabled", "freed", "typing"]


func test_lets_go_when_it_falls_silent(how: String) -> void:
	await alone(true)
	await _rig()
	key(KEY_W)
	key(KEY_C)
	await tick(10)
	equal("before", body.movement_state, &"crouching")
	match how:
		"disabled":
			input.enabled = false
		"freed":
			input.free()
		"typing":
			place(LineEdit.new()).grab_focus()
	await seconds(0.5)
	equal("after", body.movement_state, &"idle")


func sweep_walks_again_when_the_chat_box_stops_editing() -> Array:
	return [KEY_ENTER, KEY_ESCAPE]


func test_walks_again_when_the_chat_box_stops_editing(closing: Key) -> void:
	await alone(true)
	await _rig()
	var chat: LineEdit = place(LineEdit.new())
	chat.grab_focus()
	near("while typing", await _speed_on_w(), 0.0, 0.001)
	key(closing)
	key(closing, false)
	expect("the box has kept the focus", chat.has_focus())
	near("afterwards", await _speed_on_w(), 5.0, 0.01)


func sweep_stands_while_a_box_elsewhere_is_typed_in() -> Array:
	return combine(["SubViewport", "Window"], ["LineEdit", "TextEdit"])


func test_stands_while_a_box_elsewhere_is_typed_in(holder: String, type: String) -> void:
	await alone(true)
	await _rig()
	var viewport: Viewport = ClassDB.instantiate(holder)
	var parent: Node = place(SubViewportContainer.new()) if viewport is SubViewport else stage
	var chat: Control = ClassDB.instantiate(type)
	viewport.add_child(chat)
	parent.add_child(viewport)
	chat.grab_focus()
	near("while typing", await _speed_on_w(), 0.0, 0.001)
	chat.release_focus()
	near("afterwards", await _speed_on_w(), 5.0, 0.01)


func test_stands_in_a_viewport_while_the_windows_box_is_typed_in() -> void:
	await alone()
	await _rig()
	var chat := LineEdit.new()
	get_tree().root.add_child(chat)
	chat.grab_focus()
	near("while typing", await _speed_on_w(), 0.0, 0.001)
	chat.free()
	near("afterwards", await _speed_on_w(), 5.0, 0.01)


func sweep_a_box_that_gets_no_letters_does_not_stop_it() -> Array:
	return ["read-only", "in a hidden window", "in a window behind another"]


func test_a_box_that_gets_no_letters_does_not_stop_it(how: String) -> void:
	await alone(true)
	await _rig()
	var window: Window = place(Window.new())
	var notes := TextEdit.new()
	window.add_child(notes)
	notes.grab_focus()
	match how:
		"read-only":
			notes.editable = false
		"in a hidden window":
			window.hide()
		"in a window behind another":
			place(Window.new()).grab_focus()
	near("speed", await _speed_on_w(), 5.0, 0.01)


func test_loaded_save_leaves_no_button_stuck() -> void:
	await alone(true)
	await _rig()
	key(KEY_C)
	await tick(10)
	var save: PackedByteArray = body.movement_snapshot
	key(KEY_C, false)
	await tick(10)
	body.movement_snapshot = save
	equal("as loaded", body.movement_state, &"crouching")
	await tick(10)
	equal("afterwards", body.movement_state, &"idle")


func test_tap_during_a_pause_is_not_kept() -> void:
	await alone(true)
	await _rig()
	var heard := record(body, ["jumped"])
	get_tree().paused = true
	key(KEY_SPACE)
	key(KEY_SPACE, false)
	get_tree().paused = false
	await tick(10)
	equal("jumps", heard.count("jumped"), 0)


func sweep_button_that_closes_a_menu_does_not_jump() -> Array:
	return [true, false]


func test_button_that_closes_a_menu_does_not_jump(by_pause: bool) -> void:
	await alone(true)
	await _rig()
	var heard := record(body, ["jumped"])
	get_tree().paused = by_pause
	input.enabled = by_pause
	await get_tree().create_timer(0.1).timeout
	pad_button(JOY_BUTTON_A)
	get_tree().paused = false
	input.enabled = true
	for pressed: bool in [true, false]:
		pad_button(JOY_BUTTON_A, pressed)
		await tick(10)
	equal("jumps", heard.count("jumped"), 0)
	pad_button(JOY_BUTTON_A)
	await tick(2)
	equal("jumps from a new press", heard.count("jumped"), 1)


func test_bad_parent_and_device_are_each_told_once() -> void:
	expect_message("Make it a child of a GravityCharacterBody3D", 1)
	expect_message("There is no device 99", 1)
	input = place(GravityPlayerInput.new())
	input.device = 99
	await tick(10)
	equal("device", input.device, GravityPlayerInput.DEVICE_ALL)


func sweep_three_fingers_move_look_and_jump_at_once() -> Array:
	return [false, true]


func test_three_fingers_move_look_and_jump_at_once(defined: bool) -> void:
	await alone(true)
	if defined:
		_define(&"move_forward", InputEventKey.new(), {physical_keycode = KEY_W})
		_define(&"jump", InputEventKey.new(), {physical_keycode = KEY_SPACE})
	ground()
	add_player()
	var pad: Control = body.get_node("TouchControls/Pad")
	await tick(10)
	expect("hidden before a touch", not pad.visible)
	var aspect := pad.size / pad.size[pad.size.min_axis_index()]
	touch(0, Vector2(0.2, 0.8))
	drag(0, Vector2(0.2, 0.8 - 0.6 * pad.stick_radius / aspect.y))
	touch(1, Vector2(0.6, 0.3))
	drag(1, Vector2(0.6 - 0.5 * pad.size.y / pad.size.x, 0.3))
	touch(2, pad._button_centre(JUMP_BUTTON) / pad.size)
	await tick(5)
	near("yaw", camera.yaw, PI / 2.0, 0.001)
	near("intent", body.move_intent, Vector3.LEFT * 0.5, 0.001)
	equal("state", body.movement_state, &"jumping")
	touch(0, Vector2.ZERO, false)
	await tick(2)
	equal("intent after the thumb lifts", body.move_intent, Vector3.ZERO)
	var distance := camera.distance
	touch(3, Vector2(0.7, 0.3))
	drag(3, Vector2(0.8, 0.3))
	at_most("distance after a pinch", camera.distance, distance - 0.5)
	key(KEY_X)
	await frames(2)
	expect("hidden after a key", not pad.visible)


func sweep_modifiers_count_as_in_the_input_map() -> Array:
	return [GravityPlayerInput.DEVICE_ALL, GravityPlayerInput.DEVICE_KEYBOARD]


func test_modifiers_count_as_in_the_input_map(device: int) -> void:
	await alone(true)
	_define(&"crouch", InputEventKey.new(), {physical_keycode = KEY_J, ctrl_pressed = true})
	await _rig({device = device})
	for held: Array in [[false, false], [true, false], [false, true], [true, true]]:
		var press := {physical_keycode = KEY_J, ctrl_pressed = held[0], shift_pressed = held[1]}
		send(InputEventKey.new(), press.merged({pressed = true}))
		await tick(3)
		equal("with Ctrl, Shift %s" % [held], body.movement_state == &"crouching", held[0])
		key(KEY_J, false)
		await tick(3)
		equal("released", body.movement_state, &"idle")


func sweep_control_with_the_focus_takes_no_keys() -> Array:
	return ["Button", "HSlider"]


func test_control_with_the_focus_takes_no_keys(type: String) -> void:
	await alone(true)
	await _rig()
	place(ClassDB.instantiate(type)).grab_focus()
	key(KEY_W)
	await seconds(0.3)
	near("velocity", vel(), Vector3.FORWARD * 5.0, 0.01)


func test_key_held_through_a_flip_keeps_its_way_on_a_fixed_screen() -> void:
	await alone(true)
	room(Vector3(60, 4, 5))
	var field: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 70.0)
	stand(Vector3.DOWN * 2.0)
	add_input({camera = place(Camera3D.new(), Vector3.BACK * 25.0)})
	await tick(5)
	key(KEY_D)
	await tick(20)
	field.inverted = true
	await tick(90)
	near("velocity on the ceiling", vel(), Vector3.RIGHT * 5.0, 0.01)

extends "player_fixture.gd"
## GravityCamera3D: a view that stays level, clear of walls and smooth, under any up.

## The default `pivot_height`, above the fixture's feet.
const EYES := 0.85 * HEIGHT


func sweep_holding_forward_laps_a_planet_over_both_poles() -> Array:
	return [UPRIGHT, ASKEW]


func test_holding_forward_laps_a_planet_over_both_poles(at: Transform3D) -> void:
	await alone(true)
	frame = at
	planet(Vector3.ZERO, 6.0)
	stand(Vector3.BACK * 6.0, Vector3.BACK)
	add_input()
	add_camera()
	await tick(10)
	var start := pos()
	var view := camera.global_basis
	var worst := {roll = 0.0, turn = 0.0, stray = 0.0, north = 0.0, south = 0.0}
	key(KEY_W)
	for i in ceili(TAU * start.length() / 5.0 / dt) + 5:
		await tick()
		await frames()
		worst.roll = maxf(worst.roll, roll(up_of()))
		worst.turn = maxf(worst.turn, degrees_between(view, camera.global_basis))
		worst.stray = maxf(worst.stray, absf(pos().x))
		worst.north = maxf(worst.north, up_of().y)
		worst.south = minf(worst.south, up_of().y)
		view = camera.global_basis
	at_most("roll", worst.roll, 0.5)
	at_most("turn in a tick", worst.turn, 2.0)
	at_most("off the great circle", worst.stray, 0.05)
	near("poles", Vector2(worst.north, worst.south), Vector2(1, -1), 0.001)


func sweep_holding_forward_goes_floor_wall_ceiling() -> Array:
	return [UPRIGHT, ASKEW]


func test_holding_forward_goes_floor_wall_ceiling(at: Transform3D) -> void:
	await alone(true)
	frame = at
	var half := Vector3(5, 4, 5)
	room(half * 2.0)
	stand(Vector3.DOWN * half.y, Vector3.UP, {align_to_surface = true})
	add_input()
	add_camera()
	await tick(10)
	key(KEY_W)
	var worst := {roll = 0.0, onward = 1.0, gap = INF, wall = 180.0}
	for i in 400:
		await frames()
		var gaps := half - pos(camera).abs()
		worst.gap = minf(worst.gap, gaps[gaps.min_axis_index()])
		worst.roll = maxf(worst.roll, roll(up_of()))
		worst.wall = minf(worst.wall, lean(Vector3.BACK))
		if i > 1:
			# Forward is always the same way round the room.
			var onward := up_of().cross(Vector3.RIGHT)
			worst.onward = minf(worst.onward, to_level(body.move_intent).normalized().dot(onward))
		if lean(Vector3.DOWN) < 1.0:
			break
	at_most("lean from the wall's normal", worst.wall, 2.0)
	at_most("lean from the ceiling's normal", lean(Vector3.DOWN), 1.0)
	at_least("intent along the way round", worst.onward, 0.5)
	at_most("roll", worst.roll, 0.5)
	at_least("camera's gap from the walls", worst.gap, 0.15)
	key(KEY_W, false)
	key(KEY_D)
	await seconds(0.3)
	near("right on the ceiling", body.velocity, camera.global_basis.x * 5.0, 0.2)


func sweep_is_never_inside_geometry_or_behind_it() -> Array:
	return combine([UPRIGHT, ASKEW], [0.0, 0.8])


func test_is_never_inside_geometry_or_behind_it(at: Transform3D, shoulder: float) -> void:
	frame = at
	var random := RandomNumberGenerator.new()
	random.seed = 6
	room(Vector3(14, 4, 14))
	for i in 12:
		var spot := Vector3.RIGHT.rotated(Vector3.UP, i) * random.randf_range(2.5, 6.0)
		box(Transform3D(Basis(Vector3.UP, i), spot), Vector3(0.1 + i % 3 * 0.5, 4, 1.5))
	mesh_ball(Vector3(0, 2, 3), 1.5, 16)
	stand(Vector3.DOWN * 2.0)
	add_camera({shoulder_offset = Vector2(shoulder, 0)})
	var lens := PhysicsShapeQueryParameters3D.new()
	lens.shape = sphere_shape(0.12)
	lens.exclude = [body.get_rid()]
	var space := stage.get_world_3d().direct_space_state
	var faults := {inside = 0, hidden = 0, shortened = 0}
	for i in 600:
		if i % 40 == 0:
			drive(Vector3.RIGHT.rotated(Vector3.UP, random.randf() * TAU))
		camera.orbit(Vector2(0.11, 0.08 * cos(i * 0.05)))
		await frames()
		lens.transform.origin = camera.global_position
		faults.inside += space.intersect_shape(lens, 1).size()
		var eyes: Vector3 = body.global_position + body.up_direction * (EYES - HEIGHT / 2.0)
		var sight := PhysicsRayQueryParameters3D.create(
			eyes, camera.global_position, 1, lens.exclude
		)
		faults.hidden += int(not space.intersect_ray(sight).is_empty())
		faults.shortened += int(eyes.distance_to(camera.global_position) < 4.0)
	equal("frames inside something", faults.inside, 0)
	equal("frames with the character hidden", faults.hidden, 0)
	at_least("frames in which it had to move in", faults.shortened, 100)


func test_goes_in_front_of_a_wall_that_appears_and_back_out_gently() -> void:
	ground()
	stand()
	add_camera({pitch = 0.0, look_enabled = false})
	await frames(10)
	near("at rest", pos(camera), Vector3(0, EYES, 5), 0.02)
	var wall: Node = block(Vector3(-30, 0, 2), Vector3(30, 40, 3))
	await seconds(0.5)
	near("before the wall", pos(camera).z, 2.0 - camera.collision_radius, 0.01)
	wall.free()
	await frames(2)
	between("on the way out", pos(camera).z, 1.79, 2.5)
	await seconds(3.0)
	near("out again", pos(camera).z, 5.0, 0.01)


func test_pitch_stops_at_80_degrees() -> void:
	ground()
	stand()
	add_camera()
	for way: float in [1.0, -1.0]:
		camera.orbit(Vector2(0, 10.0 * way))
		await frames(2)
		near("pitch", rad_to_deg(asin(facing(camera).y)), 80.0 * way, 0.01)


func sweep_takes_the_twist_of_a_spinning_platform() -> Array:
	return [UPRIGHT, ASKEW]


func test_takes_the_twist_of_a_spinning_platform(at: Transform3D) -> void:
	frame = at
	var platform: Node3D = ground(10.0, AnimatableBody3D.new())
	stand(Vector3.RIGHT * 2.0)
	add_camera({pitch = 0.0})
	await tick(20)
	for i in 60:
		platform.global_basis = frame.basis * Basis(Vector3.UP, (i + 1) / 60.0)
		await tick()
	await tick(5)
	near("view", facing(camera), Vector3.FORWARD.rotated(Vector3.UP, 1.0), 0.005)


func sweep_first_person_body_faces_the_view() -> Array:
	return [UPRIGHT, UPSIDE_DOWN]


func test_first_person_body_faces_the_view(at: Transform3D) -> void:
	frame = at
	ground()
	stand()
	var mesh := MeshInstance3D.new()
	body.add_child(mesh)
	add_camera({distance = 0.0, yaw = 1.0, shoulder_offset = Vector2.ONE})
	await tick(10)
	near("eyes", pos(camera), Vector3.UP * EYES, 0.02)
	drive(Vector3.RIGHT)
	await tick(20)
	near("facing", facing(), Vector3.FORWARD.rotated(Vector3.UP, 1.0), 0.001)
	equal("layers on which it sees its own mesh", mesh.layers & camera.cull_mask, 0)
	camera.distance = 4.0
	await seconds(1.0)
	near("facing in third person", facing(), Vector3.RIGHT, 0.001)
	equal("layers afterwards", [mesh.layers, camera.cull_mask], [1, (1 << 20) - 1])


func sweep_cuts_on_a_teleport() -> Array:
	return [true, false]


func test_cuts_on_a_teleport(recenter: bool) -> void:
	ground()
	stand()
	add_camera({pitch = 0.0, yaw = 1.0, recenter_on_teleport = recenter})
	await tick(10)
	var to := Transform3D(Basis(Vector3.BACK, 2.0), Vector3(40, 30, 0))
	body.teleport_to(to)
	await frames()
	var back := Vector3.BACK.rotated(Vector3.UP, 0.0 if recenter else 1.0) * 5.0
	near("place", pos(camera), to * (back + Vector3.UP * (EYES - HEIGHT / 2.0)), 0.02)
	at_most("roll", roll(to.basis.y), 0.01)


func test_keeps_world_up_when_told_not_to_follow() -> void:
	planet(Vector3.ZERO, 6.0)
	stand(Vector3.RIGHT * 6.0, Vector3.RIGHT)
	add_camera({follow_up = false, pitch = 0.0})
	await tick(10)
	near("up", up_of(camera), Vector3.UP, 0.001)


func test_comes_down_with_a_crouch() -> void:
	ground()
	stand()
	add_camera({distance = 0.0})
	await tick(5)
	body.set_ability_action(&"crouch", true)
	await frames(3)
	between("on the way", pos(camera).y, 0.7 * EYES, EYES)
	await seconds(1.0)
	near("crouched", pos(camera).y, 0.6 * EYES, 0.02)


func test_leaves_another_camera_alone() -> void:
	await alone(true)
	ground()
	stand()
	add_input()
	add_camera({distance = 0.0})
	await tick(5)
	var other: Camera3D = place(
		Camera3D.new(), Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3.UP)
	)
	other.make_current()
	var before := other.global_transform
	body.alignment_enabled = false
	pad_axis(JOY_AXIS_RIGHT_X, 1.0)
	key(KEY_W)
	await seconds(0.5)
	expect("the other is current", other.current)
	equal("the other's transform", other.global_transform, before)
	equal("our yaw", camera.yaw, 0.0)
	near("forward is the other's", vel(), Vector3.LEFT * 5.0, 0.01)
	near("the body faces its way again", facing(), Vector3.LEFT, 0.01)


func test_mouse_stick_and_wheel_orbit_and_zoom() -> void:
	await alone(true)
	ground()
	stand()
	add_camera({pitch = 0.0})
	await tick(5)
	var motion := {screen_relative = Vector2(100, 40), relative = Vector2(50, 20)}
	send(InputEventMouseMotion.new(), motion)
	equal("yaw from a free mouse", camera.yaw, 0.0)
	motion.button_mask = MOUSE_BUTTON_MASK_RIGHT
	send(InputEventMouseMotion.new(), motion)
	near("dragged", Vector2(camera.yaw, camera.pitch), Vector2(-15, -6) * PI / 180.0, 1e-5)
	configure(camera, {look_invert_x = true, look_invert_y = true})
	send(InputEventMouseMotion.new(), motion)
	near("dragged back, inverted", Vector2(camera.yaw, camera.pitch), Vector2.ZERO, 1e-5)
	await frames()
	pad_axis(JOY_AXIS_RIGHT_X, 1.0)
	await frames(30)
	near("half a second of stick, inverted", camera.yaw, PI / 2.0, 1e-3)
	for way: Array in [[MOUSE_BUTTON_WHEEL_UP, 0.0], [MOUSE_BUTTON_WHEEL_DOWN, camera.zoom_max]]:
		for i in 40:
			send(InputEventMouseButton.new(), {button_index = way[0], pressed = i % 2 == 0})
		equal("zoomed all the way", camera.distance, way[1])


func test_follows_any_node() -> void:
	var marker: Node3D = place(Node3D.new(), Vector3(1, 2, 3))
	camera = place(configure(GravityCamera3D.new(), {target = marker, pitch = 0.0}))
	await frames(2)
	near("place", pos(camera), Vector3(1, 2, 8), 0.001)


func test_freed_target_gives_one_warning_and_holds_the_view() -> void:
	expect_message("Set its Target", 1)
	ground()
	stand()
	camera = place(configure(GravityCamera3D.new(), {target = body}))
	await tick(10)
	var before := camera.global_transform
	body.free()
	await tick(10)
	equal("target", camera.target, null)
	equal("transform", camera.global_transform, before)
	camera.target = stand(Vector3.RIGHT * 9.0)
	await tick(2)
	near("follows a new one", pos(camera).x, 9.0, 0.001)


func test_refuses_itself_as_target() -> void:
	expect_message("the camera itself", 1)
	camera = place(GravityCamera3D.new())
	camera.target = camera
	await tick(5)
	equal("place", pos(camera), Vector3.ZERO)


func test_refuses_numbers_that_are_not_finite() -> void:
	expect_message("Give it a finite number", 9)
	camera = GravityCamera3D.new()
	var names := ["distance", "yaw", "pitch", "collision_radius", "fade_distance"]
	names += ["up_smoothing", "follow_smoothing", "follow_heading"]
	var before := names.map(camera.get)
	for bad: float in [NAN, INF]:
		for property: String in names:
			camera.set(property, bad)
		camera.orbit(Vector2(bad, 0))
	equal("values", names.map(camera.get), before)
	camera.free()


func sweep_player_scene_can_be_freed_from_its_own_signal() -> Array:
	return combine([&"teleported", &"jumped"], [0.0, 5.0])


func test_player_scene_can_be_freed_from_its_own_signal(event: StringName, distance: float) -> void:
	ground()
	add_player()
	camera.distance = distance
	await tick(10)
	body.connect(event, body.queue_free)
	body.connect(event, stage.remove_child.bind(body))
	if event == &"jumped":
		body.request_jump()
	else:
		body.teleport_to(Transform3D(Basis.IDENTITY, Vector3.ONE))
	await tick(5)
	expect("it is gone", not is_instance_valid(camera))


func test_player_scene_works_after_it_is_given_another_parent() -> void:
	await alone(true)
	ground()
	add_player()
	await tick(10)
	body.reparent(place(Node3D.new(), Transform3D(Basis(Vector3.UP, 1.0), Vector3.ONE)))
	camera.pitch = 0.0
	key(KEY_W)
	await seconds(0.5)
	near("velocity", vel(), Vector3.FORWARD * 5.0, 0.01)
	equal("clip", body.get_node("Figure/AnimationPlayer").current_animation, "run")
	key(KEY_W, false)
	await seconds(0.5)
	near("camera", pos(camera), pos() + Vector3(0, EYES, 5), 0.01)


func test_stays_finite_at_any_size_that_it_accepts() -> void:
	expect_message("from 0 to 1000000", 1)
	ground()
	add_player()
	camera.distance = 3e38
	equal("distance", camera.distance, 5.0)
	configure(camera, {distance = 1e6, pivot_height = 1e6, step_smoothing = 1e-44})
	configure(camera, {shoulder_offset = Vector2.ONE * 1e6, collision_radius = 1000.0})
	await frames(5)
	expect("finite", camera.transform.is_finite())
	var marker: Marker3D = place(Marker3D.new())
	camera.target = marker
	for x: float in [3e38, -3e38, 0.0]:
		marker.position.x = x
		await frames(3)
		expect("finite with the target at %s" % x, camera.transform.is_finite())


func sweep_heading_survives_a_cartwheel_that_falls_short() -> Array:
	return combine([0.0, 0.02, 0.2], [Vector3(0, -1, 0.05), Vector3(0.04, -1, -0.06)])


func test_heading_survives_a_cartwheel_that_falls_short(smoothing: float, up: Vector3) -> void:
	frame = ASKEW
	var axis := GravityCharacterBody3D.FLIP_AXIS_FORWARD
	spawn(Vector3.ZERO, Vector3.UP, {align_flip_axis = axis, align_smoothing = smoothing})
	add_camera({pitch = 0.0})
	await tick(5)
	directional_zone(Vector3.ZERO, up.normalized(), Vector3.ONE * 100.0)
	await tick(90)
	at_most("heading", rad_to_deg(facing(camera).angle_to(Vector3.FORWARD)), 5.0)

extends "player_fixture.gd"
## What the camera does when asked: zones, the lock, the swing behind a runner and the key that
## recentres. And what a cut or a blend does to a player who is running.

const SIDE := Basis(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT)


func _zone(centre: Vector3, axes: Basis, properties := {}) -> GravityCameraZone3D:
	var made: GravityCameraZone3D = configure(GravityCameraZone3D.new(), properties)
	return solid(box_shape(Vector3.ONE * 12.0), Transform3D(axes, centre), made)


func _start(properties := {}) -> void:
	ground(200.0)
	stand()
	add_input()
	add_camera({fov = 65.0}.merged(properties))
	await tick(10)


func sweep_a_runner_goes_straight_through_a_zone() -> Array:
	return [UPRIGHT, ASKEW]


func test_a_runner_goes_straight_through_a_zone(at: Transform3D) -> void:
	await alone(true)
	frame = at
	_zone(Vector3.FORWARD * 8.0, SIDE, {distance = 9.0, pitch = 0.0})
	await _start()
	var made := film()
	key(KEY_W)
	await seconds(2.0)
	near("the zone's view", facing(camera), Vector3.LEFT, 0.001)
	near("its distance", pos(camera).x, 9.0, 0.01)
	near("velocity in it", vel(), Vector3.FORWARD * 5.0, 0.02)
	await seconds(2.0)
	near("the player's own view", camera.global_basis.x, at.basis.x, 0.001)
	near("velocity after it", vel(), Vector3.FORWARD * 5.0, 0.02)
	equal("its own settings", [camera.yaw, camera.distance], [0.0, 5.0])
	judge(made)


func test_a_new_push_in_a_zone_goes_by_its_view() -> void:
	await alone(true)
	_zone(Vector3.ZERO, SIDE)
	await _start()
	near("it starts in the zone's view", camera.global_basis.x, Vector3.FORWARD, 0.001)
	key(KEY_D)
	await seconds(0.5)
	near("velocity", vel(), Vector3.FORWARD * 5.0, 0.02)


func test_the_highest_priority_wins_among_zones_that_act() -> void:
	var zones := [1, 3, 2].map(
		func(rank: int): return _zone(Vector3.ZERO, SIDE, {priority = rank, distance = 6.0 + rank})
	)
	_zone(Vector3.ZERO, SIDE, {priority = 9, collision_mask = 2})
	await _start()
	var acts := [zones[1].set.bind("monitoring", false), zones[2].queue_free, zones[0].queue_free]
	for distance: float in [9.0, 8.0, 7.0, 5.0]:
		await seconds(1.0)
		near("distance", pos(camera).distance_to(Vector3(0, 1.535, 0)), distance, 0.01)
		if acts:
			acts.pop_front().call()


func test_a_teleport_into_a_zone_cuts_to_its_view() -> void:
	_zone(Vector3.RIGHT * 50.0, SIDE, {pitch = 0.0})
	await _start()
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(50, 0.92, 0)))
	await frames(2)
	near("view", facing(camera), Vector3.LEFT, 0.001)


func test_angles_that_a_script_sets_in_a_zone_wait_until_it_ends() -> void:
	var zone := _zone(Vector3.ZERO, SIDE, {pitch = 0.0})
	await _start()
	for i in 31:
		camera.yaw = -i / 30.0
		await frames()
	near("the zone's view", facing(camera), Vector3.LEFT, 0.001)
	zone.free()
	await seconds(1.0)
	near("the script's", camera.global_basis.x, Vector3.RIGHT.rotated(Vector3.UP, -1.0), 0.001)


func test_a_zone_says_what_is_wrong_with_it() -> void:
	expect_message("Add a CollisionShape3D", 1)
	expect_message("Give it a finite number", 3)
	var zone: Node = place(GravityCameraZone3D.new())
	configure(zone, {distance = NAN, pitch = INF, blend_time = -1.0})
	await _start()
	equal("values", [zone.distance, zone.pitch], [5.0, camera.pitch])
	near("view", camera.global_basis.x, Vector3.RIGHT, 0.001)


func test_a_lock_keeps_a_runner_that_circles_in_view_on_a_planet() -> void:
	frame = ASKEW
	planet(Vector3.DOWN * 20.0, 20.0)
	stand()
	var enemy: Variant = stand(Vector3(6, -0.92, 0), Vector3(6, 19.08, 0))
	add_camera({fov = 65.0, lock_target = enemy})
	await seconds(1.0)
	var made := film()
	for i in 480:
		enemy.move_intent = (body.global_position - enemy.global_position).cross(enemy.up_direction)
		await frames()
		expect("in view", camera.is_position_in_frustum(enemy.global_position))
	judge(made)


func test_a_freed_lock_target_gives_one_warning_and_ends_the_lock() -> void:
	expect_message("Lock Target has been freed", 1)
	var marker: Node3D = place(Marker3D.new(), Vector3.LEFT * 9.0)
	await _start({lock_target = marker})
	await seconds(1.0)
	marker.free()
	await seconds(0.5)
	equal("lock_target", camera.lock_target, null)
	near("the view stays", camera.global_basis.x, Vector3.FORWARD, 0.01)


func test_a_lock_on_the_character_itself_does_nothing() -> void:
	await _start()
	camera.lock_target = body
	await seconds(1.0)
	near("view", camera.global_basis, Basis(Vector3.RIGHT, camera.pitch), 0.01)


func test_the_stick_wins_over_the_swing_behind_a_runner() -> void:
	await alone(true)
	await _start({follow_heading = 1.0})
	key(KEY_D)
	await seconds(1.0)
	between("it swings to the right", camera.yaw, -1.0, -0.8)
	var before := camera.yaw
	pad_axis(JOY_AXIS_RIGHT_X, -1.0)
	await frames(30)
	pad_axis(JOY_AXIS_RIGHT_X, 0.0)
	await frames(30)
	near("half a second of stick, and half a second of rest", camera.yaw - before, PI / 2.0, 0.03)


func sweep_a_key_recentres() -> Array:
	return ["key", "pad"]


func test_a_key_recentres(by: String) -> void:
	await alone(true)
	frame = ASKEW
	await _start({pitch = -0.5})
	key(KEY_D)
	await seconds(0.5)
	key(KEY_D, false)
	camera.orbit(Vector2(1.0, 0.4))
	await frames(2)
	var made := film()
	if by == "key":
		key(KEY_V)
	else:
		pad_button(JOY_BUTTON_RIGHT_STICK)
	await seconds(1.2)
	near("behind it", to_level(camera.global_basis.x), Vector3.BACK, 0.01)
	near("pitch", camera.pitch, -0.5, 0.01)
	judge(made)


func sweep_a_running_player_is_not_turned_by() -> Array:
	return combine([UPRIGHT, ASKEW], ["a cut", "a jump", "a blend", "a cut and a blend"])


## An addon for cameras moves one Camera3D for its cuts and its blends.
func test_a_running_player_is_not_turned_by(at: Transform3D, change: String) -> void:
	await alone(true)
	frame = at
	await _start()
	var other: Camera3D = place(Camera3D.new())
	other.global_transform = camera.global_transform
	other.current = not change.contains("cut")
	await tick(40)
	key(KEY_W)
	await seconds(0.5)
	other.make_current()
	var from := other.global_transform
	var to := at * Transform3D(Basis(Vector3.UP, 2.5), Vector3(9, 3, -16))
	for i in 90:
		var share := smoothstep(0.0, 60.0, i) if change.contains("blend") else 1.0
		other.global_transform = from.interpolate_with(to, share)
		await tick()
		near("velocity", vel(), Vector3.FORWARD * 5.0, 0.1)
	key(KEY_W, false)
	await tick(2)
	key(KEY_W)
	await seconds(0.5)
	near("a new push", vel(), facing(other) * 5.0, 0.02)


func test_a_script_that_orbits_another_camera_steers() -> void:
	await alone(true)
	await _start()
	var other: Camera3D = place(Camera3D.new())
	input.camera = other
	for i in 120:
		var turned := Basis(Vector3.UP, maxi(i - 30, 0) * 0.02)
		other.global_transform = Transform3D(turned, body.global_position + turned.z * 5.0)
		key(KEY_W, i > 15)
		await tick()
	at_most("degrees from the view", rad_to_deg(vel().angle_to(facing(other))), 5.0)

extends "walking.gd"
## Where up comes from, and how the body turns to it.


class Steered:
	extends GravityCharacterBody3D
	var answer := Vector3.ZERO
	var previous := Vector3.ZERO

	func _get_gravity_up(previous_up: Vector3) -> Vector3:
		previous = previous_up
		return answer


func test_the_first_source_with_an_answer_wins() -> void:
	var stock := (
		configure(Area3D.new(), {gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE}) as Area3D
	)
	stock.gravity_direction = Vector3.FORWARD
	solid(box_shape(Vector3.ONE * 50.0), Vector3.ZERO, stock)
	var slab: Node = ramp(Vector3(-5, -5, 0), 30.0)
	var field: Node = directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 50.0)
	spawn(
		Vector3.ZERO,
		Vector3.UP,
		{script = Steered, align_to_surface = true, align_to_engine_gravity = true}
	)
	body.answer = Vector3(0, 3, 3)
	await tick(4)
	near("script", body.gravity_up, Vector3(0, 1, 1).normalized(), 0.001)
	near("previous_up", body.previous, body.gravity_up, 0.001)
	body.answer = Vector3.ZERO
	await tick()
	near("zone", body.gravity_up, Vector3.RIGHT, 0.001)
	field.free()
	await tick()
	near("surface", body.gravity_up, Vector3(-0.5, sqrt(0.75), 0), 0.001)
	slab.free()
	await tick()
	near("engine", body.gravity_up, Vector3.BACK, 0.001)
	body.align_to_engine_gravity = false
	stock.free()
	await tick()
	near("the world's", body.gravity_up, Vector3.UP, 0.001)
	body.up_direction = Vector3.BACK
	await tick(3)
	near("kept", body.gravity_up, Vector3.BACK, 0.001)


func sweep_a_weightless_body_takes_an_up() -> Array:
	var ways := [{gravity_scale = 0.0}, {motion_mode = CharacterBody3D.MOTION_MODE_FLOATING}]
	return combine(ways, ["zone", "script"])


func test_a_weightless_body_takes_an_up(way: Dictionary, source: String) -> void:
	spawn(Vector3.ZERO, Vector3.UP, way.merged({script = Steered}))
	if source == "zone":
		directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 50.0)
	else:
		body.answer = Vector3.RIGHT
	await seconds(2.0)
	at_most("lean", lean(Vector3.RIGHT), 0.01)
	near("place", pos(), Vector3.ZERO, 0.0001)


func sweep_smoothing_is_exponential() -> Array:
	return [0.0, 0.2, 0.5]


func test_smoothing_is_exponential(smoothing: float) -> void:
	spawn(Vector3.ZERO, Vector3.UP, {align_smoothing = smoothing})
	await tick()
	body.up_direction = Vector3.RIGHT
	await seconds(0.2)
	near(
		"left to turn",
		lean(Vector3.RIGHT),
		90.0 * exp(-0.2 / smoothing) if smoothing else 0.0,
		0.05
	)
	near("heading", facing(), Vector3.FORWARD, 0.0001)
	near("gravity", body.gravity_up, Vector3.RIGHT, 0.0001)
	near("up_direction", body.up_direction, up_of(), 0.0001)


func sweep_a_half_turn_goes_about_the_flip_axis() -> Array:
	return [[0, Vector3.BACK], [1, Vector3.FORWARD]]


func test_a_half_turn_goes_about_the_flip_axis(axis: int, ends_facing: Vector3) -> void:
	frame = ASKEW
	spawn(Vector3.ZERO, Vector3.UP, {align_flip_axis = axis})
	await tick()
	body.up_direction = to_world(Vector3.DOWN)
	await seconds(2.0)
	near("up", up_of(), Vector3.DOWN, 0.001)
	near("facing", facing(), ends_facing, 0.002)


func test_turns_about_the_centre_of_its_shape() -> void:
	spawn(Vector3.ZERO, Vector3.UP, {shape_offset = Vector3.UP * 0.9})
	body.reset_gravity(Vector3.RIGHT)
	near("centre", pos(collider_of()), Vector3.UP * 0.9, 0.0001)
	near("up", up_of(), Vector3.RIGHT, 0.0001)


func sweep_waits_to_turn_where_there_is_no_room() -> Array:
	return [0.0, 0.2]


func test_waits_to_turn_where_there_is_no_room(smoothing: float) -> void:
	var shaft: Node = room(Vector3(1, 4, 1))
	stand(Vector3.DOWN * 2.0, Vector3.UP, {align_smoothing = smoothing})
	await settle()
	body.up_direction = Vector3.RIGHT
	var least := INF
	for i in 60:
		await tick()
		least = minf(least, clearance())
	at_least("clearance", least, -0.003)
	at_most("lean", lean(), rad_to_deg(asin(0.2)) + 0.5)
	shaft.free()
	await seconds(2.0)
	at_most("turns when there is room", lean(Vector3.RIGHT), 0.1)


func test_does_not_lean_behind_on_a_small_planet() -> void:
	planet(Vector3.ZERO, 2.0)
	stand(Vector3.UP * 2.0, Vector3.UP, {profile = {walk_speed = 8.0}})
	await settle()
	var most := 0.0
	for i in 120:
		drive(pos().cross(Vector3.BACK).normalized())
		await tick()
		most = maxf(most, lean(pos()))
	at_most("lean", most, rad_to_deg(8.0 * dt / 2.9) + 0.1)
	near("speed", vel().length(), 8.0, 0.001)


func test_a_written_tilt_becomes_the_target() -> void:
	spawn()
	await tick()
	body.rotate_z(0.7)
	await seconds(0.5)
	near("gravity", body.gravity_up, Vector3.UP.rotated(Vector3.BACK, 0.7), 0.0001)
	near("lean", lean(), rad_to_deg(0.7), 0.01)


func test_gravity_is_the_scripts_when_it_does_not_follow() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 200.0)
	spawn(Vector3.ZERO, Vector3.UP, {align_gravity_direction = false})
	body.gravity_up = Vector3.BACK
	await seconds(2.0)
	at_most("lean", lean(Vector3.RIGHT), 0.1)
	near("velocity", vel(), Vector3.FORWARD * 19.6, 0.01)


func sweep_switching_alignment_off_stands_it_up_once() -> Array:
	return [true, false]


func test_switching_alignment_off_stands_it_up_once(before_ready: bool) -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 200.0)
	if before_ready:
		body = GravityCharacterBody3D.new()
		_add_shape(body, capsule_shape(RADIUS, HEIGHT))
		body.basis = upright(Vector3.RIGHT)
		body.alignment_enabled = false
		stage.add_child(body)
	else:
		spawn(Vector3.ZERO, Vector3.RIGHT)
		await tick(5)
		body.alignment_enabled = false
	await tick()
	near("stood up", up_of(), Vector3.UP, 0.0001)
	near("up_direction", body.up_direction, Vector3.UP, 0.0001)
	body.rotate_x(0.3)
	body.up_direction = Vector3.BACK
	await tick(10)
	near("tilt is the script's", lean(), rad_to_deg(0.3), 0.01)
	near("up is the script's", body.gravity_up, Vector3.BACK, 0.0001)


func test_fall_height_is_measured_along_up() -> void:
	frame = ASKEW
	ground()
	stand(Vector3.UP * 3.0)
	var heard := record(body, ["landed"])
	await seconds(0.5)
	near("falling", body.get_fall_height(), -0.5 * 9.8 * 0.25, 0.002)
	await seconds(0.5)
	near("impact", heard.last("landed")[0], sqrt(2.0 * 9.8 * 3.015), 0.17)
	near("fallen", heard.last("landed")[1], -3.015, 0.003)
	equal("standing", body.get_fall_height(), 0.0)


func test_teleporting_leaves_everything_behind() -> void:
	ground().constant_linear_velocity = Vector3.RIGHT * 5.0
	stand()
	await walk(Vector3.BACK, 0.5)
	drive(Vector3.ZERO)
	var heard := record(body, ["teleported"])
	body.teleport_to(Transform3D(upright(Vector3.LEFT), Vector3.UP * 20.0))
	equal("signals", heard.names(), ["teleported"])
	expect("off the floor", not body.gravity_mover.is_on_floor())
	await tick()
	near("velocity", vel(), Vector3.RIGHT * 9.8 * dt, 0.0001)


func test_a_paused_or_disabled_body_does_not_move() -> void:
	await alone()
	spawn()
	var always: Variant = spawn(
		Vector3.RIGHT * 3.0, Vector3.UP, {process_mode = Node.PROCESS_MODE_ALWAYS}
	)
	body.process_mode = Node.PROCESS_MODE_PAUSABLE
	get_tree().paused = true
	await tick(10)
	equal("paused", pos().y, 0.0)
	at_most("always", pos(always).y, -0.1)
	get_tree().paused = false
	body.process_mode = Node.PROCESS_MODE_DISABLED
	await tick(10)
	equal("disabled", pos().y, 0.0)
	body.process_mode = Node.PROCESS_MODE_INHERIT
	await tick(10)
	at_most("running", pos().y, -0.1)

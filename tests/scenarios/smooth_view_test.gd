extends "player_fixture.gd"
## The camera and the model at 144 frames a second: between ticks, and over steps.

const FPS := 144


## Moves its parent once a frame.
class FrameTicker:
	extends Node

	func _process(delta: float) -> void:
		get_parent().simulate_tick(delta)


func sweep_does_not_stutter_at_20_ticks() -> Array:
	return [[false, false], [true, false], [false, true]]


func test_does_not_stutter_at_20_ticks(interpolated: bool, ticked_in_frames: bool) -> void:
	await alone(true)
	Engine.physics_ticks_per_second = 20
	get_tree().physics_interpolation = interpolated
	planet(Vector3.DOWN * 10.0, 10.0)
	add_player()
	if ticked_in_frames:
		body.add_child(FrameTicker.new())
	var figure: Node3D = body.get_node("Figure")
	key(KEY_W)
	await seconds(1.0)
	var moves := {camera = [], turn = [], figure = []}
	var last := []
	for i in FPS:
		await frames()
		var drawn := (
			figure.get_global_transform_interpolated() if interpolated else figure.global_transform
		)
		if i > FPS / 10:
			moves.camera.append(camera.global_position.distance_to(last[0].origin))
			moves.turn.append(degrees_between(camera.global_basis, last[0].basis))
			moves.figure.append(drawn.origin.distance_to(last[1].origin))
		last = [camera.global_transform, drawn]
	for what: String in moves:
		at_most(what + ": most in a frame over least", moves[what].max() / moves[what].min(), 1.05)


func sweep_eases_over_a_step() -> Array:
	return combine([UPRIGHT, ASKEW], ["capsule", "box"], [1.0, -1.0])


func test_eases_over_a_step(at: Transform3D, shape: String, way: float) -> void:
	const RISE := 0.3
	frame = at
	ground()
	block(Vector3(0, 0, -5), Vector3(20, RISE, 5))
	var options := {shape = box_shape(Vector3(0.8, HEIGHT, 0.8))} if shape == "box" else {}
	options.profile = {face_mode = GravityMovementProfile.FACE_NONE}
	stand(Vector3(-2.0 * way, RISE if way < 0.0 else 0.0, 0), Vector3.UP, options)
	var model := Node3D.new()
	body.add_child(model)
	body.add_child(configure(GravityAnimator.new(), {model = model}))
	add_camera()
	await tick(10)
	drive(Vector3.RIGHT * way)
	var start := Vector2(pos(camera).y, pos(model).y)
	var last := start
	var fastest := Vector2.ZERO
	for i in 2 * FPS:
		await frames()
		var heights := Vector2(pos(camera).y, pos(model).y)
		fastest = fastest.max((heights - last).abs() * FPS)
		last = heights
	# A critically damped rise peaks at 2 / (e smoothing) of its height a second.
	at_most("camera's m/s", fastest.x, 1.05 * RISE * 2.0 / exp(1.0) / camera.step_smoothing)
	at_most("model's m/s", fastest.y, 1.05 * RISE * 2.0 / exp(1.0) / 0.06)
	near("height gained", last - start, Vector2.ONE * RISE * way, 0.01)
	drive(Vector3.ZERO)
	await seconds(0.5)
	near("the model at rest", model.transform, Transform3D.IDENTITY, 1e-4)


func test_model_keeps_what_a_script_writes_to_it() -> void:
	ground()
	stand()
	var model := Node3D.new()
	body.add_child(model)
	var animator: Node = configure(GravityAnimator.new(), {model = model})
	body.add_child(animator)
	drive(Vector3.FORWARD)
	await seconds(0.5)
	model.basis = Basis(Vector3.UP, 1.0)
	await frames(20)
	animator.free()
	near("transform", model.transform, Transform3D(Basis(Vector3.UP, 1.0)), 1e-5)

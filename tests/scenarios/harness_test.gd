extends "res://tests/harness/scenario.gd"
## The fixture builds and measures what it says it does.

signal pinged(value: int)


func sweep_a_room_is_the_size_asked_for() -> Array:
	return combine(FRAMES, [Vector3.RIGHT, Vector3.DOWN, Vector3.FORWARD])


func test_a_room_is_the_size_asked_for(at: Transform3D, toward: Vector3) -> void:
	frame = at
	var size := Vector3(4, 6, 8)
	room(size)
	await tick()
	near("wall", _hit(Vector3.ZERO, toward * 10.0), toward * size / 2.0, 0.001)


func test_ramps_stairs_and_sheets_are_where_they_are_put() -> void:
	frame = ASKEW
	ramp(Vector3.ZERO, 30.0)
	stairs(Vector3(0, 0, 20), 4, 0.2, 0.5)
	sheet(3, 2, func(u, v): return Vector3(v * 4.0, 1.0, 40.0 + u * 4.0))
	mesh_ball(Vector3(0, 0, 60), 2.0)
	await tick()
	near("ramp", _height(3.0, 0.0), 3.0 * tan(PI / 6.0), 0.001)
	near("third step", _height(1.2, 20.0), 0.6, 0.001)
	near("sheet", _height(3.1, 43.3), 1.0, 0.001)
	near("mesh ball", _height(1.2, 60.01), 1.6, 0.01)


func sweep_clearance_is_the_gap_to_the_level() -> Array:
	return combine([capsule_shape(RADIUS, HEIGHT), box_shape(Vector3.ONE)], [0.1, -0.05])


func test_clearance_is_the_gap_to_the_level(shape: Shape3D, gap: float) -> void:
	frame = ASKEW
	ground()
	var probe := StaticBody3D.new()
	_add_shape(probe, shape)
	place(probe, Vector3.UP * (Geometry.depth(shape) + gap))
	await tick()
	near("feet", feet(probe), Vector3.UP * gap, 0.0001)
	near("clearance", clearance(probe), gap, 0.002)


func test_a_character_stands_where_it_is_put() -> void:
	frame = ASKEW
	stand(Vector3(1, 2, 3), Vector3.LEFT, {shape_offset = Vector3.UP, safe_margin = 0.02})
	near("feet", feet(), Vector3(1.0 - STAND_GAP, 2, 3), 0.0001)
	near("lean", lean(Vector3.LEFT), 0.0, 0.001)
	near("margin", body.safe_margin, 0.02, 0.000001)


func test_signals_are_recorded_in_order() -> void:
	var heard := record(self, ["pinged"])
	pinged.emit(1)
	await tick(2)
	pinged.emit(2)
	equal("arguments", heard.all("pinged"), [[1], [2]])
	equal("tick", heard.events[1].tick, 2)


func test_declared_messages_are_allowed() -> void:
	expect_message("on purpose", 2)
	push_error("An error on purpose.")
	push_warning("A warning on purpose.")


func sweep_engine_settings_are_put_back() -> Array:
	return [30, 120]


func test_engine_settings_are_put_back(rate: int) -> void:
	await alone(true)
	equal("rate at the start", Engine.physics_ticks_per_second, 60)
	equal("viewport", stage.get_viewport(), get_tree().root)
	Engine.physics_ticks_per_second = rate
	await frames(2)
	await tick()
	near("tick length", get_physics_process_delta_time(), 1.0 / rate, 0.000001)


func test_a_second_process_answers() -> void:
	var answer: Array = call_in_second_process("_describe_process", [21]).result()
	equal("doubled", answer[0], 42)
	expect("another process", answer[1] != OS.get_process_id())
	equal("same engine", answer[2], on_jolt())


func _describe_process(number: int) -> Array:
	await tick()
	return [number * 2, OS.get_process_id(), on_jolt()]


func _height(x: float, z: float) -> float:
	return _hit(Vector3(x, 9, z), Vector3(x, -9, z)).y


func _hit(from: Vector3, to: Vector3) -> Vector3:
	var ray := PhysicsRayQueryParameters3D.create(frame * from, frame * to)
	var hit := stage.get_world_3d().direct_space_state.intersect_ray(ray)
	return frame.affine_inverse() * hit.get("position", Vector3.INF)

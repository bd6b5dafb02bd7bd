extends "moves_fixture.gd"
## A fast runner, with the preset `runner.json`: a hill, a loop, a ramp and a cliff.

const PRESET := "res://addons/gravity_controller/presets/runner.json"
const LOOP_RADIUS := 6.0


func sweep_hill_adds_its_height_to_a_run() -> Array:
	return combine([UPRIGHT, ASKEW], [0.0, 0.5, 1.0])


func test_hill_adds_its_height_to_a_run(at: Transform3D, share: float) -> void:
	frame = at
	ramp(Vector3.ZERO, 20.0, 60.0)
	var top := Vector3(50, 50.0 * tan(deg_to_rad(20.0)) + 0.05, 0)
	stand(top, Vector3.UP, {profile = {slope_acceleration = share}})
	await tick(30)
	var start := pos()
	await tick(30)
	near("it stands still", pos(), start, 0.001)
	drive(Vector3.LEFT)
	await tick(10)
	var energy := vel().length_squared() + 2.0 * share * GRAVITY * pos().y
	await seconds(2.0)
	near("speed", vel().length(), sqrt(energy - 2.0 * share * GRAVITY * pos().y), 0.05)


func sweep_level_with_a_loop() -> Array:
	return combine([UPRIGHT, ASKEW], [13.0, 22.0])


## It coasts, so only gravity changes its speed. The loop is 10.2 m high for its centre, which takes
## 14.1 m/s, and it needs `surface_min_speed` on top of that.
func test_level_with_a_loop(at: Transform3D, speed: float) -> void:
	await _begin(at)
	var ring := func(u: float, v: float) -> Vector3:
		var angle := u * TAU * 0.75
		return (
			Vector3(sin(angle), 1.0 - cos(angle), 0) * LOOP_RADIUS + Vector3.FORWARD * (v - 0.5) * 6
		)
	sheet(48, 1, ring, Vector3(0, 0, 0))
	await _coast(speed)
	var top := {y = 0.0, speed = 0.0}
	var watch := func() -> bool:
		if body.gravity_mover.is_on_floor() and pos().y > top.y:
			top.merge({y = pos().y, speed = vel().length()}, true)
		return not body.gravity_mover.is_on_floor()
	await until("leaves the loop", watch)
	var least: float = body.surface_min_speed
	var reach := (speed * speed - least * least) / (2.0 * GRAVITY)
	var height := minf(reach, 2.0 * LOOP_RADIUS - HEIGHT)
	near("height reached on its feet", top.y - HEIGHT / 2.0, height, 0.4)
	near("speed there", top.speed, sqrt(speed * speed - 2.0 * GRAVITY * height), 0.5)
	await until("is back on the ground", func(): return feet().y < 0.3 and lean() < 20.0)


func sweep_level_with_a_ramp_and_a_cliff() -> Array:
	return [UPRIGHT, ASKEW]


func test_level_with_a_ramp_and_a_cliff(at: Transform3D) -> void:
	await _begin(at)
	ramp(Vector3.ZERO, 30.0, 6.0)
	await _coast(20.0)
	await until("flies off", func(): return not body.gravity_mover.is_on_floor())
	var peak := 0.0
	for i in 90:
		await tick()
		peak = maxf(peak, pos().y - HEIGHT / 2.0)
	var at_lip := 20.0 * 20.0 - 2.0 * GRAVITY * 3.0
	near("peak", peak, 3.0 + at_lip * 0.25 / (2.0 * GRAVITY), 0.5)
	await until("lands", body.gravity_mover.is_on_floor)
	await until("is past the edge", func(): return pos().x > 65.0)
	expect("runs off it, not round it", not body.gravity_mover.is_on_floor() and lean() < 20.0)


func _begin(at: Transform3D) -> void:
	frame = at
	ground(120.0)
	# A wall walker's slopes go by Godot's own gravity.
	var vector := PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR
	PhysicsServer3D.area_set_param(stage.get_world_3d().space, vector, to_world(Vector3.DOWN))
	stand(Vector3.LEFT * 8.0)
	equal("preset", body.settings_from_json(FileAccess.get_file_as_string(PRESET)), OK)
	body.gravity_scale = 1.0
	await tick(10)


func _coast(speed: float) -> void:
	body.movement_profile.deceleration = 0.0
	body.velocity = to_world(Vector3.RIGHT * speed)
	await tick()

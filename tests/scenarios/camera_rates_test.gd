extends "player_fixture.gd"
## The camera among obstacles at 144 frames a second, with ticks at other rates and on a fast ship.

const FPS := 144

var _blocks: Array[AABB] = []
var _hull: AnimatableBody3D
var _time := 0.0


func _physics_process(delta: float) -> void:
	if _hull and _hull.has_meta(&"flies"):
		_time += delta
		var seconds_flown := _time * _time / 2.0 if _time < 1.0 else _time - 0.5
		var roll := Basis(Vector3.BACK, 0.4 * seconds_flown)
		_hull.transform = Transform3D(roll, Vector3(60, 0, -80) * seconds_flown)


func sweep_goes_through_a_door_and_round_a_corner() -> Array:
	return combine([20, 60, 200], [false, true], [false, true])


func test_goes_through_a_door_and_round_a_corner(
	ticks: int, interpolated: bool, flies: bool
) -> void:
	await alone()
	Engine.physics_ticks_per_second = ticks
	get_tree().physics_interpolation = interpolated
	_build_ship()
	stand()
	add_camera({fov = 65.0})
	await tick(5)
	if flies:
		_hull.set_meta(&"flies", true)
	await seconds(1.2)
	var made := film()
	made.level = _hull
	made.is_blocked = _is_blocked
	for leg: Array in [
		[Vector3.FORWARD, 1.1], [Vector3.RIGHT, 1.0], [Vector3.BACK, 0.6], [Vector3.FORWARD, 2.5]
	]:
		for i in roundi(leg[1] / dt):
			body.move_intent = _hull.global_basis * leg[0]
			await tick()
	at_least("it had to come in", made.came_in, 3.0)
	at_least(
		"it is out again",
		camera.global_position.distance_to(body.get_global_transform_interpolated().origin),
		4.5
	)
	judge(made)


func _build_ship() -> void:
	_hull = place(configure(AnimatableBody3D.new(), {sync_to_physics = false}))
	_blocks = [
		AABB(Vector3(-20, -1, -20), Vector3(40, 1, 40)),
		AABB(Vector3(-9, 0, -3.2), Vector3(8.4, 6, 0.2)),
		AABB(Vector3(0.6, 0, -3.2), Vector3(8.4, 6, 0.2)),
		AABB(Vector3(-0.6, 2.1, -3.2), Vector3(1.2, 3.9, 0.2)),
	]
	for solid: AABB in _blocks:
		block(solid.position, solid.end, _hull)
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 60.0, {carry_bodies = true}).reparent(
		_hull
	)


## In the ship as it is drawn. The physics engine has it elsewhere.
func _is_blocked(from: Vector3, to: Vector3, radius: float) -> bool:
	var drawn := _hull.get_global_transform_interpolated()
	var meets := func(solid: AABB) -> bool:
		return solid.grow(radius).intersects_segment(from * drawn, to * drawn) != null
	return _blocks.any(meets)

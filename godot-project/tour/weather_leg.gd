class_name WeatherLeg
extends Legs
## The tour's leg through mud, ice and wind, up the shelves and into the sea.


func run() -> void:
	await _tour.steer(_tour.part(^"Shelves"), _stands_on.bind(^"Mud"))
	_tour.hold(KEY_W)
	await _tour.wait(0.3)
	var speed := _player.velocity.length()
	_tour.report(absf(speed - 2.0) < 0.05, "ran at %.2f m/s in the mud" % speed)

	await _tour.until(_stands_on.bind(^"Ice"), 8.0)
	_tour.release_all()
	var seconds := await _tour.until(func() -> bool: return _player.velocity.length() < 1.0, 5.0)
	_tour.report(seconds > 1.0 and is_finite(seconds), "skidded on the ice for %.1f s" % seconds)

	await _tour.walk_to(_tour.part(^"Wind").global_position)
	await _tour.wait(0.6)
	speed = _player.gravity_mover.get_real_velocity().length()
	_tour.report(speed > 2.0, "drifted at %.1f m/s in the wind" % speed)
	await _shelves()

	_tour.hold(KEY_W)
	seconds = await _tour.until_state(&"swimming", 12.0)
	_tour.release_all()
	await _tour.wait(1.5)
	speed = _player.gravity_mover.get_real_velocity().length()
	_tour.report(is_finite(seconds) and speed > 0.7, "floated at %.1f m/s in the sea" % speed)


func _shelves() -> void:
	var shelves := _tour.part(^"Shelves")
	await _tour.walk_to(shelves.to_global(Vector3(-0.5, 0.0, 3.0)))
	await _tour.walk_to(shelves.to_global(Vector3(-0.5, 0.0, 0.3)))
	var heights: Array[float] = []
	for drops: bool in [false, false, true, true]:
		_tour.hold(KEY_C, drops)
		await _tour.tap(KEY_SPACE, 0.1 if drops else 0.8)
		await _tour.wait(1.0)
		heights.append(snappedf(shelves.to_local(_player.global_position).y, 0.1))
	_tour.release_all()
	var is_right := (
		absf(heights[1] - 3.8) < 0.1 and absf(heights[2] - 1.9) < 0.1 and heights[3] < 0.5
	)
	_tour.report(is_right, "jumped up the shelves and dropped down them: %s m" % [heights])


func _stands_on(path: NodePath) -> bool:
	return _player.get_floor_collider() == _tour.part(path)

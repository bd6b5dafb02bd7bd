class_name YardLegs
extends Legs
## The tour's legs on level ground: stairs, platforms, crates and water.


func stairs() -> void:
	var start := _tour.here()
	_tour.hold(KEY_W)
	var seconds := await _tour.until(func() -> bool: return _tour.here().z < -7.0, 5.0)
	var speed := (start.z - _tour.here().z) / seconds
	_tour.report(
		absf(_tour.here().y - 2.4) < 0.05 and speed > 4.5,
		"twelve steps up to %.2f m, at %.2f m/s" % [_tour.here().y, speed]
	)
	await _tour.walk_to(_tour.site().to_global(Vector3(-12.0, 0.0, -12.5)))
	_tour.hold(KEY_C)
	await _tour.fetch()


func platforms() -> void:
	var turntable := _tour.part(^"Turntable")
	await _tour.walk_to(turntable.to_global(Vector3.ZERO) + Vector3.BACK * 1.5)
	var start := turntable.to_local(_player.global_position)
	await _tour.wait(3.0)
	var drift := start.distance_to(turntable.to_local(_player.global_position))
	var carried := _player.get_floor_collider() == turntable
	_tour.report(carried and drift < 0.01, "3 s on the turntable, drift %.4f m" % drift)
	await _tour.fetch()

	var lift := _tour.part(^"Lift")
	await _tour.walk_to(
		_tour.site().to_global(Vector3(lift.position.x, 0.0, lift.position.z + 2.5))
	)
	await _tour.until(func() -> bool: return lift.position.y > 1.0, 9.0)
	await _tour.until(func() -> bool: return lift.position.y < 0.05, 9.0)
	await _tour.walk_to(lift.global_position)
	await _tour.until(func() -> bool: return lift.position.y > 4.79, 9.0)
	_tour.report(absf(_tour.here().y - 5.0) < 0.05, "rode the lift to %.2f m" % _tour.here().y)

	await _tour.tap(KEY_R)
	await _tour.wait(0.3)
	await _tour.walk_to(_tour.site().to_global(Vector3(16.0, 0.0, 1.0)))
	await _tour.walk_to(_tour.part(^"Spring").global_position)
	_tour.aim(_tour.place.goal.global_position - _player.global_position)
	_tour.hold(KEY_W)
	await _tour.until(func() -> bool: return _player.local_velocity.y <= 0.0, 3.0)
	_tour.report(_tour.here().y > 5.5, "the spring threw the player %.2f m up" % _tour.here().y)
	await _tour.fetch()


func crates() -> void:
	var crate := _tour.part(^"Crates/Crate")
	var start := crate.global_position
	_tour.hold(KEY_W)
	await _tour.wait(2.0)
	var pushed := start.distance_to(crate.global_position)
	_tour.report(pushed > 1.0, "pushed a crate %.1f m in 2 s" % pushed)
	_tour.hold(KEY_W, false)
	await _tour.wait(0.3)
	_tour.hold(KEY_SPACE)
	await _tour.wait(0.2)
	await _tour.tap(KEY_W, 0.11)
	await _tour.until(_player.gravity_mover.is_on_floor, 2.0)
	await _tour.jump_for_star()


func lagoon() -> void:
	await _tour.walk_to(_tour.site().to_global(Vector3(10.0, 0.0, 6.5)))
	await _tour.walk_to(_tour.site().to_global(Vector3(10.0, 0.0, 0.5)))
	_tour.aim(-_tour.site().global_basis.z)
	_tour.hold(KEY_W)
	var grabbed := await _tour.until(
		func() -> bool: return _player.movement_state == &"climbing", 2.0
	)
	var seconds := await _tour.until(
		func() -> bool: return _player.gravity_mover.is_on_floor() and _tour.here().y > 4.9, 6.0
	)
	_tour.report(
		is_finite(grabbed + seconds),
		"up the ladder to %.2f m in %.1f s" % [_tour.here().y, seconds]
	)

	await _tour.walk_to(_tour.site().to_global(Vector3(10.0, 5.0, -3.0)))
	await _tour.walk_to(_tour.site().to_global(Vector3(2.0, 0.0, -3.0)))
	await _tour.wait(4.0)
	var afloat := _player.movement_state == &"swimming" and _tour.here().y > -2.0
	_tour.report(
		afloat, "dived in, %s with feet at %.2f m" % [_player.movement_state, _tour.here().y]
	)
	await _tour.walk_to(_tour.place.goal.global_position)
	_tour.hold(KEY_C)
	await _tour.until_taken(3.0)

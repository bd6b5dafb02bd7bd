class_name CourseLegs
extends Legs
## The tour's legs along the course, which runs along -Z and asks for one ability at a time.


func double_jump() -> void:
	await _run_to(-4.5)
	await _tour.tap(KEY_SPACE, 0.45)
	await _tour.wait(0.05)
	_tour.hold(KEY_SPACE)
	await _tour.until_taken(3.0)
	_tour.report(_tour.here().y > 3.3, "jumped twice, onto a ledge at %.1f m" % _tour.here().y)


func wall_jump() -> void:
	await _tour.walk_to(_tour.site().to_global(Vector3(0.0, 0.0, -22.5)))
	_tour.hold(KEY_D)
	_tour.hold(KEY_SPACE)
	await _tour.wait(0.35)
	_tour.release_all()
	var kicks := 0
	while kicks < 2 and is_finite(await _tour.until(_player.gravity_mover.is_on_wall, 0.8)):
		await _tour.tap(KEY_SPACE, 0.1)
		kicks += 1
	await _tour.until(_player.gravity_mover.is_on_floor, 2.0)
	await _tour.fetch()
	_tour.report(_tour.here().y > 9.5, "%d wall jumps, up to %.1f m" % [kicks, _tour.here().y])


func dash() -> void:
	await _run_to(-32.7)
	_tour.hold(KEY_SPACE)
	await _tour.wait(0.45)
	_tour.hold(KEY_X)
	var seconds := await _tour.until_state(&"dashing", 0.2)
	seconds += await _tour.until(_player.gravity_mover.is_on_floor, 1.5)
	_tour.report(is_finite(seconds), "dashed over the gap, to %.1v" % _tour.here())
	await _tour.fetch()


func glide() -> void:
	await _run_to(-49.5)
	_tour.hold(KEY_SPACE)
	var seconds := await _tour.until_state(&"gliding", 1.0)
	seconds += await _tour.until(_player.gravity_mover.is_on_floor, 8.0)
	_tour.report(is_finite(seconds), "glided for %.1f s, to %.1v" % [seconds, _tour.here()])
	await _tour.fetch()


## Returns with forward still held.
func _run_to(z: float) -> void:
	_tour.aim(-_tour.site().global_basis.z)
	await _tour.wait(0.05)
	_tour.hold(KEY_W)
	await _tour.until(func() -> bool: return _tour.here().z < z, 4.0)

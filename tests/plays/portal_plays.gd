extends "play.gd"
## The plays of portals.

const DOOR := Transform3D(Basis.IDENTITY, Vector3(0, 1.2, -3.02))
const FAR_DOOR := Transform3D(FACING_RIGHT, Vector3(-15, 1.2, 5))


func play_portal_doorway() -> void:
	_doorways()
	stand()
	steer_ahead(1.0, 0.0, 1.2)
	ends = [Vector3(-12, 0, 5)]


func play_portal_wall_stops_who_is_beside_it() -> void:
	_doorways()
	stand(Vector3(1.3, 0, 0))
	steer(Vector3.FORWARD, 0.0, 1.2)
	ends = [Vector3(1.3, 0, -2.62)]
	end_tolerance = 0.02


func play_portal_in_a_jump() -> void:
	_doorways()
	stand(Vector3.ZERO, [], {jump_height = 0.4})
	steer_ahead(1.0, 0.0, 1.2)
	hold(&"jump", 0.4, 1.0)
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(-12, 0, 5)]


func play_portal_in_a_dash() -> void:
	_doorways()
	stand(Vector3(0, 0, -1), ["dash"])
	tap(&"dash", 0.4)
	duration = 1.0
	states = [&"dashing", &"idle"]
	ends = [Vector3(-13.2, 0, 5)]


func play_portal_fling() -> void:
	ground()
	block(Vector3(-16, 0, 0), Vector3(-15, 8, 10))
	block(Vector3(-1, 4.8, 2.5), Vector3(1, 5, 5))
	var cannon := Transform3D(FACING_RIGHT, Vector3(-15, 5, 5))
	portals(Transform3D(FACING_UP, Vector3.ZERO), cannon)
	stand(Vector3(0, 5, 3), [], {jump_height = 0.2})
	once(0.1, func() -> void: body.apply_launch(speed(Vector3(0, 3, -2))))
	duration = 3.2
	states = [&"freefall", &"idle"]
	ends = [Vector3(-1.3, 0, 5)]
	end_tolerance = 0.3


func play_portal_slowly_into_a_floor_exit() -> void:
	ground()
	block(Vector3(-5, 0, -4), Vector3(5, 5, -3.02))
	portals(DOOR, Transform3D(FACING_UP, Vector3(10, 0, 10)))
	stand(Vector3(0, 0, -2.1))
	steer_ahead(0.4, 0.0, 0.5)
	steer(Vector3.RIGHT, 0.7, 1.3)
	duration = 2.4
	states = [&"freefall", &"idle"]
	ends = [Vector3(13, 0, 10)]
	end_tolerance = 1.0


func play_portal_with_a_carried_crate() -> void:
	_doorways()
	crate(Vector3(0, 0.15, -0.9), 0.3, 2.0)
	stand(Vector3.ZERO, ["carry"])
	tap(&"carry", 0.0)
	steer_ahead(1.0, 0.4, 1.6)
	duration = 2.4
	ends = [Vector3(-12, 0, 5), Vector3(-12, 1.95, 5)]


func play_portal_takes_a_thrown_crate() -> void:
	_doorways()
	var thrown := crate(Vector3(0, 0.25, 0), 0.5, 5.0)
	stand(Vector3(5, 0, 5))
	once(0.1, func() -> void: thrown.linear_velocity += speed(Vector3(0, 4, -5)))
	# It ends before the crate lands, since no two runs tumble alike.
	duration = 0.8
	ends = [Vector3(5, 0, 5), Vector3(-14.0, 0.55, 5)]


func _doorways() -> void:
	ground()
	block(Vector3(-5, 0, -3.2), Vector3(5, 5, -3.02))
	block(Vector3(-16, 0, 0), Vector3(-15, 5, 10))
	portals(DOOR, FAR_DOOR)

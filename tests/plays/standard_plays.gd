extends "play.gd"
## The plays of the standard abilities, and of wall walking.


func play_running_and_turning() -> void:
	ground()
	for step in 4:
		block(Vector3(1.0 + 0.4 * step, 0.2 * step, -8), Vector3(9, 0.2 * (step + 1), 8))
	stand()
	steer(Vector3.RIGHT, 0.0, 1.0)
	steer(Vector3.BACK, 1.0, 1.6)
	states = [&"running", &"idle"]
	ends = [Vector3(5.0, 0.8, 3.0)]
	end_tolerance = 0.25


func play_jumping_and_freefall() -> void:
	ground()
	block(Vector3(3, 0, -5), Vector3(9, 0.8, 5))
	stand()
	steer(Vector3.RIGHT, 0.0, 1.3)
	hold(&"jump", 0.2, 1.0)
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(6.5, 0.8, 0)]


func play_jumping_on_a_lift() -> void:
	ground()
	lift(Vector3(0, 0.75, 0), Vector3(4, 0.4, 4), Vector3(1, 0.5, 0))
	stand(Vector3.UP * 0.95)
	hold(&"jump", 0.3, 1.0)
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(1.95, 1.95, 0)]


func play_sprinting() -> void:
	ground()
	stand()
	steer(Vector3.FORWARD, 0.0, 1.5)
	hold(&"sprint", 0.5, 1.0)
	states = [&"running", &"sprinting", &"running"]
	ends = [Vector3(0, 0, -9)]


func play_crouching_through_a_duct() -> void:
	ground()
	block(Vector3(1, 1.3, -5), Vector3(2.51, 3, 5))
	stand()
	steer(Vector3.RIGHT, 0.0, 1.7)
	hold(&"crouch", 0.0, 0.6)
	states = [&"crouching", &"running", &"idle"]
	ends = [Vector3(5.6, 0, 0)]
	end_tolerance = 0.3


func play_slipping() -> void:
	ground()
	ramp(Vector3.ZERO, 35.0)
	stand(Vector3(-1, 0, 0), [], {floor_slide_angle = deg_to_rad(25.0)})
	steer(Vector3.RIGHT, 0.0, 0.7)
	duration = 3.0
	states = [&"running", &"slipping", &"idle"]
	ends = [Vector3(-0.3, 0, 0)]
	end_tolerance = 0.3


func play_climbing_steered_askew() -> void:
	ground()
	block(Vector3(-5, 0, -9), Vector3(5, 3, -1))
	volume(&"gravity_ladder", Vector3(0, 1.5, -0.95), Vector3(0.8, 3, 0.1))
	stand(Vector3(0.3, 0, 0))
	steer(Vector3.FORWARD.rotated(Vector3.UP, deg_to_rad(30.0)), 0.0, 1.9)
	duration = 2.4
	states = [&"climbing", &"idle"]
	ends = [Vector3(-1.4, 3, -2.8)]
	end_tolerance = 0.2


func play_swimming() -> void:
	block(Vector3(-10, -5, -10), Vector3(10, -4, 10))
	volume(&"gravity_water", Vector3(0, -2, 0), Vector3(20, 4, 20))
	stand(Vector3(0, -1.3, 0))
	steer(Vector3.RIGHT, 0.0, 1.2)
	states = [&"swimming"]
	ends = [Vector3(3.6, -1.3, 0)]
	end_tolerance = 0.3


func play_sitting() -> void:
	ground()
	block(Vector3(-0.5, 0, -2.5), Vector3(0.5, 0.5, -1.5))
	volume(&"gravity_seat", Transform3D(FACING_RIGHT, Vector3(0, 0.51, -2)), Vector3(1.4, 1, 1.4))
	stand()
	steer(Vector3.FORWARD, 0.0, 0.4)
	hold(&"jump", 1.3, 2.0)
	steer(Vector3.BACK, 1.3, 2.0)
	duration = 3.0
	states = [&"sitting", &"jumping", &"idle"]
	ends = [Vector3(0, 0, 3)]
	end_tolerance = 0.5


func play_falling_down_and_getting_up() -> void:
	ground()
	stand(Vector3.ZERO, [], {knockdown_speed = 4.0})
	once(0.1, func() -> void: body.apply_launch(speed(Vector3(5, 3, 0)), 0.3))
	duration = 2.4
	states = [&"falling_down", &"getting_up", &"idle"]
	ends = [Vector3(3.3, 0, 0)]
	end_tolerance = 0.3


func play_dead() -> void:
	ground()
	stand()
	steer(Vector3.RIGHT, 0.0, 1.7)
	once(0.4, body.start_ability.bind(&"dead"))
	once(1.3, body.stop_ability.bind(&"dead"))
	states = [&"running", &"dead", &"running"]
	ends = [Vector3(4.0, 0, 0)]


func play_wall_walking() -> void:
	ground()
	block(Vector3(-5, 0, -6), Vector3(5, 4, -2))
	level.zone.field = GravityZone3D.FIELD_SURFACE
	stand()
	steer_ahead(1.0, 0.0, 1.6)
	duration = 2.4
	states = [&"running", &"idle"]
	ends = [Vector3(0, 4, -4)]
	end_tolerance = 0.8

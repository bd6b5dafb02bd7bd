extends "play.gd"
## The plays of the moves in `abilities/`.


func play_dash() -> void:
	ground()
	stand(Vector3.ZERO, ["dash"])
	steer(Vector3.RIGHT, 0.0, 0.5)
	tap(&"dash", 0.4)
	duration = 1.0
	states = [&"dashing", &"idle"]
	ends = [Vector3(5.6, 0, 0)]


func play_double_jump() -> void:
	ground()
	block(Vector3(1, 0, -5), Vector3(9, 2, 5))
	stand(Vector3.ZERO, ["double_jump"])
	hold(&"jump", 0.0, 0.4)
	hold(&"jump", 0.5, 1.2)
	steer(Vector3.RIGHT, 0.8, 1.5)
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(2.9, 2, 0)]
	end_tolerance = 0.3


func play_wall_jump_in_a_corner() -> void:
	ground()
	block(Vector3(1, 0, -4), Vector3(2, 8, 4))
	block(Vector3(-4, 0, 1), Vector3(4, 8, 2))
	stand(Vector3.ZERO, ["wall_jump"])
	steer(Vector3(0.8, 0, 1).normalized(), 0.0, 0.8)
	hold(&"jump", 0.3, 0.6)
	tap(&"jump", 0.7)
	duration = 2.6
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(0.6, 0, -6.0)]
	end_tolerance = 0.4


func play_glide() -> void:
	ground()
	block(Vector3(-3, 0, -3), Vector3(1, 1, 3))
	stand(Vector3.UP, ["glide"])
	steer(Vector3.RIGHT, 0.0, 2.0)
	hold(&"jump", 0.1)
	duration = 2.6
	states = [&"jumping", &"gliding", &"idle"]
	ends = [Vector3(10.7, 0, 0)]
	end_tolerance = 0.5


func play_ground_pound() -> void:
	ground()
	stand(Vector3.ZERO, ["ground_pound"])
	steer(Vector3.RIGHT, 0.0, 0.7)
	hold(&"jump", 0.1, 0.6)
	tap(&"crouch", 0.6)
	duration = 1.4
	states = [&"jumping", &"pounding", &"idle"]
	ends = [Vector3(2.85, 0, 0)]


func play_long_jump() -> void:
	ground()
	stand(Vector3.ZERO, ["long_jump"])
	steer(Vector3.RIGHT, 0.0, 1.0)
	hold(&"crouch", 0.0, 0.4)
	tap(&"jump", 0.3)
	states = [&"crouching", &"leaping", &"idle"]
	ends = [Vector3(11.1, 0, 0)]
	end_tolerance = 0.3


func play_ledge_grab() -> void:
	ground()
	block(Vector3(1, 0, -5), Vector3(6, 2.6, 5))
	_vault()
	ends = [Vector3(1.4, 2.6, 0)]


func play_ledge_grab_on_a_thin_wall() -> void:
	ground()
	block(Vector3(1, 0, -5), Vector3(1.15, 2.6, 5))
	_vault()
	ends = [Vector3(1.1, 2.6, 0)]


func play_ledge_grab_on_a_roof() -> void:
	ground()
	block(Vector3(1, 0, -5), Vector3(6, 2.6, 5))
	ramp(Vector3(1, 2.6, 0), 25.0, 4.0)
	_vault()
	ends = [Vector3(1.4, 2.83, 0)]


func play_ledge_grab_on_a_lift() -> void:
	ground()
	lift(Vector3(3, 2.0, 0), Vector3(4, 1, 12), Vector3(0, 0.2, 1))
	_vault()
	ends = [Vector3(1.4, 2.98, 1.8)]
	end_tolerance = 0.2


func play_path_launch() -> void:
	ground()
	launch_path([Vector3(0, 1, -1), Vector3(0, 5, -9), Vector3(6, 3, -15)])
	stand(Vector3.ZERO, ["path_launch"])
	tap(&"jump", 0.1)
	states = [&"soaring", &"freefall", &"idle"]
	ends = [Vector3(8.3, 0, -17.3)]
	end_tolerance = 0.4


func play_jetpack() -> void:
	ground()
	block(Vector3(3, 0, -5), Vector3(25, 1.5, 5))
	stand(Vector3.ZERO, ["jetpack"])
	hold(&"jump", 0.0, 0.4)
	hold(&"jump", 0.5, 1.2)
	steer(Vector3.RIGHT, 0.7, 1.5)
	hold(&"match_velocity", 1.5, 2.0)
	duration = 3.0
	states = [&"jumping", &"flying", &"idle"]
	ends = [Vector3(8, 1.5, 0)]
	end_tolerance = 0.3


func play_carry_through_a_door() -> void:
	ground()
	block(Vector3(-6, 0, -4.2), Vector3(-0.6, 4, -4))
	block(Vector3(0.6, 0, -4.2), Vector3(6, 4, -4))
	block(Vector3(-0.6, 2.1, -4.2), Vector3(0.6, 4, -4))
	crate(Vector3(0, 0.15, -0.9), 0.3, 2.0)
	stand(Vector3.ZERO, ["carry"])
	tap(&"carry", 0.0)
	steer(Vector3.FORWARD, 0.4, 1.8)
	duration = 2.4
	# On Godot Physics, the crate may rise two ticks later once it is past the door.
	prop_reach = 0.2
	ends = [Vector3(0, 0, -7), Vector3(0, 1.95, -7)]


## Hangs for half a second, and then climbs up by a jump.
func _vault() -> void:
	stand(Vector3(0.5, 0, 0), ["ledge_grab"])
	hold(&"jump", 0.0, 0.8)
	steer(Vector3.RIGHT, 0.2, 0.8)
	tap(&"jump", 1.1)
	duration = 2.4
	states = [&"jumping", &"hanging", &"pulling_up", &"idle"]

extends "play.gd"
## The plays of rigid bodies.


func play_cargo_lies_still() -> void:
	ground()
	crate(Vector3(4, 0.5, 0), 1.0, 20.0)
	crate(Vector3(-4, 0.5, 3), 1.0, 20.0)
	stand()
	ends = [Vector3.ZERO, Vector3(4, 0.5, 0), Vector3(-4, 0.5, 3)]
	end_tolerance = 0.03


func play_cargo_is_stood_on() -> void:
	ground()
	crate(Vector3(0, 0.5, 0), 1.0, 20.0)
	stand(Vector3.UP)
	ends = [Vector3.UP, Vector3.UP * 0.5]
	end_tolerance = 0.05


func play_cargo_is_tossed() -> void:
	ground()
	var tossed := crate(Vector3(3, 0.25, 0), 0.5, 5.0)
	stand()
	once(0.2, func() -> void: tossed.linear_velocity += speed(Vector3.UP * 5.0))
	# It ends before the crate lands, since no two runs tumble alike.
	duration = 1.1
	ends = [Vector3.ZERO, Vector3(3, 0.6, 0)]

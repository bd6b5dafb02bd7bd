extends "play.gd"
## The plays of a remote body. A copy of every play's character is watched in a plain run. Here it
## is watched under every condition.

const Watcher := preload("watcher.gd")

var _watcher: Watcher


func play_remote_body_runs_jumps_and_crouches() -> void:
	ground()
	block(Vector3(6, 0, -2), Vector3(12, 0.5, 2))
	_watched()
	steer(Vector3.RIGHT, 0.0, 1.8)
	hold(&"jump", 0.7, 1.3)
	hold(&"crouch", 2.0)
	duration = 3.2
	states = [&"running", &"jumping", &"freefall", &"crouching"]
	ends = [Vector3(9, 0.5, 0)]
	end_tolerance = 0.3


func play_remote_body_jumps_on_a_lift() -> void:
	lift(Vector3(0, -0.25, 0), Vector3(6, 0.5, 6), Vector3(4, 0, 0))
	_watched()
	hold(&"jump", 1.0, 1.6)
	duration = 3.2
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(12.8, 0, 0)]
	end_tolerance = 0.3


func play_remote_body_goes_through_a_portal() -> void:
	ground()
	var door := Transform3D(Basis.IDENTITY, Vector3(0, 1.2, -3.02))
	portals(door, Transform3D(FACING_RIGHT, Vector3(10, 1.2, 0)))
	_watched()
	steer_ahead(1.0, 0.0, 1.5)
	duration = 2.8
	ends = [Vector3(14.5, 0, 0)]
	end_tolerance = 0.3


func faults() -> Array[String]:
	return _watcher.faults()


func _watched() -> void:
	stand()
	_watcher = Watcher.new(self)

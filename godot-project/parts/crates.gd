extends Node3D
## Puts its crates back where they began, so that losing one never spoils a place.

var _starts: Dictionary[RigidBody3D, Transform3D] = {}


func _ready() -> void:
	for crate: RigidBody3D in get_children():
		_starts[crate] = crate.transform


func put_back() -> void:
	for crate: RigidBody3D in _starts:
		crate.transform = _starts[crate]
		crate.linear_velocity = Vector3.ZERO
		crate.angular_velocity = Vector3.ZERO
		crate.reset_physics_interpolation()

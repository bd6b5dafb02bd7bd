extends Node3D
## Turns steadily about its own Y axis.

@export_range(-180.0, 180.0, 0.1, "radians_as_degrees") var speed := 0.5

var _angle := 0.0

@onready var _start := basis


func _physics_process(delta: float) -> void:
	_angle = wrapf(_angle + speed * delta, 0.0, TAU)
	basis = _start * Basis(Vector3.UP, _angle)

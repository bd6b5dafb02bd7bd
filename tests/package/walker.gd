extends GravityCharacterBody3D
## Walks one lap of the planet, and says so if it kept its feet on the ground and took due time.

## The planet's radius and half of a default capsule.
const ORBIT := 9.0
const LAP_SECONDS := TAU * ORBIT / 5.0

var _seconds := 0.0
var _angle := 0.0
var _worst_gap := 0.0

@onready var _last_place := position


func _physics_process(delta: float) -> void:
	move_intent = up_direction.cross(Vector3.BACK)
	_seconds += delta
	_angle += _last_place.signed_angle_to(position, Vector3.FORWARD)
	_last_place = position
	_worst_gap = maxf(_worst_gap, absf(position.length() - ORBIT))
	if _angle < TAU and _seconds < LAP_SECONDS * 2.0:
		return
	print("%.0f° in %.1f s, at most %.2f m off" % [rad_to_deg(_angle), _seconds, _worst_gap])
	if _angle >= TAU and _worst_gap < 0.1 and gravity_mover.is_on_floor():
		print("walked round the planet")
	get_tree().quit()

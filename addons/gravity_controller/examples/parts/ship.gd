extends AnimatableBody3D
## Flies in circles, and rolls as it goes. Nothing here moves the crew or the cargo: the zone's
## Carry Bodies does.

@export_range(0.0, 100.0, 0.1, "suffix:m") var orbit_radius := 30.0
## The time for one circle, in which the ship also rolls once.
@export_range(5.0, 120.0, 0.1, "suffix:s") var lap_time := 20.0
@export var player: GravityCharacterBody3D

var _angle := 0.0


func _ready() -> void:
	# Without it, the ship judders on a fast screen. In a game, turn it on in Project Settings.
	get_tree().physics_interpolation = true


func _physics_process(delta: float) -> void:
	_angle += TAU * delta / lap_time
	var heading := Basis(Vector3.UP, _angle)
	transform = Transform3D(heading * Basis(Vector3.BACK, _angle), heading.x * orbit_radius)
	if player.get_dominant_zone() != $Zone:
		player.teleport_to(global_transform)  # Overboard.

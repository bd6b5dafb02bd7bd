extends Area3D
## Launches a character that steps on it along its own Y axis.

@export_range(0.0, 50.0, 0.1, "suffix:m/s") var launch_speed := 15.0


func _on_body_entered(body: Node3D) -> void:
	var character := body as GravityCharacterBody3D
	if character:
		var up := global_basis.y
		character.apply_launch(character.velocity.slide(up) + up * launch_speed)

# meta-name: Own Movement
# meta-description: Sets the velocity and calls gravity_mover.move_and_slide(), under any gravity
extends _BASE_

const SPEED := 5.0
const JUMP_SPEED := 4.5


func _physics_process(delta: float) -> void:
	if not gravity_mover.is_on_floor():
		velocity += gravity_mover.get_gravity() * delta
	elif Input.is_action_just_pressed(&"ui_accept"):
		velocity += gravity_up * JUMP_SPEED

	# local_velocity is in the body's own axes, so Y is up wherever it stands.
	var input := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	local_velocity = Vector3(input.x * SPEED, local_velocity.y, input.y * SPEED)
	gravity_mover.move_and_slide()

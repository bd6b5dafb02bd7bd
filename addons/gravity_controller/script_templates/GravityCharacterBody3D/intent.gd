# meta-name: Intent
# meta-description: Says where to go and when to jump. The movement profile does the rest
extends _BASE_


func _physics_process(_delta: float) -> void:
	# Put your own actions in place of the ui_ ones. For an NPC, set move_intent instead.
	var input := Input.get_vector(&"ui_left", &"ui_right", &"ui_up", &"ui_down")
	var camera := get_viewport().get_camera_3d()
	set_move_input(input, camera.global_basis if camera else Basis.IDENTITY)
	set_ability_action(&"jump", Input.is_action_pressed(&"ui_accept"))

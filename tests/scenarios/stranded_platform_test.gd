extends "res://tests/harness/scenario.gd"
## A platform that Godot leaves behind, because its parent moves it while it is synced, is reported.


func sweep_warns_only_when_the_collider_stays() -> Array:
	return combine([true, false], ["parent", "platform", "both"])


func test_warns_only_when_the_collider_stays(synced: bool, mover: String) -> void:
	expect_message("Turn sync_to_physics off", 1 if synced and mover == "parent" else 0)
	var parent: Node3D = place(Node3D.new())
	var platform: Node3D = configure(AnimatableBody3D.new(), {sync_to_physics = synced})
	box(Vector3.DOWN * 0.5, Vector3(20, 1, 20), platform).reparent(parent)
	stand()
	await seconds(0.2)
	for i in 30:
		await get_tree().physics_frame
		if mover != "platform":
			parent.position.x += dt
		if mover != "parent":
			platform.position.z += dt
	await tick(2)
	var solid: Transform3D = PhysicsServer3D.body_get_state(
		platform.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM
	)
	equal("the collider stayed", solid.origin == Vector3.DOWN * 0.5, synced and mover == "parent")

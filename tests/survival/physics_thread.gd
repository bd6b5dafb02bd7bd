extends SceneTree
## With physics on its own thread, restores and asks a body outside the physics frame.


func _initialize() -> void:
	await process_frame
	_add(StaticBody3D.new(), WorldBoundaryShape3D.new())
	var body := GravityCharacterBody3D.new()
	body.position.y = 1.0
	_add(body, CapsuleShape3D.new())
	await _frames(20)
	var standing := body.movement_snapshot
	for i in 3:
		body.request_jump()
		await _frames(15)
		body.movement_snapshot = standing
		body.preview_move(Vector3.RIGHT)
		body.simulate_tick(0.01)
		await _frames(5)
		if not (body.gravity_mover.is_on_floor() and (body as CharacterBody3D).is_on_floor()):
			print("FAULT: the snapshot did not put it back on the floor")
	print("survived")
	quit()


func _add(body: Node3D, shape: Shape3D) -> void:
	var holder := CollisionShape3D.new()
	holder.shape = shape
	body.add_child(holder)
	root.add_child(body)


func _frames(count: int) -> void:
	for i in count:
		await process_frame

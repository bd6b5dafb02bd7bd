extends SceneTree
## Loads and builds a player on other threads, which has to work, and then calls it from one and
## puts it in a sub-thread group, which has to be refused with a reason.

const PLAYER := "res://addons/gravity_controller/player.tscn"


func _initialize() -> void:
	await process_frame
	ResourceLoader.load_threaded_request(PLAYER)
	var scene: PackedScene = ResourceLoader.load_threaded_get(PLAYER)
	var player: GravityCharacterBody3D = _on_a_thread(scene.instantiate)
	root.add_child(player)
	await _ticks(10)
	if player.position.y > -0.05:
		print("FAULT: a player that was built on a thread does not fall")

	var world := player.get_world_3d()
	var saved := player.movement_snapshot
	for i in 2:
		_on_a_thread(player.simulate_tick.bind(0.01))
		_on_a_thread(player.gravity_mover.move_and_slide)
		_on_a_thread(player.preview_move.bind(Vector3.RIGHT))
		_on_a_thread(player.snapshot_from_bytes.bind(saved))
		_on_a_thread(player.teleport_to.bind(Transform3D.IDENTITY))
		_on_a_thread(func(): return GravityZone3D.sample_gravity(world, Vector3.ZERO))
	for i in 4:
		var grouped := scene.instantiate()
		grouped.process_thread_group = Node.PROCESS_THREAD_GROUP_SUB_THREAD
		root.add_child(grouped)
	await _ticks(30)
	print("survived")
	quit()


func _on_a_thread(work: Callable) -> Variant:
	var thread := Thread.new()
	thread.start(work)
	return thread.wait_to_finish()


func _ticks(count: int) -> void:
	for i in count:
		await physics_frame

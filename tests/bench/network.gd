extends "crowd.gd"
## What it costs to send a body and to show its copy. Every second walker is a copy of the one
## before it.

const TICKS_BETWEEN_UPDATES := 3

var _sends_updates := false


func _physics_process(_delta: float) -> void:
	if Engine.get_physics_frames() % TICKS_BETWEEN_UPDATES:
		return
	for i in range(0, walkers.size(), 2):
		if _sends_updates:
			walkers[i + 1].get_child(0).update = walkers[i].get_child(0).update
		else:
			walkers[i + 1].movement_snapshot = walkers[i].movement_snapshot


func sweep_remote_bodies() -> Array:
	return ["sphere", "idle"]


func test_remote_bodies(scene: String) -> void:
	await alone()
	var run := func(sends_updates: bool) -> Dictionary:
		_sends_updates = sends_updates
		return await trial(scene, Kind.OURS, 200)
	var label := "A body and its remote copy (%s): by updates, against by snapshots" % scene
	await compare(label, run.bind(false), run.bind(true))


func _new_walker() -> CharacterBody3D:
	var walker := super()
	if _sends_updates:
		walker.add_child(GravitySynchronizer.new())
	walker.set_multiplayer_authority(1 + walkers.size() % 2)
	return walker

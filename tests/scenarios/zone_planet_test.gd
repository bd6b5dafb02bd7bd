extends "zone_ships.gd"
## The shipped planet takes along whatever is on it.

const PLANET := preload("res://addons/gravity_controller/planet.tscn")
const TRIP := Vector3(60, 20, -30)


func sweep_it_carries_characters_and_props() -> Array:
	return ["script", "tween", "physics tween", "parent"]


func test_it_carries_characters_and_props(by: String) -> void:
	var parent: Node3D = place(Node3D.new())
	var world: Node3D = PLANET.instantiate()
	parent.add_child(world)
	var crates := [
		crate(Vector3.UP * 8.3), crate(Transform3D(upright(Vector3.LEFT), Vector3.LEFT * 8.3))
	]
	stand(Vector3.BACK * 8.0, Vector3.BACK)
	var jumper: Variant = stand(Vector3.DOWN * 8.0, Vector3.DOWN)
	await seconds(1.0)
	var riders := crates + [body, jumper]
	var spots := riders.map(func(it: Node3D) -> Vector3: return it.position)
	var goal := Transform3D(Basis(Vector3.RIGHT, 1.0), TRIP)
	if by.ends_with("tween"):
		var tween := world.create_tween().set_trans(Tween.TRANS_SINE)
		if by == "physics tween":
			tween.set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(world, "transform", goal, 2.0)
	else:
		var path := func(time: float) -> Transform3D:
			return Transform3D.IDENTITY.interpolate_with(goal, smoothstep(0.0, 2.0, time))
		fly(world if by == "script" else parent, path)
	await seconds(0.5)
	jumper.request_jump()
	await seconds(0.3)
	expect("in the air", not jumper.gravity_mover.is_on_floor())
	await seconds(1.5)
	near("the planet", world.global_position, TRIP, 1e-3)
	for i in riders.size():
		near("rider %d" % i, world.to_local(riders[i].global_position), spots[i], 0.05)


func test_a_saved_game_is_loaded_onto_it_after_it_has_moved_on() -> void:
	var world: Node3D = place(PLANET.instantiate())
	stand(Vector3.UP * 8.0)
	fly(world, straight.bind(Vector3.RIGHT * 20.0))
	await seconds(1.0)
	var saved: String = body.snapshot_to_json()
	await seconds(3.0)
	equal("loaded", body.snapshot_from_json(saved), OK)
	await tick(5)
	near("feet", feet() - world.position, Vector3.UP * 8.0, 0.05)


func test_while_it_stands_still_carrying_changes_nothing() -> void:
	var trails := []
	for carries: bool in [true, false]:
		var world: Node3D = place(PLANET.instantiate())
		world.get_node("Zone").carry_bodies = carries
		var it := crate(Vector3.LEFT * 10.0, {linear_velocity = Vector3(0, 0, 3)})
		var walker: Variant = stand(Vector3.UP * 8.0)
		await tick()
		var trail := []
		for i in 60:
			drive(Vector3.RIGHT, walker)
			if i == 20:
				walker.request_jump()
			await tick()
			trail.append_array([it.position, walker.position])
		trails.append(trail)
		for node: Node in [world, it, walker]:
			node.queue_free()
		await tick(2)
		await frames()
	for i in trails[0].size():
		near("place", trails[0][i], trails[1][i], 1e-3)

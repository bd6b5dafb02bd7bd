extends "navigation_fixture.gd"
## Agents on a mesh that Godot has baked. It floats half a metre over the ground. Its polygons are
## long and thin, and may reach from one side of a level to a door at the other.


func sweep_it_goes_round_a_crate() -> Array:
	return [Vector3(2, 1.5, 2), Vector3(1, 0.6, 1), Vector3(0.5, 2, 7)]


func test_it_goes_round_a_crate(size: Vector3) -> void:
	await _bake_a_yard()
	box(Vector3.UP * size.y / 2.0, size)
	var agent: Variant = send(Vector3(-7, 0, 0.1), Vector3(7, 0, 0.1))
	var heard := record(agent, ["got_stuck"])
	await until("it arrives", agent.is_target_reached, 330)
	equal("signals", heard.names(), [])


func test_it_can_stop_within_a_hand_of_its_place() -> void:
	await _bake_a_yard()
	await expect_a_stop_within_a_hand()


func test_it_waits_at_a_shut_door_and_goes_on_when_it_opens() -> void:
	wall_with_doors(40.0, [-1.0, 1.0])
	await _bake_a_yard()
	var door: Node3D = box(Vector3.UP * 1.5, Vector3(0.2, 3, 2))
	var agent: Variant = send(Vector3(-5, 0, 0), Vector3(7, 0, 0))
	var heard := record(agent, ["got_stuck"])
	await seconds(4.0)
	var steering := 0.0
	for i in 300:
		await tick()
		steering = maxf(steering, body.move_intent.length())
	equal("steering and signals", [steering, heard.names()], [0.0, ["got_stuck"]])
	door.free()
	await until("it arrives", agent.is_target_reached, 150)


func test_a_chaser_does_not_pace_between_two_shut_doors() -> void:
	wall_with_doors(40.0, [-1.0, 1.0, 12.0, 14.0])
	await _bake_a_yard()
	for z: float in [0.0, 13.0]:
		box(Vector3(0, 1.5, z), Vector3(0.2, 3, 2))
	var quarry: Node3D = place(Marker3D.new(), Vector3(7, 0, 3))
	npc(Vector3(-5, 0, 0), Vector3.UP, {target = quarry})
	await seconds(8.0)
	var stopped := pos()
	for i in 8:
		quarry.position.x = 7.0 + i % 2
		await seconds(1.2)
		near("where it stands", pos(), stopped, 0.5)


func sweep_it_takes_another_door_if_the_near_one_is_blocked() -> Array:
	return combine(["by a crate", "by an idler"], range(12) + [22, 25, 177])


func test_it_takes_another_door_if_the_near_one_is_blocked(how: String, trial: int) -> void:
	rng.seed = trial
	var near := rng.randf_range(-6.0, 2.0)
	var far := rng.randf_range(11.0, 16.0)
	var width := rng.randf_range(1.6, 2.2)
	wall_with_doors(40.0, [near - width / 2.0, near + width / 2.0, far, far + 2.0])
	await _bake_a_yard()
	if how == "by a crate":
		box(Vector3(0, 1, near), Vector3(rng.randf_range(0.3, 1.5), 2, width - 0.1))
	else:
		npc(Vector3(rng.randf_range(-0.6, 0.6), 0, near + rng.randf_range(-0.2, 0.2)))
	var on_side := func(side: float) -> Vector3:
		return Vector3(side * rng.randf_range(2.0, 8.0), 0, near + rng.randf_range(-8.0, 4.0))
	var agent: Variant = send(on_side.call(-1.0), on_side.call(1.0))
	var heard := record(agent, ["got_stuck"])
	await until("it arrives", agent.is_target_reached, 1200)
	equal("signals", heard.names(), [])


func _bake_a_yard() -> void:
	ground(40.0)
	var mesh := NavigationMesh.new()
	var source := NavigationMeshSourceGeometryData3D.new()
	mesh.geometry_parsed_geometry_type = NavigationMesh.PARSED_GEOMETRY_STATIC_COLLIDERS
	NavigationServer3D.parse_source_geometry_data(mesh, source, stage)
	NavigationServer3D.bake_from_source_geometry_data(mesh, source)
	place(configure(NavigationRegion3D.new(), {navigation_mesh = mesh}))
	await synced()

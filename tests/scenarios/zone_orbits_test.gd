extends "res://tests/harness/scenario.gd"
## Pulls that add up, and orbits under them.

const REAL := {pull_adds = true, pull_falloff = GravityZone3D.FALLOFF_INVERSE_SQUARE}


func gravity(at: Vector3) -> Vector3:
	return GravityZone3D.sample_gravity(stage.get_world_3d(), at)


func test_pulls_add_as_vectors() -> void:
	var left: GravityZone3D = point_zone(Vector3.LEFT * 10.0, 99.0, REAL.merged({pull = 8.0}))
	point_zone(Vector3.RIGHT * 20.0, 99.0, REAL.merged({pull = 8.0}))
	near("between", gravity(Vector3.ZERO), Vector3.LEFT * 6.0, 1e-4)
	near("where they cancel", gravity(Vector3.RIGHT * 5.0), Vector3.ZERO, 1e-4)
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 4.0, {pull = 3.0})
	near("on top of another", gravity(Vector3.ZERO), Vector3(-6, -3, 0), 1e-4)
	left.priority = 1
	near("by priority", gravity(Vector3.ZERO), Vector3.LEFT * 8.0, 1e-4)


func test_a_character_on_the_floor_feels_the_sum() -> void:
	ground()
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 50.0)
	directional_zone(Vector3.ZERO, Vector3.DOWN, Vector3.ONE * 50.0, {pull = 4.0, pull_adds = true})
	stand()
	await tick(20)
	expect("standing", body.gravity_mover.is_on_floor())
	near("gravity", body.gravity_mover.get_gravity(), Vector3.DOWN * 5.8, 1e-4)


func sweep_a_probe_keeps_its_orbit_for_ten_turns() -> Array:
	return [1, 2]


func test_a_probe_keeps_its_orbit_for_ten_turns(zones: int) -> void:
	for i in zones:
		point_zone(Vector3.ZERO, 50.0 + i, REAL.merged({pull = 10.0 / zones}))
	var options := {linear_velocity = Vector3.BACK * 10.0}
	options.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	var probe: RigidBody3D = ball(Vector3.RIGHT * 10.0, 0.2, configure(RigidBody3D.new(), options))
	var angle := 0.0
	var off := 0.0
	for i in roundi(10.0 * TAU / dt):
		var before := probe.position
		await tick()
		angle += before.angle_to(probe.position)
		off = maxf(off, absf(probe.position.length() / 10.0 - 1.0))
	at_most("change of radius", off, 0.01)
	near("turns", angle / TAU, 10.0, 0.02)

extends "res://tests/harness/scenario.gd"
## A zone does all that a plain Area3D does.

const WIDE := Vector3.ONE * 200.0


func test_each_of_many_zones_is_heard_when_connected_late() -> void:
	var zones := range(30).map(
		func(i): return directional_zone(Vector3.RIGHT * 5.0 * i, Vector3.UP, Vector3.ONE * 3.0)
	)
	await tick(3)
	var heard := zones.map(func(it): return record(it, ["body_entered", "body_exited"]))
	for it: Node3D in zones:
		ball(it.position + Vector3.UP * 3.0, 0.5, RigidBody3D.new())
	await seconds(1.5)
	for it: Variant in heard:
		equal("signals", it.names(), ["body_entered", "body_exited"])


func test_it_knows_what_overlaps_it_and_is_seen_by_other_areas() -> void:
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var sensor: Area3D = solid(sphere_shape(1.0), Vector3.ZERO, Area3D.new())
	var bodies := [ball(Vector3.ZERO, 0.5, RigidBody3D.new()), spawn(Vector3.BACK * 5.0)]
	await tick(3)
	for it: Node3D in bodies:
		expect("overlaps " + it.get_class(), area.overlaps_body(it))
	expect("the sensor overlaps it", sensor.overlaps_area(area))


func test_damping_that_is_set_late_acts() -> void:
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	await tick(3)
	configure(area, {linear_damp_space_override = Area3D.SPACE_OVERRIDE_REPLACE, linear_damp = 4.0})
	var it: RigidBody3D = ball(Vector3.ZERO, 0.5, RigidBody3D.new())
	await seconds(2.0)
	near("terminal velocity", it.linear_velocity, Vector3.LEFT * 9.8 / 4.0, 0.02)


func test_monitoring_that_is_turned_off_stays_off_and_gravity_stays_on() -> void:
	var first: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	configure(first, {monitoring = false, monitorable = false})
	collider_of(first).owner = first
	var scene := PackedScene.new()
	scene.pack(first)
	first.free()
	var loaded: GravityZone3D = scene.instantiate()
	stage.add_child(loaded)
	await tick()
	var heard := record(loaded, ["body_entered"])
	var it: RigidBody3D = ball(Vector3.ZERO, 0.5, RigidBody3D.new())
	it.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	await tick(30)
	equal("monitoring and monitorable", [loaded.monitoring, loaded.monitorable], [false, false])
	equal("signals", heard.names(), [])
	near("velocity", it.linear_velocity, Vector3.LEFT * 9.8 * 30.0 * dt, 1e-3)

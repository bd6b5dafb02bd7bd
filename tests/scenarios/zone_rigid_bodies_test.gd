extends "res://tests/harness/scenario.gd"
## Rigid bodies in zones, in levels with no character.

const WIDE := Vector3.ONE * 200.0


func crate(at: Vector3, properties := {}) -> RigidBody3D:
	var undamped := {linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE, mass = 7.0}
	return box(at, Vector3.ONE, configure(RigidBody3D.new(), undamped.merged(properties, true)))


func acceleration(of: RigidBody3D) -> Vector3:
	await tick(2)
	var before := of.linear_velocity
	await tick(10)
	return (of.linear_velocity - before) / (10.0 * dt)


func sweep_falls_by_the_zone_from_its_first_step() -> Array:
	return [[1.0], [0.5], [-1.0], [0.0]]


func test_falls_by_the_zone_from_its_first_step(gravity_scale: float) -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE, {pull = 6.0})
	await tick()
	var it := crate(Vector3.ZERO, {gravity_scale = gravity_scale})
	await tick(30)
	near("velocity", it.linear_velocity, Vector3.LEFT * 6.0 * gravity_scale * 30.0 * dt, 1e-3)
	equal("gravity_scale", it.gravity_scale, gravity_scale)


func test_keeps_its_own_scale_and_forces() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE, {pull = 6.0})
	var it := crate(Vector3.ZERO)
	await tick(5)
	it.gravity_scale = 2.0
	it.mass = 2.0
	it.add_constant_central_force(Vector3.BACK * 6.0)
	near("acceleration", await acceleration(it), Vector3(-12, 0, 3), 1e-2)
	equal("constant_force", it.constant_force, Vector3.BACK * 6.0)


func sweep_gets_ordinary_gravity_back() -> Array:
	return [["moved"], ["freed"], ["disabled"], ["unaffected"], ["masked"], ["surface"]]


func test_gets_ordinary_gravity_back(how: String) -> void:
	# Alone, so that freeing this zone frees the last one.
	await alone()
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var it := crate(Vector3.ZERO, {gravity_scale = 0.5})
	near("inside", await acceleration(it), Vector3.LEFT * 4.9, 1e-2)
	match how:
		"moved":
			area.position.z = 1000.0
		"freed":
			area.free()
		"disabled":
			area.enabled = false
		"unaffected":
			area.affects_rigid_bodies = false
		"masked":
			it.collision_layer = 2
		"surface":
			area.field = GravityZone3D.FIELD_SURFACE
	near("after", await acceleration(it), Vector3.DOWN * 4.9, 1e-2)


func test_leaves_and_enters_the_tree() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var it := crate(Vector3.ZERO)
	await tick(3)
	it.reparent(place(Node3D.new()))
	near("reparented", await acceleration(it), Vector3.LEFT * 9.8, 1e-2)
	it.get_parent().remove_child(it)
	await tick(2)
	place(it, Vector3.BACK * 500.0)
	near("put back outside", await acceleration(it), Vector3.DOWN * 9.8, 1e-2)


func test_a_pile_sleeps_and_wakes_when_the_zone_changes() -> void:
	frame = SIDEWAYS
	ground()
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var pile := [crate(Vector3.UP * 0.6), crate(Vector3.UP * 1.7), crate(Vector3.UP * 2.8)]
	var asleep := func() -> bool: return pile.all(func(it): return it.sleeping)
	await until("asleep", asleep, 300)
	var heard := record(pile[2], ["sleeping_state_changed"])
	await seconds(1.5)
	equal("undisturbed", heard.events.size(), 0)
	near("top", pos(pile[2]), Vector3.UP * 2.5, 0.1)
	area.inverted = true
	await seconds(1.0)
	for it: RigidBody3D in pile:
		near("falls up", to_level(it.linear_velocity).y, 9.8, 1.0)


func test_a_sleeper_that_is_kicked_falls_at_once() -> void:
	frame = SIDEWAYS
	ground()
	directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var it := crate(Vector3.UP * 0.5)
	await until("asleep", func(): return it.sleeping, 300)
	await tick(5)
	it.apply_central_impulse(to_world(Vector3.UP) * it.mass * 8.0)
	await tick(30)
	near("velocity", to_level(it.linear_velocity), Vector3.UP * (8.0 - 9.8 * 30.0 * dt), 0.05)


func test_a_sleeper_wakes_for_the_first_zone_and_after_the_last() -> void:
	await alone()
	ground()
	var it := crate(Vector3.UP * 0.5)
	box(Vector3.UP * 3.5, Vector3(9, 1, 9))
	await until("asleep on the ground", func(): return it.sleeping, 300)
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.DOWN, WIDE)
	await until("asleep on the ceiling", func(): return it.sleeping and pos(it).y > 2.4, 300)
	area.free()
	await until("on the ground again", func(): return pos(it).y < 0.6, 60)


func test_only_those_fall_that_ordinary_gravity_would_move() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var placed := [{sleeping = true}, {freeze = true}, {custom_integrator = true}]
	placed.append({process_mode = Node.PROCESS_MODE_DISABLED})
	var crates := []
	var ordinary := []
	for i in placed.size():
		crates.append(crate(Vector3.BACK * 3.0 * i, placed[i]))
		ordinary.append(crate(Vector3(500, 0, 3.0 * i), placed[i]))
	await seconds(0.4)
	for i in placed.size():
		# Godot wakes a body that is placed asleep.
		equal("%s falls" % placed[i], pos(crates[i]).x < 0.0, pos(ordinary[i]).y < 0.0)
		near("%s height" % placed[i], pos(crates[i]).y, 0.0, 1e-5)


func test_one_that_cannot_sleep_stays_awake() -> void:
	planet(Vector3.ZERO, 5.0)
	var it := crate(Vector3.RIGHT * 5.5, {can_sleep = false})
	var heard := record(it, ["sleeping_state_changed"])
	await seconds(2.0)
	equal("changes", heard.events.size(), 0)
	near("place", pos(it), Vector3.RIGHT * 5.5, 0.05)


func test_a_zone_does_not_pull_its_own_body() -> void:
	var moon := crate(Vector3.ZERO)
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE).reparent(moon)
	near("acceleration", await acceleration(moon), Vector3.DOWN * 9.8, 1e-2)


func test_orbits_under_an_inverse_square() -> void:
	var options := {pull_falloff = GravityZone3D.FALLOFF_INVERSE_SQUARE, pull = 10.0}
	point_zone(Vector3.ZERO, 50.0, options)
	var it := crate(Vector3.RIGHT * 10.0, {linear_velocity = Vector3.BACK * 10.0})
	for i in roundi(TAU / dt):
		await tick()
		near("radius", pos(it).length(), 10.0, 0.15)
	near("once round", pos(it), Vector3.RIGHT * 10.0, 0.3)


func test_a_pause_stores_up_no_force() -> void:
	await alone()
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var it := crate(Vector3.ZERO)
	var ordinary := crate(Vector3.BACK * 500.0)
	await tick(5)
	get_tree().paused = true
	for i in 30:
		await get_tree().physics_frame
	get_tree().paused = false
	await tick(5)
	near("speed", it.linear_velocity.length(), ordinary.linear_velocity.length(), 1e-3)


func sweep_falls_on_if_physics_runs_in_a_pause() -> Array:
	var modes := [
		Node.PROCESS_MODE_ALWAYS,
		Node.PROCESS_MODE_PAUSABLE,
		Node.PROCESS_MODE_WHEN_PAUSED,
		Node.PROCESS_MODE_DISABLED,
	]
	var fields := [GravityZone3D.FIELD_DIRECTIONAL, GravityZone3D.FIELD_DISC]
	return combine(modes, fields, ["at once", "later", "for a while"])


func test_falls_on_if_physics_runs_in_a_pause(mode: int, field: int, when: String) -> void:
	await alone()
	directional_zone(Vector3.LEFT * 90.0, Vector3.RIGHT, WIDE, {field = field})
	var options := {process_mode = mode, disable_mode = CollisionObject3D.DISABLE_MODE_KEEP_ACTIVE}
	var it := crate(Vector3.ZERO, options)
	var ordinary := crate(Vector3.BACK * 500.0, options)
	await tick(5)
	get_tree().paused = true
	for i in 60:
		if i == (10 if when == "later" else 0):
			PhysicsServer3D.set_active(true)
		if i == 50 and when == "for a while":
			PhysicsServer3D.set_active(false)
		await get_tree().physics_frame
	at_least("speed in the pause", -it.linear_velocity.x, 8.0)
	get_tree().paused = false
	await tick(5)
	near("velocity", it.linear_velocity, Vector3.RIGHT * ordinary.linear_velocity.y, 1e-3)
	near("place", it.position, Vector3.RIGHT * ordinary.position.y, 0.005)


func test_the_first_zone_of_a_game_acts_in_the_tick_that_adds_it() -> void:
	await alone()
	await tick(3)
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var it := crate(Vector3.ZERO)
	await tick()
	near("velocity", it.linear_velocity, Vector3.LEFT * 9.8 * dt, 1e-4)


## A crate beside the zone, one that its edge cuts, and one that has left it.
func test_a_change_to_the_worlds_gravity_reaches_those_outside() -> void:
	directional_zone(Vector3.BACK * 100.0, Vector3.RIGHT, WIDE)
	var outside := [crate(Vector3(0, 0, -9)), crate(Vector3(0, 9, -0.2)), crate(Vector3(0, 20, 9))]
	var inside := crate(Vector3(0, 30, 9))
	await tick(5)
	outside[2].position.z = -9.0
	var space := stage.get_world_3d().space
	PhysicsServer3D.area_set_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY, 2.0)
	PhysicsServer3D.area_set_param(space, PhysicsServer3D.AREA_PARAM_GRAVITY_VECTOR, Vector3.UP)
	for it: RigidBody3D in outside:
		near("outside", await acceleration(it), Vector3.UP * 2.0, 1e-2)
	near("inside", await acceleration(inside), Vector3.LEFT * 9.8, 1e-2)


func test_a_platforms_override_of_the_time_before_sleep_counts() -> void:
	await alone()
	ProjectSettings.set_setting("physics/3d/time_before_sleep.pc", 100.0)
	var level: SubViewport = place(configure(SubViewport.new(), {own_world_3d = true}))
	var it := crate(Vector3.UP * 0.5)
	for node: Node in [it, ground(), directional_zone(Vector3.ZERO, Vector3.UP, WIDE)]:
		node.reparent(level)
	await seconds(3.0)
	ProjectSettings.set_setting("physics/3d/time_before_sleep.pc", null)
	expect("awake", not it.sleeping)

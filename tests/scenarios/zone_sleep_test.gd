extends "zone_ships.gd"
## Rigid bodies in zones sleep when they rest on something, and never in mid-air.

const WIDE := Vector3.ONE * 200.0


## Holds itself in place, as a tractor beam would.
class Held:
	extends RigidBody3D
	var held := true

	func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
		if held:
			state.linear_velocity = Vector3.ZERO
			state.transform = Transform3D.IDENTITY


func is_asleep(it: PhysicsBody3D) -> bool:
	return PhysicsServer3D.body_get_state(it.get_rid(), PhysicsServer3D.BODY_STATE_SLEEPING)


func stay_asleep(bodies: Array) -> void:
	# Jolt calls a body asleep until its first step.
	await tick(3)
	await until("asleep", func(): return bodies.all(is_asleep), 240)
	var woken := 0
	for i in 60:
		await tick()
		woken += int(not bodies.all(is_asleep))
	equal("ticks awake", woken, 0)


func sweep_cargo_sleeps_on_a_parked_ship() -> Array:
	return ["synced", "kinematic", "static", "rigid"]


func test_cargo_sleeps_on_a_parked_ship(make: String) -> void:
	frame = SIDEWAYS
	ship(make)
	var crates := [crate(Vector3(0, 0.9, 0))]
	for i in 4:
		crates.append(crate(Vector3(2 * i - 4, 0.3, 0)))
	await tick(2)
	var heard := record(crates[0], ["sleeping_state_changed"])
	await stay_asleep(crates)
	expect("the node knows", crates[0].sleeping)
	equal("signals", heard.events.size(), 1)


func test_a_ragdoll_sleeps() -> void:
	frame = SIDEWAYS
	ship("static")
	await stay_asleep(ragdoll(Vector3.UP * 0.2))


func test_a_hanging_lamp_sleeps() -> void:
	frame = SIDEWAYS
	directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var lamp := crate(Vector3.ZERO)
	var hook: PinJoint3D = place(PinJoint3D.new(), Vector3.UP)
	hook.node_a = lamp.get_path()
	await stay_asleep([lamp])


func test_the_weakest_pull_is_not_slept_through() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE, {pull = 0.02})
	var it := crate(Vector3.ZERO, {linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE})
	await seconds(3.0)
	near("velocity", it.linear_velocity, Vector3.LEFT * 0.06, 0.002)


func test_a_sleeper_falls_when_a_weak_pull_turns_over() -> void:
	ground()
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, WIDE, {pull = 1.0})
	var it := crate(Vector3.UP * 0.3)
	await stay_asleep([it])
	area.inverted = true
	await seconds(1.0)
	between("rising", it.linear_velocity.y, 0.8, 1.0)


func test_one_that_a_script_holds_falls_when_let_go() -> void:
	directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var it: Held = ball(Vector3.ZERO, 0.3, Held.new())
	await seconds(2.0)
	it.held = false
	await seconds(1.0)
	at_least("fell", -it.position.y, 4.0)


func sweep_a_toss_goes_on_after_time_has_stood_still() -> Array:
	return [["slow", 0.05], ["stopped", 0.0], ["server", 1.0]]


func test_a_toss_goes_on_after_time_has_stood_still(how: String, time_scale: float) -> void:
	await alone()
	directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var it := crate(Vector3.ZERO, {linear_velocity = Vector3.UP})
	it.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	await tick(3)
	Engine.time_scale = time_scale
	PhysicsServer3D.set_active(how != "server")
	await tick(100)
	Engine.time_scale = 1.0
	PhysicsServer3D.set_active(true)
	await tick(30)
	var steps := 33.0 + (5.0 if how == "slow" else 0.0)
	near("velocity", it.linear_velocity.y, 1.0 - 9.8 * steps * dt, 1.1 * 9.8 * dt)

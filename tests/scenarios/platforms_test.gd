extends "walking.gd"
## Floors and walls that move.

const DECKS := ["synced", "unsynced", "static", "csg", "under a parent", "as its parent"]


## Moves itself before the characters do, as a script in a level would.
class Motor:
	extends Node
	var moved: Node3D
	var path: Callable
	var time := 0.0

	func _physics_process(delta: float) -> void:
		time += delta
		moved.global_transform = path.call(time)


func move(node: Node3D, path: Callable) -> void:
	var in_world := func(time: float) -> Transform3D: return frame * path.call(time)
	place(configure(Motor.new(), {moved = node, path = in_world}))


## A deck whose top is 0.25 m above its origin, with the character on it. Gives the node to move.
func deck(kind := "synced", spot := Vector3.ZERO) -> Node3D:
	var size := Vector3(12, 0.5, 12)
	stand(spot + Vector3.UP * 0.25)
	if kind == "csg":
		return place(configure(CSGBox3D.new(), {size = size, use_collision = true}))
	if kind == "static":
		return box(Vector3.ZERO, size)
	var slab: Node3D = box(
		Vector3.ZERO, size, configure(AnimatableBody3D.new(), {sync_to_physics = kind == "synced"})
	)
	if kind == "as its parent":
		body.reparent(slab)
	elif kind == "under a parent":
		var parent: Node3D = place(Node3D.new())
		slab.reparent(parent)
		return parent
	return slab


func sweep_rides_with_no_drift_or_lag() -> Array:
	return combine(DECKS, [UPRIGHT, ASKEW])


func test_rides_with_no_drift_or_lag(kind: String, at: Transform3D) -> void:
	frame = at
	var slab := deck(kind, Vector3(3, 0, 1))
	await settle()
	var start: Transform3D = slab.global_transform.affine_inverse() * body.global_transform
	move(
		slab,
		func(t):
			return Transform3D(Basis(Vector3.UP, t), Vector3(4 * sin(t), pingpong(4 * t, 3), t))
	)
	var seen := {drift = 0.0, turn = 0.0, airborne = 0}
	for i in 240:
		await tick()
		var now: Transform3D = slab.global_transform.affine_inverse() * body.global_transform
		seen.drift = maxf(seen.drift, now.origin.distance_to(start.origin))
		seen.turn = maxf(seen.turn, now.basis.z.angle_to(start.basis.z))
		seen.airborne += int(not body.gravity_mover.is_on_floor())
	at_most("drift", seen.drift, 0.005)
	at_most("turn", seen.turn, 0.002)
	equal("airborne", seen.airborne, 0)
	near("spin", to_level(body.gravity_mover.get_platform_angular_velocity()), Vector3.UP, 0.01)


func sweep_rides_a_tween() -> Array:
	return [Tween.TWEEN_PROCESS_PHYSICS, Tween.TWEEN_PROCESS_IDLE]


func test_rides_a_tween(mode: int) -> void:
	var slab := deck()
	await settle()
	slab.create_tween().set_process_mode(mode).tween_property(
		slab, "position", Vector3(6, -4, 0), 1.0
	)
	equal("airborne", (await walk(Vector3.ZERO, 1.2)).airborne, 0)
	near("place", feet(), Vector3(6, -3.75 + GAP, 0), 0.003)


func test_a_conveyor_carries_and_turns() -> void:
	var belt := deck("static") as StaticBody3D
	await settle()
	belt.constant_linear_velocity = Vector3(2, 0, 0)
	await seconds(1.0)
	near("carried", flat(pos()), Vector3(2, 0, 0), 0.005)
	near("its velocity", body.gravity_mover.get_platform_velocity(), Vector3(2, 0, 0), 0.001)
	belt.constant_linear_velocity = Vector3.ZERO
	belt.constant_angular_velocity = Vector3.UP * PI / 2.0
	await seconds(1.0)
	near("swung round", flat(pos()), Vector3(0, 0, -2), 0.01)


func sweep_leaves_with_the_velocity_asked_for() -> Array:
	return [
		[CharacterBody3D.PLATFORM_ON_LEAVE_ADD_VELOCITY, Vector3(3, -2, 0)],
		[CharacterBody3D.PLATFORM_ON_LEAVE_ADD_UPWARD_VELOCITY, Vector3(3, 0, 0)],
		[CharacterBody3D.PLATFORM_ON_LEAVE_DO_NOTHING, Vector3.ZERO],
	]


func test_leaves_with_the_velocity_asked_for(mode: int, inherited: Vector3) -> void:
	var slab := deck()
	body.platform_on_leave = mode
	await settle()
	move(slab, func(t): return Transform3D(Basis.IDENTITY, Vector3(3, -2, 0) * t))
	await settle()
	body.request_jump()
	await tick()
	near("velocity", vel(), inherited + Vector3.UP * (sqrt(2 * 9.8 * 1.2) - 9.8 * dt), 0.01)


func sweep_a_jump_comes_down_where_it_left() -> Array:
	return combine(["synced", "unsynced", "static"], [Vector3(8, 0, 0), Vector3(2, 10, 0)])


func test_a_jump_comes_down_where_it_left(kind: String, velocity: Vector3) -> void:
	var slab := deck(kind)
	await settle()
	move(slab, func(t): return Transform3D(Basis.IDENTITY, velocity * t))
	await settle()
	var heard := record(body, ["landed"])
	body.request_jump()
	await seconds(1.1)
	equal("landings", heard.count("landed"), 1)
	await seconds(0.3)
	near("place", pos() - pos(slab), Vector3.UP * (1.15 + GAP), 0.01)


func sweep_is_left_behind_by_a_platform_that_jumps() -> Array:
	return combine(["synced", "unsynced", "static"], [3.0, 40.0])


func test_is_left_behind_by_a_platform_that_jumps(kind: String, jump: float) -> void:
	var slab := deck(kind)
	await settle()
	move(
		slab,
		func(t):
			return Transform3D(
				Basis.IDENTITY, Vector3.RIGHT * (2.0 * minf(t, 1.0) - jump * float(t > 1.0))
			)
	)
	await seconds(1.5)
	near("x", pos().x, 2.0, 0.06)
	near("level velocity", flat(vel()), Vector3.ZERO, 0.001)


func sweep_is_not_flung_by_a_platform_that_goes() -> Array:
	return ["free", "queue_free", "remove"]


func test_is_not_flung_by_a_platform_that_goes(how: String) -> void:
	var slab := deck("static") as StaticBody3D
	slab.constant_linear_velocity = Vector3.RIGHT * 5.0
	await settle()
	var x := pos().x
	if how == "remove":
		stage.remove_child(slab)
	else:
		slab.call(how)
	await seconds(0.5)
	near("x", pos().x, x, 0.001)
	expect("falls", vel().y < -4.0 and body.get_floor_collider() == null)
	if how == "remove":
		slab.free()


func test_walks_from_the_ground_onto_a_flush_conveyor() -> void:
	block(Vector3(-5, -1, -20), Vector3(0, 0, 20))
	block(Vector3(0, -1, -20), Vector3(20, 0, 20)).constant_linear_velocity = Vector3.BACK
	stand(Vector3(-2.5, 0, 0))
	await settle()
	await walk(Vector3.RIGHT, 1.5)
	near("carried", pos().z, pos().x / 5.0, 0.04)


func test_layers_outside_platform_floor_layers_do_not_carry() -> void:
	var slab := deck()
	body.platform_floor_layers = 2
	move(slab, func(t): return Transform3D(Basis.IDENTITY, Vector3.RIGHT * t))
	await seconds(1.0)
	near("x", pos().x, 0.0, 0.001)
	equal("floor", body.get_floor_collider(), slab)


func sweep_a_wall_sweeps_it_off_a_platform() -> Array:
	return [2.0, 20.0]


func test_a_wall_sweeps_it_off_a_platform(speed: float) -> void:
	var slab := deck()
	made_block("mesh", Vector3(3, 0.5, -3), Vector3(3.05, 3, 3))
	await settle()
	move(slab, func(t): return Transform3D(Basis.IDENTITY, Vector3.RIGHT * minf(speed * t, 7.0)))
	await seconds(7.0 / speed)
	near("x", pos().x, 3.0 - RADIUS - GAP, 0.01)


func sweep_a_moving_wall_pushes() -> Array:
	return combine([true, false], [1.0, 5.0])


func test_a_moving_wall_pushes(synced: bool, speed: float) -> void:
	ground()
	var start := Vector3(-1, 1.5, 0)
	var wall: Node3D = box(
		start, Vector3(0.5, 3, 6), configure(AnimatableBody3D.new(), {sync_to_physics = synced})
	)
	stand()
	await settle()
	move(wall, func(t): return Transform3D(Basis.IDENTITY, start + Vector3.RIGHT * speed * t))
	await seconds(0.5)
	var furthest := 0.0
	for i in 60:
		await tick()
		furthest = maxf(furthest, absf(pos().x - pos(wall).x - 0.25 - RADIUS - GAP))
	at_most("off the wall", furthest, 0.003)


func test_is_not_squeezed_through_the_floor_by_a_press() -> void:
	made_block("mesh", Vector3(-9, -0.1, -9), Vector3(9, 0, 9))
	var press: Node3D = box(Vector3.UP * 2.5, Vector3(3, 1, 3), AnimatableBody3D.new())
	stand()
	move(press, func(t): return Transform3D(Basis.IDENTITY, Vector3.UP * (2.5 - minf(t, 0.5))))
	await seconds(1.0)
	near("overlap is shared", feet().y, -0.15, 0.01)
	await walk(Vector3.RIGHT, 1.5)
	near("walks out", feet().y, GAP, 0.002)

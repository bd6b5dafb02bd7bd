extends "walking.gd"
## Rigid bodies and other characters.


func crate(at: Vector3, size: Vector3, mass: float, friction := 0.5) -> RigidBody3D:
	var rigid := RigidBody3D.new()
	rigid.mass = mass
	rigid.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	rigid.physics_material_override = configure(PhysicsMaterial.new(), {friction = friction})
	return box(at, size, rigid)


func sweep_a_hit_shares_momentum_by_mass() -> Array:
	return [20.0, 80.0, 400.0]


func test_a_hit_shares_momentum_by_mass(mass: float) -> void:
	var target := crate(Vector3(2, 0, 0), Vector3.ONE * 2.0, mass)
	target.gravity_scale = 0.0
	spawn(Vector3.ZERO, Vector3.UP, {gravity_scale = 0.0, push_max_force = 1e6})
	body.velocity = Vector3.RIGHT * 3.0
	await until("hit", func(): return target.linear_velocity.x > 0.01)
	near("speed", target.linear_velocity.x, 3.0 * 80.0 / (80.0 + mass), 0.05)


func sweep_pushes_with_no_more_than_its_force() -> Array:
	return ["capsule", "box"]


func test_pushes_with_no_more_than_its_force(shape: String) -> void:
	ground()
	var heavy := crate(Vector3(1.5, 0.5, 0), Vector3(2, 1, 2), 500.0, 0.0)
	stand(Vector3.ZERO, Vector3.UP, {shape = shape_named(shape), push_max_force = 400.0})
	await walk(Vector3.RIGHT, 0.5)
	var speed := heavy.linear_velocity.x
	await walk(Vector3.RIGHT, 1.0)
	near("gain in a second", heavy.linear_velocity.x - speed, 400.0 / 500.0, 0.05)


func sweep_does_not_shift_a_heavy_crate_by_its_corners_or_edges() -> Array:
	return combine(["capsule", "box", "cylinder"], ["round", "over", "onto"], [0.6, 1.0, 1.3])


## It circles the crate while it steers into it, or goes to and fro over it at an angle.
func test_does_not_shift_a_heavy_crate_by_its_corners_or_edges(
	shape: String, way: String, angle: float
) -> void:
	frame = ASKEW
	ground()
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 40.0)
	var height: float = {round = 2.0, over = 0.25, onto = 1.0}[way]
	var heavy := crate(Vector3.UP * height / 2.0, Vector3(2, height, 2), 5000.0)
	stand(Vector3(-2, 0, 0.5), Vector3.UP, {shape = shape_named(shape)})
	await seconds(0.5)
	var start := heavy.global_transform
	var heading := Vector3.RIGHT
	for i in 300:
		var inward := -pos().slide(Vector3.UP)
		if way == "round" or inward.length() > 2.0:
			heading = inward.normalized().rotated(Vector3.UP, -angle / (1 if way == "round" else 3))
		if way == "onto" and i % 50 == 0:
			body.request_jump()
		drive(heading)
		await tick()
	near("where it is", heavy.global_position, start.origin, 0.02)
	near("its side", heavy.global_basis.x, start.basis.x, 0.02)


func test_a_heavy_crate_may_be_freed_under_a_walker() -> void:
	ground()
	var heavy := crate(Vector3.UP * 0.25, Vector3(8, 0.5, 8), 5000.0)
	stand(Vector3.UP * 0.5)
	await walk(Vector3.RIGHT, 0.4)
	heavy.free()
	await walk(Vector3.RIGHT, 0.6)
	near("its feet", feet().y, 0.0, 0.02)


func sweep_does_not_pop_up_out_of_two_loose_crates() -> Array:
	return combine([5.0, 12.0, 20.0], [0.02, 0.05, 0.1], [0.0, 0.6])


## The crates lean away from it, so that there is more room higher up. They are jammed into it,
## as by another character. They never give way, so it may ease out by its share of the overlap.
func test_does_not_pop_up_out_of_two_loose_crates(
	degrees: float, depth: float, splay: float
) -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {push_rigid_bodies = false})
	await settle()
	for side: float in [-1.0, 1.0]:
		var turn := Basis.from_euler(Vector3(0, splay * side, deg_to_rad(-degrees * side)))
		var jaw := crate(Vector3.UP * 0.4 + turn.x * side * (0.9 - depth), Vector3(1, 3, 3), 10.0)
		configure(jaw, {basis = turn, gravity_scale = 0.0, collision_mask = 0})
	var pop := 0.0
	for i in 12:
		var height := feet().y
		drive(Vector3.FORWARD if i < 6 else Vector3.BACK)
		await tick()
		pop = maxf(pop, feet().y - height)
	at_most("the most that it rises in a tick", pop, 0.06)


func test_pushes_a_light_crate_at_nearly_its_own_speed() -> void:
	ground()
	var light := crate(Vector3(1.5, 0.5, 0), Vector3(1.5, 1, 1.5), 10.0)
	stand(Vector3.ZERO, Vector3.UP, {profile = {walk_speed = 3.0}})
	await walk(Vector3.RIGHT, 2.0)
	between("crate's speed", light.linear_velocity.x, 2.6, 3.2)
	at_least("clearance", clearance(), -0.02)


func test_pushes_nothing_when_pushing_is_off() -> void:
	ground()
	var light := crate(Vector3(1.5, 0.5, 0), Vector3(1.5, 1, 1.5), 10.0)
	stand(Vector3.ZERO, Vector3.UP, {push_rigid_bodies = false})
	await walk(Vector3.RIGHT, 2.0)
	near("crate", pos(light).x, 1.5, 0.02)


func test_its_weight_presses_on_a_rigid_floor() -> void:
	var raft := crate(Vector3.DOWN * 0.5, Vector3(4, 1, 4), 800.0)
	raft.gravity_scale = 0.0
	stand()
	await settle()
	var speed := raft.linear_velocity.y
	equal("airborne", (await walk(Vector3.ZERO, 1.0)).airborne, 0)
	near("gain in a second", raft.linear_velocity.y - speed, -9.8 * 80.0 / 800.0, 0.05)


func sweep_steps_on_a_rigid_body_only_if_it_may() -> Array:
	return combine([true, false], [0.08, 0.25])


func test_steps_on_a_rigid_body_only_if_it_may(may: bool, height: float) -> void:
	ground()
	crate(Vector3(3, height / 2.0, 0), Vector3(4, height, 4), 2000.0)
	stand(Vector3.ZERO, Vector3.UP, {floor_step_on_rigid_bodies = may})
	await settle()
	await walk(Vector3.RIGHT, 0.6)
	near("height", feet().y, height * float(may) + GAP, 0.025)


func sweep_characters_block_each_other_without_jitter() -> Array:
	return [0.0, 1.0]


func test_characters_block_each_other_without_jitter(other_walks: float) -> void:
	ground()
	stand(Vector3(-2, 0, 0))
	var other: Variant = stand(Vector3(2, 0, 0))
	drive(Vector3.LEFT * other_walks, other)
	await walk(Vector3.RIGHT, 1.5)
	at_most("jitter", (await walk(Vector3.RIGHT, 1.0)).path, 0.002)
	near("apart", pos(other).x - pos().x, 2.0 * RADIUS + GAP, 0.005)
	near("the other", pos(other).x, 2.0 if other_walks == 0.0 else RADIUS, 0.1)


func test_characters_slide_past_each_other() -> void:
	ground()
	stand(Vector3(-2, 0, 0))
	var other: Variant = stand(Vector3(2, 0, 0.3))
	drive(Vector3.LEFT, other)
	at_most("lift", (await walk(Vector3.RIGHT, 1.5)).high, 0.021)
	at_least("passed", pos().x - pos(other).x, 5.0)


func sweep_walks_and_jumps_with_a_character_on_its_head() -> Array:
	return combine(["capsule", "box"], [-0.1, 0.1])


func test_walks_and_jumps_with_a_character_on_its_head(shape: String, ahead: float) -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {shape = shape_named(shape)})
	var rider: Variant = stand(Vector3(ahead, HEIGHT + 0.05, 0))
	await settle()
	at_least("slowest", (await walk(Vector3.RIGHT, 1.0)).slowest, 4.9)
	near("rider", pos(rider) - pos(), Vector3(ahead, HEIGHT, 0), 0.3)
	body.request_jump()
	at_least("lowest", (await walk(Vector3.ZERO, 1.5)).low, 0.0)
	at_most("rider's height", feet(rider).y, HEIGHT + 0.05)


func sweep_a_loose_ball_does_not_fling_it() -> Array:
	return [1.0, 5.0, 40.0]


## A fall from the top of the ball ends at 4.6 m/s.
func test_a_loose_ball_does_not_fling_it(mass: float) -> void:
	ground()
	ball(Vector3.UP * 0.5, 0.5, configure(RigidBody3D.new(), {mass = mass}))
	stand(Vector3(0.1, 1.08, 0))
	at_most("fastest", (await walk(Vector3.ZERO, 3.0)).fastest, 4.6)


func test_its_weight_tips_a_seesaw() -> void:
	ground()
	block(Vector3(-0.05, 0, -1), Vector3(0.05, 0.3, 1))
	var plank := crate(Vector3.UP * 0.35, Vector3(5, 0.1, 1), 20.0, 1.0)
	crate(Vector3(-2, 0.6, 0), Vector3.ONE * 0.4, 50.0, 1.0)
	stand(Vector3(2, 0.4, 0))
	await seconds(2.0)
	at_most("slope", plank.basis.x.y, -0.08)


func test_walks_over_light_debris_at_its_own_speed() -> void:
	ground()
	for i in 20:
		var size := Vector3(0.3, 0.08 + 0.04 * (i % 5), 0.25)
		crate(Vector3(2 + i * 0.45, size.y / 2.0, sin(i * 2.4) * 0.35), size, 1.0)
	stand()
	await settle()
	at_most("fastest", (await walk(Vector3.RIGHT, 2.5)).fastest, 10.0)
	at_least("covered", pos().x, 10.0)


func sweep_is_not_thrown_by_debris_that_heaps_up() -> Array:
	return range(12)


## The fastest is a snap down from the top of the heap, of up to 20 cm in a tick.
func test_is_not_thrown_by_debris_that_heaps_up(lane: int) -> void:
	sheet(30, 30, func(u, v): return Vector3(v * 60 - 30, 0, u * 60 - 30))
	for i in 30:
		var size := Vector3(0.3, 0.08 + 0.04 * (i % 5), 0.25)
		crate(Vector3(2 + i * 0.45, size.y / 2.0, sin(i * 2.4) * 0.35), size, 1.0, 1.0)
	stand(Vector3(0.03, 0, 0.02) * lane)
	await settle()
	at_most("fastest", (await walk(Vector3.RIGHT, 4.0)).fastest, 15.0)
	at_least("covered", pos().x, 15.0)


func test_rides_a_light_sled() -> void:
	ground()
	var sled := crate(Vector3.UP * 0.1, Vector3(2, 0.2, 2), 1.0, 0.0)
	stand(Vector3.UP * 0.2)
	await settle()
	sled.linear_velocity = Vector3.RIGHT * 2.0
	await seconds(1.0)
	at_least("carried", pos().x, 1.5)

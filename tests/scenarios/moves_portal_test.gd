extends "moves_fixture.gd"
## The portal scene: what goes in fast comes out fast, and the view goes with it.

const PORTAL := "res://addons/gravity_controller/portal.tscn"
const FACING_UP := Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
const FACING_RIGHT := Basis(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT)
const DOOR := Transform3D(Basis.IDENTITY, Vector3(0, 1.2, -3))

var portals := []


func sweep_level_with_a_fling() -> Array:
	return combine([UPRIGHT, ASKEW], [0.0, 3.0])


## A drop of 10 m into the floor comes out of a wall, 6 m up.
func test_level_with_a_fling(at: Transform3D, distance: float) -> void:
	_fling_level(at)
	add_camera({distance = distance, pitch = -1.0, look_enabled = false})
	var heard := record(body, ["teleported"])
	var view := {basis = Basis()}
	var watch := func() -> bool:
		if heard.count("teleported") == 0:
			view.basis = camera.global_basis
		return heard.count("teleported") > 0
	await until("goes through", watch)
	var speed := sqrt(2.0 * GRAVITY * 10.0)
	near("velocity", vel(), Vector3.RIGHT * speed, 0.2)
	near("feet first", up_of(), Vector3.LEFT, 0.001)
	await frames()
	var turn: Basis = portals[0].get_exit_transform().basis * portals[0].global_basis.inverse()
	# The camera itself is still on the near side, and comes through after the body.
	var seen := camera.get_unfolded_transform()
	at_most("the view goes through", degrees_between(seen.basis, turn * view.basis), 0.1)
	at_most("with no streak", seen.origin.distance_to(body.global_position), distance + 1.0)
	await until("lands", body.gravity_mover.is_on_floor)
	near("range", pos().x + 20.0, speed * sqrt(2.0 * (6.0 - 0.9) / GRAVITY), 0.5)
	await tick(30)
	at_most("has righted itself", lean(), 1.0)
	at_most("roll", roll(Vector3.UP), 1.0)
	equal("passes", heard.count("teleported"), 1)
	equal("exceptions", body.get_collision_exceptions(), [])


func sweep_walks_through_a_doorway_and_not_through_its_wall() -> Array:
	return combine([ASKEW], [0.0, 1.5])


func test_walks_through_a_doorway_and_not_through_its_wall(at: Transform3D, x: float) -> void:
	await alone(true)
	frame = at
	ground()
	_pair(
		Transform3D(Basis(), Vector3(0, 1.2, -3)),
		block(Vector3(-5, 0, -3), Vector3(5, 5, -4)),
		Transform3D(FACING_RIGHT, Vector3(-20, 1.2, 0)),
		block(Vector3(-20, 0, -5), Vector3(-21, 5, 5))
	)
	stand(Vector3.RIGHT * x)
	add_input()
	add_camera({distance = 0.0})
	await tick(10)
	key(KEY_W)
	await seconds(1.0)
	if x == 0.0:
		near("1.8 m beyond the exit", feet(), Vector3(-20.0 + 4.83 - 3.0, 0, 0), 0.1)
		near("velocity", vel(), Vector3.RIGHT * 5.0, 0.01)
	else:
		near("at the wall", feet(), Vector3(x, 0, -3.0 + RADIUS), 0.02)


func test_portal_whose_exit_is_freed_is_a_floor() -> void:
	_fling_level(ASKEW)
	await tick(75)
	portals[1].free()
	await tick(30)
	near("feet", feet().y, 0.0, 0.02)


func test_fling_replays() -> void:
	_fling_level(ASKEW)
	await check_replay(120, func(_i: int) -> void: pass)
	at_most("went through", pos().x, -5.0)


func sweep_bouncing_between_floor_portals_gains_no_height() -> Array:
	return [30, 60]


func test_bouncing_between_floor_portals_gains_no_height(rate: int) -> void:
	await alone()
	Engine.physics_ticks_per_second = rate
	var slab: Node = ground()
	_pair(Transform3D(FACING_UP), slab, Transform3D(FACING_UP, Vector3.RIGHT * 9.0), slab)
	spawn(Vector3.UP * 5.0)
	var heard := record(body, ["teleported"])
	await seconds(18.0)
	var top := 0.0
	for i in 3 * rate:
		await tick()
		top = maxf(top, pos().y)
	at_least("passes", heard.count("teleported"), 9)
	near("height", top, 5.0, 0.25)


func test_with_no_zone_the_body_still_rights_itself() -> void:
	_pair(
		Transform3D(FACING_UP),
		ground(),
		Transform3D(FACING_RIGHT, Vector3(-20, 6, 0)),
		block(Vector3(-20, 0, -5), Vector3(-21, 10, 5))
	)
	spawn(Vector3.UP * 3.0)
	await seconds(3.5)
	near("on the ground", feet().y, 0.0, 0.02)
	at_most("lean", lean(), 1.0)


func test_back_of_its_wall_is_solid_and_has_no_rim() -> void:
	ground()
	var wall: Node = block(Vector3(-5, 0, -3.1), Vector3(5, 4, -3))
	_pair(DOOR, wall, DOOR.translated(Vector3.RIGHT * 3.0), wall)
	stand(Vector3(0, 0, -5))
	drive(Vector3.BACK)
	await seconds(1.0)
	near("against the wall", feet(), Vector3(0, 0, -3.1 - RADIUS), 0.02)
	drive(Vector3.LEFT)
	await seconds(0.5)
	at_most("walks along it", feet().x, -2.0)


func sweep_portal_that_stands_free_has_a_front_and_a_solid_rim() -> Array:
	return [[0.0, 1.0, 1], [0.86, 1.0, 0], [0.0, -1.0, 0]]


func test_portal_that_stands_free_has_a_front_and_a_solid_rim(
	x: float, side: float, passes: int
) -> void:
	ground()
	_pair(DOOR, null, DOOR.translated(Vector3.RIGHT * 9.0), null)
	stand(Vector3(x, 0, -3.0 + 2.0 * side))
	var heard := record(body, ["teleported"])
	drive(Vector3.FORWARD * side)
	await seconds(0.48)
	equal("passes", heard.count("teleported"), passes)
	equal("is stopped", body.gravity_mover.is_on_wall(), x != 0.0)


func sweep_any_shape_goes_through_a_thin_mesh_floor() -> Array:
	return [sphere_shape(0.4), box_shape(Vector3(0.8, 1.8, 0.8)), cylinder_shape(0.4, 1.8)]


func test_any_shape_goes_through_a_thin_mesh_floor(shape: Shape3D) -> void:
	frame = ASKEW
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 100.0)
	var flat := func(u: float, v: float) -> Vector3: return Vector3(v - 0.5, 0, u - 0.5) * 60.0
	_pair(
		Transform3D(FACING_UP, Vector3.ZERO),
		sheet(61, 61, flat),
		Transform3D(FACING_RIGHT, Vector3(-20, 6, 0)),
		block(Vector3(-20, 0, -5), Vector3(-21, 10, 5))
	)
	spawn(Vector3(0.2, 3, 0.3), Vector3.UP, {shape = shape})
	await until("goes through", func(): return pos().x < -10.0)
	near("speed", vel().length(), sqrt(2.0 * GRAVITY * 3.0), 0.2)


func test_crate_that_is_too_wide_stays_and_one_that_fits_falls_through() -> void:
	_fling_level(ASKEW)
	body.free()
	var wide: Node3D = box(Vector3.UP, Vector3(2, 0.3, 2), RigidBody3D.new())
	await seconds(1.0)
	near("lies over the hole", pos(wide), Vector3.UP * 0.15, 0.03)
	wide.free()
	var small: Node3D = ball(Vector3.UP * 5.3, 0.3, RigidBody3D.new())
	await until("goes through", func(): return pos(small).x < -10.0)
	near("velocity", to_level(small.linear_velocity), Vector3.RIGHT * 9.5, 0.4)


func test_unset_portal_has_a_warning() -> void:
	var portal: Node = place(load(PORTAL).instantiate())
	expect("no exit", portal._get_configuration_warnings()[0].contains("Set its Exit"))
	portal.exit = place(Area3D.new())
	expect("wrong exit", portal._get_configuration_warnings()[0].contains("no portal"))
	portal.exit = place(load(PORTAL).instantiate())
	equal("set", portal._get_configuration_warnings().size(), 0)


func _fling_level(at: Transform3D) -> void:
	frame = at
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 100.0)
	_pair(
		Transform3D(FACING_UP, Vector3.ZERO),
		ground(),
		Transform3D(FACING_RIGHT, Vector3(-20, 6, 0)),
		block(Vector3(-20, 0, -5), Vector3(-21, 10, 5))
	)
	spawn(Vector3.UP * 10.0)


func _pair(first: Transform3D, first_on: Node, second: Transform3D, second_on: Node) -> void:
	portals = [place(load(PORTAL).instantiate(), first), place(load(PORTAL).instantiate(), second)]
	configure(portals[0], {exit = portals[1], surface = first_on})
	configure(portals[1], {exit = portals[0], surface = second_on})

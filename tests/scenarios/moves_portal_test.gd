extends "moves_fixture.gd"
## The portal scene: what goes in fast comes out fast, and the view goes with it.

const PORTAL := "res://addons/gravity_controller/portal.tscn"
const FACING_UP := Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
const FACING_RIGHT := Basis(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT)

var portals := []


func sweep_level_with_a_fling() -> Array:
	return combine([UPRIGHT, ASKEW], [0.0, 3.0])


## A drop of 10 m into the floor comes out of a wall, 6 m up.
func test_level_with_a_fling(at: Transform3D, distance: float) -> void:
	_fling_level(at)
	add_camera({distance = distance, pitch = -1.0})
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
	at_most("the view goes through", degrees_between(camera.global_basis, turn * view.basis), 0.1)
	at_most("with no streak", pos(camera).distance_to(pos()), distance + 1.0)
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
	for portal: Node in portals:
		portal.set_physics_process(false)
	var act := func(_i: int) -> void:
		for portal: Node in portals:
			portal.update_body(body)
	await check_replay(120, act)
	at_most("went through", pos().x, -5.0)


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

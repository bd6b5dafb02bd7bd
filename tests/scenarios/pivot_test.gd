extends "player_fixture.gd"
## GravityPivot3D tilts with the body, and does not turn with it.

const FPS := 90

var pivot: GravityPivot3D


func _add_pivot(properties := {}) -> void:
	pivot = configure(GravityPivot3D.new(), properties)
	body.add_child(pivot)


func sweep_an_xr_rig_holds_still_while_the_body_turns() -> Array:
	return combine([UPRIGHT, ASKEW], [false, true])


func test_an_xr_rig_holds_still_while_the_body_turns(at: Transform3D, interpolate: bool) -> void:
	await alone()
	get_tree().physics_interpolation = interpolate
	frame = at
	ground()
	stand()
	_add_pivot({position = Vector3(0, -0.9, 1)})
	var rig := XROrigin3D.new()
	pivot.add_child(rig)
	await tick(10)
	var start := rig.global_basis
	var worst := 0.0
	for way: Vector3 in [Vector3.RIGHT, Vector3.BACK]:
		drive(way)
		for i in 45:
			await frames()
			worst = maxf(worst, degrees_between(start, rig.global_basis))
		near("the body has turned", facing(), way, 0.001)
	at_most("the rig's turn", worst, 0.01)
	drive(Vector3.ZERO)
	await seconds(0.5)
	near("the rig's place", pos(rig), feet() + Vector3.BACK, 0.001)


func test_it_tilts_round_a_planet_and_glides_between_ticks() -> void:
	planet(Vector3.ZERO, 8.0)
	stand(Vector3.UP * 8.0)
	_add_pivot()
	var strides := []
	for i in 300:
		drive(up_of().cross(Vector3.BACK))
		var before := pos(pivot)
		await frames()
		strides.append(pos(pivot).distance_to(before))
	strides = strides.slice(60)
	at_most("its longest stride over its shortest", strides.max() / strides.min(), 1.02)
	at_least("its tilt", lean(Vector3.UP, pivot), 90.0)
	near("its up", up_of(pivot), up_of(), 0.02)
	near("its facing", facing(pivot), Vector3.FORWARD, 0.001)


func test_it_takes_the_bodys_facing_at_a_teleport() -> void:
	ground()
	stand()
	_add_pivot()
	await tick(5)
	body.teleport_to(Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(10, 1, 0)))
	near("place", pos(pivot), Vector3(10, 1, 0), 0.001)
	near("facing", facing(pivot), Vector3.LEFT, 0.001)


func test_it_keeps_its_offset_on_another_body_and_warns_with_none() -> void:
	expect_message("It has no body to follow", 1)
	ground()
	stand()
	var other: Variant = stand(Vector3.RIGHT * 5.0)
	_add_pivot({position = Vector3.UP})
	await tick(10)
	pivot.reparent(other, false)
	await tick(10)
	near("place", pos(pivot), pos(other) + Vector3.UP, 0.001)
	pivot.reparent(stage)
	await tick(5)

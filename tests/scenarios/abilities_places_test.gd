extends "res://tests/harness/scenario.gd"
## Climbing, swimming and sitting, at places that groups mark.

## A swimmer at the surface has its feet this deep: its head is out.
const DRAUGHT := 0.72 * HEIGHT
const MOVES := [&"climbing", &"swimming", &"sitting", &"jumping"]

var _heard: Recorder


func sweep_climbs_a_ladder_onto_the_ledge() -> Array:
	return combine(FRAMES, [1.0, 3.0])


func test_climbs_a_ladder_onto_the_ledge(at: Transform3D, speed: float) -> void:
	await _at_a_ladder(at, {climb_speed = speed})
	drive(Vector3.FORWARD)
	await until("it is half way", func(): return feet().y > 2.0)
	near("velocity", vel(), Vector3.UP * speed, 0.01)
	drive(Vector3.ZERO)
	await tick()
	var rung := pos()
	await seconds(0.5)
	near("it hangs on", pos(), rung, 0.001)
	drive(Vector3.FORWARD)
	await until("it walks on", func(): return pos().z < -2.0)
	near("on the ledge", feet().y, 4.0, 0.02)
	equal("states", _states(), ["running", "climbing", "freefall", "running"])
	equal("signals", _moves(), ["started climbing", "stopped climbing"])


func sweep_climbs_down_from_the_ledge_and_walks_away() -> Array:
	return FRAMES


func test_climbs_down_from_the_ledge_and_walks_away(at: Transform3D) -> void:
	await _at_a_ladder(at, {}, Vector3(0, 4, -2))
	drive(Vector3.BACK)
	await until("it is half way", func(): return feet().y < 2.0)
	near("velocity", vel(), Vector3.DOWN * 3.0, 0.01)
	near("it faces the ladder", facing(), Vector3.FORWARD, 0.01)
	await until("it walks away", func(): return pos().z > 3.0)
	equal("signals", _moves(), ["started climbing", "stopped climbing"])
	equal("states from the ladder on", _states().slice(-2), ["climbing", "running"])


func test_jumps_off_a_ladder() -> void:
	await _at_a_ladder(ASKEW)
	drive(Vector3.FORWARD)
	await until("it is half way", func(): return feet().y > 2.0)
	drive(Vector3.ZERO)
	body.request_jump()
	await until("it lands", body.gravity_mover.is_on_floor)
	at_least("away from the wall", pos().z, 2.0)
	equal("states", _states().slice(0, 4), ["running", "climbing", "jumping", "freefall"])


func sweep_moves_across_a_ladder_and_drops_off_its_side() -> Array:
	return FRAMES


func test_moves_across_a_ladder_and_drops_off_its_side(at: Transform3D) -> void:
	await _at_a_ladder(at)
	drive(Vector3.FORWARD)
	await until("it is half way", func(): return feet().y > 2.0)
	var height := pos().y
	drive(Vector3(1, 0, 1e-6))
	await until("it lets go", func(): return body.movement_state != &"climbing")
	at_least("beyond the side", pos().x, 0.5)
	near("height", pos().y, height, 0.01)


func test_walks_past_a_ladder() -> void:
	await _at_a_ladder(ASKEW, {}, Vector3(-2, 0, 0.5))
	drive(Vector3.RIGHT)
	await seconds(1.0)
	equal("states", _states(), ["running"])


func test_a_ladder_put_in_backwards_or_made_solid_still_works() -> void:
	frame = ASKEW
	ground()
	var turned := Transform3D(Basis(Vector3.UP, PI), Vector3(0, 2, 0))
	box(turned, Vector3(1, 4, 0.1)).add_to_group(&"gravity_ladder")
	stand(Vector3(0, 0, 2))
	drive(Vector3.FORWARD)
	await until("it climbs", func(): return feet().y > 2.0)


func test_a_moving_ladder_carries_its_climber() -> void:
	frame = ASKEW
	ground()
	var ladder := _mark(&"gravity_ladder", box_shape(Vector3(1, 8, 0.2)), Vector3(0, 4, 0))
	stand(Vector3(0, 0, 2))
	drive(Vector3.FORWARD)
	await until("it climbs", func(): return feet().y > 1.0)
	drive(Vector3.ZERO)
	await tick()
	var rung := ladder.to_local(body.global_position)
	for i in 60:
		ladder.global_position += to_world(Vector3(20, 0, -20)) * dt
		ladder.rotate_object_local(Vector3.UP, dt)
		await tick()
	near("its place on the ladder", ladder.to_local(body.global_position), rung, 0.01)
	ladder.free()
	await tick()
	equal("with the ladder gone", body.movement_state, &"freefall")


func sweep_floats_dives_and_leaps_out() -> Array:
	return FRAMES


func test_floats_dives_and_leaps_out(at: Transform3D) -> void:
	frame = at
	_mark(&"gravity_water", box_shape(Vector3(40, 10, 40)), Vector3.DOWN * 5.0)
	block(Vector3(6, -10, -20), Vector3(20, 0.4, 20))
	stand(Vector3.UP)
	_listen()
	await seconds(4.0)
	near("it floats", feet().y, -DRAUGHT, 0.01)
	body.set_ability_action(&"crouch", true)
	await seconds(1.2)
	near("it dives", vel(), Vector3.DOWN * 3.0, 0.01)
	expect("under the surface", not body.has_ability_label(&"water_surface"))
	body.set_ability_action(&"crouch", false)
	drive(Vector3.RIGHT)
	await seconds(1.2)
	near("it swims", vel().x, 3.0, 0.01)
	await seconds(5.0)
	near("it has come up", feet().y, -DRAUGHT, 0.01)
	body.request_jump()
	await until("it is on the bank", body.gravity_mover.is_on_floor)
	equal("states", _states(), ["freefall", "swimming", "jumping", "freefall", "running"])
	equal(
		"signals",
		_moves(),
		["started swimming", "stopped swimming", "started jumping", "stopped jumping"]
	)


func test_swims_round_the_sea_of_a_planet() -> void:
	planet(Vector3.ZERO, 4.0)
	_mark(&"gravity_water", sphere_shape(8.0), Vector3.ZERO)
	stand(Vector3.UP * 6.5)
	await seconds(2.0)
	_listen()
	var off := 0.0
	while pos().y > -7.0:
		drive(pos().cross(Vector3.BACK).normalized())
		await tick()
		off = maxf(off, absf(feet().length() - (8.0 - DRAUGHT)))
	at_most("from its draught", off, 0.15)
	equal("changes of state", _states(), [])


func sweep_wades_in_and_out_with_no_flicker() -> Array:
	return [false, true]


func test_wades_in_and_out_with_no_flicker(crouched: bool) -> void:
	frame = ASKEW
	_mark(&"gravity_water", box_shape(Vector3(60, 10, 40)), Vector3.DOWN * 5.0)
	ramp(Vector3(-15, -15 * tan(PI / 12.0), 0), 15.0, 25.0)
	stand(Vector3(1, 0.35, 0))
	body.set_ability_action(&"crouch", crouched)
	await seconds(0.3)
	_listen()
	drive(Vector3.LEFT)
	await until("it is in deep water", func(): return pos().x < -8.0)
	body.set_ability_action(&"crouch", false)
	drive(Vector3.RIGHT)
	await until("it is ashore", func(): return pos().x > 1.0)
	equal("signals", _moves(), ["started swimming", "stopped swimming"])
	equal("states from the water on", _states().slice(-2), ["swimming", "running"])


func sweep_water_that_is_off_is_not_there() -> Array:
	return ["group", "monitoring", "mask", "shape", "size", "place", "ability"]


func test_water_that_is_off_is_not_there(how: String) -> void:
	var shape := box_shape(Vector3.ONE * 10.0)
	var water := _mark(&"gravity_water", shape, Vector3.ZERO)
	spawn()
	await tick()
	equal("at first", body.movement_state, &"swimming")
	match how:
		"group":
			water.remove_from_group(&"gravity_water")
		"monitoring":
			water.monitoring = false
		"mask":
			water.collision_mask = 2
		"shape":
			water.get_child(0).disabled = true
		"size":
			shape.size = Vector3(10, 0.1, 10)
		"place":
			water.position.x += 20.0
		"ability":
			body.remove_ability(&"swimming")
	await tick()
	equal("on the next tick", body.movement_state, &"freefall")


func sweep_sits_and_jumps_out() -> Array:
	return FRAMES


func test_sits_and_jumps_out(at: Transform3D) -> void:
	frame = at
	ground()
	var spot := Transform3D(Basis(Vector3.UP, PI / 2.0), Vector3(2, 0.1, 0))
	_mark(&"gravity_seat", sphere_shape(0.4), spot)
	stand()
	await seconds(0.2)
	_listen()
	drive(Vector3.RIGHT)
	await seconds(1.0)
	near("feet", feet(), spot.origin, 0.001)
	near("facing", facing(), Vector3.LEFT, 0.001)
	drive(Vector3.ZERO)
	body.request_jump()
	await seconds(1.5)
	equal("states", _states(), ["running", "sitting", "jumping", "freefall", "idle"])
	equal(
		"signals",
		_moves(),
		["started sitting", "stopped sitting", "started jumping", "stopped jumping"]
	)
	drive(Vector3.RIGHT)
	await seconds(0.5)
	drive(Vector3.LEFT)
	await until("it sits again", func(): return body.movement_state == &"sitting")


func test_a_seat_carries_one_sitter_and_hands_over_its_speed() -> void:
	frame = ASKEW
	var seat := _mark(&"gravity_seat", sphere_shape(1.0), Vector3.ZERO)
	stand()
	var second: Variant = stand(Vector3.BACK * 0.9)
	await tick()
	equal("the first", body.movement_state, &"sitting")
	equal("the second", second.movement_state, &"freefall")
	for i in 40:
		seat.global_position += to_world(Vector3.RIGHT * 90.0) * dt
		if i == 30:
			near("carried", feet(), Vector3.RIGHT * 90.0 * 30 * dt, 0.001)
			body.request_jump()
		await tick()
	equal("state", body.movement_state, &"jumping")
	near("speed", vel().x, 90.0, 0.01)
	near("level with the seat", pos().x, pos(seat).x, 0.01)


func test_a_marked_node_with_no_shapes_is_reported() -> void:
	expect_message("Put an Area3D in the group instead")
	place(Node3D.new()).add_to_group(&"gravity_water")
	spawn()
	await tick(5)
	equal("state", body.movement_state, &"freefall")


func _mark(group: StringName, shape: Shape3D, at: Variant) -> Area3D:
	var area: Area3D = solid(shape, at, Area3D.new())
	area.add_to_group(group)
	return area


## A ledge 4 m high, whose face is z = 0.
func _at_a_ladder(at: Transform3D, profile := {}, spot := Vector3(0, 0, 2)) -> void:
	frame = at
	ground()
	block(Vector3(-5, 0, -10), Vector3(5, 4, 0))
	_mark(&"gravity_ladder", box_shape(Vector3(1, 4, 0.1)), Vector3(0, 2, 0.05))
	stand(spot, Vector3.UP, {profile = profile})
	await seconds(0.2)
	_listen()


func _listen() -> void:
	_heard = record(body, ["movement_state_changed", "ability_started", "ability_stopped"])


func _states() -> Array:
	return _heard.all("movement_state_changed").map(func(args): return String(args[1]))


func _moves() -> Array:
	var moves := _heard.events.filter(func(e): return e.args.size() == 1 and e.args[0] in MOVES)
	return moves.map(func(e): return "%s %s" % [e.name.trim_prefix("ability_"), e.args[0]])

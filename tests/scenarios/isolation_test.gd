extends "walking.gd"
## What one body or script does reaches no further than it should.


class Choosy:
	extends GravityCharacterBody3D

	func _can_collide_with(collider: Object) -> bool:
		return not collider.has_meta(&"mist")


class ShedScript:
	extends GravityAbility

	func _start(context: GravityAbilityContext) -> void:
		context.body.set_script(null)


class UprightOnStop:
	extends GravityAbility

	func _stop(context: GravityAbilityContext) -> void:
		context.body.reset_gravity(Vector3.RIGHT)


func sweep_an_odd_body_stops_nobody() -> Array:
	return ["motion_mode", "platform_on_leave", "script"]


func test_an_odd_body_stops_nobody(oddity: String) -> void:
	ground().constant_linear_velocity = Vector3.BACK
	var odd: Variant = stand(Vector3.ZERO, Vector3.UP, {script = Choosy})
	var other: Variant = stand(Vector3.BACK * 3.0)
	odd.add_ability(configure(ShedScript.new(), {ability_name = &"shed", starts_when = "false"}))
	drive(Vector3.RIGHT, odd)
	drive(Vector3.RIGHT, other)
	await settle()
	var from := pos(other).x
	if oddity == "script":
		odd.start_ability(&"shed")
	else:
		odd.set(oddity, 7)
	await seconds(1.0)
	near("the other walked", pos(other).x - from, 5.0, 0.001)
	near("so did the odd one", pos(odd).x, pos(other).x, 0.001)


func test_stands_up_under_a_roof_that_it_refuses() -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {script = Choosy})
	body.set_ability_action(&"crouch", true)
	await settle()
	block(Vector3(-3, 1.3, -3), Vector3(3, 1.6, 3)).set_meta(&"mist", true)
	await tick(2)
	expect("crouched", body.is_ability_active(&"crouching"))
	body.set_ability_action(&"crouch", false)
	await tick(2)
	expect("stood up", not body.is_ability_active(&"crouching"))


func test_rides_through_a_wall_that_it_refuses() -> void:
	var deck: Node3D = box(Vector3.DOWN * 0.25, Vector3(6, 0.5, 6), AnimatableBody3D.new())
	block(Vector3(8, 0.1, -5), Vector3(9, 4, 5)).set_meta(&"mist", true)
	stand(Vector3.ZERO, Vector3.UP, {script = Choosy})
	await settle()
	for i in 60:
		deck.position.x += 15.0 * dt
		await tick()
	near("place on the deck", pos().x, deck.position.x, 0.005)


func test_gravity_is_finite_at_any_scale() -> void:
	spawn(Vector3.ZERO, Vector3.UP, {gravity_scale = 3e38, process_callback = 1})
	expect("finite", body.gravity_mover.get_gravity().is_finite())


## The first body in a world lends it the ray that all cast with.
func test_a_bystander_s_place_in_the_tree_changes_nothing() -> void:
	ground()
	var ends := []
	for bystander_first: bool in [true, false]:
		var cast := [stand(Vector3(-20, 0, 20))] if bystander_first else []
		cast.append(stand(Vector3.ZERO, Vector3.UP, {shape = box_shape(Vector3(0.9, 0.3, 2))}))
		cast.append(stand(Vector3(-3, 0, 0.05), Vector3.UP, {shape = shape_named("box")}))
		drive(Vector3.RIGHT, cast.back())
		await seconds(1.5)
		ends.append(pos(cast.back()))
		for character: Node in cast:
			character.queue_free()
		await tick(3)
	near("end", ends[0], ends[1], 0.001)


func sweep_a_freed_node_is_ignored() -> Array:
	return combine(["except", "register", "unregister", "sync"], [true, false])


func test_a_freed_node_is_ignored(method: String, memory_reused: bool) -> void:
	expect_message("freed")
	ground()
	var walker: GravityCharacterBody3D = stand()
	var crate: StaticBody3D = box(Vector3.RIGHT * 9.0, Vector3.ONE)
	var field: GravityZone3D = point_zone(Vector3.LEFT * 9.0, 1.0)
	await settle()
	crate.free()
	field.free()
	var litter := range(200, 3000, 8) if memory_reused else []
	litter = litter.map(func(size): return "x".repeat(size).to_ascii_buffer())
	match method:
		"except":
			walker.gravity_mover.add_collision_exception_with(crate)
		"register":
			walker.register_zone(field)
		"unregister":
			walker.unregister_zone(field)
		"sync":
			GravityCharacterBody3D.rollback_sync_node(crate)
	near("walks on", (await walk(Vector3.RIGHT, 0.5)).fastest, 5.0, 0.01)


func test_scripts_may_move_a_body_as_its_level_is_freed() -> void:
	await alone(true)
	get_tree().physics_interpolation = true
	var respawns := [0]
	for i in 10:
		var level: Node3D = place(Node3D.new())
		var leaver: Variant = spawn()
		leaver.reparent(level)
		point_zone(Vector3.ZERO, 5.0).reparent(level)
		leaver.add_ability(configure(UprightOnStop.new(), {ability_name = &"upright"}))
		leaver.zone_exited.connect(
			func(_zone):
				leaver.teleport_to(Transform3D(Basis.IDENTITY, Vector3.UP))
				respawns[0] += 1
		)
		await frames(3)
		level.queue_free()
		await frames(3)
	equal("respawns", respawns[0], 10)


func test_an_edit_wakes_only_the_bodies_that_have_the_profile() -> void:
	await alone()
	ground()
	for i in 5:
		stand(Vector3.RIGHT * 2.0 * i, Vector3.UP, {profile = {}})
	await seconds(1.0)
	for i in 10:
		body.movement_profile.walk_speed += 0.01
		await tick()
		equal("at rest", Performance.get_custom_monitor(&"gravity_controller/bodies_at_rest"), 4)


func test_an_edit_to_a_list_that_a_script_holds_is_seen() -> void:
	await alone()
	ground()
	stand(Vector3.ZERO, Vector3.UP, {profile = {}})
	var glow: Resource = configure(GravityAbility.new(), {ability_name = &"glow"})
	var list: Array = body.movement_profile.abilities
	var timed: Dictionary = glow.timed_on_stop
	await settle()
	list.append(glow)
	await tick(2)
	expect("runs", body.is_ability_active(&"glow"))
	timed[&"dim"] = 1.0
	await tick(2)
	body.stop_ability(&"glow")
	expect("left its label", body.has_ability_label(&"dim"))


func test_a_rewind_gives_a_seat_back_to_the_one_who_had_it() -> void:
	ground()
	var seat: Area3D = solid(box_shape(Vector3(0.6, 1, 0.6)), Vector3.ZERO, Area3D.new())
	seat.add_to_group(&"gravity_seat")
	seat.collision_mask = 2
	var first: Variant = stand(Vector3.ZERO, Vector3.UP, {collision_layer = 2})
	await settle()
	var second: Variant = stand(Vector3.ZERO, Vector3.UP, {collision_layer = 2})
	await settle()
	var saved := [first.movement_snapshot, second.movement_snapshot]
	first.teleport_to(Transform3D(Basis.IDENTITY, Vector3(5, 1, 0)))
	await settle()
	equal("taken over", second.movement_state, &"sitting")
	first.movement_snapshot = saved[0]
	second.movement_snapshot = saved[1]
	second.simulate_tick(dt, false)
	first.simulate_tick(dt, false)
	equal("states", [first.movement_state, second.movement_state], [&"sitting", &"idle"])


func test_a_collision_shape_may_be_replaced_by_one_with_the_same_resource() -> void:
	ground()
	stand()
	await settle()
	var old := collider_of()
	var replacement := _add_shape(body, old.shape)
	old.free()
	await tick(2)
	replacement.position.y = -0.05
	await settle()
	near("height", pos().y, 0.95 + GAP, 0.002)


func test_a_turn_of_a_far_flung_shape_takes_a_bounded_number_of_queries() -> void:
	await alone()
	spawn(Vector3.ZERO, Vector3.UP, {align_smoothing = 0.0})
	_add_shape(body, sphere_shape(0.5)).position.x = 1e5
	await tick(2)
	var before: int = Performance.get_custom_monitor(&"gravity_controller/queries")
	body.up_direction = Vector3.RIGHT
	await tick()
	at_most("queries", Performance.get_custom_monitor(&"gravity_controller/queries") - before, 600)
	near("up", up_of(), Vector3.RIGHT, 0.001)


func test_a_floor_that_is_replaced_under_its_name_is_found_again() -> void:
	var old: Node = ground()
	stand()
	await settle()
	var saved: PackedByteArray = body.movement_snapshot
	var floor_name := old.name
	old.free()
	var replacement: Node = ground()
	replacement.name = floor_name
	body.movement_snapshot = saved
	equal("floor", body.get_floor_collider(), replacement)

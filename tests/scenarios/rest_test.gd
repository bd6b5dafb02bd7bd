extends "walking.gd"
## A body at rest skips its ticks, and nothing can tell. Its twin has a script that is asked on
## every tick, and so never rests. The two have to agree to the bit, and send the same signals in
## the same ticks.

const AT_REST := &"gravity_controller/bodies_at_rest"
const SLOPE := 10.0
const STANDERS := ["capsule", "cylinder", "box", "by hand", "own movement"]


class Restless:
	extends GravityCharacterBody3D

	func _get_gravity_up(_previous: Vector3) -> Vector3:
		return Vector3.ZERO


class Ticker:
	extends Node
	var bodies: Array
	var moves_them := false

	func _physics_process(delta: float) -> void:
		for it: GravityCharacterBody3D in bodies:
			if moves_them:
				var stick := it.move_intent * 5.0
				it.velocity = Vector3(stick.x, it.velocity.y, stick.z)
				it.velocity += it.gravity_mover.get_gravity() * delta
				it.gravity_mover.move_and_slide()
			else:
				it.simulate_tick(delta)


class Sideways:
	extends GravityCharacterBody3D

	func _get_gravity_up(_previous: Vector3) -> Vector3:
		return Vector3.RIGHT


class Ghost:
	extends GravityCharacterBody3D

	func _can_collide_with(_collider: Object) -> bool:
		return false


class Beacon:
	extends GravityZone3D
	var up := Vector3.UP

	func _get_up_at(_position: Vector3) -> Vector3:
		return up


class Counter:
	extends GravityAbility
	var updates := 0

	func _update(_context: GravityAbilityContext) -> void:
		updates += 1


var _twin: Variant
var _floor: Variant
var _zone: Variant
var _heard := []


func sweep_wakes_when_the_world_changes() -> Array:
	return combine(_changes_to_the_world().keys(), STANDERS)


func test_wakes_when_the_world_changes(change: String, stander: String) -> void:
	await _come_to_rest(stander)
	await _compare_after(_changes_to_the_world()[change], stander != "own movement")


func sweep_wakes_when_a_script_changes_it() -> Array:
	return combine(_changes_to_a_body().keys(), ["capsule", "by hand", "own movement"])


func test_wakes_when_a_script_changes_it(change: String, stander: String) -> void:
	await _come_to_rest(stander)
	var apply := func(): [body, _twin].map(_changes_to_a_body()[change])
	await _compare_after(apply, stander != "own movement")


## Every property that the library has, so that a new one cannot be forgotten, and those that the
## body inherits from CharacterBody3D.
func sweep_wakes_when_any_property_is_written() -> Array:
	var cases := []
	for type: StringName in [
		&"GravityCharacterBody3D", &"CharacterBody3D", &"GravityMovementProfile"
	]:
		for property in ClassDB.class_get_property_list(type, true):
			if ClassDB.class_get_property_setter(type, property.name):
				cases += combine([type == &"GravityMovementProfile"], [property.name], [0, 1])
	return cases


func test_wakes_when_any_property_is_written(in_profile: bool, property: String, pick: int) -> void:
	await _come_to_rest()
	var write := func(it: Variant) -> void:
		var holder: Object = it.movement_profile if in_profile else it
		holder.set(property, _other_values(holder, property)[pick])
	await _compare_after(func(): [body, _twin].map(write), false)


func sweep_wakes_when_a_neighbour_changes() -> Array:
	return combine(_changes_to_a_neighbour().keys(), ["wall", "character"], [0.0, 1.0])


func test_wakes_when_a_neighbour_changes(change: String, neighbour: String, push: float) -> void:
	await _come_to_rest()
	var shape: Shape3D = (
		box_shape(Vector3(4, 4, 0.8)) if neighbour == "wall" else capsule_shape(0.4, 4)
	)
	var kind: PhysicsBody3D = CharacterBody3D.new()
	if neighbour == "wall":
		kind.free()
		kind = configure(AnimatableBody3D.new(), {sync_to_physics = false})
	var other: Node3D = solid(shape, pos() + Vector3.BACK * (RADIUS + 0.399), kind)
	[body, _twin].map(func(it): it.move_intent = Vector3.BACK * push)
	await _compare(40)
	expect("touches it", body.gravity_mover.is_on_wall())
	# One that walks into it is knocked on every tick.
	equal("at rest", Performance.get_custom_monitor(AT_REST), int(push == 0.0))
	await _compare_after(_changes_to_a_neighbour()[change].bind(other))


func test_wakes_when_the_axis_that_it_is_steered_along_is_unlocked() -> void:
	await _come_to_rest()
	[body, _twin].map(configure.bind({axis_lock_linear_z = true, move_intent = Vector3.BACK}))
	await _compare(90)
	await _compare_after(func(): [body, _twin].map(configure.bind({axis_lock_linear_z = false})))


func test_rests_on_the_edge_of_a_step_until_its_tread_goes() -> void:
	await alone()
	ground()
	var step: Node = block(Vector3(0.34, 0, -2), Vector3(2, 0.3, 2))
	_stand_twins()
	[body, _twin].map(func(it): it.move_intent = Vector3.RIGHT * 0.1)
	await until("up the edge", func(): return feet().y > 0.05)
	[body, _twin].map(func(it): it.move_intent = Vector3.ZERO)
	await _compare(30)
	between("height", feet().y, 0.05, 0.29)
	equal("at rest", Performance.get_custom_monitor(AT_REST), 1)
	await _compare_after(step.free)


func sweep_rests_again_after_a_walk() -> Array:
	return combine(["box", "hull", "mesh", "ball", "mesh ball"], [UPRIGHT, ASKEW])


func test_rests_again_after_a_walk(make: String, at: Transform3D) -> void:
	await alone()
	frame = at
	if make in MAKES:
		made_block(make, Vector3(-9, -1, -7), Vector3(9, 0, 9))
	else:
		var centre := Vector3.DOWN * 10.0
		if make == "ball":
			ball(centre, 10.0)
		else:
			mesh_ball(centre, 10.0, 16)
		point_zone(centre, 30.0).collision_mask = 2
	_stand_twins()
	for way: Vector3 in [heading(10.0), Vector3.ZERO, heading(130.0), Vector3.ZERO]:
		drive(way)
		drive(way, _twin)
		await _compare(40)
		equal("at rest", Performance.get_custom_monitor(AT_REST), int(way == Vector3.ZERO))


func test_takes_an_up_that_a_script_writes() -> void:
	await _come_to_rest()
	_zone.enabled = false
	await _compare(5)
	await _compare_after(func(): [body, _twin].map(func(it): it.up_direction = Vector3(0, 1, 0.2)))


## On every tick it tries its full height, with a shape that is then freed.
func test_stands_up_as_soon_as_a_low_roof_goes() -> void:
	await _come_to_rest()
	[body, _twin].map(func(it): it.set_ability_action(&"crouch", true))
	await _compare(10)
	var roof: Node = block(Vector3(-2, 1.5, -2), Vector3(2, 2, 2))
	await _compare(2)
	[body, _twin].map(func(it): it.set_ability_action(&"crouch", false))
	await _compare(20)
	expect("crouches", body.is_ability_active(&"crouching"))
	await _compare_after(roof.free)


func test_a_timed_label_runs_out_on_time() -> void:
	await _come_to_rest()
	body.set_ability_label(&"dazed", true, 1.0)
	await seconds(0.95)
	expect("on before", body.has_ability_label(&"dazed"))
	await seconds(0.1)
	expect("off after", not body.has_ability_label(&"dazed"))


func test_a_running_ability_is_updated_on_every_tick() -> void:
	await _come_to_rest()
	var counter: Counter = configure(Counter.new(), {ability_name = &"count", starts_when = "idle"})
	body.add_ability(counter)
	await tick(60)
	equal("updates", counter.updates, 60)


func test_keeps_its_weight_on_a_rigid_floor() -> void:
	await alone()
	var raft: RigidBody3D = ground(4.0, RigidBody3D.new())
	configure(raft, {freeze = true, gravity_scale = 0.0, mass = 800.0, linear_damp_mode = 1})
	stand()
	await seconds(1.0)
	raft.freeze = false
	await seconds(0.5)
	near("sinking speed", -raft.linear_velocity.y, 0.5 * 9.8 * body.push_mass / raft.mass, 0.05)


func _changes_to_the_world() -> Dictionary:
	var sweep := func() -> void:
		var wall: Node3D = box(Vector3(-1.5, 1, 0), Vector3(1, 4, 4), AnimatableBody3D.new())
		var tween := wall.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
		tween.tween_property(wall, "position:x", 1.0, 0.4)
	var add_zone := func(weight: float) -> void:
		var properties := {collision_mask = 2, influence_multiplier = weight}
		directional_zone(Vector3.ZERO, Vector3.RIGHT, Vector3.ONE * 20.0, properties)
	var flood := func() -> void:
		var water: Area3D = box(Vector3.ZERO, Vector3.ONE * 20.0, Area3D.new())
		water.collision_mask = 2
		water.add_to_group(&"gravity_water")
	var swap_floor := func() -> void:
		_floor.free()
		_build_floor()
	return {
		floor_sinks = func(): _floor.position.y -= 0.003,
		floor_slides = func(): _floor.translate_object_local(Vector3.BACK * 0.1),
		floor_spins = func(): _floor.rotate_object_local(Vector3.UP, 0.1),
		floor_conveys = func(): _floor.constant_linear_velocity = Vector3.BACK,
		floor_whirls = func(): _floor.constant_angular_velocity = Vector3.UP,
		floor_is_freed = func(): _floor.free(),
		floor_is_swapped = swap_floor,
		floor_leaves_the_tree = func(): stage.remove_child(_floor),
		floor_is_disabled = func(): collider_of(_floor).disabled = true,
		floor_is_disabled_in_the_server =
		func(): PhysicsServer3D.body_set_shape_disabled(_floor.get_rid(), 0, true),
		floor_grows = func(): collider_of(_floor).shape.size.y += 0.1,
		floor_changes_layer = func(): _floor.collision_layer = 4,
		wall_appears = func(): box(Vector3(0.8, 1, 0), Vector3(1, 4, 4)),
		wall_sweeps_in = sweep,
		zone_turns = func(): _zone.rotate_x(0.2),
		zone_pulls_harder = func(): _zone.pull *= 2.0,
		zone_is_disabled = func(): _zone.enabled = false,
		zone_is_freed = func(): _zone.free(),
		zone_moves_away = func(): _zone.position.x += 100.0,
		zone_changes_mask = func(): _zone.collision_mask = 4,
		zone_shrinks = func(): collider_of(_zone).shape.size = Vector3.ONE * 0.1,
		zone_gets_a_script = _add_beacon,
		stronger_zone_appears = add_zone.bind(2.0),
		weaker_zone_appears = add_zone.bind(0.5),
		water_rises = flood,
	}


func _changes_to_a_neighbour() -> Dictionary:
	var swap := func(other: Node3D) -> void:
		stage.add_child(other.duplicate())
		other.free()
	return {
		presses = func(other): other.position.z -= 0.05,
		retreats = func(other): other.position.z += 0.05,
		is_freed = func(other): other.free(),
		is_swapped = swap,
		is_disabled = func(other): collider_of(other).disabled = true,
		changes_layer = func(other): other.collision_layer = 4,
	}


func _changes_to_a_body() -> Dictionary:
	var add_shape := func(it: Variant) -> void:
		_add_shape(it, sphere_shape(RADIUS)).position.y = -0.6
	var restore := func(it: Variant) -> void:
		var standing: PackedByteArray = it.movement_snapshot
		it.position.x += 1.0
		var moved: PackedByteArray = it.movement_snapshot
		it.movement_snapshot = standing
		it.movement_snapshot = moved
	var look := func(it: Variant) -> void:
		it.movement_profile.face_mode = GravityMovementProfile.FACE_LOOK
		it.look_intent = Vector3.RIGHT
	var grow_and_preview := func(it: Variant) -> void:
		collider_of(it).shape.height += 0.02
		it.preview_move(Vector3.RIGHT)
	var add_ability := func(it: Variant) -> void:
		it.add_ability(
			configure(GravityAbility.new(), {ability_name = &"nap", starts_when = "idle"})
		)
	return {
		is_steered = func(it): it.move_intent = Vector3.BACK,
		looks = look,
		jumps = func(it): it.request_jump(),
		crouches = func(it): it.set_ability_action(&"crouch", true),
		is_launched = func(it): it.apply_launch(Vector3.UP),
		is_labelled = func(it): it.set_ability_label(&"dazed", true, 0.1),
		dies = func(it): it.start_ability(&"dead"),
		gains_an_ability = add_ability,
		loses_an_ability = func(it): it.remove_ability(&"turning"),
		has_its_profile_edited = func(it): it.movement_profile.coyote_time = 0.3,
		is_given_velocity = func(it): it.velocity = Vector3.BACK * 3.0,
		is_moved = func(it): it.position.z += 0.1,
		is_turned = func(it): it.rotate_y(1.0),
		is_reset = func(it): it.reset_gravity(Vector3.RIGHT),
		is_teleported = func(it): it.teleport_to(it.transform.translated(Vector3.UP)),
		is_restored = restore,
		is_reparented = func(it): it.reparent(place(Node3D.new(), Vector3.ONE)),
		slips = func(it): it.floor_slide_angle = deg_to_rad(SLOPE / 2.0),
		finds_it_too_steep = func(it): it.floor_max_angle = deg_to_rad(SLOPE / 2.0),
		keeps_a_wider_gap = func(it): it.safe_margin = 0.02,
		floats = func(it): it.motion_mode = CharacterBody3D.MOTION_MODE_FLOATING,
		is_weightless = func(it): it.gravity_scale = 0.0,
		ignores_zones = func(it): it.align_to_zones = false,
		changes_layer = func(it): it.collision_layer = 4,
		changes_mask = func(it): it.collision_mask = 4,
		excepts_its_floor = func(it): it.gravity_mover.add_collision_exception_with(_floor),
		grows = func(it): collider_of(it).shape.height += 0.02,
		grows_and_previews = grow_and_preview,
		swaps_its_shape = func(it): collider_of(it).shape = sphere_shape(RADIUS),
		moves_its_shape = func(it): collider_of(it).position.y += 0.02,
		adds_a_shape = add_shape,
		gets_a_script_for_up = func(it): it.set_script(Sideways),
		gets_a_script_for_colliders = func(it): it.set_script(Ghost),
	}


## The script changes its answer later, with no word to anything.
func _add_beacon() -> void:
	var properties := {script = Beacon, collision_mask = 2, priority = 1}
	var beacon: Beacon = point_zone(Vector3.ZERO, 10.0, properties)
	await tick(15)
	equal("at rest in a scripted zone", Performance.get_custom_monitor(AT_REST), 1)
	beacon.up = Vector3(0.2, 1, 0)


func _build_floor() -> void:
	_floor = box(
		Transform3D(Basis(Vector3.BACK, deg_to_rad(SLOPE)), Vector3.DOWN * 0.52), Vector3(20, 1, 20)
	)


## Two values that a property may have, far from the one that it has.
func _other_values(holder: Object, property: String) -> Array:
	var now: Variant = holder.get(property)
	var values := [now, now]
	match typeof(now):
		TYPE_BOOL:
			values = [not now, not now]
		TYPE_INT:
			values = [1, 3] if now > 1 else [1 - now, 1 - now]
		TYPE_FLOAT:
			values = [now * 0.2, now + 0.3]
		TYPE_VECTOR3:
			values = [Vector3.RIGHT, Vector3(0, 0.8, 0.6)]
		TYPE_OBJECT:
			values = [null, configure(now.duplicate(), {standard_abilities = 1})]
		TYPE_ARRAY:
			values = [[], [load("res://addons/gravity_controller/abilities/glide.tres")]]
		TYPE_PACKED_STRING_ARRAY:
			values = [PackedStringArray(), PackedStringArray(["dazed"])]
		TYPE_PACKED_BYTE_ARRAY:
			pass
		_:
			fail("%s has a type that this test has no other value for" % property)
	return values


func _come_to_rest(stander := "capsule") -> void:
	await alone()
	_build_floor()
	_zone = directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 20.0, {collision_mask = 2})
	_stand_twins(stander)
	await _compare(30)
	equal("at rest", Performance.get_custom_monitor(AT_REST), 1)


func _stand_twins(stander := "capsule") -> void:
	for script: Variant in [null, Restless]:
		var options := {collision_layer = 2, profile = {}}
		options.merge({script = script} if script else {})
		options.merge({shape = shape_named(stander)} if stander in SHAPES else {})
		_twin = stand(Vector3.UP * (0.0 if stander == "capsule" else 0.08), Vector3.UP, options)
	if stander not in SHAPES:
		place(configure(Ticker.new(), {bodies = [body, _twin], moves_them = stander != "by hand"}))
	_heard = [record(body), record(_twin)]


## A change that did nothing would prove nothing. Those to abilities cannot tell on a body that a
## script moves, which runs none.
func _compare_after(change: Callable, must_tell := true) -> void:
	var before := [_twin.movement_snapshot, _heard[1].events.size()]
	change.call()
	var seen := await _compare(30)
	if must_tell:
		expect("the change tells", seen.any(func(it): return it != before))
	if is_instance_valid(_floor) and not _floor.is_inside_tree():
		_floor.free()


## Gives the twin's snapshot, and how many signals it had sent, for each tick.
func _compare(ticks: int) -> Array:
	var seen := []
	for i in ticks:
		await tick()
		seen.append([_twin.movement_snapshot, _heard[1].events.size()])
		equal("snapshot", body.movement_snapshot, _twin.movement_snapshot)
		near("transform", body.global_transform, _twin.global_transform, 1e-6)
		equal("signals", _heard[0].names(), _heard[1].names())
	return seen

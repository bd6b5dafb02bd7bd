extends "player_fixture.gd"
## The player's blob shadow, dust, splash and flame.

const FPS := 144
const EFFECTS := "res://addons/gravity_controller/player/effects.tscn"
const MOVES := "res://addons/gravity_controller/abilities/%s.tres"
const SHIPS := ["synced", "unsynced", "static", "rigid", "csg"]
## Along the deck, and straight up and down, each at 100 m/s.
const COURSES := [Vector3(60, 0, -80), Vector3(0, 100, 0), Vector3(0, -100, 0)]
## The shadow's gap above the ground.
const LIFT := 0.02


## Flies its parent, which gets up to speed in a second.
class Pilot:
	extends Node
	var course: Vector3
	var _time := 0.0

	func _physics_process(delta: float) -> void:
		_time += delta
		var ship := get_parent()
		if ship is RigidBody3D:
			ship.linear_velocity = course * minf(_time, 1.0)
		else:
			ship.position += course * minf(_time, 1.0) * delta


## Calls `act` in each drawn frame, after the effects have been placed.
class Watcher:
	extends Node
	signal watched
	var act: Callable

	func _init() -> void:
		process_thread_group = PROCESS_THREAD_GROUP_MAIN_THREAD
		process_thread_group_order = 2

	func _process(_delta: float) -> void:
		act.call()
		watched.emit()


var effects: Node
var shadow: MeshInstance3D
var dust: MultiMeshInstance3D
var spray: MultiMeshInstance3D
var flame: Node3D


func sweep_the_shadow_lies_below_a_jump() -> Array:
	return combine(FRAMES, [0.2, 1.0, 4.0])


func test_the_shadow_lies_below_a_jump(at: Transform3D, size: float) -> void:
	frame = at
	ground()
	var shape := capsule_shape(RADIUS * size, HEIGHT * size)
	stand(Vector3(1, 0, 2), Vector3.UP, {shape = shape, profile = {jump_height = 1.2 * size}})
	_add_effects()
	await seconds(0.5)
	near("place", pos(shadow), Vector3(1, LIFT * size, 2), 0.002)
	near("width", shadow.scale.x, 1.12 * size, 0.02 * size)
	var darkness: float = shadow.material_override.albedo_color.a
	body.set_ability_action(&"jump", true)
	await until("it is high", func(): return feet().y > size)
	await frames(2)
	near("place in the air", pos(shadow), Vector3(1, LIFT * size, 2), 0.002)
	near("up", up_of(shadow), Vector3.UP, 0.001)
	between("width in the air", shadow.scale.x, 0.8 * size, 1.05 * size)
	at_most("darkness in the air", shadow.material_override.albedo_color.a, darkness - 0.01)
	await until("it raises dust", func(): return dust.visible)
	await seconds(0.3)
	between("the dust's spread", _furthest(dust, frame * Vector3(1, 0, 2)), 0.3 * size, 1.4 * size)
	await seconds(0.4)
	expect("the dust has settled", not dust.visible and not dust.is_processing())
	expect("nothing is drawn while it stands", not effects.is_processing())


func test_the_shadow_follows_a_planet() -> void:
	planet(Vector3.ZERO, 6.0)
	stand(Vector3(6, 0, 0), Vector3.RIGHT)
	_add_effects()
	for i in 12:
		drive(up_of().cross(Vector3.BACK))
		body.set_ability_action(&"jump", i >= 6)
		await tick(10)
		await _drawn()
		near("height", pos(shadow).length(), 6.0 + LIFT, 0.01)
		near("up", up_of(shadow), pos().normalized(), 0.05)


func test_the_shadow_lies_on_a_slope_and_stays_at_an_edge() -> void:
	ramp(Vector3.ZERO, 30.0)
	block(Vector3(-12, -1, -1), Vector3(-10, 0, 1))
	stand(Vector3(2, 1.5, 0))
	_add_effects()
	await seconds(1.0)
	near("tilt", lean(Vector3.UP, shadow), 30.0, 0.1)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(-9.9, 0.92, 0)))
	await seconds(0.3)
	expect("it shows under a body that overhangs", shadow.visible)
	near("place", pos(shadow), Vector3(-9.9, 0, 0), 0.05)


func test_no_shadow_without_ground_or_gravity_or_a_body_to_see() -> void:
	ground(10.0)
	stand()
	_add_effects()
	await seconds(0.5)
	for is_shown: bool in [false, true]:
		body.visible = is_shown
		await tick(2)
		equal("shown with the body", shadow.visible, is_shown)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(20, 3, 0)))
	await tick(2)
	expect("hidden over nothing", not shadow.visible)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(2, 3, 0)))
	await tick(2)
	near("place after a teleport", pos(shadow), Vector3(2, LIFT, 0), 0.002)
	body.gravity_scale = 0.0
	await tick(2)
	expect("hidden with no gravity", not shadow.visible)


func sweep_all_stays_with_a_ship() -> Array:
	return combine(SHIPS, COURSES, [false, true])


func test_all_stays_with_a_ship(kind: String, course: Vector3, interpolates: bool) -> void:
	await alone()
	get_tree().physics_interpolation = interpolates
	var faults := await _fly(kind, course)
	for label: String in faults:
		at_most(label, faults[label], 0.02)


func test_all_stays_with_a_ship_when_physics_has_a_thread() -> void:
	await alone()
	var faults: Dictionary = call_with_physics_thread("_fly_on_a_thread")
	for label: String in faults:
		at_most(label, faults[label], 0.02)


func sweep_dust_trails_a_sprint_and_a_dash() -> Array:
	return combine([UPRIGHT, SIDEWAYS], ["", "sprint", "dash"])


func test_dust_trails_a_sprint_and_a_dash(at: Transform3D, action: String) -> void:
	frame = at
	ground()
	stand()
	body.add_ability(load(MOVES % "dash"))
	_add_effects()
	drive(Vector3.RIGHT)
	await seconds(0.8)
	if action:
		body.set_ability_action(action, true)
	await seconds(0.4)
	equal("dust", dust.visible, action != "")
	for point: Vector3 in dust.get_points():
		var offset := frame.affine_inverse() * point - feet()
		between("height", offset.y, -0.01, 0.4)
		between("way behind", -offset.x, -0.2, 6.0)


func sweep_water_splashes_once_at_its_surface() -> Array:
	return combine([UPRIGHT, ASKEW], [0.3, 4.0])


func test_water_splashes_once_at_its_surface(at: Transform3D, depth: float) -> void:
	frame = at
	ground()
	place(_water(depth), Vector3.UP * depth / 2.0)
	stand(Vector3.UP * (depth + 3.0))
	_add_effects()
	await until("it splashes", func(): return spray.visible)
	between("feet", feet().y, depth - 0.3, depth)
	await frames(2)
	at_most("the spray's spread", _furthest(spray, frame * (Vector3.UP * depth)), 0.6)
	await seconds(0.8)
	for i in 20:
		await tick(10)
		expect("no more spray, and no dust", not spray.visible and not dust.visible)


func test_a_teleport_into_water_makes_no_splash() -> void:
	ground()
	place(_water(1.0), Vector3(20, 0.5, 0))
	stand()
	_add_effects()
	await seconds(0.5)
	body.teleport_to(Transform3D(Basis.IDENTITY, Vector3(20, 0.92, 0)))
	await tick(5)
	expect("no ripples", not effects.get_node("Ripples").visible)


func sweep_the_flame_burns_while_the_jetpack_thrusts() -> Array:
	return combine([UPRIGHT, ASKEW], [0.0, 1.0], [false, true])


func test_the_flame_burns_while_the_jetpack_thrusts(
	at: Transform3D, gravity: float, has_figure: bool
) -> void:
	frame = at
	stand(Vector3.ZERO, Vector3.UP, {gravity_scale = gravity, shape_offset = Vector3.UP * 0.9})
	body.add_ability(load(MOVES % "jetpack"))
	if has_figure:
		body.add_child(load(FIGURE).instantiate())
	_add_effects()
	await seconds(0.3)
	expect("none at first", not flame.visible)
	body.set_ability_action(&"jump", true)
	await seconds(0.5)
	expect("it burns", flame.visible)
	await _drawn()
	var nozzle: Vector3 = body.to_local(flame.get_node("Left").global_position)
	near("nozzle", nozzle, Vector3(-0.088, 0.845, 0.275), 0.02)
	body.set_ability_action(&"jump", false)
	await seconds(0.25)
	for i in 16:
		expect("it is out while the body coasts", not flame.visible)
		await seconds(0.5)
	expect("the jetpack still runs", body.is_ability_active(&"jetpack"))


func test_a_replayed_landing_raises_no_dust() -> void:
	ground()
	stand(Vector3.UP * 2.0)
	_add_effects()
	await tick(2)
	var falling: PackedByteArray = body.movement_snapshot
	await seconds(2.0)
	body.movement_snapshot = falling
	for i in 90:
		body.simulate_tick(dt, false)
	for i in 5:
		body.simulate_tick(dt)
		await tick()
		expect("no dust", not dust.visible)
	near("shadow", pos(shadow), Vector3.UP * LIFT, 0.002)


func sweep_any_part_can_be_deleted() -> Array:
	return [["."], ["Shadow"], ["Dust"], ["Spray"], ["Ripples"], ["Flame"], ["../Figure"]]


func test_any_part_can_be_deleted(part: String) -> void:
	var floor_body: Node = ground()
	place(_water(0.2), Vector3(0, 2.5, 0))
	add_player()
	body.position.y = 4.0
	await tick(2)
	body.get_node("Animator").free()
	body.get_node("Effects").get_node(part).free()
	await until("it lands", func(): return body.gravity_mover.is_on_floor())
	await tick(3)
	floor_body.free()
	await tick(10)
	at_most("it falls on", pos().y, -0.05)


func test_without_a_body_it_warns_once() -> void:
	expect_message("Make it a child of a GravityCharacterBody3D", 1)
	stage.add_child(load(EFFECTS).instantiate())
	await tick(3)


func _add_effects() -> void:
	effects = load(EFFECTS).instantiate()
	body.add_child(effects)
	shadow = effects.get_node("Shadow")
	dust = effects.get_node("Dust")
	spray = effects.get_node("Spray")
	flame = effects.get_node("Flame")


## Resumes in the next frame, when the effects have been placed.
func _drawn() -> void:
	var watcher: Node = configure(Watcher.new(), {act = func(): pass})
	stage.add_child(watcher)
	await watcher.watched
	watcher.queue_free()


func _water(depth: float) -> Area3D:
	var water := Area3D.new()
	water.add_to_group(&"gravity_water")
	_add_shape(water, box_shape(Vector3(4, depth, 4)))
	return water


func _furthest(puffs: Node, from: Vector3) -> float:
	var furthest := 0.0
	for point: Vector3 in puffs.get_points():
		furthest = maxf(furthest, point.distance_to(from))
	return furthest


func _ship(kind: String, course: Vector3) -> Node3D:
	var ship: Node3D
	match kind:
		"synced", "unsynced":
			ship = configure(AnimatableBody3D.new(), {sync_to_physics = kind == "synced"})
		"rigid":
			ship = configure(RigidBody3D.new(), {mass = 1e6, gravity_scale = 0.0})
			ship.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		_:
			ship = StaticBody3D.new() if kind == "static" else Node3D.new()
	var size := Vector3(30, 0.4, 30)
	if kind == "csg":
		var deck := {size = size, use_collision = true, position = Vector3.DOWN * 0.2}
		ship.add_child(configure(CSGBox3D.new(), deck))
	else:
		_add_shape(ship, box_shape(size)).position.y = -0.2
	var field := {field = GravityZone3D.FIELD_DIRECTIONAL, carry_bodies = true}
	var carrier: GravityZone3D = configure(GravityZone3D.new(), field)
	_add_shape(carrier, box_shape(Vector3.ONE * 40.0))
	ship.add_child(carrier)
	ship.add_child(configure(_water(0.6), {position = Vector3(8, 0.3, 0)}))
	ship.add_child(configure(Pilot.new(), {course = course}))
	return place(ship)


## Jumps on a ship's deck and runs into its pool. Returns how far each effect strayed, in metres.
func _fly(kind: String, course: Vector3) -> Dictionary:
	var ship := _ship(kind, course)
	stand(Vector3.ZERO, Vector3.UP, {shape_offset = Vector3.UP * 0.9})
	var figure: Node3D = load(FIGURE).instantiate()
	body.add_child(figure)
	body.add_child(GravityAnimator.new())
	_add_effects()
	await seconds(1.2)
	var faults := {shadow = 0.0, dust = INF, spray = INF}
	var watch := func() -> void:
		var deck := ship.get_global_transform_interpolated()
		var below := figure.get_global_transform_interpolated().origin * deck
		below.y = LIFT
		var miss := below.distance_to(shadow.global_position * deck) if shadow.visible else INF
		faults.shadow = maxf(faults.shadow, miss)
		for puffs: Array in [["dust", dust, Vector3.ZERO], ["spray", spray, Vector3(6, 0.6, 0)]]:
			if puffs[1].visible:
				var beyond := maxf(_furthest(puffs[1], deck * puffs[2]) - 2.0, 0.0)
				faults[puffs[0]] = maxf(beyond, faults[puffs[0]] if faults[puffs[0]] < INF else 0.0)
	var watcher: Node = configure(Watcher.new(), {act = watch})
	stage.add_child(watcher)
	body.set_ability_action(&"jump", true)
	await seconds(1.6)
	drive(Vector3.RIGHT)
	await seconds(1.8)
	for node: Node in [watcher, body, ship]:
		node.free()
	return faults


func _fly_on_a_thread() -> Dictionary:
	var setting := &"physics/3d/run_on_separate_thread"
	expect("physics has a thread", ProjectSettings.get_setting_with_override(setting))
	var faults := {}
	for kind: String in ["unsynced", "rigid"]:
		var found := await _fly(kind, COURSES[0])
		for label: String in found:
			faults["%s on a %s ship" % [label, kind]] = found[label]
	return faults

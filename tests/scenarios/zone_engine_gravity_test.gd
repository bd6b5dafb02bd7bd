extends "zone_ships.gd"
## Godot's own `get_gravity()` and `total_gravity` give a zone's gravity, and the area that brings
## that about never changes how a prop moves.

const WIDE := Vector3.ONE * 200.0
const SPOT := Vector3(12, 16, 0)
const SQUARE := GravityZone3D.FALLOFF_INVERSE_SQUARE
const ZONES := {
	"directional": {field = GravityZone3D.FIELD_DIRECTIONAL},
	"inverted directional": {field = GravityZone3D.FIELD_DIRECTIONAL, inverted = true},
	"point": {},
	"inverted point": {inverted = true},
	"inverse square": {pull_falloff = SQUARE},
	"weightless ring": {field = GravityZone3D.FIELD_RING, pull = 0.0},
}
## An area has no such falloff, so only a prop's own scale can give it.
const PROPS_ZONES := {
	"linear": {pull_falloff = GravityZone3D.FALLOFF_LINEAR},
	"centrifugal": {pull_falloff = GravityZone3D.FALLOFF_CENTRIFUGAL, inverted = true},
}


class Integrator:
	extends RigidBody3D

	func _init() -> void:
		custom_integrator = true

	func _integrate_forces(state: PhysicsDirectBodyState3D) -> void:
		state.linear_velocity += state.total_gravity * state.step


func prop(at: Vector3, properties := {}) -> RigidBody3D:
	return crate(at, {linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE}.merged(properties))


func gravity_at(at: Vector3) -> Vector3:
	return GravityZone3D.sample_gravity(stage.get_world_3d(), at)


func plain_area(at: Vector3, size: Vector3, properties: Dictionary) -> Area3D:
	var replace := {gravity_space_override = Area3D.SPACE_OVERRIDE_REPLACE}
	return box(at, size, configure(Area3D.new(), replace.merged(properties, true)))


## Checks each of `count` steps against the zones' gravity, or else against `outside`.
func check_steps(it: RigidBody3D, count: int, outside := Vector3.DOWN * 9.8) -> void:
	for i in count:
		var before := it.linear_velocity
		var wanted := gravity_at(it.global_position)
		await tick()
		near(
			"acceleration", (it.linear_velocity - before) / dt, wanted if wanted else outside, 2e-3
		)


func sweep_a_force_against_get_gravity_holds_a_prop_up() -> Array:
	return combine(ZONES.keys() + PROPS_ZONES.keys(), [1.0, -0.5])


func test_a_force_against_get_gravity_holds_a_prop_up(kind: String, gravity_scale: float) -> void:
	frame = ASKEW
	point_zone(Vector3.ZERO, 50.0, ZONES.merged(PROPS_ZONES)[kind]).scale = Vector3.ONE * 1.5
	var it := prop(SPOT, {gravity_scale = gravity_scale, can_sleep = false})
	await tick(4)
	it.linear_velocity = Vector3.ZERO
	var start := it.position
	for i in 60:
		it.apply_central_force(-it.get_gravity() * it.mass)
		await tick()
	near("get_gravity", it.get_gravity(), gravity_at(it.position) * gravity_scale, 1e-3)
	near("place", it.position, start, 0.005)
	equal("gravity_scale", it.gravity_scale, gravity_scale)


func sweep_other_bodies_are_given_the_zones_gravity() -> Array:
	return ZONES.keys()


func test_other_bodies_are_given_the_zones_gravity(kind: String) -> void:
	frame = ASKEW
	point_zone(Vector3.ZERO, 50.0, ZONES[kind]).scale = Vector3.ONE * 1.5
	var integrator: Integrator = ball(SPOT, 0.5, Integrator.new())
	var ours: CharacterBody3D = spawn(-SPOT)
	var stock: CharacterBody3D = ball(Vector3.BACK * 20.0, 0.5, CharacterBody3D.new())
	pilot(func(_time): stock.position.x += 0.001)
	await tick(4)
	var before := integrator.linear_velocity
	await tick()
	var gained := (integrator.linear_velocity - before) / dt
	near("custom integrator", gained, gravity_at(integrator.position), 0.02)
	near("our character", ours.get_gravity(), gravity_at(ours.position), 0.02)
	near("a stock character", stock.get_gravity(), gravity_at(stock.position), 0.02)


func sweep_a_custom_integrator_is_given_any_field() -> Array:
	return ["box", "ring", "linear", "blend", "script", "in a rigid ship"]


func test_a_custom_integrator_is_given_any_field(kind: String) -> void:
	frame = ASKEW
	var options := {
		"box": {field = GravityZone3D.FIELD_BOX},
		"ring": {field = GravityZone3D.FIELD_RING},
		"linear": PROPS_ZONES.linear,
		"script": {script = preload("zone_kit.gd").Swirl},
	}
	var area: GravityZone3D = point_zone(Vector3.ZERO, 50.0, options.get(kind, {}))
	if kind == "blend":
		point_zone(Vector3.RIGHT * 30.0, 50.0)
	if kind == "in a rigid ship":
		area.reparent(prop(Vector3.ZERO))
	var it: Integrator = ball(SPOT, 0.5, configure(Integrator.new(), {gravity_scale = 2.0}))
	await tick(3)
	for i in 20:
		var before := it.linear_velocity
		var wanted := gravity_at(it.position) * 2.0
		await tick()
		near("acceleration", (it.linear_velocity - before) / dt, wanted, 2e-3)
	it.position.z = 500.0
	await tick(3)
	near("outside", it.get_gravity(), Vector3.DOWN * 9.8 * 2.0, 1e-4)


func test_a_standing_character_hears_of_a_change() -> void:
	frame = SIDEWAYS
	ground()
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.UP, WIDE)
	var ours: CharacterBody3D = stand()
	await seconds(2.0)
	near("before", to_level(ours.get_gravity()), Vector3.DOWN * 9.8, 1e-3)
	area.pull = 3.0
	await tick(2)
	near("after", to_level(ours.get_gravity()), Vector3.DOWN * 3.0, 1e-3)


func sweep_cargo_knows_its_gravity_in_a_ship_that_rolls() -> Array:
	return MAKES


func test_cargo_knows_its_gravity_in_a_ship_that_rolls(make: String) -> void:
	var hull := ship(make)
	var it := crate(Vector3(2, 0.3, 1))
	await tick(5)
	fly(hull, func(time): return Transform3D(Basis(Vector3.BACK, time * time / 4.0), Vector3.ZERO))
	await seconds(2.0)
	# The ship turns by a 60th of a radian in a tick.
	near("get_gravity", it.get_gravity(), hull.global_basis.y * -9.8, 2.0 * 9.8 / 60.0)


func sweep_every_step_is_exact_through_zones_and_areas() -> Array:
	return ["alone", "tie", "higher", "other field", "area below", "area above"]


func test_every_step_is_exact_through_zones_and_areas(other: String) -> void:
	var size := Vector3(40, 40, 6)
	var at := Vector3.BACK * 7.0
	directional_zone(Vector3.BACK * 5.0, Vector3.RIGHT, size)
	match other:
		"tie":
			directional_zone(at, Vector3(1, -1, 0), size)
		"higher":
			zone(box_shape(size), at + Vector3.UP * 9.0, {priority = 1})
		"other field":
			zone(box_shape(size), at + Vector3.UP * 9.0, {field = GravityZone3D.FIELD_RING})
		"area below", "area above":
			var options := {priority = 1 if other == "area above" else -1, gravity = 30.0}
			plain_area(Vector3.BACK * 5.0, Vector3(40, 40, 2), options)
	await tick()
	await check_steps(prop(Vector3.ZERO, {linear_velocity = Vector3.BACK * 11.0}), 80)


func sweep_every_step_is_exact_through_a_change() -> Array:
	return [
		"teleported",
		"reparented",
		"zone reparented",
		"zone moved",
		"zone turned",
		"shape off",
		"shape swapped",
		"field",
		"monitoring",
		"mask",
	]


func test_every_step_is_exact_through_a_change(change: String) -> void:
	var area: GravityZone3D = directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	var collider := collider_of(area)
	var it := prop(SPOT)
	await tick()
	for is_changed: bool in [true, false, true, false]:
		await check_steps(it, 4)
		match change:
			"teleported":
				it.position.z = 500.0 * float(is_changed)
			"reparented":
				it.reparent(place(Node3D.new()))
			"zone reparented":
				area.reparent(place(Node3D.new()))
			"zone moved":
				area.position.z = 500.0 * float(is_changed)
			"zone turned":
				area.rotate_y(1.0)
			"shape off":
				collider.disabled = is_changed
			"shape swapped":
				collider.shape = box_shape(WIDE)
			"field":
				area.field = GravityZone3D.FIELD_RING if is_changed else GravityZone3D.FIELD_POINT
			"monitoring":
				area.monitoring = not is_changed
			"mask":
				area.collision_mask = 2 if is_changed else 1
	await check_steps(it, 4)
	near("get_gravity", it.get_gravity(), gravity_at(it.position), 0.05)


func sweep_a_prop_that_only_touches_a_zone_falls_as_if_there_were_none() -> Array:
	var modes := range(Area3D.SPACE_OVERRIDE_DISABLED, Area3D.SPACE_OVERRIDE_REPLACE_COMBINE + 1)
	return combine(modes, [false, true])


func test_a_prop_that_only_touches_a_zone_falls_as_if_there_were_none(
	mode: int, is_point: bool
) -> void:
	var options := {gravity_space_override = mode, gravity = 4.0, gravity_point = is_point}
	options.merge({gravity_point_unit_distance = 30.0, gravity_direction = Vector3(0.6, 0.8, 0)})
	directional_zone(Vector3.BACK * 100.2, Vector3.RIGHT, WIDE)
	var props := []
	for z: float in [0.0, -300.0]:
		plain_area(Vector3.BACK * z, WIDE, options)
		props.append(prop(SPOT + Vector3.BACK * z, {gravity_scale = 0.5}))
	await tick(30)
	at_least("speed", props[1].linear_velocity.length(), 0.5)
	near("velocity", props[0].linear_velocity, props[1].linear_velocity, 1e-3)


func test_an_area_that_no_node_reports_does_not_take_a_prop_from_its_zone() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE)
	plain_area(Vector3.ZERO, WIDE, {monitoring = false, priority = 1})
	var it := prop(Vector3.ZERO)
	await tick(5)
	await check_steps(it, 10)


func test_a_zone_that_spares_rigid_bodies_spares_their_get_gravity_too() -> void:
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE, {affects_rigid_bodies = false})
	var bodies := [prop(Vector3.ZERO), ball(SPOT, 0.5, Integrator.new())]
	await tick(10)
	for it: RigidBody3D in bodies:
		near("get_gravity", it.get_gravity(), Vector3.DOWN * 9.8, 1e-4)
		near("heading", it.linear_velocity.normalized(), Vector3.DOWN, 1e-5)


func test_a_body_is_not_given_the_gravity_of_its_own_zone() -> void:
	var bearer: Integrator = ball(Vector3.ZERO, 0.5, Integrator.new())
	directional_zone(Vector3.ZERO, Vector3.RIGHT, WIDE).reparent(bearer)
	await tick(10)
	near("get_gravity", bearer.get_gravity(), Vector3.DOWN * 9.8, 1e-4)

extends RefCounted
## What a play is written with. A play is a function `play_*` in a file that extends this one. It
## builds a small level, scripts the input, and says how the plain run has to end. See
## tests/README.md.
##
## Places are in the level's own space, and times are in seconds from the start of the play. A time
## has to be a multiple of 0.1, so that it falls on a tick at every rate.

const Level := preload("../harness/level.gd")
const Set := preload("set.gd")
const FACING_UP := Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
const FACING_RIGHT := Basis(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT)

## The first character. Its origin is at its feet.
var body: GravityCharacterBody3D
var characters: Array[GravityCharacterBody3D] = []
var props: Array[RigidBody3D] = []
var level: Set
var duration := 2.0
## The states that the plain run has to pass through, in this order.
var states: Array = []
## Where each character's feet, and then each prop, are at the end of the plain run, and to within
## what.
var ends: Array = []
var end_tolerance := 0.1
## How much further than a character a prop may stray from the plain run. The engine's solver moves
## it, and does not do so alike twice.
var prop_reach := 0.1
## Whether a prop moves a character, which may then stray as far as the prop.
var is_moved_by_props := false
## The conditions that make no sense for this play, each with the reason.
var senseless := []

## Each has the seconds `from` and `to`, and `act`, which is called in each tick between them.
var _cues: Array[Dictionary] = []
var _moves: Array[Callable] = []


## A box between two opposite corners.
func block(from: Vector3, to: Vector3) -> void:
	level.add_solid(Transform3D(Basis.IDENTITY, from.lerp(to, 0.5)), (to - from).abs())


## A slab whose top is y = 0.
func ground() -> void:
	block(Vector3(-30, -1, -30), Vector3(30, 0, 30))


## A slab whose top starts at `foot` and climbs toward +X.
func ramp(foot: Vector3, degrees: float, length := 10.0) -> void:
	var top := Transform3D(Basis(Vector3.BACK, deg_to_rad(degrees)), foot)
	level.add_solid(top.translated_local(Vector3(length, -1, 0) / 2.0), Vector3(length, 1, 10))


## A box that a script moves at a steady `velocity`, from the start of the play.
func lift(centre: Vector3, extent: Vector3, velocity: Vector3) -> Node3D:
	var platform := slab(centre, extent)
	_moves.append(
		func(time: float) -> void: level.move(platform, centre + velocity * maxf(time, 0.0))
	)
	return platform


## A box that is a collider of its own, however the rest of the level is built.
func slab(at: Variant, extent: Vector3) -> Node3D:
	var platform := AnimatableBody3D.new()
	platform.sync_to_physics = false
	return level.add_box(platform, Level._as_transform(at), extent)


## One of the addon's scenes, such as "water". Its lengths are scaled as the level's are.
func scene(file: String, at: Variant, settings := {}) -> Area3D:
	var area: Area3D = load("res://addons/gravity_controller/%s.tscn" % file).instantiate()
	for key: String in settings:
		area.set(key, settings[key])
	return level.add_at_own_scale(level.resize(area), Level._as_transform(at))


## A ladder, water or a seat.
func volume(group: StringName, at: Variant, extent: Vector3) -> void:
	level.add_box(Area3D.new(), Level._as_transform(at), extent).add_to_group(group)


func launch_path(points: Array) -> void:
	level.add_path(points).add_to_group(&"gravity_launch")


func portals(first: Transform3D, second: Transform3D) -> void:
	var pair := [level.add_portal(first), level.add_portal(second)]
	pair[0].exit = pair[1]
	pair[1].exit = pair[0]


func crate(centre: Vector3, width: float, mass: float) -> RigidBody3D:
	var prop := RigidBody3D.new()
	prop.name = "Crate%d" % props.size()
	prop.mass = mass
	prop.position = centre * level.size
	Level._add_shape(prop, Level.box_shape(Vector3.ONE * width * level.size))
	props.append(prop)
	return prop


## A character with the shipped `moves`. `settings` are properties of the body or of its profile.
func stand(feet := Vector3.ZERO, moves := [], settings := {}) -> GravityCharacterBody3D:
	var character := GravityCharacterBody3D.new()
	var profile := GravityMovementProfile.new()
	for key: String in settings:
		(character if key in character else profile).set(key, settings[key])
	character.name = "Character%d" % characters.size()
	character.position = (feet + Vector3.UP * 0.02) * level.size
	character.movement_profile = level.resize(profile)
	var shape := Level.capsule_shape(0.4 * level.size, 1.8 * level.size)
	Level._add_shape(level.resize(character), shape).position.y = 0.9 * level.size
	for move: String in moves:
		var ability: Resource = load("res://addons/gravity_controller/abilities/%s.tres" % move)
		character.add_ability(level.resize(ability.duplicate()))
	characters.append(character)
	body = characters[0]
	return character


## Steers along `way`. Of two cues for the same time, the later one counts.
func steer(way: Vector3, from := 0.0, to := INF, who := body) -> void:
	_cue(from, to, func() -> void: who.move_intent = level.root.global_basis * way)


## Steers where the body faces, as a player whose view goes through a portal does.
func steer_ahead(tilt := 1.0, from := 0.0, to := INF) -> void:
	_cue(from, to, func() -> void: body.move_intent = _ahead() * tilt)


func hold(action: StringName, from: float, to := INF, who := body) -> void:
	once(from, who.set_ability_action.bind(action, true))
	if to < INF:
		once(to, who.set_ability_action.bind(action, false))


func tap(action: StringName, time: float, who := body) -> void:
	hold(action, time, time + 0.1, who)


## Calls `act` in each tick between two times.
func during(from: float, to: float, act: Callable) -> void:
	_cue(from, to, act)


func once(time: float, act: Callable) -> void:
	_cue(time, time + 0.002, act)


## A velocity of the level's, in the world's axes and at the level's size. A ship has yet to turn
## what it carries in this tick.
func speed(velocity: Vector3) -> Vector3:
	return level.last_axes * velocity * level.size


## Puts the level's moving parts where they are at `time`.
func place_parts(time: float) -> void:
	for move in _moves:
		move.call(time)


## Gives the input for the tick that starts at `time`.
func give_input(time: float) -> void:
	for character in characters:
		character.move_intent = Vector3.ZERO
	for cue in _cues:
		if time + 0.001 >= cue.from and time + 0.001 < cue.to:
			cue.act.call()


## What has gone wrong, for a play that judges something by itself.
func faults() -> Array[String]:
	return []


## The cues and the play refer to each other, so neither would be freed.
func release() -> void:
	_cues.clear()
	_moves.clear()


## The body has yet to turn with its ship in this tick.
func _ahead() -> Vector3:
	return level.root.global_basis * (-body.global_basis.z * level.last_axes)


func _cue(from: float, to: float, act: Callable) -> void:
	_cues.append({from = from, to = to, act = act})

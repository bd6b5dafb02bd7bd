extends "play.gd"
## The plays of a remote body. In each, a copy of the character is shown from its updates. It has to
## go the same way, and send the same signals, under every condition.

const Comparison := preload("comparison.gd")
const SIGNALS := ["jumped", "landed", "teleported"]
## In seconds.
const DELAY := 0.1
const PERIOD := 0.05

## How far the copy may be from the original's path.
var reach := 0.12
## What that path is measured in, if not the level.
var measured_in: Node3D

var _copy: GravityCharacterBody3D
var _ends: Array[GravitySynchronizer] = []
## Each is the seconds that an update has yet to travel, and the update.
var _on_the_way := []
var _since_update := 0.0
var _path: Array[Vector3] = []
var _stories := [[], []]
var _furthest := 0.0
var _age := 0.0


## Runs in each tick, after the characters have moved.
class Courier:
	extends Node
	var act: Callable

	func _physics_process(delta: float) -> void:
		act.call(delta)


func play_remote_body_runs_jumps_and_crouches() -> void:
	ground()
	block(Vector3(6, 0, -2), Vector3(12, 0.5, 2))
	_watched()
	steer(Vector3.RIGHT, 0.0, 1.8)
	hold(&"jump", 0.7, 1.3)
	hold(&"crouch", 2.0)
	duration = 3.2
	states = [&"running", &"jumping", &"freefall", &"crouching"]
	ends = [Vector3(9, 0.5, 0)]
	end_tolerance = 0.3


func play_remote_body_jumps_on_a_lift() -> void:
	measured_in = lift(Vector3(0, -0.25, 0), Vector3(6, 0.5, 6), Vector3(4, 0, 0))
	_watched()
	hold(&"jump", 1.0, 1.6)
	duration = 3.2
	states = [&"jumping", &"freefall", &"idle"]
	ends = [Vector3(12.8, 0, 0)]
	end_tolerance = 0.3


func play_remote_body_goes_through_a_portal() -> void:
	ground()
	var door := Transform3D(Basis.IDENTITY, Vector3(0, 1.2, -3.02))
	portals(door, Transform3D(FACING_RIGHT, Vector3(10, 1.2, 0)))
	_watched()
	steer_ahead(1.0, 0.0, 1.5)
	duration = 2.8
	ends = [Vector3(14.5, 0, 0)]
	end_tolerance = 0.3


func faults() -> Array[String]:
	var found: Array[String] = []
	if _furthest > reach:
		found.append("the copy was %.2f m off the path" % _furthest)
	if _stories[0] != _stories[1]:
		found.append("the copy sent %s for %s" % [_stories[1], _stories[0]])
	if _copy.movement_state != body.movement_state:
		found.append("the copy ends as %s" % _copy.movement_state)
	if _place_of(_copy).distance_to(_place_of(body)) > 0.02:
		found.append("the copy ends at %s" % _place_of(_copy))
	return found


func _watched() -> void:
	stand()
	var courier := Courier.new()
	courier.act = _carry
	courier.process_physics_priority = 1500
	body.add_child(courier)
	_ends.append(GravitySynchronizer.new())
	body.add_child(_ends[0])


## The copy is no character of the play's, so nothing saves, shifts or rolls it back.
func _add_copy() -> void:
	_copy = stand()
	characters.pop_back()
	_copy.collision_layer = 2
	_copy.collision_mask = body.collision_mask
	level.zone.collision_mask |= 2
	_ends.append(GravitySynchronizer.new())
	_copy.add_child(_ends[1])
	_copy.set_multiplayer_authority(2)
	body.add_sibling(_copy)
	_copy.add_collision_exception_with(body)
	for title: String in SIGNALS:
		for i in 2:
			var note := func(_a = null, _b = null) -> void: _stories[i].append(title)
			[body, _copy][i].connect(title, note)


func _carry(delta: float) -> void:
	if not _copy:
		_add_copy()
	_age += delta
	_since_update += delta
	if _since_update > PERIOD - 0.001:
		_since_update = 0.0
		# A peer hears nothing of what happened before its first update.
		if _age < 2.0 * PERIOD and _on_the_way.is_empty():
			_stories[0].clear()
		_on_the_way.append([_age + DELAY, _ends[0].update])
	while _on_the_way and _on_the_way[0][0] <= _age:
		_ends[1].update = _on_the_way.pop_front()[1]
	_path.append(_place_of(body))
	# A level that has just been loaded has no copy to show until updates have come.
	if _age > 0.5:
		var recent := _path.slice(-roundi(0.5 / delta))
		_furthest = maxf(_furthest, Comparison._distance_to_path(_place_of(_copy), recent))


func _place_of(who: Node3D) -> Vector3:
	var space := (measured_in if measured_in else level.root).global_transform.orthonormalized()
	return who.global_position * space / level.size

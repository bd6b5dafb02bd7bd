extends Node
## Shows a copy of a play's first character from its updates, as another peer would, and judges it.
## The copy has to go the same way, and send the same signals.

const Comparison := preload("comparison.gd")
const Play := preload("play.gd")
const SIGNALS := ["jumped", "landed", "teleported", "ability_started"]
## In seconds.
const DELAY := 0.1
const PERIOD := 0.05
## The copy is never further behind than this.
const MEMORY := 0.5
## How far the copy may be from the original's path, in the play's metres.
const REACH := 0.12

var copy: GravityCharacterBody3D

var _play: Play
var _ends: Array[GravitySynchronizer] = [GravitySynchronizer.new(), GravitySynchronizer.new()]
## Each is the time at which an update arrives, and the update.
var _on_the_way := []
var _since_update := 0.0
var _age := 0.0
## The original's recent places in the level, and on the play's lift.
var _paths := [[], []]
var _states: Array[StringName] = []
## The signals of the original and of the copy, each with its time.
var _stories := [[], []]
var _furthest := 0.0
var _odd_states := {}


## The copy is no character of the play's, so nothing saves, shifts or rolls it back.
func _init(play: Play) -> void:
	_play = play
	process_physics_priority = 1500
	copy = play.copy_of_body()
	copy.collision_layer = 1 << 19
	play.level.zone.collision_mask |= copy.collision_layer
	for i in 2:
		var who: GravityCharacterBody3D = [play.body, copy][i]
		who.add_child(_ends[i])
		for title: String in SIGNALS:
			who.connect(title, _listener(i, title))
	copy.set_multiplayer_authority(2)
	copy.add_collision_exception_with(play.body)
	play.body.add_child(self)


func _notification(what: int) -> void:
	if what == NOTIFICATION_PREDELETE and is_instance_valid(copy) and not copy.get_parent():
		copy.free()


func _physics_process(delta: float) -> void:
	if not copy.is_inside_tree():
		_play.body.add_sibling(copy)
	_age += delta
	_since_update += delta
	if _since_update > PERIOD - 0.001:
		_since_update = 0.0
		_on_the_way.append([_age + DELAY, _ends[0].update])
	while _on_the_way and _on_the_way[0][0] <= _age:
		_ends[1].update = _on_the_way.pop_front()[1]
	var kept := -roundi(MEMORY / delta)
	var misses := []
	for i in 2:
		var space: Node3D = _play.rides_on if i and _play.rides_on else _play.level.root
		_paths[i] = (_paths[i] + [_place_of(_play.body, space)]).slice(kept)
		misses.append(Comparison._distance_to_path(_place_of(copy, space), _paths[i]))
	var is_riding: bool = _paths[1][0].distance_to(_paths[1][-1]) < 0.01
	_states.assign((_states + [_play.body.movement_state]).slice(kept))
	# A level that has just been loaded has no copy to show until updates have come.
	if _age > MEMORY:
		_furthest = maxf(_furthest, misses[1] if is_riding else misses.min())
		if copy.movement_state not in _states:
			_odd_states[copy.movement_state] = true


func faults() -> Array[String]:
	var found: Array[String] = []
	if _furthest > REACH:
		found.append("the copy was %.2f m off the path" % _furthest)
	if _odd_states:
		found.append("only the copy was %s" % [_odd_states.keys()])
	# Each of the original's signals takes away one of the copy's. The latest are still on their way.
	var spare: Array = _stories[1].duplicate()
	for sent: Array in _stories[0]:
		var is_same := func(it: Array) -> bool:
			return it[1] == sent[1] and it[0] > sent[0] and it[0] < sent[0] + MEMORY
		var index := spare.find_custom(is_same)
		if index >= 0:
			spare.remove_at(index)
		elif sent[0] > MEMORY and sent[0] < _age - MEMORY:
			found.append("the copy did not send %s" % sent[1])
	for heard: Array in spare.filter(func(it: Array) -> bool: return it[0] > MEMORY):
		found.append("only the copy sent %s" % heard[1])
	return found


func _listener(index: int, title: String) -> Callable:
	return func(first: Variant = null, _second: Variant = null) -> void:
		_stories[index].append([_age, title + (" " + first if first is StringName else "")])


func _place_of(who: Node3D, space: Node3D) -> Vector3:
	return who.global_position * space.global_transform.orthonormalized() / _play.level.size

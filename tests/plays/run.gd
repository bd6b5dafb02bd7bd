extends Node
## One run of a play under some conditions. It records where everything is in the level's own space.

signal finished

const Conditions := preload("conditions.gd")
const Play := preload("play.gd")
const Set := preload("set.gd")
const Watcher := preload("watcher.gd")
const Scenario := preload("../harness/scenario.gd")
## Before the play starts, a ship gets up to speed and everything comes to rest, in this many
## seconds.
const WARM_UP := 1.5
const SHIP_VELOCITY := Vector3(60, 0, -80)
## In radians a second.
const SHIP_SPIN := Vector3(0.1, 0.05, -0.4)
const SHIFT := Vector3(300, -100, 200)
## A shift, a save, a pause or a slow frame happens at each of these shares of the play.
const MOMENTS := [0.25, 0.5, 0.75]
const PAUSED_FRAMES := 10
## A new level gets this many ticks to build its colliders before the game is loaded into it.
const LOADING_TICKS := 6
const REPLAYED_TICKS := 5


## Calls `act` in each physics tick, at a priority.
class Hook:
	extends Node
	var act: Callable

	func _init(priority: int, given: Callable) -> void:
		process_physics_priority = priority
		act = given

	func _physics_process(_delta: float) -> void:
		act.call()


var play: Play
## One sample for each tick of the play: its `time`, the first character's `state`, `up` and
## `facing`, and the `places` of the characters and then of the props.
var trace: Array[Dictionary] = []
var replays_that_differ := 0
var largest_snapshot := 0

## If it is set before the run starts, `watcher` shows a remote copy of the first character.
var is_watched := false
var watcher: Watcher

var _script: GDScript
var _method: String
var _conditions: Array
var _world: Node3D
var _dt := 1.0 / Engine.physics_ticks_per_second
## The ticks since the run began, and those of them in which the play's own clock ran.
var _ticks := 0
var _played := 0
var _shifts: Array[int] = []
var _history: Array[Array] = []
var _save := {}
var _loading := 0
var _interruption_is_due := false
var _frames_to_wait := 0


func _init(script: GDScript, method: String, conditions: Array) -> void:
	_script = script
	_method = method
	_conditions = conditions
	process_mode = PROCESS_MODE_ALWAYS


## The conditions that make no sense for a play, each with the reason.
static func senseless(script: GDScript, method: String) -> Array:
	var built: Play = script.new()
	built.level = Set.new([])
	built.call(method)
	built.release()
	for node: Node in built.characters + built.props + [built.level.root]:
		node.free()
	return built.senseless + (Conditions.SENSELESS_WITH_PROPS if built.props else [])


func _ready() -> void:
	_build()
	_add_cast()


func _exit_tree() -> void:
	play.release()


## A game pauses, saves and hitches between drawn frames, and not inside a tick.
func _process(_delta: float) -> void:
	if _frames_to_wait:
		_frames_to_wait -= 1
		if not _frames_to_wait:
			_interrupt(false)
	elif _interruption_is_due:
		_interruption_is_due = false
		_interrupt(true)


func _interrupt(is_on: bool) -> void:
	var pauses := "tree_paused" in _conditions or "level_disabled" in _conditions
	_frames_to_wait = (PAUSED_FRAMES if pauses else 1) if is_on else 0
	if "tree_paused" in _conditions:
		get_tree().paused = is_on
	if "level_disabled" in _conditions:
		_world.process_mode = PROCESS_MODE_DISABLED if is_on else PROCESS_MODE_PAUSABLE
	if "slow_frame" in _conditions:
		# The next frame is four times as long, and has four times the ticks, each of the same
		# length.
		Engine.time_scale = 4.0 if is_on else 1.0
		Engine.physics_ticks_per_second = roundi(Engine.time_scale / _dt)


func _build() -> void:
	_world = Node3D.new()
	_world.name = "World"
	_world.process_mode = PROCESS_MODE_PAUSABLE
	play = _script.new()
	play.level = Set.new(_conditions)
	play.call(_method)
	if is_watched:
		watcher = Watcher.new(play)
	play.level.finish()
	play.level.root.transform = _level_transform(_ticks)
	play.place_parts(_time(_played))
	_world.add_child(play.level.root)
	for hook: Hook in [Hook.new(-2000, _begin_tick), Hook.new(0, _tick), Hook.new(2000, _end_tick)]:
		_world.add_child(hook)
	add_child(_world)


func _add_cast() -> void:
	for node: Node3D in play.characters + play.props:
		node.transform = play.level.root.global_transform * node.transform
		if (
			node is GravityCharacterBody3D
			and ("by_hand" in _conditions or "rolled_back" in _conditions)
		):
			node.process_callback = GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL
		_world.add_child(node)


## The play's time at the end of its tick number `played`.
func _time(played: int) -> float:
	return played * _dt - WARM_UP


func _is_moment() -> bool:
	var is_now := func(share: float) -> bool:
		return absf(_time(_played) - snappedf(share * play.duration, 0.1)) < _dt / 2.0
	return MOMENTS.any(is_now)


func _level_transform(ticks: int) -> Transform3D:
	var at := Scenario.ASKEW if "turned" in _conditions else Transform3D.IDENTITY
	if play.level.is_ship():
		var time := ticks * _dt
		var seconds := time * time / 2.0 if time < 1.0 else time - 0.5
		var roll := Basis(SHIP_SPIN.normalized(), SHIP_SPIN.length() * seconds)
		at = Transform3D(roll, SHIP_VELOCITY * (seconds - 2.0) * play.level.size) * at
	for i in _shifts.size():
		at.origin += _shift(i) if _shifts[i] <= ticks else Vector3.ZERO
	return at


func _shift(index: int) -> Vector3:
	return SHIFT * play.level.size * (1 if index % 2 == 0 else -1)


## Rigid bodies are measured here, where they are in step with every kind of ship.
func _begin_tick() -> void:
	if _loading or trace.is_empty():
		return
	if trace[-1].places.size() == play.characters.size():
		trace[-1].places.append_array(play.props.map(_place_of))
	if _time(_played) > play.duration - _dt / 2.0:
		_world.process_mode = PROCESS_MODE_DISABLED
		finished.emit.call_deferred()
	elif "saved" in _conditions and _is_moment() and _save.get("played") != _played:
		_save_game()


func _tick() -> void:
	_ticks += 1
	if _loading:
		_loading -= 1
		_place_level(_ticks, _played)
		if _loading:
			return
		_load_game()
	if "origin_shift" in _conditions and _is_moment():
		_shifts.append(_ticks)
	_played += 1
	_step(_ticks, _played, true)
	if "rolled_back" in _conditions:
		_roll_back()


func _step(ticks: int, played: int, fresh: bool) -> void:
	if ticks in _shifts:
		var moved := play.characters + play.props
		for node: Node3D in moved + ([play.level.root] if play.level.root is RigidBody3D else []):
			node.global_position += _shift(_shifts.find(ticks))
	_place_level(ticks, played)
	play.give_input(_time(played - 1))
	for character in play.characters:
		if character.process_callback == GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL:
			character.simulate_tick(_dt, fresh)
			if "rolled_back" in _conditions:
				GravityCharacterBody3D.rollback_sync_node(character)


func _place_level(ticks: int, played: int) -> void:
	var root := play.level.root
	var to := _level_transform(ticks)
	if root is RigidBody3D:
		var now := root.global_transform if ticks in _shifts else _stepped(root)
		var turn := Quaternion(to.basis * now.basis.inverse())
		root.linear_velocity = (to.origin - now.origin) / _dt
		root.angular_velocity = Vector3(turn.x, turn.y, turn.z) * 2.0 * signf(turn.w) / _dt
	elif to != root.transform:
		root.transform = to
	play.place_parts(_time(played))
	if "rolled_back" in _conditions:
		GravityCharacterBody3D.rollback_sync_node(root)


func _snapshots() -> Array:
	return play.characters.map(func(it: Node) -> PackedByteArray: return it.movement_snapshot)


func _roll_back() -> void:
	_history.append(_snapshots())
	if _history.size() <= REPLAYED_TICKS:
		return
	var before: Array = _history.pop_front()
	_place_level(_ticks - REPLAYED_TICKS, _played - REPLAYED_TICKS)
	for i in before.size():
		play.characters[i].movement_snapshot = before[i]
		GravityCharacterBody3D.rollback_sync_node(play.characters[i])
	for i in REPLAYED_TICKS:
		var back := REPLAYED_TICKS - 1 - i
		play.level.last_axes = play.level.root.global_basis
		_step(_ticks - back, _played - back, false)
		replays_that_differ += int(_snapshots() != _history[i])


func _end_tick() -> void:
	play.level.last_axes = play.level.root.global_basis
	if _loading or _time(_played) < -_dt / 2.0:
		return
	var axes := play.level.root.global_basis.inverse() * play.body.global_basis
	var sample := {time = _time(_played), state = play.body.movement_state, up = axes.y}
	trace.append(sample.merged({facing = -axes.z, places = play.characters.map(_place_of)}))
	largest_snapshot = maxi(largest_snapshot, play.body.movement_snapshot.size())
	_interruption_is_due = _interruption_is_due or _is_moment()


## With `sync_to_physics`, a ship shows its shift only in the next tick.
func _place_of(node: Node3D) -> Vector3:
	var is_pending := "synced_ship" in _conditions and _ticks in _shifts and node is CharacterBody3D
	var pending := _shift(_shifts.find(_ticks)) if is_pending else Vector3.ZERO
	return play.level.root.to_local(node.global_position - pending) / play.level.size


## The characters are saved by the addon. The props are the game's to save, in the level's own
## space.
func _save_game() -> void:
	var to_level := _stepped(play.level.root).affine_inverse()
	var save_prop := func(prop: RigidBody3D) -> Array:
		var state := PhysicsServer3D.body_get_direct_state(prop.get_rid())
		var velocity := (
			state.linear_velocity - play.level.zone.get_velocity_at(prop.global_position)
		)
		var spin := prop.angular_velocity - _level_spin()
		return [to_level * _stepped(prop), to_level.basis * velocity, to_level.basis * spin]
	_save = {
		played = _played,
		axes = play.level.last_axes,
		characters = play.characters.map(func(it: Node) -> String: return it.snapshot_to_json()),
		props = play.props.map(save_prop),
	}
	_history.clear()
	_loading = LOADING_TICKS
	_world.process_mode = PROCESS_MODE_DISABLED
	_replace_level.call_deferred()


func _replace_level() -> void:
	play.release()
	_world.free()
	_build()


func _load_game() -> void:
	play.level.last_axes = _save.axes
	for i in play.props.size():
		play.props[i].transform = _save.props[i][0]
	_add_cast()
	for i in play.characters.size():
		play.characters[i].snapshot_from_json(_save.characters[i])
	var axes := play.level.root.global_basis
	for i in play.props.size():
		var carried := play.level.zone.get_velocity_at(play.props[i].global_position)
		play.props[i].linear_velocity = axes * _save.props[i][1] + carried
		play.props[i].angular_velocity = axes * _save.props[i][2] + _level_spin()


## Where the last physics step left a node. One that was disabled after that step has not heard of
## it.
static func _stepped(node: Node3D) -> Transform3D:
	if not node is PhysicsBody3D:
		return node.global_transform
	return PhysicsServer3D.body_get_state(node.get_rid(), PhysicsServer3D.BODY_STATE_TRANSFORM)


func _level_spin() -> Vector3:
	return SHIP_SPIN if play.level.is_ship() else Vector3.ZERO

class_name Pilot
extends Node
## Plays the showcase as a player does: by keys, and by turning the camera.

var showcase: Showcase
var player: GravityCharacterBody3D
var camera: GravityCamera3D

var _held: Array[Key] = []
var _aimed_in_frame := -1


func _enter_tree() -> void:
	showcase = get_parent() as Showcase
	player = showcase.player
	camera = showcase.camera


## Chooses a place from the menu, and waits for the player to settle there.
func go_to(destination: Place) -> void:
	release_all()
	showcase.menu.open()
	showcase.menu.buttons[destination].pressed.emit()
	await wait(0.3)


func hold(key: Key, down := true) -> void:
	var event := InputEventKey.new()
	event.physical_keycode = key
	event.keycode = key
	event.pressed = down
	Input.parse_input_event(event)
	_held.erase(key)
	if down:
		_held.append(key)


func tap(key: Key, seconds := 0.05) -> void:
	hold(key)
	await wait(seconds)
	hold(key, false)


func release_all() -> void:
	for key: Key in _held.duplicate():
		hold(key, false)


func wait(seconds: float) -> void:
	await until(func() -> bool: return false, seconds)


## Calls `done` once a tick. Returns the seconds until it was true, or INF after `limit`.
func until(done: Callable, limit: float) -> float:
	var delta := 1.0 / Engine.physics_ticks_per_second
	for tick: int in roundi(limit / delta):
		await get_tree().physics_frame
		if done.call():
			return (tick + 1) * delta
	return INF


func until_state(state: StringName, limit: float) -> float:
	return await until(func() -> bool: return player.movement_state == state, limit)


## Turns the camera about up to face along `direction`.
func aim(direction: Vector3) -> void:
	# The camera shows a turn in its next frame, and asking again before that would double it.
	if _aimed_in_frame != Engine.get_process_frames():
		_aimed_in_frame = Engine.get_process_frames()
		var up := player.up_direction
		var ahead := up.cross(camera.get_unfolded_transform().basis.x)
		camera.orbit(Vector2(ahead.signed_angle_to(direction.slide(up), up), 0.0))


## Walks until `point` is straight above or below, and stops. Returns whether it got there.
func walk_to(point: Vector3, limit := 10.0) -> bool:
	var arrived := func() -> bool:
		var way := (point - player.global_position).slide(player.up_direction)
		if way.length() > 0.3:
			aim(way)
			return false
		return true
	aim(point - player.global_position)
	await wait(0.05)
	hold(KEY_W)
	var seconds := await until(arrived, limit)
	hold(KEY_W, false)
	await wait(0.2)
	return is_finite(seconds)


## Holds forward toward `target`, which may move, until `done`. Returns the seconds that it took.
func steer(target: Node3D, done: Callable) -> float:
	var arrived := func() -> bool:
		aim(target.global_position - player.global_position)
		return done.call()
	aim(target.global_position - player.global_position)
	await wait(0.05)
	hold(KEY_W)
	var seconds := await until(arrived, 20.0)
	hold(KEY_W, false)
	return seconds

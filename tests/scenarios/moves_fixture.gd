extends "player_fixture.gd"
## What the scenarios of the shipped moves share: a script of input, a platform, and a replay.

const GRAVITY := 9.8

## The platform that `deck` made, and its velocity in level space.
var platform: AnimatableBody3D
var platform_velocity := Vector3.ZERO

var _time := 0


static func ability(file: String) -> GravityAbility:
	return load("res://addons/gravity_controller/abilities/%s.tres" % file)


## A floor whose top is y = 0. Build on it by passing `platform` as `under`.
func deck(velocity := Vector3.ZERO) -> void:
	platform = AnimatableBody3D.new()
	platform.sync_to_physics = false
	platform_velocity = velocity
	place(platform)
	ground(60.0, platform)


## A point of the level, as seen from the platform.
func on_deck(point: Vector3) -> Vector3:
	return point - pos(platform)


func tap(action: StringName) -> void:
	body.set_ability_action(action, true)
	body.set_ability_action(action, false)


## As `tick`, with the platform moving as a script would move it: queries see it a tick late.
func ride(count := 1) -> void:
	for i in count:
		await get_tree().physics_frame
		_time += 1
		_place_platform(_time)
		await tick()


## As `until`, with the platform moving.
func ride_until(label: String, condition: Callable, limit := 300) -> int:
	for taken in limit:
		if condition.call():
			return taken
		await ride()
	fail("%s within %d ticks" % [label, limit])
	return limit


## Plays `count` ticks, calling `act(tick)` for each one's input, and replays from every tenth.
## Returns the states that the body passed through.
func check_replay(count: int, act: Callable) -> Array:
	var history := []
	var states := []
	var step := func(i: int, fresh: bool) -> void:
		_place_platform(_time + i + 1)
		if platform:
			GravityCharacterBody3D.rollback_sync_node(platform)
		act.call(i)
		body.simulate_tick(dt, fresh)
	body.process_callback = GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL
	for i in count:
		history.append(body.movement_snapshot)
		step.call(i, true)
		if not body.movement_state in states:
			states.append(body.movement_state)
		await tick()
	history.append(body.movement_snapshot)
	for start in range(0, count, 10):
		body.movement_snapshot = history[start]
		for i in range(start, mini(start + 30, count)):
			step.call(i, false)
			if body.movement_snapshot != history[i + 1]:
				fail("a replay from tick %d differs at tick %d" % [start, i])
				return states
	expect("replays exactly", true)
	return states


func _place_platform(ticks: int) -> void:
	if platform:
		platform.global_position = frame * (platform_velocity * ticks * dt)

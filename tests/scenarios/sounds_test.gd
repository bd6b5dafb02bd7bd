extends "player_fixture.gd"
## The sounds scene: footsteps by speed, a jump, and a landing by impact.

const SOUNDS := "res://addons/gravity_controller/player/sounds.tscn"
## Longer than the dummy audio driver's buffer. A sound still in the mixer at exit is a leak.
const DRAIN_MSEC := 250

var sounds: Node


func _exit_tree() -> void:
	super()
	OS.delay_msec(DRAIN_MSEC)


func _rig(at: Transform3D, floor_body: CollisionObject3D = null) -> void:
	frame = at
	ground(100.0, floor_body)
	stand()
	sounds = load(SOUNDS).instantiate()
	body.add_child(sounds)
	await tick(10)


## The volumes of the sounds that start in that time, by the name of their player.
func _listen(duration: float) -> Dictionary:
	var heard := {Footstep = [], Jump = [], Land = []}
	for i in roundi(duration / dt):
		await tick()
		for player: AudioStreamPlayer3D in sounds.get_children():
			if player.playing:
				heard[player.name].append(player.volume_db)
				player.stop()
	return heard


func test_footsteps_follow_speed() -> void:
	await _rig(ASKEW)
	equal("standing", (await _listen(1.0)).Footstep, [])
	var volumes := []
	for speed: float in [1.0, 5.0]:
		drive(Vector3.RIGHT * speed / 5.0)
		var steps: Array = (await _listen(4.0)).Footstep
		var stride := lerpf(sounds.stride.x, sounds.stride.y, speed / sounds.fast_speed)
		near("steps at %s m/s" % speed, steps.size(), 4.0 * speed / stride, 1.0)
		volumes.append(steps[-1])
	at_least("dB louder at a run", volumes[1] - volumes[0], 3.0)


func sweep_is_silent_in_the_air_and_lands_by_impact() -> Array:
	return [UPRIGHT, UPSIDE_DOWN]


func test_is_silent_in_the_air_and_lands_by_impact(at: Transform3D) -> void:
	await _rig(at)
	drive(Vector3.RIGHT)
	body.request_jump()
	var flight := await _listen(0.9)
	equal("jumps", flight.Jump.size(), 1)
	equal("footsteps and landings in the air", flight.Footstep + flight.Land, [])
	var soft: Array = (await _listen(0.5)).Land
	body.global_position += to_world(Vector3.UP * 4.0 * 1.2)
	var hard: Array = (await _listen(1.5)).Land
	if equal("landings", [soft.size(), hard.size()], [1, 1]):
		near("dB louder from four times the height", hard[0] - soft[0], linear_to_db(2.0), 0.5)


func test_riding_makes_no_footsteps() -> void:
	await _rig(
		UPRIGHT, configure(StaticBody3D.new(), {constant_linear_velocity = Vector3.RIGHT * 4})
	)
	equal("footsteps", (await _listen(2.0)).Footstep, [])
	at_least("carried", pos().x, 7.0)


func test_warns_without_a_body() -> void:
	expect_message("Make it a child of a GravityCharacterBody3D", 1)
	place(load(SOUNDS).instantiate())
	await tick(5)


func test_a_ground_chooses_the_footstep() -> void:
	await _rig(UPRIGHT)
	var footstep: AudioStreamPlayer3D = sounds.get_node("Footstep")
	var own := footstep.stream
	var crunch: AudioStream = sounds.get_node("Land").stream
	add_ground(block(Vector3(4, 0, -5), Vector3(10, 0.1, 5)), {footstep_sound = crunch})
	drive(Vector3.RIGHT)
	for leg: Array in [[0.6, own], [1.2, crunch], [1.0, own]]:
		at_least("steps", (await _listen(leg[0])).Footstep.size(), 1)
		equal("sound", footstep.stream, leg[1])

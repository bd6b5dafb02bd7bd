class_name Tour
extends Pilot
## Visits every place, prints what it measured on each leg, and quits with 1 if any leg failed.

## In game seconds, about twice what the tour takes. A script error would otherwise hang it.
const PATIENCE := 600.0

var _failed := false


func _ready() -> void:
	get_tree().create_timer(PATIENCE).timeout.connect(_give_up)
	var moves := MoveLegs.new(self)
	var voyage := VoyageLeg.new(self)
	var special: Dictionary[StringName, Callable] = {
		&"TwinPlanets": _twins,
		&"KnotPlanet": _knot,
		&"WallWalkingHall": _hall,
		&"RingStation": _station,
		&"Stairs": _stairs,
		&"Platforms": _platforms,
		&"CratesPlace": _crates,
		&"WaterAndLadder": _lagoon,
		&"PlanetHop": moves.planet_hop,
		&"LoopTrack": moves.loop,
		&"JetpackMoon": moves.jetpack,
		&"PortalRoom": moves.portals,
		&"Spaceport": voyage.run,
		&"CrowdOf500": _crowd,
	}
	for place: Place in showcase.places:
		await go_to(place)
		await special.get(place.name, _lap).call()
	_finish()


func _give_up() -> void:
	report(false, "still going after %d s" % PATIENCE)
	_finish()


func _finish() -> void:
	release_all()
	print("tour finished")
	showcase.quit(1 if _failed else 0)


func report(ok: bool, figures: String) -> void:
	_failed = _failed or not ok
	print("%s %s: %s" % ["ok" if ok else "FAIL", showcase.place.title, figures])


## The scene that the place is in. The legs give their points in its axes.
func site() -> Node3D:
	return showcase.place.owner as Node3D


func here() -> Vector3:
	return site().to_local(player.global_position)


## Holds forward until up has gone round and the start is underfoot again.
func _lap() -> void:
	var ground := player.get_floor_collider() as Node3D
	if not ground:
		report(false, "no ground to start a lap on")
		return
	var start := ground.to_local(player.global_position)
	var ahead := player.up_direction.cross(camera.global_basis.x) * ground.global_basis
	var lap := {turn = 0.0, up = player.up_direction, metres = 0.0, airborne = 0, roll = 0.0}
	var round_once := func() -> bool:
		var right := camera.global_basis.x
		# The view is drawn between the last two ticks, so it is level with an up between theirs.
		var tilt := minf(absf(right.dot(lap.up)), absf(right.dot(player.up_direction)))
		lap.roll = maxf(lap.roll, asin(tilt))
		lap.turn += player.up_direction.signed_angle_to(lap.up, right)
		lap.up = player.up_direction
		lap.metres += player.velocity.length() * get_physics_process_delta_time()
		lap.airborne += int(not player.gravity_mover.is_on_floor())
		lap.past = ground.to_local(player.global_position) - start
		return absf(lap.turn) > 0.9 * TAU and ahead.dot(lap.past) >= 0.0
	hold(KEY_W)
	var seconds := await until(round_once, 40.0)
	hold(KEY_W, false)
	var roll := rad_to_deg(lap.roll)
	var miss: float = lap.past.length()
	report(
		is_finite(seconds) and lap.airborne == 0 and miss < 1.0 and roll < 0.5,
		(
			"a lap of %.1f m in %.1f s, closed to %.2f m, %d ticks in the air, camera roll %.2f°"
			% [lap.metres, seconds, miss, lap.airborne, roll]
		)
	)


func _twins() -> void:
	await _lap()
	await _be_caught()
	var other := site().get_node(^"Ember") as Node3D
	await walk_to(other.global_position)
	var up := player.up_direction
	hold(KEY_SPACE)
	await wait(0.2)
	var seconds := 0.2 + await until(player.gravity_mover.is_on_floor, 4.0)
	await wait(1.0)
	var radius := player.global_position.distance_to(other.global_position)
	var turn := rad_to_deg(up.angle_to(player.up_direction))
	report(
		player.gravity_mover.is_on_floor() and player.get_floor_collider() == other,
		(
			"a jump of %.1f s to the other, %.2f m from its centre, up turned %.0f°"
			% [seconds, radius, turn]
		)
	)


func _knot() -> void:
	camera.orbit(Vector2(PI / 2.0, 0.0))
	await wait(0.1)
	await _lap()


func _hall() -> void:
	camera.orbit(Vector2(-PI / 2.0, 0.0))
	hold(KEY_W)
	var times: Array[float] = []
	for up: Vector3 in [Vector3.LEFT, Vector3.DOWN]:
		var stands := func() -> bool:
			var lean := player.up_direction.angle_to(site().global_basis * up)
			return player.gravity_mover.is_on_floor() and lean < deg_to_rad(2.0)
		times.append(await until(stands, 8.0))
	report(
		is_finite(times[0] + times[1]) and absf(here().y - 12.0) < 0.1,
		"floor to wall in %.1f s, wall to ceiling in %.1f s, feet at %.2f m" % (times + [here().y])
	)
	await until(func() -> bool: return here().y < 7.0, 8.0)
	await _be_caught()


## Stands still until the place's chaser has come.
func _be_caught() -> void:
	release_all()
	var chaser := site().get_node(^"Chaser") as Node3D
	var is_near := func() -> bool:
		return chaser.global_position.distance_to(player.global_position) < 2.0
	var seconds := await until(is_near, 10.0)
	report(is_finite(seconds), "stood at %.1v, and was caught in %.1f s" % [here(), seconds])


func _station() -> void:
	await _lap()
	await wait(0.5)
	var wheel := site().get_node(^"Wheel") as Node3D
	var start := wheel.to_local(player.global_position)
	await wait(2.0)
	var drift := start.distance_to(wheel.to_local(player.global_position))
	report(drift < 0.01, "stood on the turning wheel for 2 s, drift %.4f m" % drift)


func _stairs() -> void:
	var start := here()
	hold(KEY_W)
	var seconds := await until(func() -> bool: return here().z < -7.0, 5.0)
	var speed := (start.z - here().z) / seconds
	report(
		absf(here().y - 2.4) < 0.05 and speed > 4.5,
		"twelve steps up to %.2f m, at %.2f m/s" % [here().y, speed]
	)


func _platforms() -> void:
	var turntable := site().get_node(^"Turntable") as Node3D
	await walk_to(turntable.to_global(Vector3.ZERO) + Vector3.BACK * 1.5)
	var start := turntable.to_local(player.global_position)
	await wait(3.0)
	var drift := start.distance_to(turntable.to_local(player.global_position))
	var carried := player.get_floor_collider() == turntable
	report(carried and drift < 0.01, "3 s on the turntable, drift %.4f m" % drift)

	var lift := site().get_node(^"Lift") as Node3D
	await walk_to(site().to_global(Vector3(lift.position.x, 0.0, lift.position.z + 2.5)))
	await until(func() -> bool: return lift.position.y > 1.0, 9.0)
	await until(func() -> bool: return lift.position.y < 0.05, 9.0)
	await walk_to(lift.global_position)
	await until(func() -> bool: return lift.position.y > 4.79, 9.0)
	report(absf(here().y - 5.0) < 0.05, "rode the lift to %.2f m" % here().y)

	await go_to(showcase.place)
	await walk_to(site().to_global(Vector3(16.0, 0.0, 1.0)))
	await walk_to((site().get_node(^"Spring") as Node3D).global_position)
	await until(func() -> bool: return player.local_velocity.y <= 0.0, 3.0)
	report(here().y > 5.5, "the spring threw the player %.2f m up" % here().y)


func _crates() -> void:
	var crate := site().get_node(^"Crates/Crate") as Node3D
	var start := crate.global_position
	hold(KEY_W)
	await wait(2.0)
	var pushed := start.distance_to(crate.global_position)
	report(pushed > 1.0, "pushed a crate %.1f m in 2 s" % pushed)


func _lagoon() -> void:
	await walk_to(site().to_global(Vector3(10.0, 0.0, 6.5)))
	await walk_to(site().to_global(Vector3(10.0, 0.0, 0.5)))
	aim(-site().global_basis.z)
	hold(KEY_W)
	var grabbed := await until(func() -> bool: return player.movement_state == &"climbing", 2.0)
	var seconds := await until(
		func() -> bool: return player.gravity_mover.is_on_floor() and here().y > 4.9, 6.0
	)
	report(is_finite(grabbed + seconds), "up the ladder to %.2f m in %.1f s" % [here().y, seconds])

	await walk_to(site().to_global(Vector3(10.0, 5.0, -3.0)))
	await walk_to(site().to_global(Vector3(2.0, 0.0, -3.0)))
	await wait(4.0)
	var afloat := player.movement_state == &"swimming" and here().y > -2.0
	report(afloat, "dived in, %s with feet at %.2f m" % [player.movement_state, here().y])


func _crowd() -> void:
	var crowd := site().get_node(^"Crowd") as Crowd
	var starts := crowd.walkers.map(func(walker: Node3D) -> Vector3: return walker.position)
	await wait(3.0)
	var standing := 0
	var least := INF
	for index: int in crowd.walkers.size():
		standing += int(crowd.walkers[index].gravity_mover.is_on_floor())
		least = minf(least, crowd.walkers[index].position.distance_to(starts[index]))
	report(
		standing == 500 and least > 3.0,
		"%d on their feet after 3 s, the slowest went %.1f m" % [standing, least]
	)

extends "online_fixture.gd"
## GravitySynchronizer, through Godot's own replication and a line with delay, loss and reordering.

const PLANET := 12.0
const EVENTS := [
	"jumped", "left_floor", "landed", "ability_started", "ability_stopped", "teleported"
]


func sweep_four_players_and_ten_enemies_run_smoothly() -> Array:
	return [1, 2, 3]


## Every peer watches every body that is not its own. Each runs round the planet on a curve.
func test_four_players_and_ten_enemies_run_smoothly(seed_number: int) -> void:
	link_seed = seed_number
	var build := func() -> void:
		planet(Vector3.ZERO, PLANET, {collision_mask = 2})
		for i in 14:
			var up := Vector3(sin(i), cos(i * 2.0), sin(i * 3.0 + 1.0)).normalized()
			add_online("Body%d" % i, i + 1 if i < 4 else 1, up * PLANET, up)
	for i in 4:
		add_peer(build)
	var worst := {least_step = INF, most_step = 0.0, height = 0.0, lean = 0.0}
	var places := {}
	var sent_before := 0
	for t in 720:
		for i in 14:
			var own: Variant = on(i + 1 if i < 4 else 1, "Body%d" % i)
			own.move_intent = -own.basis.z.rotated(own.basis.y, 0.05 * sin(t * 0.02 + i))
		await tick()
		if t == 119:
			sent_before = link_of(2).sent[1]
		for id: int in [1, 2, 3, 4]:
			for i in 14:
				var seen: Variant = on(id, "Body%d" % i)
				var step: float = seen.position.distance_to(places.get(seen, Vector3.ZERO))
				places[seen] = seen.position
				if t >= 120 and not seen.is_multiplayer_authority():
					var share := step / (5.0 * dt)
					worst.least_step = minf(worst.least_step, share)
					worst.most_step = maxf(worst.most_step, share)
					worst.height = maxf(worst.height, absf(seen.position.length() - PLANET - 0.9))
					worst.lean = maxf(worst.lean, lean(seen.position, seen))
	at_least("the shortest step, as a share of the true one", worst.least_step, 0.5)
	at_most("the longest", worst.most_step, 1.5)
	at_most("off the ground", worst.height, 0.05)
	at_most("lean", worst.lean, 5.0)
	# Peer 2 sends its one body to three others, and all of that goes to the host first.
	at_most("bytes a second to each peer", (link_of(2).sent[1] - sent_before) / 30.0, 1200)


func sweep_a_restless_player_never_skips() -> Array:
	return range(1, 9)


## It starts, stops, reverses and jumps at random, and a guest watches it through the host.
func test_a_restless_player_never_skips(seed_number: int) -> void:
	link_seed = seed_number
	var build := func() -> void:
		planet(Vector3.ZERO, PLANET, {collision_mask = 2})
		add_online("Runner", 2, Vector3.UP * PLANET)
	for i in 3:
		add_peer(build)
	await seconds(1.0)
	var both := [on(2, "Runner"), on(3, "Runner")]
	var heard := both.map(record.bind(["jumped", "landed"]))
	var random := RandomNumberGenerator.new()
	random.seed = seed_number
	var longest := [0.0, 0.0]
	var lowest := INF
	for t in 1800:
		if t % 20 == 0:
			var way: Vector3 = both[0].basis.x.rotated(both[0].basis.y, random.randf() * TAU)
			both[0].move_intent = way * float(t < 1650 and random.randf() < 0.8)
			both[0].set_ability_action(&"jump", t < 1650 and random.randf() < 0.4)
		var before := both.map(pos)
		await tick()
		for i in 2:
			longest[i] = maxf(longest[i], pos(both[i]).distance_to(before[i]))
		lowest = minf(lowest, feet(both[1]).length() - PLANET)
	at_most("the longest step, as a share of the true one", longest[1] / longest[0], 1.5)
	at_least("the lowest that its feet were", lowest, -0.03)
	equal("signals", heard[1].names(), heard[0].names())


func sweep_a_rider_keeps_to_its_spot() -> Array:
	return combine([4.0, 100.0], [false, true])


## The guest's copy is a third of a second behind the host's, as one is that a tween began later.
## At 100 m/s it is a ship, with a zone of its own.
func test_a_rider_keeps_to_its_spot(speed: float, is_synced: bool) -> void:
	var build := func() -> void:
		var deck := configure(AnimatableBody3D.new(), {name = "Deck", sync_to_physics = is_synced})
		ground(12.0, deck)
		if speed > 10.0:
			var cabin := {name = "Cabin", carry_bodies = true, collision_mask = 2}
			directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 20.0, cabin).reparent(deck)
		add_online("Rider", 1, Vector3(1, 0, 2))
	add_peer(build)
	add_peer(build)
	var worst := {standing = 0.0, jumping = 0.0, highest = 0.0}
	var heard := record(on(2, "Rider"), EVENTS)
	for t in 420:
		for id: int in [1, 2]:
			var time := maxf(t - 20.0 * id, 0.0) * dt
			var gone := speed * (time * time / 2.0 if time < 1.0 else time - 0.5)
			var turn := Basis(Vector3.UP, time * 0.3)
			on(id, "Deck").transform = Transform3D(turn, Vector3(gone, -0.5, 0))
		if t == 60:
			heard.clear()
		if t == 300:
			on(1, "Rider").request_jump()
		await tick()
		var spots := [1, 2].map(func(id): return on(id, "Deck").to_local(on(id, "Rider").position))
		if t >= 60 and t < 300:
			worst.standing = maxf(worst.standing, spots[0].distance_to(spots[1]))
		elif t >= 300:
			worst.highest = maxf(worst.highest, spots[1].y - 1.4)
	at_most("off its spot", worst.standing, 0.05)
	near("the top of its jump", worst.highest, GravityMovementProfile.new().jump_height, 0.05)
	var ends := [1, 2].map(func(id): return on(id, "Deck").to_local(on(id, "Rider").position))
	near("where it has landed", ends[1], ends[0], 0.05)
	equal("its floor", on(2, "Rider").get_floor_collider(), on(2, "Deck"))
	equal("jumps and landings", [heard.count("jumped"), heard.count("landed")], [1, 1])


func sweep_signals_arrive_once_and_in_step() -> Array:
	return [1, 2, 3, 4]


func test_signals_arrive_once_and_in_step(seed_number: int) -> void:
	link_seed = seed_number
	var moves := ["double_jump", "dash"].map(
		func(it): return load(ADDON + "abilities/%s.tres" % it)
	)
	await _pair({profile = {abilities = moves}})
	var own: Variant = on(1, "Runner")
	var copy: Variant = on(2, "Runner")
	var sent := record(own, EVENTS + ["movement_state_changed"])
	var heard := record(copy, EVENTS + ["movement_state_changed"])
	var heights := []
	copy.landed.connect(func(_speed, _height): heights.append(feet(copy).y))
	copy.jumped.connect(func(): heights.append(feet(copy).y))
	var presses := {20: &"jump", 45: &"jump", 150: &"dash", 200: &"crouch", 260: &"sprint"}
	var shortest := HEIGHT
	drive(Vector3.RIGHT, own)
	for t in 380:
		if t in presses:
			own.set_ability_action(presses[t], true)
		if t - 20 in presses:
			own.set_ability_action(presses[t - 20], false)
		if t == 320:
			drive(Vector3.ZERO, own)
		await tick()
		shortest = minf(shortest, _height_in_server(copy))
	for kind: String in EVENTS + ["movement_state_changed"]:
		var is_kind := func(line: String) -> bool: return line.begins_with(kind)
		var lines := [heard, sent].map(func(it): return story(it).filter(is_kind))
		if kind.begins_with("ability"):
			lines.map(func(list): list.sort())
		equal(kind, lines[0], lines[1])
	at_most("height at the takeoff", heights[0], 0.2)
	at_most("height at the landing", absf(heights[-1]), 0.1)
	near("impact speed", heard.last("landed")[0], sent.last("landed")[0], 0.35)
	near("fall height", heard.last("landed")[1], sent.last("landed")[1], 0.2)
	near("crouched", shortest, HEIGHT * GravityMovementProfile.new().crouch_height, 0.01)
	near("where it stops", copy.transform, own.transform, 0.005)


func test_signals_can_be_turned_off() -> void:
	await _pair({signals_when_remote = false})
	var heard := record(
		on(2, "Runner"), ["jumped", "left_floor", "landed", "movement_state_changed"]
	)
	on(1, "Runner").request_jump()
	await seconds(2.0)
	equal("signals", heard.names(), range(3).map(func(_it): return "movement_state_changed"))


func sweep_a_teleport_cuts() -> Array:
	return combine([false, true], [0.8, 30.0])


func test_a_teleport_cuts(is_portal: bool, distance: float) -> void:
	await _pair()
	var heard := record(on(2, "Runner"), ["teleported"])
	drive(Vector3.RIGHT, on(1, "Runner"))
	await seconds(0.5)
	var there := Transform3D(Basis.IDENTITY, Vector3.BACK * distance)
	if is_portal:
		on(1, "Runner").teleport_through(Transform3D.IDENTITY, there)
	else:
		on(1, "Runner").teleport_to(there * on(1, "Runner").transform)
	for t in 60:
		await tick()
		var side := distance * heard.count("teleported")
		near("on one side or the other", pos(on(2, "Runner")).z, side, 0.01)
	equal("teleports", heard.count("teleported"), 1)


func test_a_body_at_rest_sends_next_to_nothing_and_a_late_joiner_sees_it() -> void:
	await _pair()
	drive(Vector3.RIGHT, on(1, "Runner"))
	on(1, "Runner").set_ability_action(&"crouch", true)
	await seconds(1.0)
	drive(Vector3.ZERO, on(1, "Runner"))
	await seconds(2.0)
	var before: int = link_of(1).sent[2]
	await seconds(5.0)
	at_most("bytes a second", (link_of(1).sent[2] - before) / 5.0, 70)
	add_peer(_build.bind({}))
	var is_there := func(): return pos(on(3, "Runner")).distance_to(pos(on(1, "Runner"))) < 0.01
	note("ticks to see it", await until("it is seen", is_there, 24))
	await tick()
	equal("its state", on(3, "Runner").movement_state, &"crouching")


func test_a_spawned_body_appears_in_its_place() -> void:
	var build := func() -> void:
		ground()
		var spawner: MultiplayerSpawner = place(MultiplayerSpawner.new())
		spawner.spawn_path = ^".."
		spawner.add_spawnable_scene(ADDON + "online_player.tscn")
	add_peer(build)
	add_peer(build)
	var places := []
	on(2, "MultiplayerSpawner").spawned.connect(func(node): places.append(node.position))
	var player: Node3D = load(ADDON + "online_player.tscn").instantiate()
	player.position = Vector3(7, 0, 3)
	peers[0].add_child(player)
	await seconds(0.5)
	near("where it appeared", places[0], Vector3(7, 0, 3), 0.01)


## Godot itself complains of the old authority's last packets, so the line is quiet for a moment.
func test_authority_changes_hands_in_mid_run() -> void:
	await _pair()
	add_peer(_build.bind({}))
	var places := {}
	var longest := 0.0
	for t in 300:
		link_of(1).is_silent = t in range(114, 120)
		for id: int in [1, 2, 3]:
			drive(Vector3.RIGHT * float(t < 240), on(id, "Runner"))
			if t == 120:
				on(id, "Runner").set_multiplayer_authority(2)
		await tick()
		for id: int in [1, 2, 3]:
			var now := pos(on(id, "Runner"))
			longest = maxf(longest, now.distance_to(places.get(id, now)) * float(t > 60))
			places[id] = now
	at_most("the longest step, as a share of a runner's", longest / (5.0 * dt), 1.5)
	at_least("how far it has run", places[2].x, 17.0)
	near("on the old authority", places[1], places[2], 0.01)
	near("on a third peer", places[3], places[2], 0.01)


func test_a_script_that_moves_every_copy_moves_only_its_own() -> void:
	var script := script_from(
		"""extends GravityCharacterBody3D
func _physics_process(delta):
	velocity.x = 2.0 if is_multiplayer_authority() else -9.0
	velocity.y -= 9.8 * delta
	gravity_mover.move_and_slide()"""
	)
	await _pair({script = script})
	await seconds(1.0)
	between("how far behind", pos(on(1, "Runner")).x - pos(on(2, "Runner")).x, 0.2, 0.6)
	equal("its state", on(2, "Runner").movement_state, &"running")


func test_the_users_own_properties_and_interval_hold() -> void:
	for id: int in [1, 2]:
		add_peer(_build.bind({}))
		on(id, "Runner/Synchronizer").replication_config.add_property(^".:push_mass")
	await seconds(0.5)
	on(1, "Runner/Synchronizer").replication_interval = 0.1
	var heard := record(on(2, "Runner/Synchronizer"), ["synchronized"])
	await seconds(5.0)
	between("updates at rest", heard.count("synchronized"), 42, 51)
	on(1, "Runner").push_mass = 33.0
	await seconds(0.4)
	equal("the property", on(2, "Runner").push_mass, 33.0)


func test_a_rider_takes_its_seat_on_every_peer() -> void:
	var build := func() -> void:
		_build({})
		place(load(ADDON + "seat.tscn").instantiate(), Vector3(2, 0, 0))
	add_peer(build)
	add_peer(build)
	await seconds(0.5)
	expect("it sits", on(1, "Runner").gravity_mover.sit_in(on(1, "Seat")))
	await seconds(1.0)
	equal("its seat", on(2, "Runner").gravity_mover.get_seat(), on(2, "Seat"))
	near("its place", pos(on(2, "Runner")), pos(on(1, "Runner")), 0.005)
	link_of(1).is_silent = true
	await tick(6)
	for id: int in [1, 2]:
		on(id, "Runner").set_multiplayer_authority(2)
	await seconds(1.0)
	for id: int in [1, 2]:
		equal("after a handover", on(id, "Runner").gravity_mover.get_seat(), on(id, "Seat"))


func test_peers_may_have_different_origins() -> void:
	await _pair()
	for node: Node3D in peers[1].get_children():
		node.position += Vector3(500, -40, 0)
	drive(Vector3.RIGHT, on(1, "Runner"))
	await seconds(1.0)
	drive(Vector3.ZERO, on(1, "Runner"))
	await seconds(1.0)
	near("its place", pos(on(2, "Runner")), pos(on(1, "Runner")) + Vector3(500, -40, 0), 0.005)


func test_a_floor_that_a_peer_lacks_is_reported() -> void:
	expect_message("Give each such node the same path on every peer")
	add_peer(_build.bind({}))
	add_peer(_build.bind({})).get_node("StaticBody3D").name = "Other"
	await seconds(1.0)
	on(2, "Other").name = "StaticBody3D"
	drive(Vector3.RIGHT, on(1, "Runner"))
	await seconds(1.0)
	at_least("it is shown once the floor is there", pos(on(2, "Runner")).x, 3.0)


func test_bad_updates_change_nothing() -> void:
	expect_message("update refused what it was given")
	expect_message("has the authority over its body")
	await _pair()
	await seconds(1.0)
	link_of(1).is_silent = true
	var before: PackedByteArray = on(2, "Runner").movement_snapshot
	var good: PackedByteArray = on(1, "Runner/Synchronizer").update
	between("an update's bytes", good.size(), 20, 32)
	var random := RandomNumberGenerator.new()
	random.seed = 7
	for i in 300:
		var bytes := good.duplicate()
		bytes[random.randi() % bytes.size()] ^= 1 << random.randi() % 8
		bytes.resize([good.size(), 0, 5, 100_000][i % 4])
		on(2, "Runner/Synchronizer").update = bytes
	drive(Vector3.RIGHT, on(1, "Runner"))
	await seconds(0.5)
	equal("the copy", on(2, "Runner").movement_snapshot, before)
	var own: PackedByteArray = on(1, "Runner").movement_snapshot
	on(1, "Runner/Synchronizer").update = good
	equal("the original", on(1, "Runner").movement_snapshot, own)


func test_a_guest_cannot_move_what_is_not_its_own() -> void:
	expect_message("another multiplayer authority than its body's")
	await _pair()
	link_of(1).is_silent = true
	await tick(6)
	on(2, "Runner/Synchronizer").set_multiplayer_authority(2)
	drive(Vector3.RIGHT, on(2, "Runner"))
	await seconds(1.0)
	for id: int in [1, 2]:
		near("on peer %d" % id, feet(on(id, "Runner")), Vector3.ZERO, 0.01)


func test_with_no_body_it_says_so() -> void:
	expect_message("Make it a child of a GravityCharacterBody3D")
	var synchroniser: GravitySynchronizer = place(GravitySynchronizer.new())
	await tick(5)
	equal("its update", synchroniser.update, PackedByteArray())


func test_a_snapshot_names_the_nodes_of_the_peer_that_loads_it() -> void:
	for id: int in [1, 2]:
		add_peer(_build.bind({})).get_node("Runner/Synchronizer").free()
	await tick(10)
	on(2, "Runner").movement_snapshot = on(1, "Runner").movement_snapshot
	equal("its floor", on(2, "Runner").get_floor_collider(), on(2, "StaticBody3D"))


func sweep_a_released_save_under_a_multiplayer_root_loads() -> Array:
	return [false, true]


## Version 2 named a node by a hash of its whole path.
func test_a_released_save_under_a_multiplayer_root_loads(before_entering: bool) -> void:
	add_peer(_build.bind({}))
	var seat: Area3D = load(ADDON + "seat.tscn").instantiate()
	peers[0].add_child(seat)
	var saver: Variant = on(1, "Runner")
	saver.gravity_mover.sit_in(seat)
	await tick(30)
	var ids := ["/root/Level/Seat", str(seat.get_path())].map(func(it): return str(_fnv(it)))
	var text: String = saver.snapshot_to_json()
	expect("today's id is in it", ids[0] in text)
	saver.free()
	var loader := GravityCharacterBody3D.new()
	_add_shape(loader, capsule_shape(RADIUS, HEIGHT))
	var steps := [
		peers[0].add_child.bind(loader),
		loader.snapshot_from_json.bind(text.replace(ids[0], ids[1]))
	]
	for i: int in [1, 0] if before_entering else [0, 1]:
		steps[i].call()
	await tick(5)
	equal("its seat", loader.gravity_mover.get_seat(), seat)
	expect("it is saved with today's id", ids[0] in loader.snapshot_to_json())


static func _fnv(text: String) -> int:
	var step := func(sum: int, byte: int) -> int: return (sum ^ byte) * 0x01000193 & 0xFFFFFFFF
	return Array(text.to_utf8_buffer()).reduce(step, 0x811C9DC5)


## A host and a guest, with one body that is the host's.
func _pair(options := {}) -> void:
	add_peer(_build.bind(options))
	add_peer(_build.bind(options))
	await seconds(0.8)


func _build(options: Dictionary) -> void:
	ground()
	add_online("Runner", 1, Vector3.ZERO, Vector3.UP, options)


static func _height_in_server(who: PhysicsBody3D) -> float:
	var shape := PhysicsServer3D.body_get_shape(who.get_rid(), 0)
	return PhysicsServer3D.shape_get_data(shape).height

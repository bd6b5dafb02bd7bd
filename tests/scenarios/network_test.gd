extends "player_fixture.gd"
## The online scenes as two processes on a bad line, and bodies that are replicated in other ways
## than by a GravitySynchronizer.

const SCENE := "res://multiplayer/multiplayer.tscn"
const ONLINE := "res://addons/gravity_controller/examples/online.tscn"
const LOOPBACK := "127.0.0.1"
## Each way.
const DELAY_MSEC := 100
const LOSS := 0.05
## Many times what the lap takes. Nothing else here depends on how fast the machine is.
const PATIENCE_MSEC := 90_000
## Ticks that a body has to lie still for before it counts as having arrived.
const REST := 60


## Passes packets between a client and a server, late, and loses some.
class Line:
	var near_end := PacketPeerUDP.new()
	var far_end := PacketPeerUDP.new()
	var passed := 0
	var lost := 0

	var _on_the_way := []
	var _random := RandomNumberGenerator.new()

	func _init() -> void:
		_random.seed = 5
		near_end.bind(0, LOOPBACK)
		far_end.bind(0, LOOPBACK)

	func pump() -> void:
		for ends: Array in [[near_end, far_end], [far_end, near_end]]:
			while ends[0].get_available_packet_count() > 0:
				var packet: PackedByteArray = ends[0].get_packet()
				if ends[0] == near_end:
					near_end.set_dest_address(LOOPBACK, near_end.get_packet_port())
				if _random.randf() < LOSS:
					lost += 1
				else:
					_on_the_way.append([Time.get_ticks_msec() + DELAY_MSEC, ends[1], packet])
		while not _on_the_way.is_empty() and _on_the_way[0][0] <= Time.get_ticks_msec():
			var due: Array = _on_the_way.pop_front()
			due[1].put_packet(due[2])
			passed += 1


## Returns the results of the two methods, each of which is given the port of its end of `line`.
func _meet(line: Line, serve: String, visit: String) -> Array:
	var deadline := Time.get_ticks_msec() + PATIENCE_MSEC
	var server := call_in_second_process(serve, [line.far_end.get_local_port()], 0)
	while line.far_end.get_available_packet_count() == 0 and server.is_running():
		if Time.get_ticks_msec() > deadline:
			fail("the server did not start")
			return []
		OS.delay_msec(5)
	line.far_end.set_dest_address(LOOPBACK, line.far_end.get_var())
	var client := call_in_second_process(visit, [line.near_end.get_local_port()], 0)
	while server.is_running() or client.is_running():
		if Time.get_ticks_msec() > deadline:
			fail("the game did not end")
			return []
		line.pump()
		OS.delay_msec(2)
	return [server.result(), client.result()]


## Hosts on a free port, and tells the line which.
func _host(menu: Node, line_port: int) -> void:
	menu.port = 0
	menu.host()
	var herald := PacketPeerUDP.new()
	herald.bind(0, LOOPBACK)
	herald.set_dest_address(LOOPBACK, line_port)
	herald.put_var(multiplayer.multiplayer_peer.host.get_local_port())


## ENet repeats a goodbye until it is answered, and the server ends after its one answer.
func _say_goodbye() -> void:
	var link: ENetPacketPeer = multiplayer.multiplayer_peer.get_peer(1)
	link.set_timeout(8, 1000, 3000)
	link.peer_disconnect()


func test_a_host_and_a_guest_see_each_other_in_the_online_example() -> void:
	await alone()
	var results := _meet(Line.new(), "_play_online_as_host", "_play_online_as_guest")
	for i in 2:
		var who: String = ["the host", "the guest"][i]
		near("where %s sees the other" % who, results[i].other, results[1 - i].own, 0.01)
		at_least("how far %s has run" % who, results[i].own.distance_to(Vector3.UP * 8.0), 3.0)
		equal("what %s hears of the other" % who, results[i].heard, ["jumped", "landed"])
		equal("the players that %s is left with" % who, results[i].players_left, 1 - i)
	at_least("how far the guest sees the enemy go", results[1].enemy_travel, 2.0)


func _play_online_as_host(line_port: int) -> Dictionary:
	var session := await _open_online()
	_host(session.menu, line_port)
	var result := await _play_online(session, KEY_A)
	while session.get_players().size() > 1:
		await tick()
	return result.merged({players_left = session.get_players().size()})


func _play_online_as_guest(line_port: int) -> Dictionary:
	var session := await _open_online()
	session.menu.port = line_port
	session.menu.join()
	var result := await _play_online(session, KEY_D)
	await seconds(1.0)
	# ENet takes no more packets while it waits for the answer.
	session.get_node("Players/%d/Synchronizer" % multiplayer.get_unique_id()).free()
	_say_goodbye()
	await session.menu.closed
	return result.merged({players_left = session.get_players().size()})


func _open_online() -> Node:
	await alone(true)
	stage.name = "Level"
	var example: Node = place(load(ONLINE).instantiate())
	# It would push the players about.
	example.get_node("Enemy").collision_layer = 2
	example.get_node("Region/Planet").find_children("*", "GravityZone3D")[0].collision_mask |= 2
	return example.get_node("OnlineSession")


## Waits for the other player, runs and jumps, and waits until the other has done the same.
func _play_online(session: Node, way: Key) -> Dictionary:
	while session.get_players().size() < 2:
		await tick()
	var players: Array = session.get_players()
	var own: Variant = players.filter(func(it): return it.is_multiplayer_authority())[0]
	var other: Variant = players[1 - players.find(own)]
	expect("its own camera is current", own.get_node("Camera").current)
	var enemy: Node3D = session.get_node("../Enemy")
	await seconds(2.0)
	var enemy_start := enemy.position
	var heard := record(other, ["jumped", "landed"])
	await seconds(2.0)
	key(way)
	key(KEY_SPACE)
	await seconds(1.5)
	key(way, false)
	while heard.count("landed") == 0 or other.velocity or own.velocity:
		await tick()
	await seconds(1.0)
	var travel := enemy.position.distance_to(enemy_start)
	return {
		own = own.position, other = other.position, heard = heard.names(), enemy_travel = travel
	}


func test_client_and_server_agree_after_a_lap_of_a_planet() -> void:
	await alone()
	var line := Line.new()
	var results := _meet(line, "_serve", "_visit")
	var served: Dictionary = results[0]
	var seen: Dictionary = results[1]
	between("share lost", line.lost / float(line.lost + line.passed), 0.02, 0.08)
	at_least("the guest's lap on the server", served.lap, TAU)
	near("the guest", seen.guest, served.guest, 0.01)
	near("the host", seen.host, served.host, 0.01)
	near("the host's up", seen.host.basis.y, seen.host.origin.normalized(), 0.01)
	at_most("the host is underneath", seen.host.basis.y.y, -0.5)
	equal("the host's last states", seen.host_states.slice(-2), [&"running", &"idle"])
	equal("corrections, for one shove", seen.corrections.size(), 1)
	at_least("its size", seen.corrections.max(), 0.05)
	equal("jumps sent on each", [seen.jumps, served.jumps], [1, 1])


## Walks its own player to the far side, shoves the guest once, and ends when the guest has left.
func _serve(line_port: int) -> Dictionary:
	var session := await _open()
	_host(session.menu, line_port)
	var guest: Variant = session.guest_player
	var heard := record(guest, ["jumped"])
	while guest.pilot == 0:
		await tick()
	var lap := 0.0
	var shoved := false
	var last: Vector3 = guest.position
	while guest.pilot != 0:
		var host_up: Vector3 = session.host_player.gravity_up
		key(KEY_W, lap > 0.5 and host_up.y > -0.8)
		if lap > 3.6 and not shoved:
			shoved = true
			guest.apply_launch(guest.gravity_up * 6.0 + Vector3.RIGHT * 2.0, 0.2)
		await tick()
		lap += _angle_round(last, guest.position)
		last = guest.position
	var result := _places(session).merged({lap = lap, jumps = heard.count("jumped")})
	session.menu.leave()
	return result


func _visit(line_port: int) -> Dictionary:
	var session := await _open()
	var guest: Variant = session.guest_player
	var heard := record(guest, ["jumped", "corrected"])
	var host_heard := record(session.host_player, ["movement_state_changed"])
	session.menu.port = line_port
	session.menu.join()
	await session.started
	var walk := {lap = 0.0, ticks = 0}
	var rest := 0
	while rest < REST:
		var before := _places(session)
		key(KEY_W, walk.lap < TAU + 0.1)
		key(KEY_SHIFT, walk.ticks >= 30)
		key(KEY_SPACE, walk.ticks in range(20, 30))
		await tick()
		walk.lap += _angle_round(before.guest.origin, guest.position)
		walk.ticks += 1
		var settled: bool = (
			walk.lap > TAU and guest.gravity_mover.is_on_floor() and guest.velocity.is_zero_approx()
		)
		rest = rest + 1 if settled and session.host_player.movement_state == &"idle" else 0
	# The server has to have ticked all that was predicted up to here.
	var goal: int = guest._confirmed + guest._predictions.size()
	while guest._confirmed < goal:
		await tick()
	var result := _places(session)
	result.jumps = heard.count("jumped")
	result.corrections = heard.all("corrected").map(func(args): return args[0])
	result.host_states = host_heard.all("movement_state_changed").map(func(args): return args[1])
	_say_goodbye()
	guest.set_physics_process(false)
	while guest.pilot != 0:
		await tick()
	return result


func _open() -> Node:
	await alone(true)
	stage.name = "Level"
	var session: Node = place(load(SCENE).instantiate())
	await tick(10)
	return session


static func _places(session: Node) -> Dictionary:
	return {host = session.host_player.transform, guest = session.guest_player.transform}


static func _angle_round(from: Vector3, to: Vector3) -> float:
	return from.slide(Vector3.RIGHT).signed_angle_to(to.slide(Vector3.RIGHT), Vector3.LEFT)


func sweep_a_remote_body_shows_what_it_is_sent() -> Array:
	return combine([["movement_snapshot"], ["transform", "velocity"]], [0, 1])


## The properties come on every third tick, as they do from a slow synchroniser.
func test_a_remote_body_shows_what_it_is_sent(properties: Array, callback: int) -> void:
	planet(Vector3(0, -8, 0), 8.0, {collision_mask = 2})
	stand(Vector3.ZERO, Vector3.UP, {collision_layer = 2})
	var copy: Variant = stand(Vector3.ZERO, Vector3.UP, {collision_layer = 2})
	copy.process_callback = callback
	_synchronise(copy, properties)
	await tick(9)
	var heard := record(copy, ["movement_state_changed"])
	for round_number in 70:
		body.move_intent = -body.global_basis.z * float(round_number in range(5, 60))
		if round_number == 20:
			body.request_jump()
		for key: String in properties:
			copy.set(key, body.get(key))
		var sent: Transform3D = body.transform
		await tick(3)
		near("where it was put", copy.transform, sent, 1e-5)
	var states := heard.all("movement_state_changed").map(func(args): return args[1])
	equal("states", states, [&"running", &"jumping", &"freefall", &"running", &"idle"])
	near("up", copy.gravity_up, body.gravity_up, 1e-3)


func sweep_a_remote_body_can_send_its_jumps_and_landings() -> Array:
	return combine([["movement_snapshot"], ["transform", "velocity"]], [0, 1], [false, true])


## The jump is a double one, and the updates come on every third tick.
func test_a_remote_body_can_send_its_jumps_and_landings(
	properties: Array, callback: int, on: bool
) -> void:
	const SIGNALS := ["jumped", "left_floor", "landed"]
	frame = ASKEW
	ground()
	var profile := {
		abilities = [load("res://addons/gravity_controller/abilities/double_jump.tres")]
	}
	var options := {collision_layer = 2, profile = profile}
	stand(Vector3.ZERO, Vector3.UP, options)
	options.merge({process_callback = callback, signals_when_remote = on})
	var copy: Variant = stand(Vector3.ZERO, Vector3.UP, options)
	_synchronise(copy, properties)
	var sent := record(body, SIGNALS)
	var heard := record(copy, SIGNALS)
	for round_number in 50:
		if round_number == 10:
			sent.clear()
			heard.clear()
		if round_number in [10, 15]:
			body.request_jump()
		for key: String in properties:
			copy.set(key, body.get(key))
		await tick(3)
	# A transform shows only the jump from the floor, and always has.
	var jumps := 1 if "transform" in properties else 2 * int(on)
	equal("counts", SIGNALS.map(heard.count), [jumps, int(on), int(on)])
	if on:
		var speed: float = sent.last("landed")[0]
		near("impact speed", heard.last("landed")[0], speed, 9.8 * 3.0 * dt + 0.001)
		near("fall height", heard.last("landed")[1], sent.last("landed")[1], speed * 3.0 * dt)


func test_a_remote_body_moves_itself_again_when_it_gains_authority() -> void:
	_synchronise(spawn(), ["position"])
	await tick(10)
	equal("held", pos(), Vector3.ZERO)
	body.set_multiplayer_authority(1)
	await seconds(0.5)
	near("fallen", pos().y, -0.5 * 9.8 * 0.25, 0.1)


func test_a_body_that_is_sent_only_its_intent_moves_itself() -> void:
	_synchronise(spawn(), ["move_intent"])
	await seconds(0.5)
	near("fallen", pos().y, -0.5 * 9.8 * 0.25, 0.1)


func test_a_predicted_body_sends_only_the_states_of_its_fresh_ticks() -> void:
	ground()
	stand().set_multiplayer_authority(2)
	await tick(10)
	var idle: PackedByteArray = body.movement_snapshot
	var heard := record(body, ["movement_state_changed"])
	drive(Vector3.RIGHT)
	for ticks in range(10, 20):
		for i in ticks:
			body.simulate_tick(dt, i == ticks - 1)
		body.movement_snapshot = idle
		await tick(2)
	equal("changes", heard.all("movement_state_changed"), [[&"idle", &"running"]])


func _synchronise(remote: Node, properties: Array) -> void:
	var synchroniser := MultiplayerSynchronizer.new()
	synchroniser.replication_config = SceneReplicationConfig.new()
	for key: String in properties:
		synchroniser.replication_config.add_property(".:" + key)
	remote.add_child(synchroniser)
	remote.set_multiplayer_authority(2)

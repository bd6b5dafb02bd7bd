extends "res://tests/scenarios/player_fixture.gd"
## Plays each of the addon's example scenes by its keys, in a project that has no Input Map.

const EXAMPLES := "res://addons/gravity_controller/examples/"

var _example: Node3D


func test_every_example_is_played() -> void:
	for file in DirAccess.get_files_at(EXAMPLES):
		expect("%s has a test" % file, has_method("test_" + file.get_basename()))


func test_planets() -> void:
	await alone(true)
	await _open("planets")
	var moon: Node3D = _example.get_node("Moon")
	key(KEY_W)
	await until("under the moon", func(): return lean(pos(moon)) < 4.0)
	key(KEY_W, false)
	await seconds(0.3)
	for planet: Node3D in [moon, _example.get_node("Home")]:
		key(KEY_SPACE)
		await until("lands on " + planet.name, func(): return body.get_floor_collider() == planet)
		key(KEY_SPACE, false)
		await seconds(1.0)
		at_most("lean on " + planet.name, lean(pos() - pos(planet)), 5.0)


## network_test.gd plays it between two processes.
func test_online() -> void:
	await alone(true)
	var example: Node = place(load(EXAMPLES + "online.tscn").instantiate())
	var session: Node = example.get_node("OnlineSession")
	equal("its address", session.menu.address, "127.0.0.1")
	session.port = 0
	for game in 2:
		session.menu.get_node("Rows/Start/Host").pressed.emit()
		body = session.get_players()[0]
		body.get_node("Sounds").free()
		key(KEY_W)
		await until("runs", func(): return lean() > 10.0)
		key(KEY_W, false)
		equal("the enemy's target", example.get_node("Enemy/Agent").target, body)
		session.menu.get_node("Rows/Leave").pressed.emit()
		await tick(2)
		equal("players after leaving", session.get_players().size(), 0)
		expect("the overview is back", example.get_node("Overview").current)
	session.address = "somewhere"
	equal("hosting at no address", session.menu.host(), ERR_INVALID_PARAMETER)


func test_a_session_shows_a_level_that_has_no_camera() -> void:
	await alone(true)
	ground()
	var session: Node = place(load(EXAMPLES + "../online_session.tscn").instantiate())
	session.port = 0
	for game in 2:
		await tick(2)
		var view := stage.get_viewport().get_camera_3d()
		expect("the start is in view", view and view.is_position_in_frustum(session.position))
		session.menu.host()
		body = session.get_players()[0]
		body.get_node("Sounds").free()
		await tick(2)
		expect("the player's camera", body.is_ancestor_of(stage.get_viewport().get_camera_3d()))
		equal("cameras", session.find_children("*", "Camera3D", true, false).size(), 1)
		session.menu.leave()


func test_wall_walking() -> void:
	await alone(true)
	await _open("wall_walking")
	key(KEY_W)
	for face: String in ["Front", "Ceiling", "Back", "Floor"]:
		var slab := _example.get_node("Room/" + face)
		await until("walks on " + face, func(): return body.get_floor_collider() == slab)


func test_moving_ship() -> void:
	await alone(true)
	await _open("moving_ship")
	var ship: Node3D = _example.get_node("Ship")
	var crate: Node3D = _example.get_node("Crate")
	await until("the ship is upside down", func(): return lean(Vector3.DOWN, ship) < 20.0, 700)
	var start := ship.to_local(body.global_position)
	key(KEY_SPACE)
	await until("jumps", func(): return ship.to_local(body.global_position).y > 1.0, 60)
	await until("lands", body.gravity_mover.is_on_floor, 120)
	near("lands where it left", ship.to_local(body.global_position), start, 0.05)
	near("the crate stays", ship.to_local(crate.global_position), Vector3(1.5, 0.5, -3.0), 0.25)

	var events := record(body, ["teleported"])
	key(KEY_W)
	await until("walks off the bow, and is put back", func(): return events.count("teleported"))
	key(KEY_W, false)
	await seconds(1.0)
	expect("stands on the deck again", body.get_floor_collider() == ship)
	equal("times put back", events.count("teleported"), 1)


func test_enemy() -> void:
	await alone(true)
	await _open("enemy")
	# The server builds its map on a thread, in real time, which these ticks would outrun.
	var map := _example.get_world_3d().navigation_map
	var is_mapped := func():
		OS.delay_msec(2)
		return NavigationServer3D.map_get_closest_point_owner(map, Vector3.UP).is_valid()
	await until("the planet is mapped", is_mapped, 3000)
	var enemy: Node3D = _example.get_node("Enemy")
	for catch in 2:
		await until("is caught", func(): return not body.gravity_mover.is_on_floor())
		at_most("the enemy's distance", pos().distance_to(pos(enemy)), 1.5)
		var start := pos()
		await until("lands", body.gravity_mover.is_on_floor)
		at_least("thrown", pos().distance_to(start), 3.0)


func test_moves() -> void:
	await alone(true)
	await _open("moves")
	key(KEY_W)
	await seconds(0.4)
	for block: String in ["Low", "High"]:
		await _jump_twice()
		var top := _example.get_node(block)
		await until("gets onto " + block, func(): return body.get_floor_collider() == top, 180)
	await _jump_twice()
	key(KEY_SPACE)
	for move: Array in [[KEY_SPACE, &"gliding"], [KEY_X, &"dashing"], [KEY_C, &"pounding"]]:
		key(move[0])
		await until(move[1], func(): return body.movement_state == move[1], 60)
		await seconds(0.3)


## The scene as it is shipped, but for its sounds, which have scenarios of their own.
func _open(title: String) -> void:
	_example = load(EXAMPLES + title + ".tscn").instantiate()
	_example.get_node("Player/Sounds").free()
	stage.add_child(_example)
	body = _example.get_node("Player")
	await seconds(0.2)
	expect("starts on its feet", body.gravity_mover.is_on_floor())


func _jump_twice() -> void:
	for jump in 2:
		key(KEY_SPACE)
		await seconds(0.45)
		key(KEY_SPACE, false)
		await tick(2)

extends "player_fixture.gd"
## The camera follows its character through a portal, as through a door.

const PORTAL := "res://addons/gravity_controller/portal.tscn"
const DOOR := Transform3D(Basis.IDENTITY, Vector3(0, 1.2, -4))
const FAR_DOOR := Transform3D(Vector3.FORWARD, Vector3.UP, Vector3.RIGHT, Vector3(-30, 1.2, 0))

var portals := []


func _doors(is_walled := true, far_scale := 1.0) -> void:
	ground(200.0)
	var far := FAR_DOOR.scaled_local(Vector3.ONE * far_scale)
	far.origin.y *= far_scale
	for at: Transform3D in [DOOR, far]:
		portals.append(place(load(PORTAL).instantiate(), at))
		if is_walled:
			portals[-1].surface = box(
				at.orthonormalized().translated_local(Vector3(0, 1, -0.5)), Vector3(12, 8, 1)
			)
	portals[0].exit = portals[1]
	portals[1].exit = portals[0]
	stand()


func _is_beyond() -> bool:
	return camera.global_transform != camera.get_unfolded_transform()


func sweep_it_goes_through_after_the_character() -> Array:
	return combine([UPRIGHT, ASKEW], [true, false], [1.0, 1.5])


func test_it_goes_through_after_the_character(
	at: Transform3D, is_walled: bool, far_scale: float
) -> void:
	await alone(true)
	frame = at
	_doors(is_walled, far_scale)
	add_input()
	add_camera({fov = 65.0})
	await tick(10)
	var made := film()
	key(KEY_W)
	var jumps := []
	var last := pos(camera)
	for i in 200:
		await frames()
		if pos(camera).distance_to(last) > 0.3:
			jumps.append([last, pos(camera), pos()])
		last = pos(camera)
	equal("jumps of the camera", jumps.size(), 1)
	near("it goes in at the opening", jumps[0][0].z, DOOR.origin.z, 0.2)
	near("it comes out of the exit", jumps[0][1].x, FAR_DOOR.origin.x, 0.2)
	at_least("by then the character is on its way", jumps[0][2].x - FAR_DOOR.origin.x, 4.0)
	near("velocity", vel(), Vector3.RIGHT * 5.0, 0.02)
	judge(made)


func sweep_it_follows_whatever_the_character_does_next() -> Array:
	return [
		[KEY_W, KEY_D],
		[KEY_W, KEY_A],
		[KEY_W, KEY_S],
		[KEY_S, KEY_S],
		[KEY_S, KEY_W],
		[KEY_S, KEY_D]
	]


func test_it_follows_whatever_the_character_does_next(first: Key, second: Key) -> void:
	await alone(true)
	frame = ASKEW
	_doors()
	add_input()
	add_camera({fov = 65.0, yaw = 0.0 if first == KEY_W else PI})
	await tick(30)
	var made := film()
	key(first)
	await until("it is through", func() -> bool: return pos().x < -20.0)
	await seconds(0.3)
	key(first, false)
	key(second)
	await seconds(2.0)
	expect("the camera is with it", not _is_beyond())
	judge(made)


func test_a_script_that_steers_by_the_cameras_basis_goes_straight_on() -> void:
	_doors()
	add_camera()
	var ticks_beyond := 0
	for i in 150:
		body.set_move_input(Vector2.UP, camera.global_basis)
		await tick()
		await frames()
		ticks_beyond += int(_is_beyond())
	at_least("ticks with the camera on the other side", ticks_beyond, 20)
	near("off its line", pos().z, 0.0, 0.1)


func test_its_near_plane_never_cuts_the_portals_picture() -> void:
	_doors()
	add_camera({distance = 0.0, yaw = 0.5})
	drive(Vector3.FORWARD * 0.2)
	body.teleported.connect(drive.bind(Vector3.RIGHT * 0.2))
	var least := INF
	for i in 300:
		await frames()
		var portal: Node3D = portals[0 if pos(camera).x > -15.0 else 1]
		for corner: Vector2 in Film.CORNERS:
			var screen := corner * camera.get_viewport().get_visible_rect().size
			least = minf(least, portal.to_local(camera.project_position(screen, camera.near)).z)
	at_most("it is through", pos().x, -20.0)
	between("the near plane's least distance from a portal", least, 0.016, 0.05)


func test_it_comes_back_when_the_portal_is_freed_between_them() -> void:
	_doors()
	add_camera()
	drive(Vector3.FORWARD)
	await until("it is through", func() -> bool: return pos().x < -20.0)
	drive(Vector3.RIGHT)
	await seconds(0.4)
	drive(Vector3.ZERO)
	expect("the camera is beyond", _is_beyond())
	await frames()
	portals[0].free()
	for i in 3:
		await frames()
		between("in front of the wall", pos(camera).x, FAR_DOOR.origin.x + 0.1, pos().x)


func sweep_it_follows_a_fall_through_the_floor() -> Array:
	return combine([2.0, 12.0], [-0.35, -1.0], ["wall", "ceiling", "floor"])


func test_it_follows_a_fall_through_the_floor(height: float, pitch: float, out_of: String) -> void:
	frame = ASKEW
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 200.0)
	var facing_up := Basis(Vector3.RIGHT, Vector3.FORWARD, Vector3.UP)
	var slab: Node = ground(200.0)
	var exits := {
		wall = FAR_DOOR.translated(Vector3.UP * 3.0),
		ceiling = Transform3D(facing_up.rotated(Vector3.RIGHT, PI), Vector3(-30, 6, 0)),
		floor = Transform3D(facing_up, Vector3(-30, 0, 0)),
	}
	for at: Transform3D in [Transform3D(facing_up), exits[out_of]]:
		var behind := at.translated_local(Vector3.FORWARD * 0.5)
		var surface: Node = box(behind, Vector3(12, 12, 1)) if at.origin.y > 0.0 else slab
		portals.append(configure(place(load(PORTAL).instantiate(), at), {surface = surface}))
	portals[0].exit = portals[1]
	portals[1].exit = portals[0]
	spawn(Vector3.UP * height)
	add_camera({fov = 65.0, pitch = pitch})
	await frames(2)
	var made := film()
	await until("it is through", func() -> bool: return pos().x < -20.0)
	drive(Vector3.RIGHT)
	await seconds(2.5)
	expect("the camera is with it", not _is_beyond())
	judge(made)

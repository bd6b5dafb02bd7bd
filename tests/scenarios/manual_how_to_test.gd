extends "manual_fixture.gd"
## The scripts of docs/how-to/ do what their pages say, on a planet, with the shipped scenes.

## The radius of planet.tscn.
const PLANET := 8.0


## How far off the enemy is when the player jumps at it.
func sweep_the_enemy_chases_knocks_back_and_is_stomped() -> Array:
	return [1.6, 2.0, 2.5, 3.0, 3.5]


func test_the_enemy_chases_knocks_back_and_is_stomped(distance: float) -> void:
	await _build_planet()
	await bake()
	var player := _add_player(Vector3.DOWN)
	var enemy: Variant = load("res://addons/gravity_controller/npc.tscn").instantiate()
	enemy.set_script(sample_of("enemy"))
	enemy.player = player
	place(enemy, _on_ground(Vector3.UP))
	await seconds(0.5)
	near("out of sight, it waits", pos(enemy), Vector3.UP * PLANET, 0.05)

	player.teleport_to(frame * _on_ground(Vector3.RIGHT))
	await until("a blow", player.has_ability_label.bind(&"control_lock"))
	at_least("away from the enemy", vel().dot((pos() - pos(enemy)).normalized()), 4.0)

	await until("a landing", player.gravity_mover.is_on_floor)
	expect("a blow is no stomp", is_instance_valid(enemy))
	await until("it comes again", func(): return pos(enemy).distance_to(pos()) < distance)
	player.request_jump()
	drive(pos(enemy) - pos())
	var heard := record(enemy, ["tree_exiting"])
	await until("a jump at it defeats it", func(): return heard.count("tree_exiting") == 1, 60)
	at_least("bounce", vel().dot(up_of()), 5.0)


func test_a_hazard_sends_the_player_to_the_last_checkpoint() -> void:
	await _build_planet()
	var player := _add_player(Vector3.UP)
	var checkpoint: Area3D = ball(_on_ground(Vector3.LEFT), 1.0, Area3D.new())
	checkpoint.add_to_group(&"checkpoint")
	ball(_on_ground(Vector3.DOWN), 1.0, Area3D.new()).add_to_group(&"hazard")
	place(configure(sample_of("checkpoints").new(), {player = player}))
	for visit: Array in [[Vector3.RIGHT, Vector3.UP], [Vector3.LEFT, Vector3.LEFT]]:
		player.teleport_to(frame * _on_ground(visit[0]))
		await tick(5)
		player.teleport_to(frame * _on_ground(Vector3.DOWN))
		await until("dead", func(): return player.movement_state == &"dead", 10)
		await seconds(1.5)
		near("back at", pos(), visit[1] * PLANET, 0.05)
		near("up", up_of(), visit[1], 0.01)
		equal("state", player.movement_state, &"idle")


func test_a_long_fall_sends_the_player_back() -> void:
	await alone()
	frame = ASKEW
	ground(4.0)
	var player := _add_player(Vector3.UP, 0.0)
	place(configure(sample_of("checkpoints").new(), {player = player}))
	player.teleport_to(frame.translated_local(Vector3.RIGHT * 5.0))
	await until("dead", player.is_ability_active.bind(&"dead"))
	near("fallen", pos().y, -40.0, 1.5)
	await seconds(1.5)
	near("back at", pos(), Vector3.ZERO, 0.05)
	equal("state", player.movement_state, &"idle")


func test_a_thrown_ball_falls_to_the_planet() -> void:
	await _build_planet()
	var model: RigidBody3D = RigidBody3D.new()
	_add_shape(model, sphere_shape(0.2)).owner = model
	var scene := PackedScene.new()
	scene.pack(model)
	model.free()
	var hand: Marker3D = sample_of("projectiles", "Marker3D").new()
	_add_player(Vector3.DOWN).add_child(
		configure(hand, {ball = scene, position = Vector3(0, 1.2, -1)})
	)
	InputMap.add_action(&"throw")
	hand._unhandled_input(configure(InputEventAction.new(), {action = &"throw", pressed = true}))
	var thrown := stage.get_child(body.get_index() + 1)
	near("it starts in the hand", pos(thrown), pos(hand), 0.001)
	await until("it comes down", func(): return pos(thrown).length() < PLANET + 0.25)
	at_least("thrown", pos(thrown).distance_to(pos()), 5.0)


func test_a_bullet_curves_round_the_planet_and_hits_it() -> void:
	await _build_planet()
	var bullet: Node3D = sample_of("projectiles", "intersect_ray").new()
	bullet.velocity = to_world(Vector3.RIGHT * 8.0)
	var hits := []
	bullet.hit.connect(
		func(collider): hits.append([collider.get_class(), pos(bullet), vel(bullet)])
	)
	place(bullet, Vector3.UP * (PLANET + 1.2))
	if await until("a hit", func(): return not hits.is_empty()) < 600:
		equal("on", hits[0][0], "StaticBody3D")
		near("speed after falling 1.2 m", hits[0][2].length(), sqrt(64.0 + 2.0 * 9.8 * 1.2), 0.1)
		near("angular momentum", hits[0][1].cross(hits[0][2]).length(), (PLANET + 1.2) * 8.0, 0.1)


func test_particles_get_the_gravity_where_they_are() -> void:
	await _build_planet()
	var shared := ParticleProcessMaterial.new()
	var emitters := {}
	for up: Vector3 in [Vector3.LEFT, Vector3.DOWN]:
		var emitter: Node = sample_of("projectiles", "GPUParticles3D").new()
		emitters[up] = place(configure(emitter, {process_material = shared}), _on_ground(up))
	await tick(2)
	for up: Vector3 in emitters:
		near("gravity", to_level(emitters[up].process_material.gravity), -up * 9.8, 0.001)


## Alone, since groups, timers and input actions belong to the whole tree.
func _build_planet() -> void:
	await alone()
	frame = ASKEW
	place(load("res://addons/gravity_controller/planet.tscn").instantiate())


func _add_player(up: Vector3, radius := PLANET) -> GravityCharacterBody3D:
	body = load("res://addons/gravity_controller/player.tscn").instantiate()
	for part: String in ["Sounds", "TouchControls", "Input"]:
		body.get_node(part).free()
	return place(body, _on_ground(up, radius))


static func _on_ground(up: Vector3, radius := PLANET) -> Transform3D:
	return Transform3D(upright(up), up * (radius + STAND_GAP))

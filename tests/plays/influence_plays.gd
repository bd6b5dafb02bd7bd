extends "play.gd"
## The plays of what the world does to a character. Each end is worked out from physics.

const WORLD_AXES := "An axis lock is along the world's axes, and this level is turned."
const MASS := 80.0
const GRAVITY := 9.8
## The time in which a floor with full grip takes away what forces have given.
const FADE_TIME := 0.25


## At 6 m/s², reaching 5 m/s and stopping again each take v²/2a.
func play_ice_stops_a_runner_late() -> void:
	ground()
	level.surface = {modify_grip = 0.1}
	stand()
	steer(Vector3.RIGHT, 0.0, 1.0)
	states = [&"running", &"slipping", &"idle"]
	ends = [Vector3.RIGHT * (2.0 * 25.0 / 12.0 + 5.0 * (1.0 - 5.0 / 6.0))]
	end_tolerance = 0.02


## The slope pulls with g sin θ, and friction holds back a share of g cos θ.
func play_grip_is_lost_on_a_slope() -> void:
	var slope := deg_to_rad(20.0)
	ramp(Vector3.ZERO, 20.0)
	var start := Vector3(8.0, 8.0 * tan(slope) + 0.4 / cos(slope) - 0.4, 0.0)
	stand(start)
	_potion({modify_grip = 0.1}, 0.2, 5.0)
	duration = 1.7
	states = [&"idle", &"slipping"]
	var distance := GRAVITY * (sin(slope) - 0.1 * cos(slope)) * 1.5 * 1.5 / 2.0
	ends = [start - Vector3(cos(slope), sin(slope), 0.0) * distance]


## A jump of 0.3 m would not reach the block.
func play_mud_slows_a_run_and_lowers_a_jump() -> void:
	ground()
	block(Vector3(3.4, 0, -5), Vector3(9, 0.9, 5))
	level.surface = {modify_speed = 0.5, modify_jump = 0.25}
	stand()
	steer(Vector3.RIGHT, 0.0, 1.9)
	hold(&"jump", 1.3, 2.0)
	duration = 2.2
	states = [&"running", &"jumping", &"idle"]
	ends = [Vector3(3, 0, 0)]
	end_tolerance = 0.02


func play_potion_doubles_the_speed_for_a_second() -> void:
	ground()
	stand()
	steer(Vector3.RIGHT, 0.0, 1.8)
	_potion({modify_speed = 2.0}, 0.4, 1.0)
	states = [&"running", &"idle"]
	ends = [Vector3.RIGHT * (5.0 * 1.8 + 5.0)]
	end_tolerance = 0.02


## It ends at the top of a jump of 2.4 m in 0.3 of the gravity.
func play_potion_makes_a_moon_jump() -> void:
	ground()
	stand()
	_potion({modify_jump = 2.0, modify_gravity = 0.3}, 0.0, 5.0)
	hold(&"jump", 0.2)
	duration = 1.4
	states = [&"jumping"]
	var pull := 0.3 * GRAVITY
	ends = [Vector3.UP * (sqrt(2.0 * pull * 2.4) * 1.2 - pull * 1.2 * 1.2 / 2.0)]
	end_tolerance = 0.02


## The force gives 4 m/s² for the 0.9 s of a jump, while the player steers the other way in vain.
func play_force_accelerates_a_jumper() -> void:
	ground()
	stand(Vector3.ZERO, [], {air_acceleration = 0.0})
	hold(&"jump", 0.1)
	steer(Vector3.LEFT, 0.2)
	during(0.1, 9.0, func() -> void: body.gravity_mover.apply_force(_now(Vector3.RIGHT * 320.0)))
	duration = 1.0
	var height := sqrt(2.0 * GRAVITY * 1.2) * 0.9 - GRAVITY * 0.9 * 0.9 / 2.0
	ends = [Vector3(4.0 * 0.9 * 0.9 / 2.0, height, 0.0)]
	end_tolerance = 0.02


## The runner goes its own 7.5 m, and the blow adds v times the fade time.
func play_impulse_is_added_to_a_run() -> void:
	ground()
	stand()
	steer(Vector3.RIGHT, 0.0, 1.5)
	once(0.3, func() -> void: body.gravity_mover.apply_impulse(speed(Vector3(-4, 0, 8) * MASS)))
	ends = [Vector3(7.5, 0, 0) + Vector3(-4, 0, 8) * FADE_TIME]
	end_tolerance = 0.02


## It walks in, and stands. The drift is 2 m/s, which takes the fade time to build up.
func play_wind_drifts_a_standing_body() -> void:
	ground()
	scene("wind", Vector3(0, 2, -10), {size = Vector3(6, 6, 24), strength = 8.0})
	stand(Vector3(0, 0, 10))
	once(0.2, func() -> void: body.teleport_to(_placed(Vector3(0, 0.005, 0))))
	states = [&"idle"]
	ends = [Vector3.FORWARD * 8.0 * FADE_TIME * (1.8 - FADE_TIME)]


func play_water_carries_a_swimmer() -> void:
	block(Vector3(-10, -5, -20), Vector3(10, -4, 10))
	scene("water", Vector3(0, -4, -5), {size = Vector3(20, 4, 30), current = 2.0})
	stand(Vector3(0, -1.3, 0))
	steer(Vector3.RIGHT, 0.0, 1.2)
	states = [&"swimming"]
	# It has drifted since the level was built.
	ends = [Vector3(3.6, -1.3, -2.0 * (3.5 - FADE_TIME))]


func play_ladder_scene_is_climbed() -> void:
	ground()
	block(Vector3(-5, 0, -9), Vector3(5, 3, -1))
	scene("ladder", Vector3(0, 0, -1))
	stand(Vector3(0, 0, -0.43))
	steer(Vector3.FORWARD, 0.0, 1.9)
	duration = 2.4
	states = [&"climbing", &"idle"]
	ends = [Vector3(0, 3, -4.6)]
	end_tolerance = 0.3


## 240 kg at 4 m/s meet 80 kg after half a second. With no grip, both then go on at 3 m/s.
func play_blow_keeps_its_momentum() -> void:
	ground()
	level.surface = {modify_grip = 0.0}
	var boulder := _sledge(Vector3(-2.9, 0.5, 0), 240.0)
	stand(Vector3.ZERO, [], {pushed_by_rigid_bodies = true})
	once(0.1, func() -> void: boulder.linear_velocity += speed(Vector3.RIGHT * 4.0))
	duration = 1.6
	ends = [Vector3(3, 0, 0), Vector3(2.1, 0.5, 0)]


## Both start at v M / (M + m), and the floor's drag on the character slows them together.
func play_boulder_knocks_down_and_carries() -> void:
	ground()
	var boulder := _sledge(Vector3(-2.9, 0.5, 0), 2000.0)
	stand(Vector3.ZERO, [], {pushed_by_rigid_bodies = true, knockdown_speed = 3.0})
	once(0.1, func() -> void: boulder.linear_velocity += speed(Vector3.RIGHT * 4.0))
	duration = 1.5
	states = [&"idle", &"falling_down"]
	var time := FADE_TIME * 2080.0 / MASS
	var distance := 4.0 * 2000.0 / 2080.0 * time * (1.0 - exp(-0.9 / time))
	ends = [Vector3(distance, 0, 0), Vector3(distance - 0.9, 0.5, 0)]


## It slides along the crate's face, and turns in round the corner.
func play_heavy_crate_is_run_round_and_stays_put() -> void:
	ground()
	crate(Vector3(2, 1, 0), 2.0, 5000.0)
	stand(Vector3(0, 0, -0.6))
	steer(Vector3(0.5, 0, 0.866), 0.1, 0.5)
	steer(Vector3.RIGHT, 0.5, 0.6)
	steer(Vector3(0.866, 0, -0.5), 0.6, 0.9)
	duration = 1.4
	ends = [Vector3(2, 0, 1.405), Vector3(2, 1, 0)]


func play_one_way_shelf_is_jumped_onto_and_dropped_through() -> void:
	ground()
	Level.add_ground(slab(Vector3(3, 0.8, 0), Vector3(4, 0.2, 4)), {one_way = true})
	stand()
	steer(Vector3.RIGHT, 0.0, 0.5)
	hold(&"jump", 0.6, 1.2)
	hold(&"crouch", 1.6, 1.9)
	tap(&"jump", 1.7)
	duration = 2.6
	states = [&"running", &"jumping", &"idle", &"crouching", &"freefall", &"idle"]
	ends = [Vector3(2.5, 0, 0)]
	end_tolerance = 0.02


## It walks under the ramp from behind, turns round, and walks up it.
func play_one_way_ramp() -> void:
	ground()
	var top := Transform3D(Basis(Vector3.BACK, deg_to_rad(25.0)), Vector3(0, 0.05, 0))
	var boards := slab(top.translated_local(Vector3(3, -0.02, 0)), Vector3(6, 0.04, 4))
	Level.add_ground(boards, {one_way = true})
	stand(Vector3(4, 0, 0))
	steer(Vector3.LEFT, 0.0, 1.0)
	steer(Vector3(1, 0, 0.1).normalized(), 1.2, 2.2)
	duration = 2.5
	states = [&"running", &"idle", &"running", &"idle"]
	ends = [Vector3(3.6, 1.77, 0.46)]
	end_tolerance = 0.15


## Steered at 45° to the brink, it reaches that and slides along it, to the corner.
func play_stop_at_ledges() -> void:
	block(Vector3(-5, -1, -5), Vector3(2, 0, 4))
	stand()
	once(0.0, body.set_ability_label.bind(&"stop_at_ledges", true))
	steer(Vector3(1, 0, 1).normalized(), 0.0, 1.8)
	ends = [Vector3(2, 0, 4)]
	end_tolerance = 0.03


func play_plane_lock_with_a_diagonal_stick() -> void:
	ground()
	stand(Vector3.ZERO, [], {axis_lock_linear_z = true})
	steer(Vector3(1, 0, -1).normalized(), 0.0, 1.0)
	steer(Vector3.FORWARD, 1.0)
	states = [&"running", &"idle"]
	ends = [Vector3(5, 0, 0)]
	end_tolerance = 0.02
	for condition: String in preload("conditions.gd").ALL:
		if condition == "turned" or condition.contains("ship"):
			senseless.append([condition, WORLD_AXES])


## The seat is inside the cart, and a wall is close by on the left.
func play_sit_in_from_afar_and_get_out_beside() -> void:
	ground()
	block(Vector3(8.5, 0, -5), Vector3(8.8, 3, 5))
	slab(Vector3(10, 0.7, 0), Vector3(1.9, 1.2, 4))
	var seat := scene("seat", Vector3(10, 0.5, 0), {monitoring = false})
	stand()
	once(0.2, func() -> void: body.gravity_mover.sit_in(seat))
	once(1.2, body.stop_ability.bind(&"sitting"))
	states = [&"idle", &"sitting", &"freefall", &"idle"]
	ends = [Vector3(11.4, 0, 0)]
	end_tolerance = 0.02


func _potion(modifiers: Dictionary, time: float, seconds: float) -> void:
	var potion := GravityAbility.new()
	potion.ability_name = &"potion"
	potion.runs_while = "drunk"
	for key: String in modifiers:
		potion.set(key, modifiers[key])
	body.movement_profile.script_labels = ["drunk"]
	give(potion)
	once(time, body.set_ability_label.bind(&"drunk", true, seconds))


## A crate that slides with no friction and no damping, and is too wide to tip.
func _sledge(centre: Vector3, mass: float) -> RigidBody3D:
	is_moved_by_props = true
	var sledge := crate(centre, 1.0, mass)
	sledge.physics_material_override = PhysicsMaterial.new()
	sledge.physics_material_override.friction = 0.0
	sledge.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	sledge.inertia = Vector3.ONE * mass * 1000.0
	return sledge


## A vector of the level's, in the world's axes as the level stands now.
func _now(vector: Vector3) -> Vector3:
	return level.root.global_basis * vector * level.size


func _placed(feet: Vector3) -> Transform3D:
	return level.root.global_transform.translated_local(feet * level.size)

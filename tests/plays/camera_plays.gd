extends "play.gd"
## The plays of the camera. Each is filmed, and has to keep to the film's limits under every
## condition.

const Film := preload("res://film/film.gd")
## The camera's place behind the head when nothing is in its way.
const BEHIND := Vector3(0, 1.71, 4.7)
const HEAD := Vector3(0, 1.53, 0)

var camera: GravityCamera3D
## Where the camera is from the head at the end, to within `view_tolerance`.
var view := BEHIND
var view_tolerance := 0.15
## How much nearer than its distance the camera may come.
var may_come_in := 0.1

var _film: Film
## The film looks for solids here, since the physics engine has a ship a tick's flight from where it
## is drawn.
var _blocks: Array[AABB] = []


func play_camera_ducks_through_a_tunnel() -> void:
	ground()
	block(Vector3(-2, 1.15, -5), Vector3(2, 1.75, -2))
	_filmed()
	hold(&"crouch", 0.0)
	steer(Vector3.FORWARD, 0.3, 2.0)
	duration = 2.4
	ends = [Vector3(0, 0, -4.25)]
	view = Vector3(0, -0.5, 5)
	view_tolerance = 0.25
	may_come_in = 0.5


func play_camera_follows_a_turn_inside_a_door() -> void:
	ground()
	block(Vector3(-9, 0, -3.2), Vector3(-0.6, 6, -3))
	block(Vector3(0.6, 0, -3.2), Vector3(9, 6, -3))
	block(Vector3(-0.6, 2.1, -3.2), Vector3(0.6, 6, -3))
	_filmed()
	steer(Vector3.FORWARD, 0.0, 1.1)
	steer(Vector3.RIGHT, 1.1, 2.0)
	duration = 3.2
	ends = [Vector3(4.4, 0, -5.6)]
	end_tolerance = 0.3
	view = BEHIND * 0.47
	view_tolerance = 0.3
	may_come_in = 4.0


func play_camera_lets_posts_and_a_passer_by_pass() -> void:
	ground()
	for x: float in [2.0, 4.0]:
		block(Vector3(x, 0, 2.4), Vector3(x + 0.25, 5, 2.65))
	_filmed()
	var other := stand(Vector3(7.5, 0, 1))
	steer(Vector3.RIGHT, 0.0, 1.2)
	steer(Vector3.LEFT * 0.4, 0.5, 1.2, other)
	ends = [Vector3(6, 0, 0), Vector3(6.1, 0, 1)]


func play_camera_backs_into_a_wall_and_out() -> void:
	ground()
	block(Vector3(-8, 0, 5.5), Vector3(8, 6, 6.5))
	_filmed()
	steer(Vector3.BACK, 0.0, 1.3)
	steer(Vector3.FORWARD, 1.3, 2.6)
	duration = 4.0
	ends = [Vector3(0, 0, -1.4)]
	may_come_in = 5.0


func play_camera_goes_through_a_portal() -> void:
	ground()
	block(Vector3(-5, 0, -4), Vector3(5, 5, -3.02))
	block(Vector3(-16, 0, 0), Vector3(-15, 5, 10))
	var door := Transform3D(Basis.IDENTITY, Vector3(0, 1.2, -3.02))
	portals(door, Transform3D(FACING_RIGHT, Vector3(-15, 1.2, 5)))
	_filmed()
	steer_ahead(1.0, 0.0, 2.2)
	duration = 3.2
	ends = [Vector3(-7, 0, 5)]
	view = BEHIND.rotated(Vector3.UP, -PI / 2.0)
	may_come_in = 0.5


func play_camera_trails_and_swings_behind() -> void:
	ground()
	_filmed({follow_smoothing = 0.2, follow_heading = 4.0})
	steer(Vector3.RIGHT)
	duration = 3.6
	ends = [Vector3(17.8, 0, 0)]
	view = BEHIND.rotated(Vector3.UP, -PI / 2.0) + Vector3.LEFT
	view_tolerance = 0.3


func play_camera_locks_on() -> void:
	ground()
	_filmed({lock_target = level.add(Marker3D.new(), Transform3D(Basis(), Vector3(-6, 1, -6)))})
	steer(Vector3.FORWARD, 0.0, 1.2)
	duration = 3.6
	ends = [Vector3(0, 0, -6)]
	view = BEHIND.rotated(Vector3.UP, PI / 2.0)


func play_camera_takes_a_zones_side_view() -> void:
	ground()
	var zone := GravityCameraZone3D.new()
	zone.distance = 8.0
	zone.pitch = 0.0
	var at := Transform3D(FACING_RIGHT, Vector3(0, 0, -12))
	level.add_box(level.resize(zone), at, Vector3(20, 8, 8))
	_filmed()
	steer(Vector3.FORWARD, 0.0, 1.6)
	ends = [Vector3(0, 0, -8)]
	view = Vector3.RIGHT * 8.0


func play_camera_turns_to_a_new_up() -> void:
	ground()
	block(Vector3(-30, 5, -30), Vector3(30, 6, 30))
	_filmed()
	var invert := func(time: float) -> void: level.zone.inverted = time > 0.15
	_moves.append(invert)
	duration = 3.6
	ends = [Vector3(0, 5, 0)]
	view = -BEHIND - 2.0 * HEAD
	may_come_in = 4.0


func block(from: Vector3, to: Vector3) -> void:
	super(from, to)
	_blocks.append(AABB(from, to - from).abs())


func faults() -> Array[String]:
	var found := _film.faults()
	if _film.came_in > may_come_in:
		found.append("it came in by %.2f m" % _film.came_in)
	var offset := _to_level(camera.global_position) - _to_level(body.global_position) - HEAD
	if not offset.distance_to(view) < view_tolerance:
		found.append("it ends at %s from the head, and not at %s" % [offset, view])
	return found


## The character never turns, so a camera that is made anew for a loaded game starts the same way
## round.
func _filmed(settings := {}) -> void:
	stand(Vector3.ZERO, [], {face_mode = GravityMovementProfile.FACE_NONE})
	camera = level.resize(GravityCamera3D.new())
	camera.fov = 65.0
	for key: String in settings:
		camera.set(key, settings[key])
	body.add_child(camera)
	_film = Film.new(body, camera)
	_film.size = level.size
	_film.level = level.root
	_film.is_blocked = _is_blocked
	body.add_child(_film)


func _is_blocked(from: Vector3, to: Vector3, radius: float) -> bool:
	var meets := func(solid: AABB) -> bool:
		var grown := solid.grow(radius / level.size)
		return grown.intersects_segment(_to_level(from), _to_level(to)) != null
	return _blocks.any(meets)


func _to_level(point: Vector3) -> Vector3:
	return level.root.to_local(point) / level.size

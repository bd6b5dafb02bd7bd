extends Node
## Measures what a GravityCamera3D shows of its character, in each drawn frame. The showcase's
## camera walks use it, and so do the scenarios.
##
## Its lengths are for a character that is 1.8 m tall, and go by `size`.

## A greater change of the camera's distance in a sixtieth of a second reads as a cut. In metres.
const MAX_POP := 0.4
## In degrees a second, beyond the player's own turn. First person is fixed to the head instead.
const MAX_TURN := 270.0
## In seconds: a post may flick past, but half a second is 2.5 m run blind.
const MAX_HIDDEN := 0.5
## Nearer to the head than `CLOSE` metres, the character fills the picture. That is a fault once
## there has been `ROOM` behind the head for `ESCAPE_TIME` seconds.
const CLOSE := 1.0
const ROOM := 1.3
const ESCAPE_TIME := 0.33
const CORNERS: Array[Vector2] = [Vector2.ZERO, Vector2.RIGHT, Vector2.DOWN, Vector2.ONE]
const OPENING := AABB(Vector3(-0.8, -1.2, -0.15), Vector3(1.6, 2.4, 0.3))

var body: GravityCharacterBody3D
var camera: GravityCamera3D
var size := 1.0
## The node whose turning is not the camera's doing, such as a ship.
var level: Node3D
## Says whether a solid is within a radius of the line between two points. It asks the physics
## space, unless it is replaced.
var is_blocked := _is_blocked_in_space
## How fast the player is turning the view, in degrees a second.
var look_rate := 0.0

## The worst of each so far. `close` and `inside` count frames, and `came_in` is in metres.
var pop := 0.0
var turn := 0.0
var close := 0
var inside := 0
var hidden := 0.0
var came_in := 0.0
var frames := 0

var _last := {}
var _hidden_for := 0.0
var _room_for := 0.0
var _has_crossed := false


func _init(filmed: GravityCharacterBody3D, through: GravityCamera3D) -> void:
	body = filmed
	camera = through
	process_priority = 1 << 30
	body.teleported.connect(func() -> void: _has_crossed = true)


func _process(delta: float) -> void:
	if not (is_instance_valid(body) and body.is_inside_tree()):
		return
	var drawn := body.get_global_transform_interpolated()
	var view := camera.get_unfolded_transform()
	var shape := body.find_children("*", "CollisionShape3D", false, false)[0] as CollisionShape3D
	var height := 1.8 * size * (0.6 if body.is_ability_active(&"crouching") else 1.0)
	var feet := drawn * shape.position - drawn.basis.y * 0.9 * size
	var head := feet + drawn.basis.y * 0.85 * height
	_measure_motion(view, feet + drawn.basis.y * 0.9 * size, delta)
	inside += int(CORNERS.any(_is_in_solid))
	if camera.distance > 0.0:
		var is_seen := _shows(view, head) or _shows(view, feet + drawn.basis.y * 0.65 * height)
		_hidden_for = 0.0 if is_seen else _hidden_for + delta
		hidden = maxf(hidden, _hidden_for)
		var distance := view.origin.distance_to(head)
		_room_for = _room_for + delta if _has_room(head, view.basis.x, drawn.basis.y) else 0.0
		close += int(_room_for > ESCAPE_TIME and distance < CLOSE * size)
		came_in = maxf(came_in, (camera.distance - distance) / size)
	frames += 1


## The next frame is a cut that the game has asked for.
func cut() -> void:
	_last = {}
	_hidden_for = 0.0
	_room_for = 0.0


## A line for each limit that has been passed.
func faults() -> Array[String]:
	var limits := {pop = MAX_POP, turn = MAX_TURN, close = 0, inside = 0, hidden = MAX_HIDDEN}
	var found: Array[String] = []
	for figure: String in limits:
		if not get(figure) <= limits[figure]:
			found.append("%s is %s, and at most %s" % [figure, get(figure), limits[figure]])
	if frames == 0:
		found.append("no frame was filmed")
	return found


func figures() -> String:
	var format := "pop %.2f m, turn %.0f°/s, close %d, inside %d, hidden %.2f s"
	return format % [pop, turn, close, inside, hidden]


## The picture is the same on both sides of a portal. So at each crossing, the body's and then the
## camera's, one of the two views is steady.
func _measure_motion(view: Transform3D, centre: Vector3, delta: float) -> void:
	var drawn := level.get_global_transform_interpolated() if level else Transform3D.IDENTITY
	var axes := drawn.basis.orthonormalized().inverse()
	var views: Array[Basis] = [axes * view.basis, axes * camera.global_basis]
	var distance := view.origin.distance_to(centre) / size
	if _last and delta > 0.0:
		pop = maxf(pop, absf(distance - _last.distance) / maxf(1.0, 60.0 * delta))
		var step := minf(_degrees(views[0], _last.views[0]), _degrees(views[1], _last.views[1]))
		if camera.distance > 0.0 and not (_has_crossed and camera.global_transform == view):
			turn = maxf(turn, step / delta - look_rate)
	_last = {distance = distance, views = views}
	_has_crossed = false


func _is_in_solid(corner: Vector2) -> bool:
	var screen := corner * camera.get_viewport().get_visible_rect().size
	var point := camera.project_position(screen, camera.near)
	return (
		not _is_in_opening(point) and is_blocked.call(camera.global_position, point, 0.002 * size)
	)


func _is_in_opening(point: Vector3) -> bool:
	var holds := func(portal: Node3D) -> bool:
		var is_here := portal.get_world_3d() == body.get_world_3d()
		return is_here and OPENING.has_point(portal.to_local(point))
	return get_tree().get_nodes_in_group(&"gravity_portal").any(holds)


func _shows(view: Transform3D, point: Vector3) -> bool:
	var seen := camera.global_transform * (point * view)
	if not camera.is_position_in_frustum(seen):
		return false
	if camera.global_transform == view:
		return not is_blocked.call(view.origin, point, 0.0)
	for portal: Node3D in get_tree().get_nodes_in_group(&"gravity_portal"):
		var plane := Plane(portal.global_basis.z.normalized(), portal.global_position)
		var crossing: Variant = plane.intersects_segment(camera.global_position, seen)
		if crossing != null and OPENING.has_point(portal.to_local(crossing)):
			return true
	return false


## Whether a ball of 20 cm can go back from the head, level or 30° up.
func _has_room(head: Vector3, right: Vector3, up: Vector3) -> bool:
	var back := right.cross(up).normalized()
	for way: Vector3 in [back, back * cos(PI / 6.0) + up * sin(PI / 6.0)]:
		if not is_blocked.call(head + way * 0.25 * size, head + way * ROOM * size, 0.2 * size):
			return true
	return false


func _is_blocked_in_space(from: Vector3, to: Vector3, radius: float) -> bool:
	var space := body.get_world_3d().direct_space_state
	var own: Array[RID] = [body.get_rid()]
	if radius == 0.0:
		var ray := PhysicsRayQueryParameters3D.create(from, to, camera.collision_mask, own)
		return not space.intersect_ray(ray).is_empty()
	var query := PhysicsShapeQueryParameters3D.new()
	var ball := SphereShape3D.new()
	ball.radius = radius
	query.shape = ball
	query.exclude = own
	query.collision_mask = camera.collision_mask
	for step: int in 5:
		query.transform.origin = from.lerp(to, step / 4.0)
		if not space.intersect_shape(query, 1).is_empty():
			return true
	return false


static func _degrees(a: Basis, b: Basis) -> float:
	var step := (a * b.inverse()).get_rotation_quaternion()
	return rad_to_deg(2.0 * atan2(Vector3(step.x, step.y, step.z).length(), absf(step.w)))

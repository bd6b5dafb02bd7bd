extends Polygon2D
## An arrow that hangs over the player's goal. While that is out of sight, the arrow circles the
## player as a compass, on which up is straight ahead.

## How far the arrow stands off a star, in metres and then in pixels.
const CLEARANCE := 0.6
const GAP := 12.0
## A goal within this many pixels of the screen's edge leaves the arrow no room.
const MARGIN := 50.0
const COMPASS_RADIUS := Vector2(190.0, 150.0)
const WORLD_LAYER := 1

var place: Place

var _bob := 0.0
var _is_blocked := false


func _physics_process(_delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	if camera and place and place.goal:
		# It stops short, so that a goal on a wall is not hidden by that wall.
		var end := _tip(camera).move_toward(camera.global_position, CLEARANCE)
		var ray := PhysicsRayQueryParameters3D.create(camera.global_position, end, WORLD_LAYER)
		_is_blocked = not camera.get_world_3d().direct_space_state.intersect_ray(ray).is_empty()


func _process(delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	visible = camera != null and place != null and place.goal != null
	if not visible:
		return
	var tip := _tip(camera)
	var view := get_viewport_rect().grow(-MARGIN)
	var is_ahead := not _is_blocked and not camera.is_position_behind(tip)
	if is_ahead and view.has_point(camera.unproject_position(tip)):
		rotation = PI / 2.0
		position = camera.unproject_position(tip)
	else:
		rotation = _bearing(camera, tip)
		position = view.get_center() + Vector2.from_angle(rotation) * COMPASS_RADIUS
	_bob = wrapf(_bob + 5.0 * delta, 0.0, TAU)
	position -= transform.x * (GAP + 5.0 * sin(_bob))


func _tip(camera: Camera3D) -> Vector3:
	var goal := place.goal.way_in if place.goal.way_in else place.goal
	var at := goal.get_global_transform_interpolated()
	return at.origin + camera.global_basis.y * CLEARANCE * at.basis.get_scale().y


## The angle on the screen of the way to walk.
func _bearing(camera: Camera3D, point: Vector3) -> float:
	var player := camera.get_parent() as GravityCharacterBody3D
	var way := point - player.global_position
	var right := camera.global_basis.x
	return Vector2(way.dot(right), way.dot(right.cross(player.up_direction))).angle()

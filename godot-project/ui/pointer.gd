extends Polygon2D
## An arrow that hangs over the star to go for, or points to it from the edge of the view.

## The share of the view, about its middle, that the arrow keeps to.
const ROOM := Vector2(0.85, 0.66)
## How far the arrow stands off the star, in metres and then in pixels.
const CLEARANCE := 0.6
const GAP := 12.0

var place: Place

var _bob := 0.0


func _process(delta: float) -> void:
	var camera := get_viewport().get_camera_3d()
	visible = camera != null and place != null and place.goal != null
	if not visible:
		return
	_bob = wrapf(_bob + 5.0 * delta, 0.0, TAU)
	var star := place.goal.get_global_transform_interpolated()
	var top := star.origin + camera.global_basis.y * CLEARANCE * star.basis.get_scale().y
	var middle := get_viewport_rect().size / 2.0
	var seen := camera.to_local(top)
	var way := Vector2(seen.x, -seen.y)
	var is_in_view := false
	if not camera.is_position_behind(top):
		way = camera.unproject_position(top) - middle
		is_in_view = _share_of_room(way, middle) < 1.0
	if not is_in_view:
		way = way / _share_of_room(way, middle) if way else Vector2.DOWN * middle * ROOM
	rotation = PI / 2.0 if is_in_view else way.angle()
	position = middle + way - transform.x * (GAP + 5.0 * sin(_bob))


func _share_of_room(offset: Vector2, middle: Vector2) -> float:
	var share := offset.abs() / (middle * ROOM)
	return maxf(share.x, share.y)

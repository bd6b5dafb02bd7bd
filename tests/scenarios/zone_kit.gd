extends RefCounted
## Small parts that the zone scenarios share.


## Turns the built-in field a quarter about Y.
class Swirl:
	extends GravityZone3D

	func _get_up_at(at: Vector3) -> Vector3:
		return get_up_at(at).cross(Vector3.UP) / influence_multiplier


## A straight influence curve.
static func curve(at_reach: float, at_core: float) -> Curve:
	var line := Curve.new()
	line.min_value = -1.0
	line.add_point(Vector2(0, at_reach), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	line.add_point(Vector2(1, at_core), 0, 0, Curve.TANGENT_LINEAR, Curve.TANGENT_LINEAR)
	return line


static func path(points: Array) -> Path3D:
	var node := Path3D.new()
	node.curve = Curve3D.new()
	for point: Vector3 in points:
		node.curve.add_point(point)
	return node

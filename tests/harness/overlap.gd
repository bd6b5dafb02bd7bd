extends RefCounted
## Measures how deep one character shape is inside boxes, with no help from the addon or the engine.
##
## Flat shapes use the separating axis test, and round ones the distance from their spine.

const Geometry := preload("geometry.gd")
const AXES: Array[Vector3] = [Vector3.RIGHT, Vector3.UP, Vector3.BACK]
## The axes tried between a cylinder's rim and each edge of the box: one for every 2°.
const RIM_SAMPLES := 90
## How far the shape may move before the boxes near it are listed again.
const NEARBY := 0.7

var _shape: Shape3D
var _bounding_radius := 0.0
## Each is the transform from world space to a box's own, and the box.
var _boxes := []
var _nearby := []
var _listed_at := Vector3.INF
## These three are in the shape's own space, and only for a box or a convex hull.
var _corners := PackedVector3Array()
var _edges: Array[Vector3] = []
var _normals: Array[Vector3] = []


func _init(shape: Shape3D) -> void:
	_shape = shape
	if shape is BoxShape3D:
		_corners = range(8).map(AABB(-shape.size / 2.0, shape.size).get_endpoint)
	elif shape is ConvexPolygonShape3D:
		_corners = shape.points
	_bounding_radius = Vector2(_extent(Vector3.RIGHT), _extent(Vector3.UP)).length()
	for corner in _corners:
		_bounding_radius = maxf(_bounding_radius, corner.length())
	if shape is BoxShape3D:
		_edges = AXES
	elif shape is ConvexPolygonShape3D:
		var lines: PackedVector3Array = shape.get_debug_mesh().surface_get_arrays(0)[0]
		for i in range(0, lines.size(), 2):
			_add_direction(_edges, lines[i + 1] - lines[i])
	for a in _edges:
		for b in _edges:
			_add_direction(_normals, a.cross(b))


## Adds a box for `deepest` to measure against.
func add_box(at: Transform3D, box: BoxShape3D) -> void:
	_boxes.append([at.affine_inverse(), box])
	_listed_at = Vector3.INF


## Returns the greatest `depth` of the shape at `at` in any of the boxes.
func deepest(at: Transform3D) -> float:
	if at.origin.distance_to(_listed_at) > NEARBY:
		_listed_at = at.origin
		_nearby = _boxes.filter(_is_nearby)
	var greatest := 0.0
	for entry: Array in _nearby:
		var local: Transform3D = entry[0] * at
		if (local.origin.abs() - entry[1].size / 2.0).maxf(0.0).length() < _bounding_radius:
			greatest = maxf(greatest, depth(local, entry[1]))
	return greatest


## Returns the penetration depth of the shape at `at`, in the space of `box`. Zero if apart.
func depth(at: Transform3D, box: BoxShape3D) -> float:
	var half := box.size / 2.0
	var least := _least_overlap(AXES, at, half)
	if least == 0.0:
		return 0.0
	if _shape is SphereShape3D:
		return maxf(_shape.radius - Geometry.distance(box, at.origin), 0.0)
	if _shape is CapsuleShape3D:
		var end: Vector3 = at.basis.y * (_shape.height / 2.0 - _shape.radius)
		var gap := Geometry.distance_from_segment(box, at.origin - end, at.origin + end)
		return maxf(_shape.radius - gap, 0.0)
	var is_cylinder := _shape is CylinderShape3D
	var axes := _cylinder_axes(at, half) if is_cylinder else _hull_axes(at)
	least = minf(least, _least_overlap(axes, at, half))
	if is_cylinder and least > 0.0:
		least = minf(least, _least_overlap(_rim_axes(), at, half))
	return least


func _is_nearby(entry: Array) -> bool:
	var beyond: Vector3 = (entry[0] * _listed_at).abs() - entry[1].size / 2.0
	return beyond.maxf(0.0).length() < _bounding_radius + NEARBY


func _hull_axes(at: Transform3D) -> Array[Vector3]:
	var axes: Array[Vector3] = []
	for normal in _normals:
		axes.append(at.basis * normal)
	for edge in _edges:
		for axis in AXES:
			axes.append((at.basis * edge).cross(axis))
	return axes


## The caps, the side against each edge of the box, and the side against each corner.
func _cylinder_axes(at: Transform3D, half: Vector3) -> Array[Vector3]:
	var spine := at.basis.y.normalized()
	var axes: Array[Vector3] = [spine]
	for axis in AXES:
		axes.append(spine.cross(axis))
	for i in 8:
		axes.append((AABB(-half, 2.0 * half).get_endpoint(i) - at.origin).slide(spine))
	return axes


func _rim_axes() -> Array[Vector3]:
	var axes: Array[Vector3] = []
	for edge in 3:
		for i in RIM_SAMPLES:
			axes.append(AXES[edge - 1].rotated(AXES[edge], PI * i / RIM_SAMPLES))
	return axes


func _least_overlap(axes: Array[Vector3], at: Transform3D, half: Vector3) -> float:
	var least := INF
	for axis in axes:
		if axis.length() < 0.001:
			continue
		var outward := axis.normalized() * (-1.0 if axis.dot(at.origin) < 0.0 else 1.0)
		var overlap := outward.abs().dot(half) + _extent(-outward * at.basis)
		least = minf(least, overlap - outward.dot(at.origin))
		if least <= 0.0:
			return 0.0
	return least


## How far the shape reaches along a unit direction in its own space.
func _extent(along: Vector3) -> float:
	if _shape is SphereShape3D:
		return _shape.radius
	if _shape is CapsuleShape3D:
		return _shape.radius + (_shape.height / 2.0 - _shape.radius) * absf(along.y)
	if _shape is CylinderShape3D:
		var radial := Vector2(along.x, along.z).length()
		return _shape.radius * radial + _shape.height / 2.0 * absf(along.y)
	var furthest := -INF
	for corner in _corners:
		furthest = maxf(furthest, corner.dot(along))
	return furthest


## Adds a direction, unless it is zero or parallel to one in the list.
static func _add_direction(list: Array[Vector3], vector: Vector3) -> void:
	var unit := vector.normalized()
	if vector.length() > 0.001 and list.all(func(old): return old.cross(unit).length() > 0.001):
		list.append(unit)

extends RefCounted
## Joins rings of points into the smooth, skinned surfaces of one mesh.

const Rig := preload("rig.gd")


class Surface:
	var points := PackedVector3Array()
	var normals := PackedVector3Array()
	var bones := PackedInt32Array()
	var weights := PackedFloat32Array()
	var indices := PackedInt32Array()


## While this is set, each part is added on the left and again on the right.
var is_paired := false

var _rig := Rig.new()
var _surfaces: Dictionary[String, Surface] = {}


## Adds a tube along the Y axis of `at`. A row is (height, radius in X, radius in Z, shift in Z),
## and one with no radius closes the tube. A `squareness` under 1 makes the rings boxy.
func tube(
	material: String, skin: Array, at: Transform3D, sides: int, rows: Array, squareness := 1.0
) -> void:
	var rings: Array[PackedVector3Array] = []
	for row: Array in rows:
		var radii := Vector2(row[1], row[2] if row.size() > 2 else row[1])
		var centre := Vector3(0, row[0], row[3] if row.size() > 3 else 0.0)
		var ring := PackedVector3Array()
		for side: int in sides if radii.x > 0.0 else 1:
			var point := outline(float(side) / sides, squareness) * radii
			ring.append(at * (centre + Vector3(point.x, 0, point.y)))
		rings.append(ring)
	join(material, skin, rings)


func ball(material: String, skin: Array, at: Transform3D, sides: int, bands: int) -> void:
	var rows := [[-1.0, 0.0]]
	for band: int in range(1, bands):
		rows.append([-cos(PI * band / bands), sin(PI * band / bands)])
	tube(material, skin, at, sides, rows + [[1.0, 0.0]])


## Returns the point that is `share` of the way round a circle, or round a rounded square.
static func outline(share: float, squareness: float) -> Vector2:
	var point := Vector2.from_angle(TAU * share).snappedf(1e-6)
	return point.sign() * Vector2(pow(absf(point.x), squareness), pow(absf(point.y), squareness))


## Adds the skin that is stretched over `rings`. `skin` is a bone's name, and then for each further
## bone: the point where it starts to take over, the point where it has done so, and its name.
func join(material: String, skin: Array, rings: Array[PackedVector3Array]) -> void:
	var points := PackedVector3Array()
	for ring: PackedVector3Array in rings:
		points.append_array(ring)
	var indices := _triangles(rings)
	var surface: Surface = _surfaces.get_or_add(material, Surface.new())
	for is_right: bool in [false, true] if is_paired else [false]:
		var placed := points.duplicate()
		for index: int in points.size():
			placed[index] *= Rig.MIRROR if is_right else Vector3.ONE
			_weigh(surface, skin, points[index], is_right)
		_add(surface, placed, indices.duplicate())


func commit(materials: Array[StandardMaterial3D]) -> ArrayMesh:
	var mesh := ArrayMesh.new()
	for material: StandardMaterial3D in materials:
		var surface := _surfaces[material.resource_name]
		var arrays := []
		arrays.resize(Mesh.ARRAY_MAX)
		arrays[Mesh.ARRAY_VERTEX] = surface.points
		arrays[Mesh.ARRAY_NORMAL] = surface.normals
		arrays[Mesh.ARRAY_BONES] = surface.bones
		arrays[Mesh.ARRAY_WEIGHTS] = surface.weights
		arrays[Mesh.ARRAY_INDEX] = surface.indices
		mesh.add_surface_from_arrays(Mesh.PRIMITIVE_TRIANGLES, arrays)
		mesh.surface_set_name(mesh.get_surface_count() - 1, material.resource_name)
		mesh.surface_set_material(mesh.get_surface_count() - 1, material)
	return mesh


func _triangles(rings: Array[PackedVector3Array]) -> PackedInt32Array:
	var indices := PackedInt32Array()
	var start := 0
	for row: int in rings.size() - 1:
		var lower := rings[row].size()
		var upper := rings[row + 1].size()
		for side: int in maxi(lower, upper):
			var below := Vector2i(start + side % lower, start + (side + 1) % lower)
			var above := Vector2i(side % upper, (side + 1) % upper) + Vector2i.ONE * (start + lower)
			if lower > 1:
				indices.append_array([below.x, below.y, above.x])
			if upper > 1:
				indices.append_array([below.y, above.y, above.x])
		start += lower
	return indices


## Adds one part, with its triangles wound so that they face away from its middle.
func _add(surface: Surface, points: PackedVector3Array, indices: PackedInt32Array) -> void:
	var middle := Vector3.ZERO
	for point: Vector3 in points:
		middle += point / points.size()
	var normals := PackedVector3Array()
	normals.resize(points.size())
	var volume := 0.0
	for first: int in range(0, indices.size(), 3):
		for corner: int in 3:
			var here := points[indices[first + corner]]
			var next := points[indices[first + (corner + 1) % 3]] - here
			var last := points[indices[first + (corner + 2) % 3]] - here
			normals[indices[first + corner]] += last.cross(next).normalized() * last.angle_to(next)
			volume += last.cross(next).dot(here - middle)
	if volume < 0.0:
		indices.reverse()
	for index: int in indices:
		surface.indices.append(surface.points.size() + index)
	for index: int in points.size():
		surface.points.append(points[index].snappedf(1e-4))
		surface.normals.append(normals[index].normalized() * signf(volume))


func _weigh(surface: Surface, skin: Array, point: Vector3, is_right: bool) -> void:
	var bones: Array[String] = [skin[0]]
	var weights: Array[float] = [1.0]
	for index: int in range(1, skin.size(), 3):
		var span: Vector3 = skin[index + 1] - skin[index]
		var share := smoothstep(0.0, span.length_squared(), span.dot(point - skin[index]))
		for earlier: int in weights.size():
			weights[earlier] *= 1.0 - share
		bones.append(skin[index + 2])
		weights.append(share)
	for slot: int in 4:
		var bone := bones[mini(slot, bones.size() - 1)]
		surface.bones.append(_rig.names.find(bone.replace("Left", "Right") if is_right else bone))
		surface.weights.append(weights[slot] if slot < weights.size() else 0.0)

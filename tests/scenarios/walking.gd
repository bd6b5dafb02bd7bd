extends "res://tests/harness/scenario.gd"
## What the mover's scenarios share: characters of each shape, solids of each make, and a walk.

const SHAPES := ["capsule", "sphere", "cylinder", "box", "convex"]
const MAKES := ["box", "hull", "mesh"]
const GAP := 0.005


func shape_named(kind: String) -> Shape3D:
	match kind:
		"sphere":
			return sphere_shape(RADIUS)
		"cylinder":
			return cylinder_shape(RADIUS, HEIGHT)
		"box":
			return box_shape(Vector3(0.7, HEIGHT, 0.7))
		"convex":
			var prism := ConvexPolygonShape3D.new()
			var points := PackedVector3Array()
			for i in 16:
				var side := Vector3.RIGHT.rotated(Vector3.UP, TAU * (i % 8) / 8.0) * RADIUS
				points.append(side + Vector3.UP * HEIGHT * (0.5 if i < 8 else -0.5))
			prism.points = points
			return prism
	return capsule_shape(RADIUS, HEIGHT)


## A box as a BoxShape3D, a convex hull or a triangle mesh.
func made(make: String, at: Transform3D, size: Vector3) -> Variant:
	if make == "box":
		return box(at, size)
	if make == "hull":
		return hull(range(8).map(AABB(-size / 2.0, size).get_endpoint), at)
	var mesh := BoxMesh.new()
	mesh.size = size
	var arrays := mesh.get_mesh_arrays()
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(Array(arrays[Mesh.ARRAY_INDEX]).map(func(i): return arrays[0][i]))
	return solid(shape, at)


func made_block(make: String, from: Vector3, to: Vector3) -> Variant:
	return made(make, Transform3D(Basis.IDENTITY, (from + to) / 2.0), (to - from).abs())


## Level, and turned from +X toward +Z.
static func heading(degrees: float) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.DOWN, deg_to_rad(degrees))


static func flat(v: Vector3) -> Vector3:
	return Vector3(v.x, 0, v.z)


## Waits until the character has landed and is at rest.
func settle() -> void:
	await seconds(0.3)


## Walks, and gives the ticks in the air, the least and greatest height of the feet, the least and
## greatest level speed after the first fifth of a second, and the length of the path.
func walk(direction: Vector3, duration: float) -> Dictionary:
	var seen := {airborne = 0, low = INF, high = -INF, slowest = INF, fastest = 0.0, path = 0.0}
	drive(direction)
	for i in roundi(duration / dt):
		var before := pos()
		await tick()
		seen.airborne += int(not body.gravity_mover.is_on_floor())
		seen.low = minf(seen.low, feet().y)
		seen.high = maxf(seen.high, feet().y)
		seen.path += pos().distance_to(before)
		if i * dt >= 0.2:
			seen.slowest = minf(seen.slowest, flat(pos() - before).length() / dt)
			seen.fastest = maxf(seen.fastest, flat(pos() - before).length() / dt)
	return seen

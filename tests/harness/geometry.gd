extends RefCounted
## Measures the gap between shapes without the addon's help.

## How far the engine is asked to look, where there is no formula.
const ENGINE_REACH := 0.25
## Each round drops a third of a capsule's axis: these leave under 0.1 mm of it.
const SEARCH_ROUNDS := 24


## The signed gap between a character's collider and the nearest of `others`.
static func gap(own: CollisionShape3D, others: Array) -> float:
	var is_round := own.shape is CapsuleShape3D or own.shape is SphereShape3D
	var nearest := INF
	for other: CollisionShape3D in others:
		if not is_round or is_nan(distance(other.shape, Vector3.ZERO)):
			return _gap_by_engine(own)
		var half: float = (
			own.shape.height / 2.0 - own.shape.radius if "height" in own.shape else 0.0
		)
		var local := other.global_transform.affine_inverse() * own.global_transform
		if distance(other.shape, local.origin) - half - own.shape.radius < nearest:
			var axis := local.basis.y * half
			var from_axis := distance_from_segment(
				other.shape, local.origin - axis, local.origin + axis
			)
			nearest = minf(nearest, from_axis - own.shape.radius)
	return nearest


## The signed distance of a point in the shape's own space, or NAN if there is no formula.
static func distance(shape: Shape3D, point: Vector3) -> float:
	var beyond: Vector3
	if shape is SphereShape3D:
		return point.length() - shape.radius
	if shape is BoxShape3D:
		beyond = point.abs() - shape.size / 2.0
	elif shape is CylinderShape3D:
		var radial: float = Vector2(point.x, point.z).length() - shape.radius
		beyond = Vector3(radial, absf(point.y) - shape.height / 2.0, -INF)
	else:
		return NAN
	var most := maxf(beyond.x, maxf(beyond.y, beyond.z))
	return most if most < 0.0 else beyond.max(Vector3.ZERO).length()


## How far a shape reaches below its own origin.
static func depth(shape: Shape3D) -> float:
	if shape is SphereShape3D:
		return shape.radius
	if shape is BoxShape3D:
		return shape.size.y / 2.0
	if shape is ConvexPolygonShape3D:
		return Array(shape.points).map(func(point): return -point.y).max()
	return shape.height / 2.0 if shape and "height" in shape else 0.0


## The least `distance` along a segment. For a convex shape there is one minimum.
static func distance_from_segment(shape: Shape3D, a: Vector3, b: Vector3) -> float:
	for i in SEARCH_ROUNDS:
		var near_a := a.lerp(b, 1.0 / 3.0)
		var near_b := b.lerp(a, 1.0 / 3.0)
		if distance(shape, near_a) < distance(shape, near_b):
			b = near_b
		else:
			a = near_a
	return minf(distance(shape, a), distance(shape, b))


static func _gap_by_engine(own: CollisionShape3D) -> float:
	var query := PhysicsShapeQueryParameters3D.new()
	query.shape = own.shape
	query.transform = own.global_transform
	query.margin = ENGINE_REACH
	query.exclude = [own.get_parent().get_rid()]
	var pairs := own.get_world_3d().direct_space_state.collide_shape(query, 256)
	var deepest := 0.0
	for i in range(0, pairs.size(), 2):
		deepest = maxf(deepest, pairs[i].distance_to(pairs[i + 1]))
	return ENGINE_REACH - deepest

extends "checks.gd"
## The second layer of the fixture: builds a level. All places are in level space.
##
## Each builder's `under` is the body that gets the shape: a new StaticBody3D unless given.

const THICKNESS := 1.0

## Where the level is in the world. Set it before building anything.
var frame := Transform3D.IDENTITY
## The parent of all that is built. It stays at the world's origin.
var stage := Node3D.new()

var _colliders: Array[CollisionShape3D] = []


## Sets `properties` on `object` in order, and fails the test for one that it does not have.
func configure(object: Object, properties: Dictionary) -> Variant:
	for key: String in properties:
		if key in object:
			object.set(key, properties[key])
		else:
			fail("%s has no property %s" % [object.get_class(), key])
	return object


## Adds any node to the stage, at a Vector3 or Transform3D.
func place(node: Node, at: Variant = Vector3.ZERO) -> Variant:
	if node is Node3D:
		node.transform = frame * _as_transform(at)
	stage.add_child(node, true)
	return node


## Any shape. If `under` is in the level already, the shape joins those it has.
func solid(shape: Shape3D, at: Variant = Vector3.ZERO, under: CollisionObject3D = null) -> Variant:
	var holder := under if under else StaticBody3D.new()
	var collider := _add_shape(holder, shape)
	if holder.is_inside_tree():
		collider.global_transform = frame * _as_transform(at)
	else:
		place(holder, at)
	if holder is PhysicsBody3D:
		_colliders.append(collider)
	return holder


func box(at: Variant, size: Vector3, under: CollisionObject3D = null) -> Variant:
	return solid(box_shape(size), at, under)


## A box between two opposite corners.
func block(from: Vector3, to: Vector3, under: CollisionObject3D = null) -> Variant:
	return box(from.lerp(to, 0.5), (to - from).abs(), under)


## A square slab whose top is y = 0.
func ground(width := 100.0, under: CollisionObject3D = null) -> Variant:
	return box(Vector3.DOWN * THICKNESS / 2.0, Vector3(width, THICKNESS, width), under)


## A slab whose top starts at `foot` and climbs toward +X.
func ramp(
	foot: Vector3, degrees: float, length := 10.0, width := 10.0, under: CollisionObject3D = null
) -> Variant:
	var top := Transform3D(Basis.from_euler(Vector3(0, 0, deg_to_rad(degrees))), foot)
	var centre := top.translated_local(Vector3(length, -THICKNESS, 0) / 2.0)
	return box(centre, Vector3(length, THICKNESS, width), under)


## `count` steps that climb toward +X, the first riser at `foot`.
func stairs(foot: Vector3, count: int, rise: float, run: float, width := 10.0) -> Variant:
	var flight := StaticBody3D.new()
	for i in count:
		var from := Vector3(i * run, i * rise, -width / 2.0)
		block(foot + from, foot + Vector3(count * run, (i + 1) * rise, width / 2.0), flight)
	return flight


## One body of six walls round an empty space of `size`, centred on the origin.
func room(size: Vector3, under: CollisionObject3D = null) -> Variant:
	var walls: CollisionObject3D = place(under if under else StaticBody3D.new())
	var outer := size / 2.0 + Vector3.ONE * THICKNESS
	for out: Vector3 in [Vector3.RIGHT, Vector3.UP, Vector3.BACK]:
		var inner := -outer + out * (size + Vector3.ONE * THICKNESS)
		block(inner, outer, walls)
		block(-inner, -outer, walls)
	return walls


func ball(at: Variant, radius: float, under: CollisionObject3D = null) -> Variant:
	return solid(sphere_shape(radius), at, under)


## The convex hull of `points`.
func hull(points: Array, at: Variant = Vector3.ZERO, under: CollisionObject3D = null) -> Variant:
	var shape := ConvexPolygonShape3D.new()
	shape.points = PackedVector3Array(points)
	return solid(shape, at, under)


## Triangles over `point(u, v) -> Vector3`, u and v from 0 to 1. The solid side faces du × dv.
func sheet(
	columns: int,
	rows: int,
	point: Callable,
	at: Variant = Vector3.ZERO,
	under: CollisionObject3D = null
) -> Variant:
	var grid := PackedVector3Array()
	for row in rows + 1:
		for column in columns + 1:
			grid.append(point.call(column / float(columns), row / float(rows)))
	var faces := PackedVector3Array()
	for cell in rows * columns:
		var low := cell + cell / columns
		var high := low + columns + 1
		_add_triangle(faces, grid[low], grid[high], grid[low + 1])
		_add_triangle(faces, grid[low + 1], grid[high], grid[high + 1])
	var shape := ConcavePolygonShape3D.new()
	shape.set_faces(faces)
	return solid(shape, at, under)


## A ball of triangles whose corners lie on the sphere.
func mesh_ball(
	at: Variant, radius: float, segments := 64, under: CollisionObject3D = null
) -> Variant:
	var point := func(u: float, v: float) -> Vector3:
		return Vector3.UP.rotated(Vector3.RIGHT, u * PI).rotated(Vector3.UP, v * TAU) * radius
	return sheet(segments / 2, segments, point, at, under)


## A GravityZone3D that acts inside `shape`. The property `script` gives it a script.
func zone(shape: Shape3D, at: Variant = Vector3.ZERO, properties := {}) -> Variant:
	return solid(shape, at, configure(ClassDB.instantiate(&"GravityZone3D"), properties))


func point_zone(centre: Vector3, radius: float, properties := {}) -> Variant:
	return zone(sphere_shape(radius), centre, properties)


## `size` is in the zone's own axes, where Y is `up`.
func directional_zone(centre: Vector3, up: Vector3, size: Vector3, properties := {}) -> Variant:
	var field := ClassDB.class_get_integer_constant(&"GravityZone3D", &"FIELD_DIRECTIONAL")
	var at := Transform3D(upright(up), centre)
	return zone(box_shape(size), at, {field = field}.merged(properties))


## A ball inside a point zone of three times its radius. Returns the zone.
func planet(centre: Vector3, radius: float, properties := {}) -> Variant:
	ball(centre, radius)
	return point_zone(centre, radius * 3.0, properties)


## Gives a collider a GravityGround with these properties, and returns that.
static func add_ground(collider: Node, properties: Dictionary) -> Variant:
	var surface: Node = ClassDB.instantiate(&"GravityGround")
	for key: String in properties:
		surface.set(key, properties[key])
	collider.add_child(surface, true)
	return surface


## The shortest turn that takes +Y to `up`.
static func upright(up: Vector3) -> Basis:
	var axis := Vector3.UP.cross(up)
	var angle := Vector3.UP.angle_to(up)
	return Basis(Vector3.BACK if axis.is_zero_approx() else axis.normalized(), angle)


static func box_shape(size: Vector3) -> BoxShape3D:
	var shape := BoxShape3D.new()
	shape.size = size
	return shape


static func sphere_shape(radius: float) -> SphereShape3D:
	var shape := SphereShape3D.new()
	shape.radius = radius
	return shape


static func capsule_shape(radius: float, height: float) -> CapsuleShape3D:
	var shape := CapsuleShape3D.new()
	shape.radius = radius
	shape.height = height
	return shape


static func cylinder_shape(radius: float, height: float) -> CylinderShape3D:
	var shape := CylinderShape3D.new()
	shape.radius = radius
	shape.height = height
	return shape


static func _as_transform(at: Variant) -> Transform3D:
	return at if at is Transform3D else Transform3D(Basis.IDENTITY, at)


static func _add_shape(holder: Node, shape: Shape3D) -> CollisionShape3D:
	var collider := CollisionShape3D.new()
	collider.shape = shape
	holder.add_child(collider, true)
	return collider


static func _add_triangle(faces: PackedVector3Array, a: Vector3, b: Vector3, c: Vector3) -> void:
	if not (b - a).cross(c - a).is_zero_approx():
		faces.append_array([a, b, c])

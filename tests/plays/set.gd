extends RefCounted
## Builds a play's level in the way that the run's conditions ask for. Places and lengths are given
## in the level's own space, at full size.

const Level := preload("../harness/level.gd")
const PORTAL := preload("res://addons/gravity_controller/portal.tscn")
## Under "scaled_node", the level is modelled in centimetres.
const CENTIMETRE := 0.01

## The top of the level, which is the ship if there is one.
var root: Node3D
var zone := GravityZone3D.new()
## How long one of the play's metres is.
var size := 1.0
## The properties of a GravityGround that each of the solids gets, if there are any.
var surface := {}
## The axes that `root` had in the last tick.
var last_axes := Basis.IDENTITY

var _conditions: Array
## The parent of what is built, and how many of its units make one of the play's metres.
var _holder: Node3D
var _units := 1.0
## The one node that all solids are in, if they are in one.
var _solids: Node3D
var _faces := PackedVector3Array()


func _init(conditions: Array) -> void:
	_conditions = conditions
	size = 0.2 if "fifth_size" in conditions else 1.0
	root = _new_root()
	root.name = "Level"
	_holder = root
	_units = size
	if "scaled_node" in conditions:
		_holder = Node3D.new()
		_holder.scale = Vector3.ONE * CENTIMETRE
		_units /= CENTIMETRE
		root.add_child(_holder, true)
	zone.field = GravityZone3D.FIELD_DIRECTIONAL
	zone.carry_bodies = is_ship()
	resize(zone)
	Level._add_shape(zone, Level.box_shape(Vector3.ONE * 120.0 * size))
	root.add_child(zone, true)
	if root is RigidBody3D:
		# A rigid body needs a shape of its own, even if the level is not made of its shapes.
		Level._add_shape(root, Level.box_shape(Vector3.ONE * 20.0)).position.y = -40.0


func is_ship() -> bool:
	return _conditions.any(func(name: String) -> bool: return name.contains("ship"))


## Scales each property whose unit has metres in it, as a designer of a smaller world would.
func resize(object: Object) -> Variant:
	for property: Dictionary in object.get_property_list():
		var unit: String = property.hint_string.get_slice("suffix:", 1).get_slice(",", 0)
		var is_measure: bool = (
			property.type in [TYPE_FLOAT, TYPE_VECTOR2] or property.name == "size"
		)
		if is_measure and unit in ["m", "m/s", "m/s²", "N"]:
			object.set(property.name, object.get(property.name) * size)
	return object


func add(node: Node3D, at: Transform3D) -> Node3D:
	node.transform = _to_units(at)
	_holder.add_child(node, true)
	return node


## As `add`, for a node that is sized in metres whatever the level's units are.
func add_at_own_scale(node: Node3D, at: Transform3D) -> Node3D:
	return add(node, at.scaled_local(Vector3.ONE * _units / size))


func add_solid(at: Transform3D, extent: Vector3) -> void:
	var shape := Level.box_shape(extent * _units)
	if "csg" in _conditions:
		var part := CSGBox3D.new()
		part.size = shape.size
		part.transform = _to_units(at)
		_solids_as(CSGCombiner3D).add_child(part, true)
	elif "grid_map" in _conditions:
		_add_cell(_solids_as(GridMap), shape, _to_units(at))
	elif "one_mesh" in _conditions:
		var mesh := BoxMesh.new()
		mesh.size = shape.size
		_faces.append_array(_to_units(at) * _corners(mesh))
	elif _holder is PhysicsBody3D:
		Level._add_shape(_holder, shape).transform = _to_units(at)
	else:
		Level._add_shape(add(StaticBody3D.new(), at), shape)


## A body or an area of one box.
func add_box(node: CollisionObject3D, at: Transform3D, extent: Vector3) -> Node3D:
	Level._add_shape(node, Level.box_shape(extent * _units))
	return add(node, at)


func add_path(points: Array) -> Path3D:
	var path := Path3D.new()
	path.curve = Curve3D.new()
	path.curve.bake_interval *= _units
	for point: Vector3 in points:
		path.curve.add_point(point * _units)
	return add(path, Transform3D.IDENTITY)


func add_portal(at: Transform3D) -> Area3D:
	var portal: Area3D = PORTAL.instantiate()
	portal.get_node("View").free()
	portal.surface = _holder
	return add(portal, at.scaled_local(Vector3.ONE * _units))


func move(node: Node3D, to: Vector3) -> void:
	node.position = to * _units


## Call it once all is built.
func finish() -> void:
	if _faces:
		var shape := ConcavePolygonShape3D.new()
		shape.set_faces(_faces)
		Level._add_shape(_holder if _holder is StaticBody3D else _solids_as(StaticBody3D), shape)
	if surface:
		for node: Node in [root] + _holder.get_children():
			var is_solid := node is PhysicsBody3D and (node == root or not node is AnimatableBody3D)
			if is_solid or node == _solids:
				Level.add_ground(node, surface)


func _new_root() -> Node3D:
	if "synced_ship" in _conditions or "unsynced_ship" in _conditions:
		var hull := AnimatableBody3D.new()
		hull.sync_to_physics = "synced_ship" in _conditions
		return hull
	if "rigid_ship" in _conditions:
		var hull := RigidBody3D.new()
		hull.mass = 1e6
		hull.gravity_scale = 0.0
		hull.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		hull.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		hull.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
		hull.can_sleep = false
		return hull
	return StaticBody3D.new() if "static_ship" in _conditions else Node3D.new()


func _to_units(at: Transform3D) -> Transform3D:
	return Transform3D(at.basis, at.origin * _units)


func _solids_as(type: Variant) -> Node3D:
	if not _solids:
		_solids = add(type.new(), Transform3D.IDENTITY)
		if _solids is CSGShape3D:
			_solids.use_collision = true
		if root is RigidBody3D and _solids is PhysicsBody3D:
			root.add_collision_exception_with(_solids)
	return _solids


## Each solid is an item of its own, in a cell of its own.
func _add_cell(map: GridMap, shape: Shape3D, at: Transform3D) -> void:
	if not map.mesh_library:
		map.mesh_library = MeshLibrary.new()
		map.cell_size = Vector3.ONE * _units
	var item := map.mesh_library.get_last_unused_item_id()
	var cell := map.local_to_map(at.origin)
	while map.get_cell_item(cell) != GridMap.INVALID_CELL_ITEM:
		cell.y += 1
	map.mesh_library.create_item(item)
	map.mesh_library.set_item_shapes(item, [shape, at.translated(-map.map_to_local(cell))])
	map.set_cell_item(cell, item)


## The corners of a mesh's triangles.
static func _corners(mesh: PrimitiveMesh) -> PackedVector3Array:
	var arrays := mesh.get_mesh_arrays()
	var corners := PackedVector3Array()
	for index: int in arrays[Mesh.ARRAY_INDEX]:
		corners.append(arrays[Mesh.ARRAY_VERTEX][index])
	return corners

@tool
extends Area3D
## What the ladder, the water, the seat and the wind share. Each makes its shape and its look from
## its properties, so leave its scale at 1.

var _collider: CollisionShape3D
var _looks: Array[GeometryInstance3D] = []


func _notification(what: int) -> void:
	if what == NOTIFICATION_READY:
		_collider = get_node_or_null(^"CollisionShape3D") as CollisionShape3D
		if not _collider:
			_collider = CollisionShape3D.new()
			add_child(_collider, false, INTERNAL_MODE_FRONT)
		_update()


## Sets the shape, and adds the looks.
func _build() -> void:
	pass


func _update() -> void:
	if not is_instance_valid(_collider):
		return
	for look: GeometryInstance3D in _looks:
		look.free()
	_looks.clear()
	_build()


## The shape is a new one, since duplicate() shares even one that is Local to Scene.
func _set_box(centre: Vector3, extent: Vector3) -> void:
	var box := BoxShape3D.new()
	box.size = extent
	_collider.shape = box
	_collider.position = centre


## A look is not saved with the scene. It needs an owner for a click on it to select this node.
func _add_look(look: GeometryInstance3D, material: Material) -> void:
	look.material_override = material
	add_child(look, false, INTERNAL_MODE_FRONT)
	if Engine.is_editor_hint() and owner:
		look.owner = self
	_looks.append(look)


## Draws boxes of one colour.
func _add_boxes(boxes: Array[AABB], color: Color) -> void:
	var tool := SurfaceTool.new()
	var cube := BoxMesh.new()
	for box: AABB in boxes:
		tool.append_from(cube, 0, Transform3D(Basis.from_scale(box.size), box.get_center()))
	var look := MeshInstance3D.new()
	look.mesh = tool.commit()
	var material := StandardMaterial3D.new()
	material.albedo_color = color
	_add_look(look, material)


## Returns `value` if it is from `least` to `most`, and otherwise says so and returns `old`.
func _checked(setting: StringName, value: float, old: float, least: float, most := 1e5) -> float:
	if value >= least and value <= most:
		return value
	_refuse(setting, value, "a number from %s to %s" % [least, most])
	return old


func _checked_size(value: Vector3, old: Vector3) -> Vector3:
	if value.is_finite() and value[value.min_axis_index()] > 0.0:
		return value
	_refuse(&"size", value, "three finite lengths above 0")
	return old


func _refuse(setting: StringName, value: Variant, wanted: String) -> void:
	var message := 'Area3D "%s": %s was given %s, which is ignored. Give it %s.'
	push_error(message % [name, setting, value, wanted])

@tool
class_name GravityWater3D
extends "res://addons/gravity_controller/volumes/volume.gd"
## Water that characters swim in: a pool, a river, or a planet's sea.
##
## A character swims where the water is up to its chest, and wades where it is shallower. Areas of
## water that touch are one pool.

enum Shape {
	## A pool or a river. Its origin is the middle of its bed.
	BOX,
	## A planet's sea. Put its origin at the planet's centre.
	SPHERE,
}

const SHADER := preload("water.gdshader")

## Whether it is a pool or a planet's sea.
@export var shape := Shape.BOX:
	set(value):
		shape = value
		notify_property_list_changed()
		_update()
## The width, the depth and the length of a box.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(8.0, 2.0, 8.0):
	set(value):
		size = _checked_size(value, size)
		_update()
## From the centre of a sphere to the water's surface.
@export_range(1.0, 100.0, 0.1, "or_greater", "suffix:m") var radius := 10.0:
	set(value):
		radius = _checked(&"radius", value, radius, 0.01)
		_update()
## How fast it carries a swimmer. A box flows along its -Z. A sphere flows round its Y axis, at this
## speed at its equator.
@export_range(0.0, 10.0, 0.1, "or_greater", "suffix:m/s") var current := 0.0:
	set(value):
		current = _checked(&"current", value, current, 0.0)
		_show_flow()
## The colour of its surface. The alpha is how much it hides.
@export var color := Color(0.12, 0.45, 0.75, 0.6):
	set(value):
		color = value
		_show_flow()

## Characters read this: a velocity in the node's own axes, and then a speed round its Y axis.
var _flow := Vector4.ZERO
var _material := ShaderMaterial.new()


func _init() -> void:
	add_to_group(&"gravity_water")
	_material.shader = SHADER


func _validate_property(property: Dictionary) -> void:
	if property.name == ("radius" if shape == Shape.BOX else "size"):
		property.usage &= ~PROPERTY_USAGE_EDITOR


func _build() -> void:
	var look := MeshInstance3D.new()
	look.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	if shape == Shape.BOX:
		_set_box(Vector3.UP * size.y / 2.0, size)
		var box := BoxMesh.new()
		# Its sides are drawn a little inside, so that they do not flicker against a pool's walls.
		box.size = size * 0.999
		look.mesh = box
	else:
		var sphere := SphereShape3D.new()
		sphere.radius = radius
		_collider.shape = sphere
		_collider.position = Vector3.ZERO
		var ball := SphereMesh.new()
		ball.radius = radius
		ball.height = 2.0 * radius
		ball.radial_segments = 128
		ball.rings = 64
		look.mesh = ball
	look.position = _collider.position
	_add_look(look, _material)
	_show_flow()


func _show_flow() -> void:
	_flow = Vector4(0, 0, -current, 0) if shape == Shape.BOX else Vector4(0, 0, 0, current)
	_material.set_shader_parameter(&"color", color)
	_material.set_shader_parameter(&"speed", -_flow.z)
	_material.set_shader_parameter(&"spin", _flow.w / radius)

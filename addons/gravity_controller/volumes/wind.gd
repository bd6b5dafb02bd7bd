@tool
class_name GravityWind3D
extends "res://addons/gravity_controller/volumes/volume.gd"
## A box of wind, which pushes characters along its -Z.
##
## Point it up for an updraught, which lifts a character if it is stronger than gravity. It does not
## act on a character that sits, climbs or is under water.

const SHADER := preload("wind.gdshader")
## A character on a floor drifts at the speed that the wind gives in this many seconds.
const FADE_TIME := 0.25
const MAX_STREAKS := 400

## The size of the box, whose middle is the origin.
@export_custom(PROPERTY_HINT_NONE, "suffix:m") var size := Vector3(6.0, 6.0, 10.0):
	set(value):
		size = _checked_size(value, size)
		_update()
## How fast a character in the air gains speed, whatever its mass. One that stands on a floor drifts
## at a quarter of this figure in m/s, and faster on ice.
@export_range(0.0, 50.0, 0.1, "or_greater", "suffix:m/s²") var strength := 8.0:
	set(value):
		strength = _checked(&"strength", value, strength, 0.0)
		_show_flow()
## The colour of the streaks that show it.
@export var color := Color(1.0, 1.0, 1.0, 0.5):
	set(value):
		color = value
		_show_flow()

## Characters read this: an acceleration in the node's own axes, and then one round its Y axis.
var _flow := Vector4.ZERO
var _material := ShaderMaterial.new()


func _init() -> void:
	add_to_group(&"_gravity_wind")
	_material.shader = SHADER


func _build() -> void:
	_set_box(Vector3.ZERO, size)
	var streaks := MultiMesh.new()
	streaks.transform_format = MultiMesh.TRANSFORM_3D
	streaks.mesh = BoxMesh.new()
	streaks.instance_count = clampi(ceili(size.x * size.y * size.z / 5.0), 12, MAX_STREAKS)
	for index: int in streaks.instance_count:
		streaks.set_instance_transform(index, Transform3D.IDENTITY)
	var look := MultiMeshInstance3D.new()
	look.multimesh = streaks
	look.custom_aabb = AABB(-size / 2.0, size)
	look.cast_shadow = GeometryInstance3D.SHADOW_CASTING_SETTING_OFF
	_add_look(look, _material)
	_show_flow()


func _show_flow() -> void:
	_flow = Vector4(0, 0, -strength, 0)
	_material.set_shader_parameter(&"size", size)
	_material.set_shader_parameter(&"speed", 2.0 * FADE_TIME * strength)
	_material.set_shader_parameter(&"color", Color(color, color.a * minf(strength, 1.0)))

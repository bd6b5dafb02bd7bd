@tool
class_name GravitySeat3D
extends "res://addons/gravity_controller/volumes/volume.gd"
## A seat for one character.
##
## The character's feet go to its origin, facing -Z. The player walks in to sit, and jumps to leave.
## For a vehicle or a mount, make it a child of that body. Turn off [member Area3D.monitoring] for a
## seat that is boarded only by [method GravityMover3D.sit_in].

## The space that a character has to touch in order to sit. The chair is drawn to fit it.
@export_custom(PROPERTY_HINT_LINK, "suffix:m") var size := Vector3(0.7, 1.0, 0.7):
	set(value):
		size = _checked_size(value, size)
		_update()
## The colour of the chair. If your vehicle has a seat of its own, turn off Visible.
@export_color_no_alpha var color := Color(0.75, 0.25, 0.22):
	set(value):
		color = value
		_update()


func _init() -> void:
	add_to_group(&"gravity_seat")


func _build() -> void:
	_set_box(Vector3.UP * size.y / 2.0, size)
	var boxes: Array[AABB] = []
	var cushion := AABB(Vector3(-0.5, 0.0, -0.2), Vector3(1.0, 0.36, 0.6))
	var back := AABB(Vector3(-0.5, 0.0, 0.4), Vector3(1.0, 1.0, 0.1))
	for part: AABB in [cushion, back]:
		boxes.append(AABB(part.position * size, part.size * size))
	_add_boxes(boxes, color)

@tool
class_name GravityLadder3D
extends "res://addons/gravity_controller/volumes/volume.gd"
## A ladder that characters climb.
##
## Stand its origin on the ground, against a wall, with -Z into the wall. The player steers at it to
## go up and away from it to go down. It is not solid.

## Rungs are about this share of the ladder's width apart.
const RUNG_GAP := 0.4
const MAX_RUNGS := 1000

## From the ground to the ledge that it leads to.
@export_range(0.5, 20.0, 0.01, "or_greater", "suffix:m") var height := 3.0:
	set(value):
		height = _checked(&"height", value, height, 0.01)
		_update()
## From rail to rail. A wide ladder is a wall that can be climbed sideways too.
@export_range(0.2, 5.0, 0.01, "or_greater", "suffix:m") var width := 0.8:
	set(value):
		width = _checked(&"width", value, width, 0.01)
		_update()
## The colour of its rails and rungs.
@export_color_no_alpha var color := Color(0.62, 0.42, 0.22):
	set(value):
		color = value
		_update()


func _init() -> void:
	add_to_group(&"gravity_ladder")


func _build() -> void:
	var unit := minf(width, 0.8)
	var bar := unit / 16.0
	_set_box(Vector3(0.0, height / 2.0, bar), Vector3(width, height, 2.0 * bar))
	var boxes: Array[AABB] = []
	for x: float in [-width / 2.0, width / 2.0 - bar]:
		boxes.append(AABB(Vector3(x, 0.0, 0.0), Vector3(bar, height, 2.0 * bar)))
	var count := clampi(roundi(height / (RUNG_GAP * unit)), 1, MAX_RUNGS)
	for index: int in count:
		var corner := Vector3(bar - width / 2.0, height * (index + 0.6) / count, bar / 2.0)
		boxes.append(AABB(corner, Vector3(width - 2.0 * bar, bar, bar)))
	_add_boxes(boxes, color)

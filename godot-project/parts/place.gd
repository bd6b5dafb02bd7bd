class_name Place
extends Marker3D
## Somewhere that the menu can send the player, who stands here and faces -Z.

signal visited
signal left

@export var title := ""
@export_multiline var caption := ""
@export_range(0.0, 15.0, 0.1, "suffix:m") var camera_distance := 7.0
@export_range(-80.0, 80.0, 1.0, "radians_as_degrees") var camera_pitch := -0.35

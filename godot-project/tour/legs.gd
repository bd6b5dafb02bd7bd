class_name Legs
extends RefCounted
## A set of the tour's legs. Each plays one place, reports its figures, and ends on the last star.

var _tour: Tour
var _player: GravityCharacterBody3D


func _init(tour: Tour) -> void:
	_tour = tour
	_player = tour.player

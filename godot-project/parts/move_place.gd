class_name MovePlace
extends Place
## A place that gives the player other moves for as long as they stay.

@export var profile: GravityMovementProfile
## Properties of the player's body, by name.
@export var body_settings: Dictionary[StringName, Variant] = {}
## Within this distance, a player outside every zone is not lost.
@export_range(0.0, 500.0, 1.0, "suffix:m") var open_space := 0.0

var _replaced: Dictionary[StringName, Variant] = {}


func equip(player: GravityCharacterBody3D) -> void:
	var settings := body_settings.duplicate()
	if profile:
		settings[&"movement_profile"] = profile
	for property: StringName in settings:
		_replaced[property] = player.get(property)
		player.set(property, settings[property])


func unequip(player: GravityCharacterBody3D) -> void:
	for property: StringName in _replaced:
		player.set(property, _replaced[property])

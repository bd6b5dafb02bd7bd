class_name Crowd
extends Node3D
## Fills the planet at this node with walkers while the player is there.

const WALKER := preload("walker.tscn")
## Each walker is steered once in this many ticks, and keeps its intent in between.
const STEER_EVERY := 10
## How likely a cheering walker is to jump, each time that it is steered.
const CHEER_CHANCE := 0.2
## Each point of a spiral this far round from the last covers a ball evenly.
const GOLDEN_ANGLE := PI * (3.0 - sqrt(5.0))

@export var count := 500
@export var planet_radius := 14.0
@export var coats: Array[Material] = []

var walkers: Array[GravityCharacterBody3D] = []

## What each walker circles. Its length is the share of full speed.
var _axes := PackedVector3Array()
var _is_cheering := false


func _physics_process(_delta: float) -> void:
	for index: int in range(Engine.get_physics_frames() % STEER_EVERY, walkers.size(), STEER_EVERY):
		walkers[index].move_intent = _axes[index].cross(walkers[index].up_direction)
		if _is_cheering and randf() < CHEER_CHANCE:
			walkers[index].request_jump()


func gather() -> void:
	disperse()
	for index: int in count:
		var tilt := acos(1.0 - 2.0 * (index + 0.5) / count)
		var stance := Basis(Vector3.UP, index * GOLDEN_ANGLE) * Basis(Vector3.RIGHT, tilt)
		stance *= Basis(Vector3.UP, index * index)
		var walker := WALKER.instantiate() as GravityCharacterBody3D
		walker.transform = Transform3D(stance, stance.y * (planet_radius + 0.1))
		(walker.get_node(^"Coat") as MeshInstance3D).material_override = coats[index % coats.size()]
		add_child(walker)
		walkers.append(walker)
		_axes.append(-walker.global_basis.x * (0.3 + 0.05 * (index % 7)))


func cheer() -> void:
	_is_cheering = true


func disperse() -> void:
	_is_cheering = false
	for walker: GravityCharacterBody3D in walkers:
		walker.queue_free()
	walkers.clear()
	_axes.clear()

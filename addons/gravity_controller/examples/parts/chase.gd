extends Node3D
## The enemy's agent does the chasing. This script only says whom, and what happens then.

## How fast a player who is caught is thrown, away and up.
@export_custom(PROPERTY_HINT_NONE, "suffix:m/s") var shove := Vector2(6.0, 5.0)

@onready var _player: GravityCharacterBody3D = $Player
@onready var _enemy: GravityCharacterBody3D = $Enemy
@onready var _agent: GravityNavigationAgent3D = $Enemy/Agent


func _ready() -> void:
	# A level that never changes can be baked in the editor instead, with Bake for Gravity.
	($Region as GravityNavigationRegion3D).bake_for_gravity(false)
	_agent.max_speed = 3.5
	_agent.target_desired_distance = 1.2
	_agent.target = _player
	_agent.target_reached.connect(_on_caught)


func _on_caught() -> void:
	var up := _player.up_direction
	var away := (_player.global_position - _enemy.global_position).slide(up).normalized()
	_player.apply_launch(away * shove.x + up * shove.y, 0.4)

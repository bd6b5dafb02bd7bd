extends GravityNavigationRegion3D
## Bakes a place's ground, and has a chaser follow the player for as long as the player is there.

@export var agent: GravityNavigationAgent3D


func _ready() -> void:
	bake_for_gravity()


func begin() -> void:
	agent.target = get_tree().get_first_node_in_group(&"player") as Node3D


func end() -> void:
	agent.target = null

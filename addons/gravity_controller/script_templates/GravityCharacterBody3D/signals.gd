# meta-name: Signals
# meta-description: Reacts to jumps and landings, and leaves the moving to the body's input or agent
extends _BASE_


func _ready() -> void:
	jumped.connect(_on_jumped)
	landed.connect(_on_landed)


func _on_jumped() -> void:
	pass


func _on_landed(_impact_speed: float, _fall_height: float) -> void:
	pass

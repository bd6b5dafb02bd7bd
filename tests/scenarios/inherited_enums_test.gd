extends "res://tests/harness/scenario.gd"
## The body's inherited enums are read whatever number they hold, and whatever its script defines.


class Forwarding:
	extends GravityCharacterBody3D

	func _get(property: StringName) -> Variant:
		return movement_profile.get(property) if movement_profile else null


func sweep_only_floating_is_floating() -> Array:
	return combine([0, 1, 7, -1], [false, true])


func test_only_floating_is_floating(mode: int, scripted: bool) -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {script = Forwarding} if scripted else {})
	configure(body, {motion_mode = mode, platform_on_leave = mode})
	drive(Vector3.RIGHT)
	await tick(10)
	var is_floating := mode == CharacterBody3D.MOTION_MODE_FLOATING
	equal("on the floor", body.gravity_mover.is_on_floor(), not is_floating)
	at_least("speed", vel().x, 1.0)

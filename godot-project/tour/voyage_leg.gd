class_name VoyageLeg
extends Legs
## The tour's leg by ship: walks aboard, flies to the other planet and walks out.

## A quarter of a crate. They slide 2 cm on Jolt, and up to 8 cm on Godot Physics.
const MAX_SLIDE := 0.25


func run() -> void:
	var ship := _tour.part(^"Ferry")
	var planet := _tour.part(^"OuterOrbit/Planet")
	var dock := planet.get_node(^"Dock") as Node3D
	var seat := ship.get_node(^"Seat") as Node3D
	var seconds := await _tour.steer(seat, _player.is_ability_active.bind(&"sitting"))
	await _tour.wait(0.5)
	var stowed := _cargo_places(ship)

	var is_near := func() -> bool:
		return ship.global_position.distance_to(dock.global_position) < 12.0
	seconds += await _tour.steer(dock, is_near)
	await _tour.wait(6.0)
	var slid := 0.0
	for i: int in stowed.size():
		slid = maxf(slid, stowed[i].distance_to(_cargo_places(ship)[i]))

	await _tour.tap(KEY_SPACE)
	var is_ashore := func() -> bool: return _player.get_floor_collider() == planet
	seconds += await _tour.steer(ship.get_node(^"Ashore") as Node3D, is_ashore)
	_tour.report(
		is_finite(seconds) and slid < MAX_SLIDE,
		"aboard, across and ashore in %.1f s, and the crates slid %.3f m" % [seconds, slid]
	)
	await _tour.fetch()


func _cargo_places(ship: Node3D) -> PackedVector3Array:
	var places := PackedVector3Array()
	for crate: Node3D in _tour.part(^"Cargo").get_children():
		places.append(ship.to_local(crate.global_position))
	return places

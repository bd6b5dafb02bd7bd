extends "walking.gd"
## A tween runs once a drawn frame. After a slow frame, it makes the moves of up to 8 ticks at once.

const STALL := 7


func deck(is_synced: bool) -> Node3D:
	var slab: AnimatableBody3D = configure(AnimatableBody3D.new(), {sync_to_physics = is_synced})
	return box(Vector3.DOWN * 0.1, Vector3(3, 0.2, 3), slab)


## Moves the deck for ticks `from` to `to` of a trip, with a slow frame after tick `stall`.
func travel(slab: Node3D, velocity: Vector3, stall: int, from: int, to: int) -> void:
	for i in range(from, to):
		if i <= stall or i > stall + STALL:
			slab.position = Vector3.DOWN * 0.1 + velocity * i * dt
		await tick()


func sweep_the_rider_keeps_its_place() -> Array:
	var ways := [Vector3.UP * 6.0, Vector3.DOWN * 6.0, Vector3.RIGHT * 15.0]
	return combine(ways, [true, false], [0, 3, 40], [30, 60])


func test_the_rider_keeps_its_place(velocity: Vector3, synced: bool, stall: int, rate: int) -> void:
	await alone()
	Engine.physics_ticks_per_second = rate
	var slab := deck(synced)
	stand()
	await settle()
	var heard := record(body, ["left_floor"])
	await travel(slab, velocity, stall, 1, stall + 20)
	await tick(2)
	near("place", feet() - pos(slab), Vector3.UP * (0.1 + GAP), 0.01)
	equal("left the floor", heard.count("left_floor"), 0)


func sweep_a_jump_as_the_lift_catches_up_is_no_higher() -> Array:
	return combine([2.0, 6.0], [0, 1, 2])


func test_a_jump_as_the_lift_catches_up_is_no_higher(speed: float, late: int) -> void:
	var slab := deck(false)
	stand()
	await settle()
	var jump := 60 + STALL + 1 + late
	await travel(slab, Vector3.UP * speed, 60, 1, jump)
	body.request_jump()
	await travel(slab, Vector3.UP * speed, 60, jump, jump + 1)
	near("speed over the lift", vel().y - speed, sqrt(2.0 * 9.8 * 1.2), 0.6)

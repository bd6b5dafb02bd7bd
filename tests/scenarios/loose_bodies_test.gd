extends "walking.gd"
## Loose rigid bodies do not fling a character that they fall on, or that falls on them.

const HEIGHTS := [0.5, 1.0, 2.0, 4.0]
const OFFSETS := [0.0, 0.05, 0.1, 0.2, 0.35, 0.5, 0.7, 1.0]


## Builds a prop that lies on `at`, and `off` its middle. Returns the height of its top.
func prop(kind: String, at: Vector3, off: float, mass: float) -> float:
	var rigid: RigidBody3D = configure(RigidBody3D.new(), {mass = mass})
	match kind:
		"log":
			var lying := Transform3D(
				Basis(Vector3.RIGHT, PI / 2.0), at + Vector3(off * 0.3, 0.25, off * 0.8)
			)
			solid(cylinder_shape(0.25, 2.0), lying, rigid)
			return 0.5
		"plank", "centred plank":
			var pivot := at + Vector3.RIGHT * off * 1.9
			if at.y == 0.0:
				box(pivot + Vector3.UP * 0.25, Vector3(0.2, 0.5, 2))
			box(
				pivot + Vector3(0, 0.55, off * 0.1 * int(kind == "plank")),
				Vector3(4, 0.1, 0.6),
				rigid
			)
			return 0.6
	box(at + Vector3(off * 0.85, 0.5, 0), Vector3.ONE, rigid)
	return 1.0


func sweep_is_not_flung() -> Array:
	return combine(["log", "plank", "centred plank", "crate"], [3.0, 12.0, 300.0], [true, false])


## Even a perfect bounce off an endless mass gives only twice the speed of the fall.
func test_is_not_flung(kind: String, mass: float, prop_falls: bool) -> void:
	ground(400.0)
	var trials := []
	for pair: Array in combine(HEIGHTS, OFFSETS):
		var spot := Vector3(trials.size() % 8 * 30.0 - 100.0, 0, trials.size() / 8 * 30.0 - 40.0)
		var top := prop(
			kind, spot + Vector3.UP * (HEIGHT + pair[0]) * int(prop_falls), pair[1], mass
		)
		var who: Variant = stand(spot + Vector3.UP * (top + pair[0]) * int(not prop_falls))
		trials.append({who = who, at = pos(who), speed = sqrt(2.0 * 9.8 * pair[0])})
	var most := 0.0
	for i in 180:
		await tick()
		for trial: Dictionary in trials:
			var velocity: Vector3 = (pos(trial.who) - trial.at) / dt
			trial.at = pos(trial.who)
			# Falling is not being flung.
			velocity.y = maxf(velocity.y, 0.0)
			most = maxf(most, velocity.length() / trial.speed)
	at_most("share of the fall's speed", most, 2.0)

extends "crowd.gd"
## How the cost of one character changes with the number of characters and of zones, and with what
## it stands on and beside.

const CHARACTERS_TARGET := 1.3
const ZONES_TARGET := 1.2
const VARIANT_TARGET := 1.3
## Each scene, what it is compared with, and what is different in it.
const VARIANTS := {
	idle_wall = ["idle", "Standing beside a wall"],
	idle_flat = ["idle", "Standing, as a cylinder"],
	idle_by_hand = ["idle", "Standing, ticked by a script"],
	riding = ["sphere", "Walking on a planet that flies at 5 m/s"],
	riding_fast = ["sphere", "The same at 100 m/s"],
}


func test_many_characters() -> void:
	await alone()
	var few := trial.bind("sphere", Kind.OURS, 200)
	var many := trial.bind("sphere", Kind.OURS, 2000)
	await compare("2,000 characters against 200", few, many, CHARACTERS_TARGET)
	few = trial.bind("sphere", Kind.FLOOR, 200)
	many = trial.bind("sphere", Kind.FLOOR, 2000)
	await compare("The same for the floor", few, many)


func test_many_zones() -> void:
	await alone()
	var few := trial.bind("sphere", Kind.OURS, 200, 9)
	var many := trial.bind("sphere", Kind.OURS, 200, 999)
	await compare("1,000 zones against 10", few, many, ZONES_TARGET)


func sweep_variant() -> Array:
	return VARIANTS.keys().map(str)


func test_variant(scene: String) -> void:
	await alone()
	var base: String = VARIANTS[scene][0]
	var trials := [base, scene].map(func(it): return trial.bind(it, Kind.OURS, 200))
	await compare(
		"%s, against `%s`" % [VARIANTS[scene][1], base], trials[0], trials[1], VARIANT_TARGET
	)

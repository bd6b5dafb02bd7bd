extends "crowd.gd"
## How the cost of one character changes with the number of characters and of zones.

const CHARACTERS_TARGET := 1.3
const ZONES_TARGET := 1.2


func test_many_characters() -> void:
	await alone()
	var few := trial.bind("sphere", Kind.OURS, 200)
	var many := trial.bind("sphere", Kind.OURS, 2000)
	await _compare("2,000 characters against 200", few, many, CHARACTERS_TARGET)
	few = trial.bind("sphere", Kind.FLOOR, 200)
	many = trial.bind("sphere", Kind.FLOOR, 2000)
	await _compare("The same for the floor", few, many)


func test_many_zones() -> void:
	await alone()
	var few := trial.bind("sphere", Kind.OURS, 200, 9)
	var many := trial.bind("sphere", Kind.OURS, 200, 999)
	await _compare("1,000 zones against 10", few, many, ZONES_TARGET)


func _compare(label: String, few: Callable, many: Callable, target := INF) -> void:
	var got := await interleave([few, many])
	var ratio: float = got[1].usec / got[0].usec
	var verdict := "" if ratio <= target else ", over the target of %.1f×" % target
	if _failures.is_empty():
		figure(label, "%.2f× (%.2f against %.2f µs)%s" % [ratio, got[1].usec, got[0].usec, verdict])

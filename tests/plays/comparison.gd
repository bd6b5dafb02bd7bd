extends RefCounted
## Measures how far one run's trace is from the plain run's.

## A step between two samples that is longer than this, in metres, went through a portal.
const JUMP := 3.0

## The worst of each over the whole run. Distances are in metres, and angles in degrees.
var character_distance := 0.0
var prop_distance := 0.0
var angle := 0.0
## The times at which the run had a state that the plain run did not have.
var odd_states: Array[String] = []
## The time at which each of those three was worst.
var times := {character_distance = 0.0, prop_distance = 0.0, angle = 0.0}


## Each sample is compared with the plain run's samples that are within `slack` seconds of it.
func _init(trace: Array, plain: Array, slack: float, characters: int) -> void:
	var plain_dt: float = plain[1].time - plain[0].time
	for sample: Dictionary in trace:
		var first := clampi(floori((sample.time - slack) / plain_dt + 0.01), 0, plain.size() - 1)
		var near := plain.slice(
			first, maxi(ceili((sample.time + slack) / plain_dt - 0.01), first) + 1
		)
		if not near.any(func(it: Dictionary) -> bool: return it.state == sample.state):
			odd_states.append("%s at %.2f s" % [sample.state, sample.time])
		for key: String in ["up", "facing"]:
			var ways := near.map(func(it: Dictionary) -> Vector3: return it[key])
			_note(&"angle", rad_to_deg(_distance_to_path(sample[key], ways)), sample.time)
		for i: int in sample.places.size():
			var path := near.map(func(it: Dictionary) -> Vector3: return it.places[i])
			var figure := &"character_distance" if i < characters else &"prop_distance"
			_note(figure, _distance_to_path(sample.places[i], path), sample.time)


func _note(figure: StringName, value: float, time: float) -> void:
	if not value <= get(figure):
		set(figure, value)
		times[figure] = time


## A path does not run across a portal's jump. It runs on for one more step at either side.
static func _distance_to_path(point: Vector3, path: Array) -> float:
	var least := point.distance_to(path[0])
	for i in range(1, path.size()):
		var segments := [[path[i - 1], path[i]]]
		if path[i - 1].distance_to(path[i]) > JUMP:
			segments = [
				[path[i - 1], 2.0 * path[i - 1] - path[maxi(i - 2, 0)]],
				[path[i], 2.0 * path[i] - path[mini(i + 1, path.size() - 1)]],
			]
		for ends: Array in segments:
			var nearest := Geometry3D.get_closest_point_to_segment(point, ends[0], ends[1])
			least = minf(least, point.distance_to(nearest))
	return least

extends Node
## The first layer of the fixture: what a test asserts, and the signals it listens to.

const Recorder := preload("recorder.gd")
## A check that fails on every tick of a loop is told this many times.
const MAX_FAILURES_TOLD := 6

var _check_count := 0
var _failures := PackedStringArray()
var _figures := {}


## Every check returns whether it held, and the test goes on either way.
func expect(label: String, holds: bool) -> bool:
	return _judge(holds, label, holds, "true")


func equal(label: String, got: Variant, wanted: Variant) -> bool:
	return _judge(_same(got, wanted), label, got, _show(wanted))


## For numbers, vectors (by distance), rotations (in radians) and transforms (the worse of both).
func near(label: String, got: Variant, wanted: Variant, tolerance: float) -> bool:
	var off := _difference(got, wanted)
	if off <= tolerance:
		return _judge(true, label, got, "")
	return _judge(false, label, got, "%s ± %s (off by %s)" % [wanted, tolerance, _show(off)])


func at_most(label: String, got: float, limit: float) -> bool:
	return _judge(got <= limit, label, got, "at most " + _show(limit))


func at_least(label: String, got: float, limit: float) -> bool:
	return _judge(got >= limit, label, got, "at least " + _show(limit))


func between(label: String, got: float, low: float, high: float) -> bool:
	return _judge(got >= low and got <= high, label, got, "%s to %s" % [_show(low), _show(high)])


func fail(reason: String) -> void:
	_check_count += 1
	if _failures.size() < MAX_FAILURES_TOLD:
		_failures.append(reason + _caller())


## A figure to show with the result. It is not a check.
func note(label: String, value: Variant) -> void:
	_figures[label] = value


## Records the named signals of `source`, or all that its class and script add to Godot's.
func record(source: Object, signals: Array = []) -> Recorder:
	var recorder := Recorder.new()
	add_child(recorder)
	recorder.listen(source, signals)
	return recorder


func _judge(holds: bool, label: String, got: Variant, wanted: String) -> bool:
	if holds:
		_check_count += 1
		_figures[label] = got
	else:
		fail("%s: got %s, wanted %s" % [label, _show(got), wanted])
	return holds


func _caller() -> String:
	for call: Dictionary in get_stack():
		if not call.source.begins_with("res://tests/harness/"):
			return " (%s:%d)" % [call.source.get_file(), call.line]
	return ""


static func _same(a: Variant, b: Variant) -> bool:
	if a is Array and b is Array:
		return a.size() == b.size() and range(a.size()).all(func(i): return _same(a[i], b[i]))
	for kin: Array in [[TYPE_INT, TYPE_FLOAT], [TYPE_STRING, TYPE_STRING_NAME], [0, TYPE_OBJECT]]:
		if typeof(a) in kin and typeof(b) in kin:
			return a == b
	return typeof(a) == typeof(b) and a == b


static func _difference(a: Variant, b: Variant) -> float:
	if (a is float or a is int) and (b is float or b is int):
		return absf(a - b)
	if typeof(a) != typeof(b):
		return NAN
	if a is Transform3D:
		var apart: float = a.origin.distance_to(b.origin)
		return maxf(apart, _difference(a.basis, b.basis)) if a.is_finite() else NAN
	if a is Basis or a is Quaternion:
		var turn := Quaternion(Basis(a).orthonormalized().transposed() * Basis(b).orthonormalized())
		return 2.0 * atan2(Vector3(turn.x, turn.y, turn.z).length(), absf(turn.w))
	return a.distance_to(b)


static func _show(value: Variant) -> String:
	if value is float:
		return String.num(value, 6)
	if value is String or value is StringName:
		return '"%s"' % value
	return str(value).left(200)

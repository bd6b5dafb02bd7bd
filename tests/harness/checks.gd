extends Node
## The first layer of the fixture: what a test asserts, and the signals it listens to.

const Recorder := preload("recorder.gd")
## A check that fails on every tick of a loop is reported this many times.
const MAX_REPORTED_FAILURES := 6
## Ends the label of a known failure in the report.
const KNOWN_SUFFIX := " (known failure)"

var _check_count := 0
var _failures := PackedStringArray()
var _figures := {}
## This case's entry in its file's KNOWN_FAILURES: the figure of each check that is known to fail.
var _known_failures := {}


## Every check returns whether it held, and the test goes on either way.
func expect(label: String, holds: bool) -> bool:
	return _record_check(holds, label, holds, "true")


func equal(label: String, got: Variant, wanted: Variant) -> bool:
	return _record_check(_same(got, wanted), label, got, _show(wanted))


## For numbers, vectors (by distance), rotations (in radians) and transforms (the worse of both).
func near(label: String, got: Variant, wanted: Variant, tolerance: float) -> bool:
	var error := _difference(got, wanted)
	if error <= tolerance:
		return _record_check(true, label, got, "")
	return _record_check(
		false, label, got, "%s ± %s (off by %s)" % [wanted, tolerance, _show(error)]
	)


func at_most(label: String, got: float, limit: float) -> bool:
	if label in _known_failures:
		return _check_known_failure(label, got, got <= limit, got <= _known_failures[label])
	return _record_check(got <= limit, label, got, "at most " + _show(limit))


func at_least(label: String, got: float, limit: float) -> bool:
	if label in _known_failures:
		return _check_known_failure(label, got, got >= limit, got >= _known_failures[label])
	return _record_check(got >= limit, label, got, "at least " + _show(limit))


func between(label: String, got: float, low: float, high: float) -> bool:
	return _record_check(
		got >= low and got <= high, label, got, "%s to %s" % [_show(low), _show(high)]
	)


func fail(reason: String) -> void:
	_check_count += 1
	if _failures.size() < MAX_REPORTED_FAILURES:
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


func _record_check(holds: bool, label: String, got: Variant, wanted: String) -> bool:
	if holds:
		_check_count += 1
		_figures[label] = got
	else:
		fail("%s: got %s, wanted %s" % [label, _show(got), wanted])
	return holds


## A known failure has to go on failing, and by no more than its listed figure.
func _check_known_failure(label: String, got: float, holds: bool, is_no_worse: bool) -> bool:
	var wanted := "no worse than the known failure of " + _show(_known_failures[label])
	if holds:
		wanted = "it to fail. It passes now: remove it from KNOWN_FAILURES"
	_record_check(is_no_worse and not holds, label + KNOWN_SUFFIX, got, wanted)
	return holds


func _caller() -> String:
	for call: Dictionary in get_stack():
		if not call.source.begins_with("res://tests/harness/"):
			return " (%s:%d)" % [call.source.get_file(), call.line]
	return ""


static func _same(a: Variant, b: Variant) -> bool:
	if a is Array and b is Array:
		return a.size() == b.size() and range(a.size()).all(func(i): return _same(a[i], b[i]))
	for comparable: Array in [
		[TYPE_INT, TYPE_FLOAT], [TYPE_STRING, TYPE_STRING_NAME], [0, TYPE_OBJECT]
	]:
		if typeof(a) in comparable and typeof(b) in comparable:
			return a == b
	return typeof(a) == typeof(b) and a == b


static func _difference(a: Variant, b: Variant) -> float:
	if (a is float or a is int) and (b is float or b is int):
		return absf(a - b)
	if typeof(a) != typeof(b):
		return NAN
	if a is Transform3D:
		var distance: float = a.origin.distance_to(b.origin)
		return maxf(distance, _difference(a.basis, b.basis)) if a.is_finite() else NAN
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

extends RefCounted
## The keys of one clip's controls, and the smooth curves through them.

## The controls that have no side, each with what mirrors it.
const MIDDLE: Dictionary[String, Vector3] = {
	"hips": Vector3(-1, 1, 1),
	"origin": Vector3(-1, 1, 1),
	"pelvis": Vector3(1, -1, -1),
	"spine": Vector3(1, -1, -1),
	"look": Vector3(1, -1, -1),
}
## The controls that are places which a hand or a foot can hold on to.
const PLACES: Array[String] = ["hand_l", "hand_r", "foot_l", "foot_r"]
## The value of a key that stays where the one before it is, while the body travels on.
const HOLD := Vector3.INF

var title := ""
var length := 0.0
var loops := false
## Whether the second half is the mirror image of the first.
var alternates := false
var is_mirrored := false
## The velocity of the body that the clip is made for.
var travel := Vector3.ZERO
## The value of each control that has no key.
var base: Dictionary[String, Vector3] = {}

## Each control's keys, in the order of time. A key is its value, and its time in `w`.
var _keys: Dictionary[String, PackedVector4Array] = {}


func add_key(control: String, time: float, value: Vector3) -> void:
	var keys: PackedVector4Array = _keys.get(control, PackedVector4Array())
	if keys.is_empty() and time > 0.0 and not loops:
		keys.append(_key(base[control], 0.0))
	if not keys.is_empty() and is_equal_approx(keys[-1].w, time):
		keys.remove_at(keys.size() - 1)
	keys.append(_key(_value(keys[-1]) if value == HOLD else value + _drift(control) * time, time))
	_keys[control] = keys


func controls_at(time: float) -> Dictionary[String, Vector3]:
	var controls: Dictionary[String, Vector3] = {}
	for control: String in base:
		var source := _twin(control) if is_mirrored else control
		controls[control] = (
			_sample(source, time) * (_mirror(control) if is_mirrored else Vector3.ONE)
		)
	var origin := controls["origin"]
	controls["hips"] -= origin
	for control: String in PLACES:
		controls[control] -= origin
	return controls


func _sample(control: String, time: float) -> Vector3:
	if alternates and control.ends_with("_r") and _keys.has(_twin(control)):
		return _sample(_twin(control), fposmod(time + length / 2.0, length))
	if not _keys.has(control):
		return base[control]
	var keys := _laid_out(control)
	var next := 0
	while next < keys.size() and keys[next].w <= time:
		next += 1
	if next == 0 or next == keys.size():
		return _value(keys[maxi(next - 1, 0)]) - _drift(control) * time
	var from := _value(keys[next - 1])
	var to := _value(keys[next])
	var span := keys[next].w - keys[next - 1].w
	var share := (time - keys[next - 1].w) / span
	if control == "origin":
		return from.lerp(to, share)
	var leaving := from + _slope(keys, next - 1) * span / 3.0
	var arriving := to - _slope(keys, next) * span / 3.0
	return from.bezier_interpolate(leaving, arriving, to, share) - _drift(control) * time


## Returns a control's keys, and for a loop those of the cycles before and after it too.
func _laid_out(control: String) -> PackedVector4Array:
	if not loops:
		return _keys[control]
	var cycle := _keys[control].duplicate()
	if alternates and MIDDLE.has(control):
		for key: Vector4 in _keys[control]:
			cycle.append(_key(_value(key) * _mirror(control), key.w + length / 2.0))
	var keys := PackedVector4Array()
	for lap: int in range(-2, 3):
		for key: Vector4 in cycle:
			keys.append(key + _key(_drift(control), 1.0) * length * lap)
	return keys


## A curve is level at a key that is a peak or is held, so it never overshoots. A clip that plays
## once starts at speed and comes to rest.
func _slope(keys: PackedVector4Array, index: int) -> Vector3:
	if index == keys.size() - 1:
		return Vector3.ZERO
	var ahead := keys[index + 1] - keys[index]
	var behind := keys[index] - keys[index - 1] if index > 0 else ahead
	var slope := Vector3.ZERO
	for axis: int in 3:
		var before := behind[axis] / behind.w
		var after := ahead[axis] / ahead.w
		if before * after > 0.0:
			var mean := (before * ahead.w + after * behind.w) / (ahead.w + behind.w)
			slope[axis] = signf(mean) * minf(absf(mean), 3.0 * minf(absf(before), absf(after)))
	return slope


## The keys of a place are kept in the level's space, so that one which is held does not slide.
func _drift(control: String) -> Vector3:
	if control not in PLACES:
		return Vector3.ZERO
	return travel * (Vector3(-1, 1, 1) if control.ends_with("_r") else Vector3.ONE)


func _twin(control: String) -> String:
	if MIDDLE.has(control):
		return control
	return control.left(-1) + ("r" if control.ends_with("l") else "l")


func _mirror(control: String) -> Vector3:
	return MIDDLE.get(control, Vector3.ONE)


func _key(value: Vector3, time: float) -> Vector4:
	return Vector4(value.x, value.y, value.z, time)


func _value(key: Vector4) -> Vector3:
	return Vector3(key.x, key.y, key.z)

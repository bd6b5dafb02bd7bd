extends RefCounted
## Bakes the clips into the text of an AnimationLibrary, with as few keys as keep their shape.

const Clip := preload("clip.gd")
const Poser := preload("poser.gd")
const Rig := preload("rig.gd")
const Text := preload("text.gd")

## The poses that are tried as keys, in each second. A sprinter's foot is down for 0.09 s.
const SAMPLE_RATE := 100.0
## How far a track may stray from its curve, in radians. It is less in a limb that must not slide.
const TOLERANCE := 0.02
const HOLD_TOLERANCE := 0.008
## The same for the hips' place, in shares of their height.
const HIPS_TOLERANCE := 0.003
## A track that moves little keeps to this share of its range, so that a breath is still a curve.
const RANGE_SHARE := 0.06
## The rounding of the file's numbers is about this large.
const LEAST_TOLERANCE := 0.0008

var _rig := Rig.new()


func write(clips: Array[Clip]) -> String:
	var text := '[gd_resource type="AnimationLibrary" format=3]\n'
	var entries := PackedStringArray()
	for clip: Clip in clips:
		text += '\n[sub_resource type="Animation" id="%s"]\n' % clip.title
		text += 'resource_name = "%s"\nlength = %s\n' % [clip.title, clip.length]
		text += ("loop_mode = 1\n" if clip.loops else "") + _tracks(clip)
		entries.append('&"%s": SubResource("%s")' % [clip.title, clip.title])
	entries.sort()
	return text + "\n[resource]\n_data = {\n%s\n}\n" % ",\n".join(entries)


func _tracks(clip: Clip) -> String:
	var steps := ceili(clip.length * SAMPLE_RATE)
	var places: Array[Vector4] = []
	var poses: Array[Array] = []
	for step: int in steps + 1:
		var controls := clip.controls_at(clip.length * step / steps)
		var hips := controls["hips"] / Rig.place("Hips").y
		places.append(Vector4(hips.x, hips.y, hips.z, 0))
		poses.append(_rig.local_rotations(Poser.new(controls).turns))
	var tracks := [["position_3d", "Hips", _keys(clip, places, HIPS_TOLERANCE, 3)]]
	for bone: int in _rig.names.size():
		var title := _rig.names[bone]
		if title not in Rig.UNKEYED:
			var is_leg := title == "Hips" or title.ends_with("Leg")
			var is_arm := title in ["Spine", "Chest"] or title.ends_with("Arm")
			var holds := is_leg or (is_arm and clip.base["grip_l"].x > 0.0)
			# A quaternion changes by half of the angle that it turns.
			var tolerance := (HOLD_TOLERANCE if holds else TOLERANCE) / 2.0
			tracks.append(
				["rotation_3d", title, _keys(clip, _rotations(poses, bone), tolerance, 4)]
			)
	var text := ""
	for index: int in tracks.size():
		text += 'tracks/%d/type = "%s"\n' % [index, tracks[index][0]]
		text += 'tracks/%d/path = NodePath("%%GeneralSkeleton:%s")\n' % [index, tracks[index][1]]
		text += "tracks/%d/keys = PackedFloat32Array(%s)\n" % [index, tracks[index][2]]
	return text


## Returns one bone's rotations, each with the sign that is nearer to the one before it.
func _rotations(poses: Array[Array], bone: int) -> Array[Vector4]:
	var values: Array[Vector4] = []
	for pose: Array[Quaternion] in poses:
		var value := Vector4(pose[bone].x, pose[bone].y, pose[bone].z, pose[bone].w)
		values.append(-value if not values.is_empty() and value.dot(values[-1]) < 0.0 else value)
	return values


func _keys(clip: Clip, values: Array[Vector4], tolerance: float, width: int) -> String:
	var extent := 0.0
	for value: Vector4 in values:
		extent = maxf(extent, value.distance_to(values[0]))
	var last := values.size() - 1
	var kept: Array[int] = [0]
	if extent > LEAST_TOLERANCE:
		var limit := clampf(extent * RANGE_SHARE, LEAST_TOLERANCE / 2.0, tolerance)
		while kept[-1] < last:
			var next := kept[-1] + 1
			while next < last and _fits(values, kept[-1], next + 1, limit, width == 4):
				next += 1
			kept.append(next)
		if clip.loops:
			kept.pop_back()
	var numbers := []
	for step: int in kept:
		var value := values[step]
		numbers += (
			[clip.length * step / last, 1] + [value.x, value.y, value.z, value.w].slice(0, width)
		)
	return Text.numbers(numbers)


## Returns whether a straight line between two of the values stays near all that are between them.
func _fits(values: Array[Vector4], from: int, to: int, limit: float, is_rotation: bool) -> bool:
	for step: int in range(from + 1, to):
		var guess := values[from].lerp(values[to], float(step - from) / (to - from))
		if values[step].distance_to(guess.normalized() if is_rotation else guess) > limit:
			return false
	return true

extends RefCounted
## The figure's bones: the names, parents and rest rotations of Godot's humanoid, at our own places.
##
## Every place is in the skeleton's space, where +X is the figure's left and +Z is its front.

## The head of each bone in the T-pose. Each bone on the left has a twin on the right.
const PLACES: Dictionary[String, Vector3] = {
	"Root": Vector3.ZERO,
	"Hips": Vector3(0, 0.8, 0),
	"Spine": Vector3(0, 0.88, 0),
	"Chest": Vector3(0, 0.98, 0),
	"UpperChest": Vector3(0, 1.09, 0),
	"Neck": Vector3(0, 1.24, 0),
	"Head": Vector3(0, 1.3, 0),
	"LeftShoulder": Vector3(0.07, 1.18, 0),
	"LeftUpperArm": Vector3(0.25, 1.18, 0),
	"LeftLowerArm": Vector3(0.51, 1.18, 0),
	"LeftHand": Vector3(0.75, 1.18, 0),
	"LeftUpperLeg": Vector3(0.11, 0.77, 0),
	"LeftLowerLeg": Vector3(0.11, 0.435, 0),
	"LeftFoot": Vector3(0.11, 0.1, 0),
	"LeftToes": Vector3(0.11, 0.03, 0.11),
}
## No clip has a track for these.
const UNKEYED: Array[String] = ["Root"]
const MIRROR := Vector3(-1, 1, 1)

var names: Array[String] = []
var parents: Array[int] = []
## Each bone's rest in the skeleton's space.
var rests: Array[Transform3D] = []


func _init() -> void:
	var profile := SkeletonProfileHumanoid.new()
	for index: int in profile.bone_size:
		var bone := String(profile.get_bone_name(index))
		if not PLACES.has(bone.replace("Right", "Left")):
			continue
		var parent := names.find(String(profile.get_bone_parent(index)))
		var above := rests[parent].basis if parent >= 0 else Basis.IDENTITY
		names.append(bone)
		parents.append(parent)
		rests.append(Transform3D(above * profile.get_reference_pose(index).basis, place(bone)))


static func place(bone: String) -> Vector3:
	var left := bone.replace("Right", "Left")
	return PLACES[left] if left == bone else PLACES[left] * MIRROR


func local_rest(bone: int) -> Transform3D:
	return rests[parents[bone]].affine_inverse() * rests[bone] if bone > 0 else rests[bone]


## Returns each bone's pose in its parent. `turns` has how far each bone is turned from its rest, in
## the skeleton's space. A bone that is left out turns with its parent.
func local_rotations(turns: Dictionary[String, Quaternion]) -> Array[Quaternion]:
	var rotations: Array[Quaternion] = []
	var globals: Array[Quaternion] = []
	for bone: int in names.size():
		var above := globals[parents[bone]] if bone > 0 else Quaternion.IDENTITY
		if turns.has(names[bone]):
			globals.append(turns[names[bone]] * rests[bone].basis.get_rotation_quaternion())
		else:
			globals.append(above * local_rest(bone).basis.get_rotation_quaternion())
		rotations.append((above.inverse() * globals[bone]).normalized())
	return rotations

extends RefCounted
## Writes the text of the figure's scene: its skeleton, its skin, and the nodes to hang things on.

const Poser := preload("poser.gd")
const Rig := preload("rig.gd")
const Text := preload("text.gd")

## The skeleton faces +Z, as Godot's humanoid does, and the figure faces -Z.
const ABOUT_FACE := Transform3D(Vector3.LEFT, Vector3.UP, Vector3.FORWARD, Vector3.ZERO)
## The axes of a boot's node. Its Y runs from the toe to the heel.
const BOOT := Basis(Vector3.RIGHT, Vector3.BACK, Vector3(0, -0.82, 0))
## The nodes that follow bones, each with its bone and its place in the figure's T-pose. Games hang
## things on them, so their paths, axes and places must stay as they are. An elbow is 0.23 m from
## the middle of its glove. A node on the left has a twin on the right.
const JOINTS: Dictionary[String, Array] = {
	"Hips": ["Hips", Vector3(0, 0.74, 0)],
	"Hips/Chest": ["UpperChest", Vector3(0, 0.8, 0)],
	"Hips/Chest/Torso": ["UpperChest", Vector3(0, 1.02, 0)],
	"Hips/Chest/Pack": ["UpperChest", Vector3(0, 1.04, 0.21)],
	"Hips/Chest/Head": ["Head", Vector3(0, 1.28, 0)],
	"Hips/Chest/Head/Helmet": ["Head", Vector3(0, 1.5, 0)],
	"Hips/Chest/LeftArm": ["LeftUpperArm", Vector3(-0.25, 1.18, 0)],
	"Hips/Chest/LeftArm/Elbow": ["LeftLowerArm", Vector3(-0.58, 1.18, 0)],
	"Hips/Chest/LeftArm/Elbow/Glove": ["LeftHand", Vector3(-0.81, 1.18, 0)],
	"Hips/LeftLeg": ["LeftUpperLeg", Vector3(-0.115, 0.72, 0)],
	"Hips/LeftLeg/Knee": ["LeftLowerLeg", Vector3(-0.115, 0.39, 0)],
	"Hips/LeftLeg/Knee/Boot": ["LeftFoot", Vector3(-0.115, 0.09, -0.04)],
}
## The player does not apply RESET on saving. That would round the bones' poses anew, and so change
## the scene, and every scene that has the figure's children editable.
const TEMPLATE := """[gd_scene format=3]

[ext_resource type="AnimationLibrary" path="{folder}/figure_animations.tres" id="1_animations"]
[ext_resource type="ArrayMesh" path="{folder}/figure_mesh.tres" id="2_mesh"]
[ext_resource type="Script" path="{folder}/figure_joints.gd" id="3_joints"]

[sub_resource type="Skin" id="Skin_1"]
{binds}
[node name="Figure" type="Node3D"]
{joints}
[node name="AnimationPlayer" type="AnimationPlayer" parent="."]
reset_on_save = false
libraries = {
&"": ExtResource("1_animations")
}

[node name="GeneralSkeleton" type="Skeleton3D" parent="."]
unique_name_in_owner = true
transform = {about_face}
motion_scale = {height}
{bones}
[node name="Astronaut" type="MeshInstance3D" parent="GeneralSkeleton"]
mesh = ExtResource("2_mesh")
skin = SubResource("Skin_1")
skeleton = NodePath("..")

[node name="Joints" type="Node" parent="."]
script = ExtResource("3_joints")
paths = Array[NodePath]([{paths}])
bones = PackedStringArray({followed})
offsets = Array[Transform3D]([{offsets}])

[node name="Feet" type="GravityFeet3D" parent="GeneralSkeleton"]
"""

var _rig := Rig.new()
## Each bone's pose as the scene is saved, in its parent and in the figure.
var _locals: Array[Transform3D] = []
var _poses: Array[Transform3D] = []


func _init(controls: Dictionary[String, Vector3]) -> void:
	var rotations := _rig.local_rotations(Poser.new(controls).turns)
	for bone: int in _rig.names.size():
		var place := (
			controls["hips"] if _rig.names[bone] == "Hips" else _rig.local_rest(bone).origin
		)
		_locals.append(Transform3D(Basis(rotations[bone]), place))
		_poses.append((_poses[_rig.parents[bone]] if bone > 0 else ABOUT_FACE) * _locals[bone])


func write(folder: String) -> String:
	var parts := _joints()
	parts.merge({folder = folder, binds = _binds(), bones = _bones()})
	parts.merge({about_face = Text.transform(ABOUT_FACE), height = "%.1f" % Rig.place("Hips").y})
	return TEMPLATE.format(parts)


func _binds() -> String:
	var text := "bind_count = %d\n" % _rig.names.size()
	for bone: int in _rig.names.size():
		text += 'bind/%d/name = &"%s"\nbind/%d/bone = -1\n' % [bone, _rig.names[bone], bone]
		text += "bind/%d/pose = %s\n" % [bone, Text.transform(_rig.rests[bone].affine_inverse())]
	return text


func _bones() -> String:
	var text := ""
	for bone: int in _rig.names.size():
		var turn := _locals[bone].basis.get_rotation_quaternion()
		var fields := {
			name = '"%s"' % _rig.names[bone],
			parent = _rig.parents[bone],
			rest = Text.transform(_rig.local_rest(bone)),
			enabled = true,
			position = Text.vector(_locals[bone].origin),
			rotation = "Quaternion(%s)" % Text.numbers([turn.x, turn.y, turn.z, turn.w]),
			scale = Text.vector(Vector3.ONE),
		}
		for field: String in fields:
			text += "bones/%d/%s = %s\n" % [bone, field, fields[field]]
	return text


func _joints() -> Dictionary:
	var paths := JOINTS.keys()
	for path: String in JOINTS:
		if "Left" in path:
			paths.append(path.replace("Left", "Right"))
	var places: Dictionary[String, Transform3D] = {"": Transform3D.IDENTITY}
	var nodes := ""
	var lists := {paths = [], followed = [], offsets = []}
	for path: String in paths:
		var title: String = JOINTS[path.replace("Right", "Left")][0]
		var bone := _rig.names.find(title.replace("Left", "Right") if "Right" in path else title)
		var offset := (ABOUT_FACE * _rig.rests[bone]).affine_inverse() * _rest_of(path)
		var parent := path.get_base_dir()
		places[path] = _poses[bone] * offset
		nodes += '\n[node name="%s" type="Node3D" ' % path.get_file()
		nodes += 'parent="%s"]\n' % (parent if parent else ".")
		nodes += "transform = %s\n" % Text.transform(places[parent].affine_inverse() * places[path])
		lists.paths.append('NodePath("../%s")' % path)
		lists.followed.append('"%s"' % _rig.names[bone])
		lists.offsets.append(Text.transform(offset))
	var parts := {joints = nodes}
	for list: String in lists:
		parts[list] = ", ".join(lists[list])
	return parts


## Returns where a joint's node is in the figure's T-pose. An arm runs down its node's -Y.
func _rest_of(path: String) -> Transform3D:
	var side := -1.0 if "Right" in path else 1.0
	var place: Vector3 = JOINTS[path.replace("Right", "Left")][1]
	var axes := Basis(Vector3.FORWARD, side * PI / 2.0) if "Arm" in path else Basis.IDENTITY
	if path.ends_with("Torso"):
		axes = Basis.from_scale(Vector3(1, 1, 0.85))
	return Transform3D(BOOT if path.ends_with("Boot") else axes, place * Vector3(side, 1, 1))

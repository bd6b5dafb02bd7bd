@tool
extends Node
## Keeps the figure's joint nodes, such as Hips/Chest/Head, on their bones, so that a hat or a sword
## can be a child of one.
##
## A joint moves only while something hangs on it or below it. With nothing hung, no code runs.

## The first Godot that draws a node without physics interpolation at its parent's smoothed place.
const SMOOTHS_BY_PARENT := 0x040500

## The joints, each after its parent. The next two lists are in the same order.
@export_storage var paths: Array[NodePath] = []
@export_storage var bones := PackedStringArray()
## Where each joint is in its bone's space.
@export_storage var offsets: Array[Transform3D] = []

var _joints: Array[Node3D] = []
## The joints that move, by their index, each with the transform that its scene gave it.
var _moving: Dictionary[int, Transform3D] = {}

@onready var _skeleton := get_node_or_null(^"../GeneralSkeleton") as Skeleton3D


func _ready() -> void:
	if not _skeleton or _joints:
		return
	for path: NodePath in paths:
		var joint := get_node_or_null(path) as Node3D
		_joints.append(joint)
		if joint:
			joint.child_order_changed.connect(_choose_joints)
	_choose_joints()


func _enter_tree() -> void:
	if is_node_ready():
		_choose_joints.call_deferred()


func _notification(what: int) -> void:
	# A scene would otherwise be saved with the joints where the last pose left them.
	if what == NOTIFICATION_EDITOR_PRE_SAVE:
		_put_back()
	elif what == NOTIFICATION_EDITOR_POST_SAVE:
		_choose_joints()


func _choose_joints() -> void:
	if not is_inside_tree() or not is_instance_valid(_skeleton):
		return
	_put_back()
	for index: int in _joints.size():
		if is_instance_valid(_joints[index]) and _is_in_use(_joints[index]):
			_moving[index] = _joints[index].transform
	if _moving.is_empty():
		return
	_skeleton.skeleton_updated.connect(_follow)
	_follow()
	# Bones move in each drawn frame, so smoothing a joint between ticks would leave it behind.
	if not Engine.is_editor_hint() and Engine.get_version_info().hex >= SMOOTHS_BY_PARENT:
		_joints[_moving.keys()[0]].physics_interpolation_mode = PHYSICS_INTERPOLATION_MODE_OFF


func _is_in_use(joint: Node) -> bool:
	for child: Node in joint.get_children(true):
		if child is not Node3D or child not in _joints or _is_in_use(child):
			return true
	return false


func _put_back() -> void:
	for index: int in _moving:
		if is_instance_valid(_joints[index]):
			_joints[index].transform = _moving[index]
	if _moving and is_instance_valid(_skeleton):
		_skeleton.skeleton_updated.disconnect(_follow)
	_moving.clear()


## The skeleton calls this while its bones have the pose that its modifiers gave them.
func _follow() -> void:
	var places: Dictionary[Node, Transform3D] = {}
	for index: int in _moving:
		var joint := _joints[index]
		var pose := _skeleton.get_bone_global_pose(_skeleton.find_bone(bones[index]))
		places[joint] = _skeleton.transform * pose * offsets[index]
		var above: Transform3D = places.get(joint.get_parent(), Transform3D.IDENTITY)
		# A bone that is scaled to nothing, to hide it, has no space to be placed in.
		if above.basis.determinant() != 0.0:
			joint.transform = above.affine_inverse() * places[joint]

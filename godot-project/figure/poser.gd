extends RefCounted
## Turns the controls of one pose into the rotations of the bones.
##
## `clips/README.md` says what each control is. A limb is always solved as the left one, and the
## right one is its mirror image. A "turn" is a bone's rotation away from the T-pose.

const Rig := preload("rig.gd")

## The points that a boot rolls over, from the ground below its ankle.
const BALL := Vector3(0, 0.03, 0.11)
const HEEL := Vector3(0, 0, -0.08)
## Toes bend no further than this, in degrees.
const MAX_TOE_BEND := 60.0
## A limb stops this share short of straight, where its middle joint would snap.
const SLACK := 0.002
## The forearm takes this share of a hand's twist, so that a bare wrist does not pinch.
const FOREARM_TWIST := 0.4
## How far the shoulder lifts under an arm that points straight up, in degrees.
const SHRUG := 24.0

var turns: Dictionary[String, Quaternion] = {}

var _controls: Dictionary[String, Vector3]
var _side := ""


func _init(controls: Dictionary[String, Vector3]) -> void:
	_controls = controls
	var pelvis := _lean(controls["pelvis"])
	turns["Hips"] = pelvis
	turns["Spine"] = pelvis * _lean(controls["spine"] / 2.0)
	var chest := pelvis * _lean(controls["spine"])
	turns["Chest"] = chest
	turns["Head"] = _lean(controls["look"])
	turns["Neck"] = chest.slerp(turns["Head"], 0.45)
	var hips := controls["hips"]
	var waist := hips + pelvis * _span("Hips", "Spine") + turns["Spine"] * _span("Spine", "Chest")
	for side: String in ["Left", "Right"]:
		_side = side
		var flip := Vector3.ONE if side == "Left" else Rig.MIRROR
		_arm(waist * flip, _sided(chest))
		_leg(hips * flip, _sided(pelvis))


func _arm(waist: Vector3, chest: Quaternion) -> void:
	var angles := _control("arm")
	var upper := chest * _about_x(-angles.x) * _about_z(angles.y) * _about_y(-angles.z)
	upper *= _about_z(-90.0)
	var root := waist + chest * _span("Chest", "LeftShoulder")
	var collar := _span("LeftShoulder", "LeftUpperArm")
	var grip := _control("grip").x
	var to_hand := (_control("hand") - root - chest * collar).normalized()
	var way := chest.inverse() * (upper * Vector3.RIGHT).lerp(to_hand, grip)
	var lift := SHRUG * smoothstep(-0.3, 1.0, way.y) - 3.0 + _control("shrug").x
	var shoulder := chest * _about_y(-10.0 * way.z - _control("shrug").y) * _about_z(lift)
	var wrist := _control("wrist")
	var bend := _control("elbow").x
	var hand := _about_x(wrist.y) * _about_z(-wrist.x)
	if grip > 0.0:
		var reach := _control("hand") - root - shoulder * collar
		var hinge := reach.cross(_control("elbow_to")).normalized()
		var bent := _bend(reach.length(), "LeftUpperArm", "LeftLowerArm", "LeftHand")
		var along := reach.normalized().rotated(hinge, deg_to_rad(bent.x))
		var held := Basis(along, hinge, along.cross(hinge)).get_rotation_quaternion()
		var palm := _control("palm")
		var flat := _about_y(-palm.y) * _about_x(-palm.x) * _about_z(-palm.z) * _about_y(-90.0)
		hand = hand.slerp((held * _about_y(-bent.y)).inverse() * flat, grip)
		upper = upper.slerp(held, grip)
		bend = lerpf(bend, bent.y, grip)
	var lower := upper * _about_y(-bend)
	var twist := wrapf(2.0 * atan2(hand.x, hand.w), -PI, PI)
	_set_turn("Shoulder", shoulder)
	_set_turn("UpperArm", upper)
	_set_turn("LowerArm", lower * Quaternion(Vector3.RIGHT, twist * FOREARM_TWIST))
	_set_turn("Hand", lower * hand)


func _leg(hips: Vector3, pelvis: Quaternion) -> void:
	var angles := _control("leg")
	var upper := pelvis * _about_x(-angles.x) * _about_z(angles.y) * _about_y(angles.z)
	var bend := _control("knee").x
	var foot := _about_x(_control("ankle").x)
	var plant := _control("plant").x
	var heel := _control("heel")
	if plant > 0.0:
		var heading := _about_y(heel.y)
		var sole := heading * _about_x(heel.x)
		var pivot := BALL if heel.x > 0.0 else HEEL
		var ankle := Vector3.UP * Rig.place("LeftFoot").y
		var target := _control("foot") + heading * pivot + sole * (ankle - pivot)
		var reach := target - hips - pelvis * _span("Hips", "LeftUpperLeg")
		var hinge := (_about_y(heel.y + heel.z) * Vector3.RIGHT).slide(reach.normalized())
		hinge = hinge.normalized()
		var bent := _bend(reach.length(), "LeftUpperLeg", "LeftLowerLeg", "LeftFoot")
		var along := -reach.normalized().rotated(hinge, -deg_to_rad(bent.x))
		var held := Basis(hinge, along, hinge.cross(along)).get_rotation_quaternion()
		foot = foot.slerp((held * _about_x(bent.y)).inverse() * sole, plant)
		upper = upper.slerp(held, plant)
		bend = lerpf(bend, bent.y, plant)
	var lower := upper * _about_x(bend)
	var toe_bend := clampf(heel.x, 0.0, MAX_TOE_BEND) * _control("toes").x * plant
	_set_turn("UpperLeg", upper)
	_set_turn("LowerLeg", lower)
	_set_turn("Foot", lower * foot)
	_set_turn("Toes", lower * foot * _about_x(-toe_bend))


## For a limb whose ends are `distance` apart, returns how far its upper bone is from the line
## between them, and how far its middle joint is bent, in degrees.
func _bend(distance: float, top: String, middle: String, end: String) -> Vector2:
	var upper := _span(top, middle).length()
	var lower := _span(middle, end).length()
	var line := clampf(distance, 0.2 * (upper + lower), (1.0 - SLACK) * (upper + lower))
	var at_top := acos((upper * upper + line * line - lower * lower) / (2.0 * upper * line))
	var inside := acos((upper * upper + lower * lower - line * line) / (2.0 * upper * lower))
	return Vector2(rad_to_deg(at_top), 180.0 - rad_to_deg(inside))


func _control(control: String) -> Vector3:
	return _controls[control + ("_l" if _side == "Left" else "_r")]


func _set_turn(bone: String, turn: Quaternion) -> void:
	turns[_side + bone] = _sided(turn.normalized())


func _sided(turn: Quaternion) -> Quaternion:
	return turn if _side == "Left" else Quaternion(turn.x, -turn.y, -turn.z, turn.w)


func _span(from: String, to: String) -> Vector3:
	return Rig.place(to) - Rig.place(from)


func _lean(angles: Vector3) -> Quaternion:
	return _about_x(angles.x) * _about_y(angles.y) * _about_z(-angles.z)


func _about_x(degrees: float) -> Quaternion:
	return Quaternion(Vector3.RIGHT, deg_to_rad(degrees))


func _about_y(degrees: float) -> Quaternion:
	return Quaternion(Vector3.UP, deg_to_rad(degrees))


func _about_z(degrees: float) -> Quaternion:
	return Quaternion(Vector3.BACK, deg_to_rad(degrees))

extends "player_fixture.gd"
## The shipped figure: its humanoid rig, its clips, and the joints that things hang on.

const FPS := 144
const LOOPS := (
	"idle walk run sprint crouch crouch_idle swim swim_idle fall float slip climb hanging pounding"
	+ " leaping flying soaring shimmying_left shimmying_right carrying pushing dashing gliding"
)
const ONCE := "RESET jump sit fall_down get_up dead land pulling_up climbing_off throwing"
## The lip of a ledge that the figure hangs from, in its own space.
const LIP := Vector3(0, 1.8, -0.43)


## Turns the head, as a look-at modifier would.
class Nod:
	extends SkeletonModifier3D

	func _process_modification() -> void:
		var head := get_skeleton().find_bone("Head")
		get_skeleton().set_bone_pose_rotation(head, Quaternion(Vector3.RIGHT, 1.0))


var figure: Node3D
var skeleton: Skeleton3D
var clips: AnimationPlayer


func test_the_skeleton_is_godots_humanoid() -> void:
	_add_figure()
	var profile := SkeletonProfileHumanoid.new()
	equal("bones", skeleton.get_bone_count(), 23)
	for bone in skeleton.get_bone_count():
		var title := skeleton.get_bone_name(bone)
		var index := profile.find_bone(title)
		var parent := skeleton.get_bone_name(skeleton.get_bone_parent(bone)) if bone else ""
		equal(title + "'s parent", parent, String(profile.get_bone_parent(index)))
		var turn := degrees_between(
			skeleton.get_bone_rest(bone).basis, profile.get_reference_pose(index).basis
		)
		at_most(title + "'s rest", turn, 0.05)
	near("motion scale", skeleton.motion_scale, skeleton.get_bone_global_rest(1).origin.y, 1e-5)
	near("facing", skeleton.basis.z, Vector3.FORWARD, 1e-5)
	equal("meshes", figure.find_children("*", "MeshInstance3D").size(), 1)
	var bounds := _bounds()
	between("height", bounds.end.y, 1.75, 1.81)
	near("soles", bounds.position.y, 0.0, 0.005)
	at_most("width, with the arms down", bounds.size.x, 0.9)
	note("vertices", _skin().size())


func test_every_clip_keys_the_same_bones() -> void:
	_add_figure()
	var names := Array((LOOPS + " " + ONCE).split(" "))
	equal("clips", clips.get_animation_list().size(), names.size())
	for title: String in names:
		var clip := clips.get_animation(title)
		equal(title + " loops", clip.loop_mode == Animation.LOOP_LINEAR, title in LOOPS.split(" "))
		equal(title + "'s tracks", _tracks(clip), _tracks(clips.get_animation("RESET")))


func test_the_scene_is_saved_in_the_pose_of_reset() -> void:
	_add_figure()
	var saved := _bone("LeftHand").origin
	_pose("RESET", 0.0)
	near("hand", _bone("LeftHand").origin, saved, 0.002)


func sweep_no_bone_jumps() -> Array:
	return Array((LOOPS + " " + ONCE).split(" ")).map(func(title): return [title])


func test_no_bone_jumps(title: String) -> void:
	_add_figure()
	var worst := {}
	var before := []
	for step in ceili(clips.get_animation(title).length * 60.0) + 2:
		_pose(title, step / 60.0)
		var now := range(skeleton.get_bone_count()).map(skeleton.get_bone_pose_rotation)
		for bone in before.size():
			var turn := rad_to_deg(now[bone].normalized().angle_to(before[bone].normalized()))
			worst[turn] = "%s at %.2f s" % [skeleton.get_bone_name(bone), step / 60.0]
		before = now
	note("fastest", worst[worst.keys().max()])
	at_most("degrees in a frame", worst.keys().max(), 45.0)


func sweep_a_planted_limb_stays_put() -> Array:
	return [
		["idle", Vector3.ZERO, "LeftToes", 0.0, 5.0],
		["land", Vector3.ZERO, "LeftToes", 0.0, 0.35],
		["walk", Vector3.FORWARD * 1.75, "LeftToes", 0.07, 0.39],
		["run", Vector3.FORWARD * 5.0, "LeftToes", 0.025, 0.13],
		["sprint", Vector3.FORWARD * 8.0, "LeftToes", 0.0, 0.08],
		["crouch", Vector3.FORWARD * 2.5, "LeftToes", 0.04, 0.24],
		["pushing", Vector3.FORWARD * 1.5, "LeftToes", 0.0, 0.39],
		["pushing", Vector3.ZERO, "LeftHand", 0.0, 0.76],
		["climb", Vector3.UP * 3.0, "LeftHand", 0.0, 0.19],
		["climb", Vector3.UP * 3.0, "RightToes", 0.01, 0.16],
		["hanging", Vector3.ZERO, "LeftHand", 0.0, 2.4],
		["shimmying_left", Vector3.LEFT * 1.5, "LeftHand", 0.0, 0.2],
		["shimmying_right", Vector3.RIGHT * 1.5, "LeftHand", 0.2, 0.4],
	]


func test_a_planted_limb_stays_put(
	title: String, velocity: Vector3, bone: String, from: float, to: float
) -> void:
	_add_figure()
	var path := AABB()
	for step in 31:
		var time := lerpf(from, to, step / 30.0)
		_pose(title, time)
		var place := _bone(bone).origin + velocity * time
		path = path.expand(place) if step else AABB(place, Vector3.ZERO)
	at_most("slide", path.size.length(), 0.025)
	if bone == "LeftToes":
		near("height", path.get_center().y, 0.03, 0.005)


func sweep_nothing_sinks_into_the_floor() -> Array:
	var titles := "idle walk run sprint crouch crouch_idle land slip pushing sit dashing pounding"
	return Array(titles.split(" ")).map(func(title): return [title])


func test_nothing_sinks_into_the_floor(title: String) -> void:
	_add_figure()
	var whole := AABB()
	for step in 25:
		_pose(title, clips.get_animation(title).length * step / 24.0)
		whole = whole.merge(_bounds())
	at_most("depth", -whole.position.y, 0.02)
	note("height", whole.end.y)
	if title == "pushing":
		near("reach", -whole.position.z, 0.4, 0.02)


func sweep_nothing_is_inside_a_ledge() -> Array:
	return [["hanging"], ["shimmying_left"], ["shimmying_right"], ["pulling_up"]]


func test_nothing_is_inside_a_ledge(title: String) -> void:
	_add_figure()
	var depths := {}
	for step in 33:
		var time := clips.get_animation(title).length * step / 32.0
		var origin := Vector3.ZERO
		if title == "pulling_up":
			origin = Vector3(0, minf(5.0 * time, 1.83), -maxf(5.0 * time - 1.83, 0.0))
		_pose(title, time)
		for point in _skin():
			var inside := LIP - origin - point
			depths[maxf(minf(inside.y, inside.z), 0.0)] = [time, point + origin]
		if title == "hanging" or (title == "pulling_up" and time < 0.3):
			var wrist := _bone("RightHand").origin + origin
			at_most("the wrist from the lip", (wrist - LIP).slide(Vector3.RIGHT).length(), 0.09)
	note("deepest", depths[depths.keys().max()])
	at_most("depth", depths.keys().max(), 0.025)


func test_a_humanoid_clip_from_elsewhere_plays() -> void:
	await alone()
	_add_figure()
	var clip := Animation.new()
	var profile := SkeletonProfileHumanoid.new()
	for bone in profile.bone_size:
		var track := clip.add_track(Animation.TYPE_ROTATION_3D)
		clip.track_set_path(track, "%GeneralSkeleton:" + profile.get_bone_name(bone))
		clip.track_insert_key(
			track, 0.0, profile.get_reference_pose(bone).basis.get_rotation_quaternion()
		)
	var library := AnimationLibrary.new()
	library.add_animation(&"pose", clip)
	clips.add_animation_library(&"other", library)
	_pose("other/pose", 0.0)
	near("the hand of a T-pose", _bone("LeftHand").origin, Vector3(-0.75, 1.18, 0), 0.01)


func test_the_joints_have_their_released_axes_and_places() -> void:
	_add_figure()
	var places := {
		"Hips": Vector3(0, 0.74, 0),
		"Hips/Chest": Vector3(0, 0.8, 0),
		"Hips/Chest/Head": Vector3(0, 1.28, 0),
		"Hips/Chest/LeftArm": Vector3(-0.26, 1.17, 0),
		"Hips/Chest/RightArm": Vector3(0.26, 1.17, 0),
		"Hips/LeftLeg": Vector3(-0.115, 0.72, 0),
		"Hips/RightLeg/Knee": Vector3(0.115, 0.39, 0),
	}
	for path: String in places:
		var joint: Node3D = figure.get_node(path)
		near(path, joint.global_position, places[path], 0.04)
		at_most(path + "'s turn", degrees_between(joint.global_basis, Basis.IDENTITY), 18.0)


func sweep_what_hangs_on_a_joint_follows_its_bone() -> Array:
	return combine([UPRIGHT, ASKEW], [false, true])


func test_what_hangs_on_a_joint_follows_its_bone(at: Transform3D, interpolates: bool) -> void:
	await alone()
	get_tree().physics_interpolation = interpolates
	frame = at
	ground()
	add_player()
	figure = body.get_node("Figure")
	skeleton = figure.get_node("GeneralSkeleton")
	input.free()
	drive(Vector3.RIGHT)
	await seconds(0.5)
	var sword: Node3D = configure(Node3D.new(), {position = Vector3.DOWN * 0.23})
	figure.get_node("Hips/Chest/RightArm/Elbow").add_child(sword)
	var hat: Node3D = configure(Node3D.new(), {position = Vector3.UP * 0.5})
	figure.get_node("Hips/Chest/Head").add_child(hat)
	skeleton.add_child(Nod.new())
	var seen := {}
	var remember := func() -> void:
		seen.hat = _bone("Head") * Vector3(0, 0.48, 0)
		seen.sword = _bone("RightLowerArm") * Vector3(0, 0.3, 0)
	skeleton.skeleton_updated.connect(remember)
	await frames(2)
	for i in 60:
		await frames()
		var drawn := figure.get_global_transform_interpolated()
		near("hat", hat.get_global_transform_interpolated().origin * drawn, seen.hat, 0.002)
		near("sword", sword.get_global_transform_interpolated().origin * drawn, seen.sword, 0.002)
	skeleton.skeleton_updated.disconnect(remember)


func test_joints_cost_nothing_while_nothing_hangs_on_them() -> void:
	_add_figure()
	var listeners := func() -> int: return skeleton.skeleton_updated.get_connections().size()
	equal("at first", listeners.call(), 0)
	var hat := Node3D.new()
	figure.get_node("Hips/Chest/Head/Helmet").add_child(hat)
	equal("with a hat", listeners.call(), 1)
	stage.remove_child(figure)
	hat.free()
	stage.add_child(figure)
	await frames(2)
	equal("when the hat went while the figure was out of the tree", listeners.call(), 0)
	figure.get_node("Hips/LeftLeg/Knee").add_child(Node3D.new())
	figure.get_node("Hips/LeftLeg").free()
	_pose("run", 0.1)
	await frames(2)
	equal("when a joint in use has been freed", listeners.call(), 0)
	figure.get_node("Hips/Chest").add_child(Node3D.new())
	figure.get_node("Hips").free()
	_pose("run", 0.2)
	await frames(2)
	equal("when all of them have been freed", listeners.call(), 0)


func _add_figure() -> void:
	figure = place(load(FIGURE).instantiate())
	skeleton = figure.get_node("%GeneralSkeleton")
	clips = figure.get_node("AnimationPlayer")
	clips.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL


func _pose(title: String, time: float) -> void:
	clips.play(title, 0.0)
	clips.seek(time, true)


## A bone's pose in the figure's space.
func _bone(title: String) -> Transform3D:
	return skeleton.transform * skeleton.get_bone_global_pose(skeleton.find_bone(title))


func _tracks(clip: Animation) -> Array:
	var describe := func(track: int):
		return [clip.track_get_path(track), clip.track_get_type(track)]
	return range(clip.get_track_count()).map(describe)


## Every vertex as it is posed, in the figure's space.
func _skin() -> PackedVector3Array:
	var astronaut: MeshInstance3D = skeleton.get_node("Astronaut")
	var moves: Array[Transform3D] = []
	for bind in astronaut.skin.get_bind_count():
		moves.append(_bone(astronaut.skin.get_bind_name(bind)) * astronaut.skin.get_bind_pose(bind))
	var points := PackedVector3Array()
	for surface in astronaut.mesh.get_surface_count():
		var arrays := astronaut.mesh.surface_get_arrays(surface)
		var vertices: PackedVector3Array = arrays[Mesh.ARRAY_VERTEX]
		var bones: PackedInt32Array = arrays[Mesh.ARRAY_BONES]
		var weights: PackedFloat32Array = arrays[Mesh.ARRAY_WEIGHTS]
		for index in vertices.size():
			var point := Vector3.ZERO
			for slot in range(index * 4, index * 4 + 4):
				point += moves[bones[slot]] * vertices[index] * weights[slot]
			points.append(point)
	return points


func _bounds() -> AABB:
	var points := _skin()
	var bounds := AABB(points[0], Vector3.ZERO)
	for point in points:
		bounds = bounds.expand(point)
	return bounds

extends "moves_fixture.gd"
## GravityFeet3D, and a model that leans to a slope.

const Models := preload("../harness/models.gd")
const KINDS := ["figure", "retargeted", "mixamo"]

var bones: Models.Watcher
var model: Node3D
var animator: GravityAnimator


## Gives `body` a model with feet, and returns its ankles' height on flat ground.
func _dress(kind: String) -> float:
	model = Models.humanoid(kind)
	model.position.y = -HEIGHT / 2.0
	var skeleton: Skeleton3D = model.find_children("*", "Skeleton3D", true, false)[0]
	if kind != "figure":
		skeleton.add_child(GravityFeet3D.new())
	body.add_child(model)
	animator = GravityAnimator.new()
	body.add_child(animator)
	bones = Models.Watcher.new(model, body)
	await tick(30)
	return bones.places.LeftFoot.y + HEIGHT / 2.0


## How far a point of the world is above the level, along the body's up.
func _height(point: Vector3) -> float:
	var up: Vector3 = body.global_basis.y
	var ray := PhysicsRayQueryParameters3D.create(point + up * 0.3, point - up)
	ray.exclude = [body.get_rid()]
	var hit: Dictionary = body.get_world_3d().direct_space_state.intersect_ray(ray)
	return (point - hit.position).dot(up) if hit else INF


func _check_ankles(on_flat: float) -> void:
	await seconds(0.7)
	for foot: String in ["LeftFoot", "RightFoot"]:
		near(foot, _height(body.to_global(bones.places[foot])), on_flat, 0.02)


func sweep_stands_on_uneven_ground() -> Array:
	return combine(KINDS, ["slope", "step"], ["floor", "wall", "planet"])


func test_stands_on_uneven_ground(kind: String, what: String, where: String) -> void:
	frame = {floor = UPRIGHT, wall = SIDEWAYS, planet = ASKEW}[where]
	if where == "planet":
		planet(Vector3.DOWN * 12.0, 12.0)
	else:
		ground()
	stand()
	var on_flat := await _dress(kind)
	if what == "slope":
		ramp(Vector3(-1, 0, 0), 25.0, 3.0, 3.0)
	else:
		block(Vector3(0, -1, -2), Vector3(2, 0.25, 2))
	await tick(2)
	body.teleport_to(body.global_transform.translated(to_world(Vector3.UP * 0.6)))
	await _check_ankles(on_flat)
	at_least(
		"the feet's difference in height", bones.places.RightFoot.y - bones.places.LeftFoot.y, 0.08
	)


func test_wall_walker_stands_on_a_wall_s_step() -> void:
	block(Vector3(-1, -20, -20), Vector3(0, 20, 20))
	stand(Vector3.ZERO, Vector3.RIGHT, {align_to_surface = true})
	var on_flat := await _dress("figure")
	var side: Vector3 = body.global_basis.x
	box(pos() * Vector3(0, 1, 1) + side * 1.06, Vector3(0.12, 2, 2))
	await _check_ankles(on_flat)


func test_toes_stay_out_of_the_next_stair() -> void:
	ground()
	stairs(Vector3(1, 0, 0), 8, 0.18, 0.3)
	stand()
	await _dress("figure")
	drive(Vector3.RIGHT * 0.2)
	await until("on the stairs", func() -> bool: return pos().x > 1.83)
	drive(Vector3.ZERO)
	await seconds(0.7)
	for foot: String in ["LeftToes", "RightToes"]:
		at_least(foot, _height(body.to_global(bones.places[foot])), 0.0)


func sweep_boots_stay_out_of_stairs_on_the_move() -> Array:
	return combine([1.0, -1.0], [0.35, 1.0])


func test_boots_stay_out_of_stairs_on_the_move(way: float, tilt: float) -> void:
	stairs(Vector3(-9, -5.4, 0), 60, 0.18, 0.3)
	stand(Vector3(-0.1, 0.1, 0))
	await _dress("figure")
	drive(Vector3.RIGHT * way * tilt)
	await seconds(0.4)
	var sunk := 0
	var jerk := 0.0
	var hips := []
	for i in 72:
		await frames()
		for bone: String in ["LeftFoot", "RightFoot", "LeftToes", "RightToes"]:
			sunk += int(_height(body.to_global(bones.places[bone])) < -0.02)
		hips.append(body.to_global(bones.places.Hips).y)
		if i >= 2:
			jerk = maxf(jerk, absf(hips[i] - 2.0 * hips[i - 1] + hips[i - 2]))
	at_most("the share of ankles and toes that are in a stair", sunk / 288.0, 0.03)
	# With no feet node, a walk over these stairs has 0.04 m and a run 0.11 m.
	at_most("the hips' change of step between frames", jerk, 0.13 if tilt == 1.0 else 0.06)


func test_a_foot_over_a_cliff_is_left_alone() -> void:
	block(Vector3(-5, -5, -5), Vector3(0, 0, 5))
	stand(Vector3.LEFT * 0.01)
	await _dress("figure")
	near("over the cliff", bones.places.RightFoot.y, bones.places.LeftFoot.y, 0.01)


func test_a_skeleton_with_no_legs_and_no_skeleton_each_warn_once() -> void:
	expect_message("It cannot find two legs", 1)
	expect_message("It has no skeleton", 1)
	ground()
	stand()
	var skeleton := Skeleton3D.new()
	skeleton.add_bone("Tail")
	skeleton.add_child(GravityFeet3D.new())
	body.add_child(skeleton)
	body.add_child(GravityFeet3D.new())
	await tick(10)


func sweep_model_leans_to_the_slope() -> Array:
	return combine([UPRIGHT, ASKEW], [0.5, 1.0])


func test_model_leans_to_the_slope(at: Transform3D, share: float) -> void:
	frame = at
	ramp(Vector3(-3, 0, 0), 25.0)
	stand(Vector3.UP * 1.5)
	await _dress("figure")
	animator.tilt_to_slope = share
	await seconds(1.0)
	var up := Vector3.UP.rotated(Vector3.BACK, deg_to_rad(25.0 * share))
	near("its up", to_level(model.global_basis.y), up, 0.002)
	near("the body's up", up_of(), Vector3.UP, 0.001)
	if share == 1.0:
		near("its origin is on the slope", _height(model.global_position), 0.0, 0.02)
	animator.tilt_to_slope = 0.0
	await seconds(1.0)
	expect("it is put back", model.basis.is_equal_approx(Basis.IDENTITY))

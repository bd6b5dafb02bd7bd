extends "res://tests/harness/scenario.gd"
## The fixture of the scenarios in which a zone moves: ships of each make, and their cargo.

## What the deck is. With "parent" and "kinematic parent" it is the zone's sibling under a Node3D.
const MAKES := ["synced", "kinematic", "static", "rigid", "parent", "kinematic parent"]


## Runs before characters in each tick, as a game's script does. `act` takes the seconds so far.
class Pilot:
	extends Node
	var act: Callable
	var _time := 0.0

	func _physics_process(delta: float) -> void:
		_time += delta
		act.call(_time)


func pilot(act: Callable) -> Node:
	var node := Pilot.new()
	node.act = act
	return place(node)


## An open deck whose top is at `at`, with a zone that carries.
func ship(make: String, at := Vector3.ZERO, properties := {}) -> Node3D:
	var deck: PhysicsBody3D = StaticBody3D.new() if make in ["static", "parent"] else null
	if make == "rigid":
		deck = configure(RigidBody3D.new(), {mass = 1000.0, gravity_scale = 0.0})
		deck.linear_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
		deck.angular_damp_mode = RigidBody3D.DAMP_MODE_REPLACE
	elif not deck:
		deck = configure(AnimatableBody3D.new(), {sync_to_physics = make == "synced"})
	box(at + Vector3.DOWN * 0.5, Vector3(16, 1, 16), deck)
	var root: Node3D = deck
	if make.ends_with("parent"):
		root = place(Node3D.new(), at + Vector3.DOWN * 0.5)
		deck.reparent(root)
	var options := {carry_bodies = true, name = "Zone"}.merged(properties, true)
	directional_zone(at + Vector3.UP * 3.0, Vector3.UP, Vector3(18, 10, 18), options).reparent(root)
	return root


## Flies by `path(seconds)`, which is relative to where `hull` is now. Returns the pilot.
func fly(hull: Node3D, path: Callable) -> Node:
	var home := hull.global_transform
	return pilot(func(time: float) -> void: steer(hull, home * path.call(time)))


func steer(hull: Node3D, to: Transform3D) -> void:
	if hull is RigidBody3D:
		var turn := (to.basis * hull.global_basis.inverse()).get_rotation_quaternion()
		hull.linear_velocity = (to.origin - hull.global_position) / dt
		hull.angular_velocity = Vector3(turn.x, turn.y, turn.z) * signf(turn.w) * 2.0 / dt
	else:
		hull.global_transform = to


func crate(at: Variant, properties := {}) -> RigidBody3D:
	var it: RigidBody3D = configure(RigidBody3D.new(), {mass = 20.0}.merged(properties, true))
	return box(at, Vector3(1, 0.6, 1), it)


## Three jointed bones in a row, which start to fall at once.
func ragdoll(at: Vector3) -> Array:
	var skeleton := Skeleton3D.new()
	var simulator := PhysicalBoneSimulator3D.new()
	skeleton.add_child(simulator)
	for i in 3:
		skeleton.add_bone("bone%d" % i)
		skeleton.set_bone_parent(i, i - 1)
		skeleton.set_bone_rest(i, Transform3D(Basis.IDENTITY, Vector3.RIGHT * 0.6 * mini(i, 1)))
		var bone := PhysicalBone3D.new()
		_add_shape(bone, box_shape(Vector3(0.4, 0.25, 0.25)))
		bone.set(&"bone_name", "bone%d" % i)
		bone.joint_type = PhysicalBone3D.JOINT_TYPE_PIN if i else PhysicalBone3D.JOINT_TYPE_NONE
		simulator.add_child(bone)
	skeleton.reset_bone_poses()
	place(skeleton, at)
	simulator.physical_bones_start_simulation()
	return simulator.get_children()


## Returns the furthest that any of `nodes` is drawn, in `count` frames, from its place on `hull`.
func stray(hull: Node3D, nodes: Array, count: int) -> float:
	await frames()
	var starts := nodes.map(func(it: Node3D) -> Vector3: return hull.to_local(it.global_position))
	var most := 0.0
	for i in count:
		await frames()
		for k in nodes.size():
			most = maxf(most, hull.to_local(nodes[k].global_position).distance_to(starts[k]))
	return most


## Speeds up to 300 m/s in 3 s, weaving, rolling and pitching.
static func wild(time: float) -> Transform3D:
	var eased := time * time / (1.0 + time)
	var way := 50.0 * time * time if time < 3.0 else 300.0 * time - 450.0
	var turn := Basis(Vector3.RIGHT, eased) * Basis(Vector3.UP, 1.0 - cos(time))
	return Transform3D(turn, Vector3(way, 20.0 * (1.0 - cos(time)), 5.0 * eased))


static func straight(time: float, velocity: Vector3) -> Transform3D:
	return Transform3D(Basis.IDENTITY, velocity * (time * time if time < 0.5 else time - 0.25))

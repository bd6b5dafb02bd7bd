extends "walking.gd"
## What the scenarios of moving frames share: ships of each make, and ways to fly them.

## "parent" is a plain node over separate static bodies, and "crew's parent" is that with the
## character under it too. "tween" is a static body that is moved once a drawn frame.
const SHIPS := ["synced", "unsynced", "static", "rigid", "parent", "crew's parent", "tween"]


## Calls `act(seconds)` before the characters move, as a game's script would.
class Pilot:
	extends Node
	var act: Callable
	var in_frames := false
	var _time := 0.0

	func _physics_process(delta: float) -> void:
		if not in_frames:
			_advance(delta)

	func _process(delta: float) -> void:
		if in_frames:
			_advance(delta)

	func _advance(delta: float) -> void:
		_time += delta
		act.call(_time)


func pilot(act: Callable, in_frames := false) -> Node:
	return place(configure(Pilot.new(), {act = act, in_frames = in_frames}))


## A ship at the origin, with a deck whose top is y = 0. `cabin` gives it a carrying zone.
func ship(make: String, cabin := true, deck_size := Vector3(16, 1, 16)) -> Node3D:
	var root: Node3D
	match make:
		"synced", "unsynced":
			root = configure(AnimatableBody3D.new(), {sync_to_physics = make == "synced"})
		"static", "tween":
			root = StaticBody3D.new()
		"rigid":
			var undamped := RigidBody3D.DAMP_MODE_REPLACE
			root = configure(RigidBody3D.new(), {mass = 1e6, gravity_scale = 0.0})
			configure(root, {linear_damp_mode = undamped, angular_damp_mode = undamped})
			root.center_of_mass_mode = RigidBody3D.CENTER_OF_MASS_MODE_CUSTOM
			root.can_sleep = false
		_:
			root = Node3D.new()
	root.set_meta(&"make", make)
	place(root)
	add_part(root, Vector3.DOWN * deck_size.y / 2.0, deck_size)
	if cabin:
		var size := Vector3(deck_size.x + 2.0, 14, deck_size.z + 2.0)
		directional_zone(Vector3.UP * 4.0, Vector3.UP, size, {carry_bodies = true}).reparent(root)
	return root


## Adds a box to a ship that is still at the origin.
func add_part(root: Node3D, at: Variant, size: Vector3) -> void:
	if root is PhysicsBody3D:
		box(at, size, root)
	else:
		box(at, size).reparent(root)


func crew(root: Node3D, spot := Vector3.ZERO, options := {}) -> Variant:
	var member: Variant = stand(spot, Vector3.UP, options)
	if root.get_meta(&"make") == "crew's parent":
		member.reparent(root)
	return member


## Flies a ship along `path(seconds)`, a transform.
func fly(root: Node3D, path: Callable) -> Node:
	var steer := func(time: float) -> void:
		var to: Transform3D = path.call(time)
		if root is RigidBody3D:
			var turn := Quaternion(to.basis * root.global_basis.inverse())
			root.linear_velocity = (to.origin - root.global_position) / dt
			root.angular_velocity = Vector3(turn.x, turn.y, turn.z) * 2.0 * signf(turn.w) / dt
		else:
			root.global_transform = to
	return pilot(steer, root.get_meta(&"make") == "tween")


## A straight path that takes a second to reach `velocity`.
static func cruise(velocity: Vector3) -> Callable:
	return func(time: float) -> Transform3D:
		var seconds := time * time / 2.0 if time < 1.0 else time - 0.5
		return Transform3D(Basis.IDENTITY, velocity * seconds)


static func aboard(root: Node3D, who: Node3D) -> Vector3:
	return root.to_local(who.global_position)


## The furthest that `who` gets in `duration` from its place in the ship, as seen from above.
func stray(root: Node3D, duration: float, who: Variant = body) -> float:
	var start := aboard(root, who)
	var furthest := 0.0
	for i in roundi(duration / dt):
		await tick()
		furthest = maxf(furthest, flat(aboard(root, who) - start).length())
	return furthest

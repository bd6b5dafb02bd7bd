extends SceneTree
## Uses every member of the addon at random, with bad values too, and frees and moves its nodes,
## also from their own signals and callbacks. A witness far away has to walk on, undisturbed.
##
##     godot --headless --fixed-fps 60 -s monkey.gd -- SEED FRAMES [interpolate] [trace]
##
## It prints "survived" at the end, and "FAULT" for what it finds. `trace` prints each act.

const Values := preload("values.gd")
const ADDON := "res://addons/gravity_controller/"
const POPULATION := 30
const ACTS_PER_FRAME := 8
const MAX_NESTING := 2
const WITNESS_LAYER := 1 << 19

var _values := Values.new()
var _level: Node3D
## The nodes that are running code now, which Godot does not let a script free.
var _in_use := []
## Godot refuses to change a tree that is being changed.
var _tree_is_busy := false
## The characters that are on their way out of the tree, as when Godot frees those that were queued.
var _leaving := 0
var _trace := false


class MeddlingBody:
	extends GravityCharacterBody3D

	func _get_gravity_up(_previous: Vector3) -> Vector3:
		Engine.get_main_loop().interrupt(self, 0.03)
		return Vector3.ZERO

	func _can_collide_with(collider: Object) -> bool:
		var is_solid := not collider is RigidBody3D
		Engine.get_main_loop().interrupt(self, 0.02)
		return is_solid


class MeddlingZone:
	extends GravityZone3D

	func _get_up_at(at: Vector3) -> Vector3:
		Engine.get_main_loop().interrupt(self, 0.02)
		return at


class MeddlingAbility:
	extends GravityAbility

	func _can_start(context: GravityAbilityContext) -> bool:
		Engine.get_main_loop().interrupt(context.body, 0.1)
		return true

	func _start(context: GravityAbilityContext) -> void:
		Engine.get_main_loop().interrupt(context.body, 0.3)

	func _update(context: GravityAbilityContext) -> void:
		Engine.get_main_loop().interrupt(context.body, 0.05)

	func _stop(context: GravityAbilityContext) -> void:
		Engine.get_main_loop().interrupt(context.body, 0.3)


func _initialize() -> void:
	var arguments := OS.get_cmdline_user_args()
	_values.random.seed = arguments[0].to_int()
	_trace = "trace" in arguments
	physics_interpolation = "interpolate" in arguments
	await process_frame
	var witness := _add_witness()
	for frame in arguments[1].to_int():
		if frame % 150 == 0:
			_replace_level()
		await physics_frame
		_act_for_a_frame()
		await process_frame
		_act()
		_check(witness, frame)
	_change_tree(func(): _level.free())
	_values.objects.clear()
	print("survived")
	quit()


## Acts from inside one of `host`'s callbacks or signals.
func interrupt(host: Variant, chance: float) -> void:
	if _in_use.size() <= MAX_NESTING and is_instance_valid(host) and _values.roll(chance):
		_in_use.append(host)
		if _values.roll(0.5):
			_use(host)
		else:
			_act()
		_in_use.pop_back()


func _act_for_a_frame() -> void:
	# A few freed objects stay, to be passed as arguments.
	_values.objects = _values.objects.filter(
		func(it): return is_instance_valid(it) or _values.roll(0.9)
	)
	while _level.get_child_count() < POPULATION:
		_spawn()
	for i in ACTS_PER_FRAME:
		_act()


func _act() -> void:
	var body: Variant = _values.live("GravityCharacterBody3D")
	if _values.roll(0.1):
		_rearrange(_values.live("Node"))
	elif _values.roll(0.1):
		var platform: Variant = _values.live("AnimatableBody3D")
		if platform:
			platform.position += _values.spot() * _values.one_of([0.02, 0.2, 100.0])
	elif _values.roll(0.15):
		_replicate()
	elif body and _values.roll(0.15):
		body.move_intent = _values.spot()
		body.process_callback = GravityCharacterBody3D.PROCESS_CALLBACK_PHYSICS
	else:
		_use(body if _values.roll(0.3) else _values.live("Object"))


## Gives one body's update to another, or hands a body to another peer.
func _replicate() -> void:
	var from: Variant = _values.live("GravitySynchronizer")
	var to: Variant = _values.live("GravitySynchronizer")
	if to == null or to.get_parent() == null or _tree_is_busy or _leaving > 0:
		return
	if _values.roll(0.3):
		to.get_parent().set_multiplayer_authority(_values.one_of([1, 2, 3]))
	else:
		to.update = from.update


## Calls one of the addon's own methods on `target`, or sets or reads one of its properties.
func _use(target: Variant) -> void:
	if not is_instance_valid(target) or not target.get_class().begins_with("Gravity"):
		return
	var type: String = target.get_class()
	var methods := ClassDB.class_get_method_list(type, true).filter(
		func(it): return not it.name.begins_with("_")
	)
	var properties := ClassDB.class_get_property_list(type, true).filter(
		func(it): return it.type != TYPE_NIL
	)
	if target is GravityCharacterBody3D:
		properties += ClassDB.class_get_property_list("CharacterBody3D", true).filter(
			func(it): return it.type != TYPE_NIL
		)
		_values.saved = _values.saved.slice(-20)
		_values.saved.append(target.movement_snapshot)
	var member: Dictionary = _values.one_of(methods + properties)
	var given: Array = member.get("args", [member]).map(_values.for_slot)
	_log([type, member.name, given])
	_in_use.append(target)
	if "args" in member:
		target.callv(member.name, given)
	else:
		target.get(member.name)
		target.set(member.name, given[0])
	_in_use.pop_back()


func _rearrange(node: Variant) -> void:
	if node == null:
		return
	var is_in_use := _in_use.any(
		func(it):
			return (
				is_instance_valid(it) and (it is not Node or it == node or node.is_ancestor_of(it))
			)
	)
	var parent: Variant = _values.live("Node3D")
	_log(["rearrange", node.get_class()])
	if _tree_is_busy or _leaving > 0 or is_in_use or _values.roll(0.3):
		node.queue_free()
	elif parent and parent != node and not node.is_ancestor_of(parent) and _values.roll(0.6):
		_change_tree(node.reparent.bind(parent))
	else:
		_change_tree(func(): node.free())


func _change_tree(change: Callable) -> void:
	_tree_is_busy = true
	change.call()
	_tree_is_busy = false


func _spawn() -> void:
	var makers := [_new_scene, _new_body, _new_zone, _new_solid]
	var node: Node3D = (_new_region if _values.roll(0.05) else _values.one_of(makers)).call()
	node.position = _values.spot()
	for part: Node in [node] + node.find_children("*", "", true, false):
		if part == node or part.get_class().begins_with("Gravity") or part is CollisionShape3D:
			_values.objects.append(part)
		# Water and wind act on every layer.
		if part is Area3D:
			part.collision_mask &= ~WITNESS_LAYER
	if node is GravityCharacterBody3D:
		_values.objects.append(node.gravity_mover)
		node.tree_exiting.connect(func(): _leaving += 1)
		node.tree_exited.connect(func(): _leaving -= 1)
		for sent in ClassDB.class_get_signal_list("GravityCharacterBody3D", true):
			var id := node.get_instance_id()
			var handler := func(): interrupt(instance_from_id(id), 0.2)
			node.connect(sent.name, handler.unbind(sent.args.size()) if sent.args else handler)
	_change_tree(_level.add_child.bind(node))


func _new_scene() -> Node3D:
	var files := Array(DirAccess.get_files_at(ADDON))
	var scenes := files.filter(func(file): return file.ends_with(".tscn"))
	return load(ADDON + _values.one_of(scenes)).instantiate()


func _new_body() -> Node3D:
	var body: Node3D = _with_shape(
		_values.one_of([MeddlingBody, GravityCharacterBody3D]).new(), 1.0
	)
	if _values.roll(0.2):
		body.add_child(_values.one_of([GravityPivot3D, GravityNavigationAgent3D]).new())
	if _values.roll(0.5):
		body.add_child(GravitySynchronizer.new())
	var trick := MeddlingAbility.new()
	trick.ability_name = &"trick"
	trick.runs_while = _values.one_of(["ground", "not ground"])
	var shipped := Array(DirAccess.get_files_at(ADDON + "abilities"))
	var file: String = _values.one_of(shipped.filter(func(it): return it.ends_with(".tres")))
	body.movement_profile = GravityMovementProfile.new()
	body.movement_profile.abilities = [trick, load(ADDON + "abilities/" + file).duplicate()]
	if _values.roll(0.3):
		_values.objects += [trick, body.movement_profile]
	return body


func _new_zone() -> Node3D:
	var zone: Node3D = _with_shape(_values.one_of([MeddlingZone, GravityZone3D]).new(), 8.0)
	zone.field = _values.random.randi_range(0, 9)
	zone.carry_bodies = _values.roll(0.4)
	return zone


func _new_region() -> Node3D:
	var region := GravityNavigationRegion3D.new()
	region.add_child(_with_shape(StaticBody3D.new(), 4.0))
	region.ready.connect(region.bake_for_gravity.bind(_values.roll(0.5)))
	return region


func _new_solid() -> Node3D:
	var types := [StaticBody3D, AnimatableBody3D, AnimatableBody3D, RigidBody3D, Area3D]
	var solid: Node3D = _with_shape(_values.one_of(types).new(), 2.0)
	if solid is Area3D:
		solid.add_to_group(_values.one_of(["gravity_seat", "gravity_water", "gravity_ladder"]))
	return solid


func _with_shape(owner: Node3D, size: float, shape: Shape3D = null) -> Node3D:
	var types := [CapsuleShape3D, SphereShape3D, CylinderShape3D, BoxShape3D]
	var holder := CollisionShape3D.new()
	holder.shape = shape if shape else _values.one_of(types).new()
	for length: String in ["size", "height", "radius"].filter(func(it): return it in holder.shape):
		holder.shape[length] *= size
	owner.add_child(holder)
	return owner


func _replace_level() -> void:
	if _level:
		_change_tree(func(): _level.free())
	_level = Node3D.new()
	root.add_child(_level)
	var ground := _with_shape(StaticBody3D.new(), 40.0, BoxShape3D.new())
	ground.position.y = -20.0
	_level.add_child(ground)


func _add_witness() -> GravityCharacterBody3D:
	var ground := _with_shape(StaticBody3D.new(), 2000.0, BoxShape3D.new())
	var witness := _with_shape(GravityCharacterBody3D.new(), 1.0, SphereShape3D.new())
	ground.position.y = -1000.0
	witness.position.y = 0.51
	witness.move_intent = Vector3.RIGHT
	for node: Node3D in [ground, witness]:
		node.collision_layer = WITNESS_LAYER
		node.collision_mask = WITNESS_LAYER
		root.add_child(node)
	witness.align_to_zones = false
	return witness


func _check(witness: GravityCharacterBody3D, frame: int) -> void:
	var speed := witness.gravity_mover.get_real_velocity().x
	if frame > 30 and absf(speed - 5.0) > 0.01:
		print("FAULT in frame %d: the witness walks at %s m/s" % [frame, speed])
	for node: Variant in _values.objects:
		if is_instance_valid(node) and node is Node3D and node.get_class().begins_with("Gravity"):
			if not node.transform.is_finite():
				print("FAULT in frame %d: a %s is not finite" % [frame, node.get_class()])


func _log(act: Array) -> void:
	if _trace:
		printerr(act)

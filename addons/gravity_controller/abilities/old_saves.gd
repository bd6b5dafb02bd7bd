extends RefCounted
## Brings up to date a move that a snapshot of version 2 was saved in the middle of. That version
## had no anchors, so the moves kept node paths and places in `memory`.

const Geometry := preload("geometry.gd")


static func upgrade_dash(context: GravityAbilityContext) -> void:
	if context.memory.has(&"way"):
		context.anchor = Transform3D(Geometry.basis_toward(context.memory.way))
		context.memory.clear()


static func upgrade_carry(context: GravityAbilityContext) -> void:
	var old := context.memory
	if old.has(&"item"):
		var item := _take_node(context, old.item)
		if item:
			var axes := item.global_basis.orthonormalized() * Basis(old.turn).inverse()
			context.anchor = Transform3D(axes, item.global_position)


static func upgrade_path_launch(context: GravityAbilityContext) -> void:
	var old := context.memory
	if old.has(&"path"):
		var path := _take_node(context, old.path)
		if path:
			context.anchor = Transform3D(Basis.IDENTITY, path.to_global(old.at))
			context.memory = {gone = old.gone, own = old.get(&"own_velocity", Vector3.ZERO)}


## The old `route` had the body's centre at the end of each leg, in the ledge's own axes.
static func upgrade_ledge_grab(context: GravityAbilityContext) -> void:
	const OLD_CLEARANCE := 0.03
	var old := context.memory
	if not old.has(&"ledge"):
		return
	var ledge := _take_node(context, old.ledge)
	if not ledge:
		return
	var size := Geometry.bounds(context.body).size
	var up: Vector3 = (ledge.global_basis * old.up).normalized()
	var out: Vector3 = (ledge.global_basis * old.out).normalized()
	var from_hanging := up * size.y / 2.0 - out * (size.x / 2.0 + OLD_CLEARANCE)
	var lip := Transform3D(
		Basis(up.cross(out), up, out), ledge.to_global(old.route[0]) + from_hanging
	)
	context.anchor = lip
	context.memory = {
		at = ledge.to_global(old.at) * lip,
		end = ledge.to_global(old.route[2]) * lip,
		leg = old.leg,
		time = old.time,
	}


## Fixes the anchor to the node at `path`, if that is still there, and leaves an empty memory.
static func _take_node(context: GravityAbilityContext, path: NodePath) -> Node3D:
	context.memory = {}
	context.attach_anchor(context.body.get_node_or_null(path) as Node3D)
	return context.anchor_node

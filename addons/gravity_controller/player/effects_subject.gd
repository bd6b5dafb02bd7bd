extends RefCounted
## What the effects need to know of their body: its size, its feet, and where it is drawn.

const Geometry := preload("../abilities/geometry.gd")

## The height of the body that the effects' lengths are given for, in metres.
const USUAL_HEIGHT := 1.8
## The shape and the model are looked up again after this many updates, since a game may swap them.
const REFRESH_TICKS := 30

var body: GravityCharacterBody3D
## The standing body's height as a share of the usual one, and its width in metres.
var size := 1.0
var width := 0.8
## The bottom and the middle of the shape, in the world, as of the last tick.
var feet := Vector3.ZERO
var centre := Vector3.ZERO
## The bottom of the shape in the body's own space.
var local_feet := Vector3.ZERO
## The skeleton of the model, if it has one.
var skeleton: Skeleton3D

var _height := USUAL_HEIGHT
var _model: Node3D
## The body's place in the model's space, when the animator is not smoothing the model.
var _body_in_model := Transform3D.IDENTITY
var _ticks_to_refresh := 0


func _init(given: GravityCharacterBody3D) -> void:
	body = given


## Returns a node's transform without its scale, as it is drawn in this frame or as of the tick. A
## node that is null or gone stands for the world.
static func space_of(node: Variant, as_drawn := false) -> Transform3D:
	if not is_instance_valid(node) or not node.is_inside_tree():
		return Transform3D.IDENTITY
	var place: Transform3D = (
		node.get_global_transform_interpolated() if as_drawn else node.global_transform
	)
	return place.orthonormalized()


func update(is_at_rest: bool) -> void:
	_ticks_to_refresh -= 1
	if _ticks_to_refresh < 0 or is_at_rest:
		_ticks_to_refresh = REFRESH_TICKS
		_measure()
		_find_model(is_at_rest)
	var place := body.global_transform
	feet = place * local_feet
	centre = feet + place.basis.y * _height / 2.0


## Returns where the body seems to be in this frame. An animator draws the model between ticks, even
## with physics interpolation off.
func drawn() -> Transform3D:
	if is_instance_valid(_model) and _model.is_inside_tree():
		return _model.get_global_transform_interpolated() * _body_in_model
	return body.get_global_transform_interpolated()


## Returns a zone that carries the body, or null.
func carrier() -> Node3D:
	var dominant := body.get_dominant_zone()
	if dominant and dominant.carry_bodies:
		return dominant
	for zone: GravityZone3D in body.get_zones():
		if zone.carry_bodies:
			return zone
	return null


func _measure() -> void:
	var bounds := Geometry.bounds(body)
	if not bounds.has_volume():
		return
	_height = bounds.size.y
	width = minf(bounds.size.x, bounds.size.z)
	local_feet = bounds.get_center() + Vector3.DOWN * _height / 2.0
	if not body.is_ability_active(&"crouching"):
		size = _height / USUAL_HEIGHT


func _find_model(is_at_rest: bool) -> void:
	if not is_instance_valid(_model) or not _model.visible or _model.get_parent() != body:
		_model = null
		skeleton = null
		for child: Node in body.get_children():
			if child is Node3D and child is not Camera3D and child.visible:
				_consider(child)
	elif not is_at_rest:
		return
	if _model and _model.basis.determinant() != 0.0:
		_body_in_model = _model.transform.affine_inverse()


## The model is the first child with a skeleton, or else the first with a mesh.
func _consider(child: Node3D) -> void:
	var skeletons := child.find_children("*", "Skeleton3D", true, false)
	if skeletons and not skeleton:
		_model = child
		skeleton = skeletons[0]
	elif not _model:
		if child is GeometryInstance3D or child.find_children("*", "MeshInstance3D", true, false):
			_model = child

@tool
extends StaticBody3D
## A ribbon of road that sets off along -Z. It drifts sideways, so that a loop clears its own entry.

## The longest piece that a bend is made of, in metres.
const PIECE := 0.8

## The length of each section in metres, and by how many degrees it bends up.
@export var sections: PackedVector2Array = []
@export var width := 8.0
## Metres to the right for each metre along.
@export var drift := 0.2
@export var material: Material


func _ready() -> void:
	var surface := SurfaceTool.new()
	surface.begin(Mesh.PRIMITIVE_TRIANGLES)
	var at := Transform3D.IDENTITY
	for section: Vector2 in sections:
		var pieces := ceili(section.x / PIECE) if section.y else 1
		var half_bend := deg_to_rad(section.y) / pieces / 2.0
		for piece: int in pieces:
			var next := at.rotated_local(Vector3.RIGHT, half_bend)
			next = next.translated_local(Vector3(drift, 0.0, -1.0) * section.x / pieces)
			next = next.rotated_local(Vector3.RIGHT, half_bend)
			_add_quad(surface, at, next)
			at = next
	var model := MeshInstance3D.new()
	model.mesh = surface.commit()
	model.material_override = material
	add_child(model)
	var shape := model.mesh.create_trimesh_shape()
	shape.backface_collision = true
	var collider := CollisionShape3D.new()
	collider.shape = shape
	add_child(collider)


func _add_quad(surface: SurfaceTool, from: Transform3D, to: Transform3D) -> void:
	var ends: Array[Transform3D] = [from, to, to, from, to, from]
	var sides: Array[float] = [-1.0, -1.0, 1.0, -1.0, 1.0, 1.0]
	for corner: int in 6:
		surface.set_normal(ends[corner].basis.y)
		surface.set_uv(Vector2(sides[corner] * width / 2.0, ends[corner].origin.x / drift))
		surface.add_vertex(ends[corner] * (Vector3.RIGHT * sides[corner] * width / 2.0))

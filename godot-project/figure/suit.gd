extends RefCounted
## The astronaut's shape and colours, in the T-pose.

const Surfaces := preload("surfaces.gd")

const HELMET := Vector3(0, 1.5, 0)
const HELMET_RADIUS := 0.27
## How far the visor goes round the helmet from its middle, sideways and up, in radians.
const VISOR_SPAN := Vector2(0.92, 0.62)
## These put a tube's Y axis along the left arm, down the left leg's line, and along the left foot.
const ARM := Transform3D(Vector3.DOWN, Vector3.RIGHT, Vector3.BACK, Vector3(0, 1.18, 0))
const LEG := Transform3D(Basis.IDENTITY, Vector3(0.11, 0, 0))
const FOOT := Transform3D(Vector3.LEFT, Vector3.BACK, Vector3.UP, Vector3(0.11, 0, 0))

var _parts := Surfaces.new()


func build() -> ArrayMesh:
	_trunk()
	_pack()
	_helmet()
	_parts.is_paired = true
	_arm()
	_leg()
	var visor := _material("Visor", Color(0.078, 0.11, 0.235), 0.2)
	visor.metallic = 0.3
	var light := _material("Light", Color(0.49, 0.953, 1), 1.0)
	light.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	var suit := _material("Suit", Color(0.933, 0.941, 0.961), 0.7)
	var trim := _material("Trim", Color(1, 0.478, 0.2), 0.6)
	var joints := _material("Joints", Color(0.224, 0.251, 0.361), 0.8)
	return _parts.commit([suit, trim, joints, visor, light])


func _material(title: String, colour: Color, roughness: float) -> StandardMaterial3D:
	var material := StandardMaterial3D.new()
	material.resource_name = title
	material.resource_scene_unique_id = title
	material.albedo_color = colour
	material.roughness = roughness
	return material


func _trunk() -> void:
	var skin := ["Hips"] + _blend(Vector3.UP, 0.82, 0.94, "Spine")
	skin += _blend(Vector3.UP, 0.92, 1.04, "Chest") + _blend(Vector3.UP, 1.0, 1.14, "UpperChest")
	var rows := [[0.85, 0.185, 0.15], [0.92, 0.198, 0.163], [0.99, 0.215, 0.18]]
	rows += [[1.07, 0.232, 0.193], [1.15, 0.236, 0.19], [1.22, 0.208, 0.168], [1.27, 0.13, 0.12]]
	_parts.tube("Suit", skin, Transform3D(), 16, rows, 0.9)
	rows = [[0.665, 0.0], [0.685, 0.1, 0.09], [0.74, 0.185, 0.145], [0.83, 0.198, 0.158]]
	_parts.tube("Suit", skin, Transform3D(), 16, rows, 0.9)
	rows = [[0.815, 0.19, 0.15], [0.828, 0.21, 0.172], [0.868, 0.208, 0.17], [0.882, 0.18, 0.145]]
	_parts.tube("Joints", skin, Transform3D(), 16, rows, 0.9)
	rows = [[1.225, 0.16], [1.245, 0.192], [1.285, 0.192], [1.305, 0.15]]
	_parts.tube("Trim", ["UpperChest"], Transform3D(), 16, rows)
	_plate("Trim", skin, Vector3(0, 0.848, 0.16), Vector3(0.045, 0.028, 0.024))
	_plate("Trim", skin, Vector3(0, 1.08, 0.175), Vector3(0.1, 0.055, 0.04))
	_plate("Joints", skin, Vector3(-0.03, 1.08, 0.21), Vector3(0.045, 0.022, 0.01))
	_plate("Light", skin, Vector3(0.052, 1.08, 0.21), Vector3(0.016, 0.016, 0.01))


func _pack() -> void:
	var skin := ["UpperChest"]
	_plate("Joints", skin, Vector3(0, 1.06, -0.13), Vector3(0.18, 0.18, -0.135))
	_parts.is_paired = true
	var at := Transform3D(Basis.IDENTITY, Vector3(0.088, 0, -0.275))
	var rows := [[0.89, 0.04], [0.93, 0.08], [1.18, 0.08], [1.228, 0.056], [1.25, 0.0]]
	_parts.tube("Trim", skin, at, 10, rows)
	_parts.tube("Suit", skin, at, 10, [[1.11, 0.083], [1.15, 0.083]])
	_parts.tube("Joints", skin, at, 8, [[0.87, 0.0], [0.845, 0.055], [0.9, 0.036]])
	_parts.is_paired = false


func _helmet() -> void:
	var skin := ["Head"]
	_parts.ball("Suit", skin, _oval(HELMET, Vector3.ONE * HELMET_RADIUS), 20, 12)
	_visor("Joints", [Vector2(1.1, -0.008), Vector2(1.06, 0.012), Vector2(0.98, 0.008)])
	_visor(
		"Visor", [Vector2(1, 0.006), Vector2(0.8, 0.017), Vector2(0.45, 0.024), Vector2(0, 0.026)]
	)
	var aerial := Transform3D(Basis(Vector3.LEFT, 0.5), HELMET + Vector3(-0.272, 0, -0.02))
	_parts.tube("Joints", skin, aerial, 5, [[0.05, 0.01], [0.29, 0.007]])
	_parts.ball("Light", skin, _oval(aerial * Vector3(0, 0.3, 0), Vector3.ONE * 0.027), 8, 4)
	_parts.is_paired = true
	var eye := _oval(HELMET + Vector3(0.072, 0.01, 0.282), Vector3(0.024, 0.045, 0.014))
	_parts.ball("Light", skin, eye.rotated_local(Vector3.UP, 0.4), 8, 5)
	var ear := Transform3D(ARM.basis, HELMET + Vector3(0, 0, -0.02))
	_parts.tube("Trim", skin, ear, 12, [[0.24, 0.085], [0.275, 0.08], [0.287, 0.062], [0.289, 0.0]])


## Adds rings round the middle of the face. A row is the share of the visor's span, and the height
## above the helmet.
func _visor(material: String, rows: Array[Vector2]) -> void:
	var rings: Array[PackedVector3Array] = []
	for row: Vector2 in rows:
		var ring := PackedVector3Array()
		for side: int in 24 if row.x > 0.0 else 1:
			var angles := Surfaces.outline(side / 24.0, 0.85) * VISOR_SPAN * row.x
			var way := Basis.from_euler(Vector3(angles.y, angles.x, 0)).z
			ring.append(HELMET + way * (HELMET_RADIUS + row.y))
		rings.append(ring)
	_parts.join(material, ["Head"], rings)


func _arm() -> void:
	var skin := ["LeftUpperArm"] + _blend(Vector3.RIGHT, 0.44, 0.58, "LeftLowerArm")
	var rows := [[0.165, 0.0], [0.178, 0.048], [0.21, 0.082], [0.26, 0.096], [0.34, 0.086]]
	rows += [[0.44, 0.076], [0.485, 0.076], [0.535, 0.076], [0.58, 0.075], [0.7, 0.066]]
	_parts.tube("Suit", skin, ARM, 10, rows)
	_parts.tube("Trim", skin, ARM, 10, [[0.335, 0.09], [0.375, 0.086]])
	rows = [[0.675, 0.064], [0.685, 0.078], [0.73, 0.074], [0.755, 0.04]]
	_parts.tube("Joints", skin, ARM, 10, rows)
	rows = [[0.715, 0.0], [0.745, 0.046, 0.052], [0.8, 0.046, 0.072], [0.86, 0.04, 0.07]]
	rows += [[0.895, 0.026, 0.05], [0.91, 0.0]]
	_parts.tube("Trim", ["LeftHand"], ARM, 10, rows)
	var thumb := _oval(Vector3.ZERO, Vector3(0.028, 0.055, 0.028))
	thumb = thumb.rotated(Vector3.RIGHT, 1.9).rotated(Vector3.UP, 0.7)
	_parts.ball("Trim", ["LeftHand"], thumb.translated(Vector3(0.805, 1.165, 0.07)), 6, 4)


func _leg() -> void:
	var skin := ["LeftUpperLeg"] + _blend(Vector3.UP, 0.52, 0.35, "LeftLowerLeg")
	var rows := [[0.2, 0.082], [0.34, 0.092], [0.4, 0.094], [0.435, 0.096], [0.47, 0.097]]
	rows += [[0.53, 0.102], [0.68, 0.112], [0.76, 0.102], [0.815, 0.06], [0.83, 0.0]]
	_parts.tube("Suit", skin, LEG, 10, rows)
	rows = [[0.05, 0.066, 0.076], [0.095, 0.058, 0.066], [0.112, 0.036, 0.042], [0.116, 0.0]]
	_parts.tube("Joints", skin, FOOT.translated(Vector3.UP * 0.43), 10, rows, 0.8)
	skin = ["LeftLowerLeg"] + _blend(Vector3.UP, 0.19, 0.08, "LeftFoot")
	_parts.tube("Joints", skin, LEG, 10, [[0.07, 0.082], [0.14, 0.084], [0.21, 0.092]])
	_parts.tube("Trim", skin, LEG, 10, [[0.2, 0.088], [0.21, 0.1], [0.24, 0.1], [0.25, 0.082]])
	skin = ["LeftFoot"] + _blend(Vector3.BACK, 0.06, 0.15, "LeftToes")
	rows = [[-0.11, 0.0, 0.0, 0.05], [-0.09, 0.068, 0.055, 0.055], [-0.02, 0.092, 0.075, 0.075]]
	rows += [[0.06, 0.095, 0.072, 0.072], [0.11, 0.096, 0.06, 0.06], [0.16, 0.088, 0.053, 0.053]]
	rows += [[0.2, 0.06, 0.038, 0.042], [0.213, 0.0, 0.0, 0.038]]
	_parts.tube("Joints", skin, FOOT, 12, rows, 0.7)


## Adds a rounded box that stands out from `base` by `size.z`. The rest of `size` is half its face.
func _plate(material: String, skin: Array, base: Vector3, size: Vector3) -> void:
	var rows := [[0.0, size.x, size.y], [size.z * 0.75, size.x, size.y]]
	rows += [[size.z, size.x * 0.85, size.y * 0.85], [size.z, 0.0]]
	_parts.tube(material, skin, Transform3D(FOOT.basis, base), 12, rows, 0.45)


func _oval(centre: Vector3, radii: Vector3) -> Transform3D:
	return Transform3D(Basis.from_scale(radii), centre)


## Returns the part of a skin that hands over to `bone` between two distances along `axis`.
func _blend(axis: Vector3, from: float, to: float, bone: String) -> Array:
	return [axis * from, axis * to, bone]

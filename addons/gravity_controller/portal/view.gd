extends MeshInstance3D
## Shows what is beyond a portal's exit, as through a window. Delete this node to save the second
## rendering of the level.

const Portal := preload("portal.gd")
## The exit's own surface is clipped away by this much, in metres.
const CLIP := 0.03
## The eye is kept this share of its distance in front of the opening, and of a metre at least.
## Godot cannot cull with a flatter frustum.
const MIN_DEPTH := 0.05
## Further off than this, in metres, the portal is a plain colour.
const MAX_DISTANCE := 60.0

var _material := StandardMaterial3D.new()

@onready var _portal: Portal = get_parent()
@onready var _viewport: SubViewport = $Viewport
@onready var _camera: Camera3D = $Viewport/Camera


func _ready() -> void:
	_material.shading_mode = BaseMaterial3D.SHADING_MODE_UNSHADED
	material_override = _material


func _process(_delta: float) -> void:
	var viewer := get_viewport().get_camera_3d()
	var eye := _portal.to_local(viewer.global_position) if viewer else Vector3.ZERO
	var is_seen := _portal.is_open() and eye.z > 0.0 and eye.length() < MAX_DISTANCE
	_viewport.render_target_update_mode = (
		SubViewport.UPDATE_WHEN_VISIBLE if is_seen else SubViewport.UPDATE_DISABLED
	)
	_material.albedo_texture = _viewport.get_texture() if is_seen else null
	_material.albedo_color = Color.WHITE if is_seen else _portal.color
	if is_seen:
		# The camera faces the opening squarely, so its near plane is the opening itself.
		eye.z = maxf(eye.z, MIN_DEPTH * maxf(eye.length(), 1.0))
		var near := eye.z + CLIP
		var scaled := near / eye.z
		_camera.global_transform = _portal.get_exit_transform().translated_local(eye)
		_camera.set_frustum(
			Portal.SIZE.y * scaled, -Vector2(eye.x, eye.y) * scaled, near, near + viewer.far
		)

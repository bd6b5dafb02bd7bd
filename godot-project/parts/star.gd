class_name Star
extends Node3D
## Something to collect. It is there only while the player is at its place.

signal taken

## The player reaches for it from this far above the feet, in metres.
const WAIST := 0.9

## What to do to get it. A control's name in braces, such as {jump}, is shown as its key or button.
@export var prompt := ""
@export_range(0.1, 20.0, 0.1, "suffix:m") var reach := 1.3
## If set, the arrow points here, and not at the star: at a door that leads to it, for example.
@export var way_in: Node3D
## If set, the star is in a bubble that bursts only while this ability is active.
@export var burst_by_ability := &""
## If set, the star is in a bubble that only this body bursts.
@export var burst_by_body: RigidBody3D

var is_taken := false

var _player: GravityCharacterBody3D
var _tween: Tween

@onready var _model: Node3D = $Model


func _ready() -> void:
	($Model/Bubble as Node3D).visible = burst_by_ability != &"" or burst_by_body != null
	withdraw()


func _physics_process(_delta: float) -> void:
	if burst_by_ability and not _player.is_ability_active(burst_by_ability):
		return
	var hand := _player.global_position + _player.up_direction * WAIST
	if burst_by_body:
		hand = burst_by_body.global_position
	if hand.distance_to(global_position) < reach:
		_take()


func offer_to(player: GravityCharacterBody3D) -> void:
	_player = player
	if not is_taken:
		show()
		set_physics_process(true)
		_model.scale = Vector3.ONE * 0.01
		_animate().tween_property(_model, ^"scale", Vector3.ONE, 0.4).set_ease(Tween.EASE_OUT)


func withdraw() -> void:
	set_physics_process(false)
	# One that has just been taken is left to finish vanishing.
	visible = visible and is_taken


func _take() -> void:
	is_taken = true
	set_physics_process(false)
	var tween := _animate()
	tween.tween_property(_model, ^"scale", Vector3.ONE * 1.8, 0.1).set_ease(Tween.EASE_OUT)
	tween.tween_property(_model, ^"scale", Vector3.ONE * 0.01, 0.25).set_ease(Tween.EASE_IN)
	tween.tween_callback(hide)
	taken.emit()


func _animate() -> Tween:
	if _tween:
		_tween.kill()
	_tween = create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
	return _tween.set_trans(Tween.TRANS_BACK)

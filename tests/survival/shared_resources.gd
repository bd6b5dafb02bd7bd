extends SceneTree
## Two threads read one profile and its ability in every way that there is, while a body ticks with
## both. Every read has to be right, and both can be written afterwards.

const MSEC := 2000

var _profile := GravityMovementProfile.new()
var _ability := GravityAbility.new()
var _scene := PackedScene.new()


func _initialize() -> void:
	await process_frame
	_ability.ability_name = &"dash"
	_ability.priority = 3
	_profile.walk_speed = 7.0
	_profile.abilities = [_ability]
	_profile.resource_local_to_scene = true
	var body := GravityCharacterBody3D.new()
	var holder := CollisionShape3D.new()
	holder.shape = CapsuleShape3D.new()
	body.add_child(holder)
	body.movement_profile = _profile
	_scene.pack(body)
	root.add_child(body)

	var until := Time.get_ticks_msec() + MSEC
	var worker := Thread.new()
	worker.start(_read_until.bind(until))
	var wrong := 0
	while Time.get_ticks_msec() < until:
		wrong += _read_until(Time.get_ticks_msec() + 1)
		await physics_frame
	wrong += worker.wait_to_finish()

	# A handler may wait for a thread that reads the very resource that sent the signal.
	_profile.changed.connect(_read_on_a_thread)
	_ability.property_list_changed.connect(_read_on_a_thread)
	_profile.standard_abilities = 1
	_ability.action = &"dash"
	if wrong > 0 or _profile.standard_abilities != 1 or _ability.action != &"dash":
		print("FAULT: %d reads were wrong, or a write was lost" % wrong)
	print("survived")
	quit()


func _read_on_a_thread() -> void:
	var thread := Thread.new()
	thread.start(_read_until.bind(Time.get_ticks_msec() + 5))
	if thread.wait_to_finish() > 0:
		print("FAULT: a read during a signal was wrong")


## Returns how many reads were wrong.
func _read_until(msec: int) -> int:
	var wrong := 0
	while Time.get_ticks_msec() < msec:
		var copy: GravityCharacterBody3D = _scene.instantiate()
		wrong += int(copy.movement_profile.walk_speed != 7.0)
		copy.free()
		wrong += int(_ability.duplicate().priority != 3)
		for i in 200:
			wrong += int(_profile.walk_speed != 7.0 or _profile.get_walk_speed() != 7.0)
			wrong += int(_ability.priority != 3 or _ability.get_priority() != 3)
	return wrong

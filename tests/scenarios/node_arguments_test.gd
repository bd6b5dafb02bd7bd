extends "res://tests/harness/scenario.gd"
## A method or a property that takes a node is given a freed one, or something else.

## Each property's class and name, the class that it declares, and one that it can hold.
const PROPERTIES := [
	["GravityPlayerInput", "camera", "Camera3D", "Camera3D"],
	["GravityCamera3D", "target", "Node3D", "Node3D"],
	["GravityCamera3D", "lock_target", "Node3D", "Node3D"],
	["GravityAnimator", "mixer", "AnimationMixer", "AnimationPlayer"],
	["GravityAnimator", "model", "Node3D", "Node3D"],
	["GravityNavigationAgent3D", "target", "Node3D", "Node3D"],
]


func test_a_freed_zone_is_not_taken_for_one_that_has_its_memory() -> void:
	expect_message("register_zone() was given a freed object, which is ignored")
	var walker: GravityCharacterBody3D = spawn()
	var field: GravityZone3D = point_zone(Vector3.LEFT * 50.0, 1.0)
	await tick(3)
	field.free()
	for i in 8:
		point_zone(Vector3.RIGHT * 50.0, 1.0)
	walker.register_zone(field)
	await tick(3)
	equal("zones", walker.get_zones().size(), 0)


func test_a_method_names_what_it_was_given_in_place_of_a_node() -> void:
	expect_message(": register_zone() was given StaticBody3D")
	expect_message("unregister_zone() was given null")
	expect_message("rollback_sync_node() was given a value of type int")
	spawn().register_zone(ground())
	body.unregister_zone(null)
	GravityCharacterBody3D.rollback_sync_node(7)
	await tick(3)
	equal("zones", body.get_zones().size(), 0)


func test_typed_calls_to_setters_ignore_a_freed_node() -> void:
	expect_message("was given a freed object, which is ignored", 5)
	var input := GravityPlayerInput.new()
	var camera := GravityCamera3D.new()
	var animator := GravityAnimator.new()
	var agent := GravityNavigationAgent3D.new()
	var view := Camera3D.new()
	var clips := AnimationPlayer.new()
	view.free()
	clips.free()
	var heirs := [Camera3D.new(), AnimationPlayer.new()]
	input.set_camera(view)
	camera.set_target(view)
	animator.set_mixer(clips)
	animator.set_model(view)
	agent.set_target(view)
	# The types are inferred, which parses only if the getters have theirs.
	var target := camera.target
	var chased := agent.get_target()
	for held: Node in [input.camera, target, animator.mixer, animator.model, chased]:
		equal("held", held, null)
	for node: Node in heirs + [input, camera, animator, agent]:
		node.free()


func sweep_a_property_keeps_its_type_and_its_node() -> Array:
	return PROPERTIES


func test_a_property_keeps_its_type_and_its_node(
	type: String, property: String, declared: String, held: String
) -> void:
	expect_message("which is ignored. Give it a node of class " + declared, 2)
	var holder: Node = ClassDB.instantiate(type)
	var good: Node = ClassDB.instantiate(held)
	var gone: Variant = ClassDB.instantiate(held)
	gone.free()
	var info: Dictionary = holder.get_property_list().filter(func(it): return it.name == property)[0]
	equal(
		"in the inspector",
		[info.type, info.hint, info.hint_string],
		[TYPE_OBJECT, PROPERTY_HINT_NODE_TYPE, declared]
	)
	for given: Variant in [good, gone, RefCounted.new()]:
		holder.set(property, given)
		equal("held", holder.get(property), good)
	holder.set(property, null)
	equal("cleared", holder.get(property), null)
	holder.free()
	good.free()

extends "manual_fixture.gd"
## Every GDScript sample in the README and in docs/ compiles, and runs with nothing in the log.
##
## A sample is put where its `extends` line says that it belongs, beside a character on the ground.
## It gets the nodes that it declares and the input actions that it names, and those are pressed.

const Models := preload("../harness/models.gd")
const TICKS := 30
## The movement states that a character let go on flat ground passes through.
const STATES: Array[String] = ["idle", "running", "jumping", "freefall"]

var _actions: Array[String] = []


func sweep_sample_runs() -> Array:
	return Array(DirAccess.get_files_at(SAMPLES)).filter(func(file): return file.ends_with(".gd"))


func test_sample_runs(file: String) -> void:
	await alone(true)
	var sample: GDScript = load(SAMPLES + file)
	if not expect("compiles", sample != null and sample.can_instantiate()):
		return
	_add_actions(sample.source_code)
	ground()
	if "GravityNavigationAgent3D" in sample.source_code:
		await bake()
	place(Camera3D.new(), Vector3(0, 3, 6))
	var made: Object = _install(sample)
	await tick(TICKS)
	for action in _actions:
		_send(action, true)
		await tick(TICKS)
		_send(action, false)
	if is_instance_valid(made) and made is Resource and "ability_name" in made:
		if made.action:
			body.set_ability_action(made.action, true)
		else:
			body.start_ability(made.ability_name)
	await tick(TICKS)


func _install(sample: GDScript) -> Object:
	var made: Object = sample.new()
	if made is CharacterBody3D:
		body = made
		_add_shape(body, capsule_shape(RADIUS, HEIGHT))
		_furnish(body, sample.source_code)
		return place(body, Vector3.UP * (HEIGHT / 2.0 + STAND_GAP))
	stand()
	if made is Node:
		_furnish(made, sample.source_code)
	if made is AnimationTree:
		_add_state_machine(made)
	if made is GPUParticles3D:
		made.process_material = ParticleProcessMaterial.new()
	if made is Area3D:
		box(Vector3.ZERO, Vector3.ONE * 10.0, made)
	elif made is CollisionObject3D:
		box(Vector3(5, 1, 0), Vector3.ONE, made)
	elif made is Node:
		body.add_child(made)
	elif made.is_class("GravityAbility"):
		body.add_ability(made)
	elif not made is RefCounted:
		made.free()
		return null
	return made


## Fills `@export var x: NodeType`, and adds the child of `@onready var x: NodeType = $Child`.
func _furnish(node: Node, source: String) -> void:
	for found in search("@onready var \\w+: (\\w+) = \\$(\\w+)$", source):
		if not node.has_node(found.strings[2]):
			var child := _new_node(found.strings[1])
			child.name = found.strings[2]
			node.add_child(child)
			if child.is_class("GravityAnimator"):
				node.add_child(_model_for(source))
	for found in search("@export var (\\w+): (\\w+)$", source):
		var type := found.strings[2]
		if body != node and body.is_class(type):
			node.set(found.strings[1], body)
		elif ClassDB.class_exists(type) and ClassDB.is_parent_class(type, "Node"):
			node.set(found.strings[1], place(_new_node(type), Vector3(-5, 1, 0)))


## A model for an animator to drive, with each clip that the sample plays.
func _model_for(source: String) -> Node3D:
	var clips := {}
	for state in STATES:
		clips[state] = {}
	for found in search('play_once\\(&?"(\\w+)"', source):
		clips[found.strings[1]] = {length = 1.0}
	return Models.puppet(clips)


func _add_state_machine(tree: AnimationTree) -> void:
	var library := AnimationLibrary.new()
	var machine := AnimationNodeStateMachine.new()
	for state in STATES:
		library.add_animation(state, Animation.new())
		machine.add_node(state, configure(AnimationNodeAnimation.new(), {animation = state}))
	tree.add_animation_library("", library)
	tree.tree_root = machine


func _new_node(type: String) -> Node:
	var node: Node = ClassDB.instantiate(type)
	if node is CollisionObject3D:
		_add_shape(node, sphere_shape(RADIUS))
	return node


func _add_actions(source: String) -> void:
	for call in search("(?:Input\\.\\w+|\\.is_action\\w*)\\(([^)]*)\\)", source):
		for word in search('"(\\w+)"', call.strings[1]):
			var action := word.strings[1]
			if action not in _actions:
				_actions.append(action)
			if not InputMap.has_action(action):
				InputMap.add_action(action)


func _send(action: String, pressed: bool) -> void:
	var event := InputEventAction.new()
	event.action = action
	event.pressed = pressed
	Input.parse_input_event(event)

@tool
extends Node
## Opens a scene, selects and inspects our nodes, lets the editor run, saves, and reports whatever
## the file then holds that it did not hold before.
##
## Files are compared by what they load as, since Godot adds ids and drops defaults as it saves.

## Long enough for a body that simulated to fall, or a camera to move.
const TICKS := 10


func wait() -> void:
	for i in TICKS:
		await get_tree().physics_frame
		await get_tree().process_frame


func resave(path: String) -> void:
	var before := contents(path)
	EditorInterface.open_scene_from_path(path)
	await wait()
	var root := EditorInterface.get_edited_scene_root()
	if root == null or root.scene_file_path != path:
		push_error("%s did not open" % path)
		return
	for node: Node in [root] + root.find_children("*"):
		if node.get_class().begins_with("Gravity") and root in [node, node.owner]:
			EditorInterface.get_selection().clear()
			EditorInterface.get_selection().add_node(node)
			await get_tree().process_frame
	await wait()
	DirAccess.remove_absolute(path)
	EditorInterface.save_scene_as(path, false)
	var after := contents(path)
	for key: String in before.merged(after):
		if before.get(key) != after.get(key):
			push_error("%s: %s was %s, and is %s" % [path, key, before.get(key), after.get(key)])


## Every stored property of every node, and of the resources that the file holds, as text.
func contents(path: String) -> Dictionary:
	var scene: PackedScene = ResourceLoader.load(path, "", ResourceLoader.CACHE_MODE_IGNORE)
	var root := scene.instantiate()
	var found := {}
	for node: Node in [root] + root.find_children("*"):
		list(node, str(root.get_path_to(node)), found)
	root.free()
	return found


func list(value: Variant, key: String, found: Dictionary) -> void:
	if value is Array:
		found[key] = str(value.size())
		for i: int in value.size():
			list(value[i], "%s[%d]" % [key, i], found)
	elif value is Dictionary:
		for entry: Variant in value:
			list(value[entry], "%s[%s]" % [key, entry], found)
	elif value is Resource and not value.is_built_in():
		found[key] = value.resource_path
	elif value is Node and ":" in key:
		found[key] = str(value.name)
	elif value is Object:
		found[key] = value.get_class()
		for property: Dictionary in value.get_property_list():
			if property.usage & PROPERTY_USAGE_STORAGE:
				list(value.get(property.name), "%s:%s" % [key, property.name], found)
	else:
		found[key] = var_to_str(value)

@tool
extends "editor_fixture.gd"
## Takes the library out of the running editor, as deleting the addon's folder does.
## It has an editor to itself, since no object of the library may outlive it.

const TEMPLATE_FOLDER := "editor/script/templates_search_path"


func test_removing_the_addon_leaves_nothing_connected() -> void:
	await open_level([ADDON + "npc.tscn"])
	await choose(root.get_child(0), "Model", "From a File...")
	var chooser: AcceptDialog = controls("EditorQuickOpenDialog", get_tree().root)[0]
	chooser.canceled.emit()
	chooser.hide()
	await select([])
	EditorInterface.save_all_scenes()
	for path in EditorInterface.get_open_scenes():
		_choose_from_scene_menu("Close Scene")
		await frames()
	equal("the open scene", root, null)
	var setting: String = ProjectSettings.get_setting(TEMPLATE_FOLDER)
	var dialog: ScriptCreateDialog = controls("ScriptCreateDialog")[0]
	equal("our callbacks are found", _our_callbacks().is_empty(), false)
	dialog.popup_centered()
	await frames()
	equal("the folder is borrowed", ProjectSettings.get_setting(TEMPLATE_FOLDER) != setting, true)

	GDExtensionManager.unload_extension(ADDON + "gravity_controller.gdextension")
	await frames()
	equal("the body's class exists", ClassDB.class_exists("GravityCharacterBody3D"), false)
	equal("the folder", ProjectSettings.get_setting(TEMPLATE_FOLDER), setting)
	dialog.hide()
	equal("callbacks", _our_callbacks(), [])
	dialog.popup_centered()
	await frames()
	dialog.hide()
	# This drops the callback that the chooser was last given, which crashes if that is a closure.
	EditorInterface.popup_quick_open(func(_path: String) -> void: pass, [&"PackedScene"])
	await frames()
	equal("the chooser opens", chooser.visible, true)
	chooser.hide()


## The signals, of every node in the editor, that a closure of the library is connected to.
func _our_callbacks() -> Array[Signal]:
	var found: Array[Signal] = []
	for object: Object in [get_tree()] + Array(controls("", get_tree().root)):
		for info in object.get_signal_list():
			for connection in object.get_signal_connection_list(info.name):
				if "gravity_controller" in str(connection.callable):
					found.append(connection["signal"])
	return found

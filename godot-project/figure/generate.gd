extends SceneTree
## Writes the figure's mesh, clips and scene into the addon.
##
## From the checkout's top folder: godot --headless -s godot-project/figure/generate.gd

const Library := preload("library.gd")
const Scene := preload("scene.gd")
const Sheets := preload("sheets.gd")
const Suit := preload("suit.gd")

const FOLDER := "addons/gravity_controller/player"


func _init() -> void:
	var here := ProjectSettings.globalize_path(get_script().resource_path).get_base_dir()
	var folder := here.path_join("../..").path_join(FOLDER).simplify_path()
	var clips := Sheets.new(here.path_join("clips")).clips
	_write(folder.path_join("figure_animations.tres"), Library.new().write(clips))
	var scene := Scene.new(clips[0].controls_at(0.0))
	_write(folder.path_join("figure.tscn"), scene.write("res://" + FOLDER))
	quit(ResourceSaver.save(Suit.new().build(), folder.path_join("figure_mesh.tres")))


func _write(path: String, text: String) -> void:
	FileAccess.open(path, FileAccess.WRITE).store_string(text)

extends SceneTree
## Loads the files named on the command line, so that Godot logs what is wrong with them.


func _initialize() -> void:
	for path in OS.get_cmdline_user_args():
		load(path)
	quit()

@tool
extends EditorPlugin
## Runs the editor's tests, and quits. Any error in the log is a failure.
##
## The scenes to open and save are named on the command line.

const Resave := preload("resave.gd")
const Tasks := preload("tasks.gd")


func _ready() -> void:
	var resave := Resave.new()
	var tasks := Tasks.new()
	add_child(resave)
	add_child(tasks)
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	await resave.wait()
	for method in tasks.get_method_list():
		if method.name.begins_with("test_"):
			await tasks.run(method.name)
	for path in OS.get_cmdline_user_args():
		await resave.resave(path)
	print("resaved")
	get_tree().quit()

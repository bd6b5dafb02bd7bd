@tool
extends EditorPlugin
## Runs the editor's tests, and quits. Any error in the log is a failure.
##
## The scenes to open and save are named on the command line. The word "removal" there runs only the
## test that unloads the library.

const Removal := preload("removal.gd")
const Resave := preload("resave.gd")
const Tasks := preload("tasks.gd")


func _ready() -> void:
	var resave := Resave.new()
	add_child(resave)
	await get_tree().process_frame
	while EditorInterface.get_resource_filesystem().is_scanning():
		await get_tree().process_frame
	await resave.wait()
	if "removal" in OS.get_cmdline_user_args():
		await _run_tests(Removal.new())
	else:
		await _run_tests(Tasks.new())
		for path in OS.get_cmdline_user_args():
			await resave.resave(path)
	print("finished")
	get_tree().quit()


func _run_tests(tests: Node) -> void:
	add_child(tests)
	for method in tests.get_method_list():
		if method.name.begins_with("test_"):
			await tests.run(method.name)

extends Node
## Another Godot on the same project. What it prints is in our log, and it ends with the test.

const FROZEN_SECONDS := 30

## The seconds that `wait` waits.
var patience := 120

var _pid := -1
var _file := "user://second_%d_%d" % [OS.get_process_id(), get_instance_id()]


func _exit_tree() -> void:
	if is_running():
		OS.kill(_pid)
	for path: String in [_file + ".call", _file + ".result", _file + ".beat"]:
		if FileAccess.file_exists(path):
			DirAccess.remove_absolute(path)


func start(arguments: Array) -> void:
	var common := ["--headless", "--no-header", "--path", ProjectSettings.globalize_path("res://")]
	_pid = OS.create_process(OS.get_executable_path(), common + arguments)


func start_call(script_path: String, method: String, arguments: Array, fps: int) -> void:
	var file := FileAccess.open(_file + ".call", FileAccess.WRITE)
	file.store_var([method, arguments])
	file.close()
	var pace := ["--fixed-fps", str(fps)] if fps > 0 else []
	start(pace + ["-s", "res://tests/harness/run.gd", "--", script_path, "--call", _file])


func is_running() -> bool:
	return _pid > 0 and OS.is_process_running(_pid)


## Blocks this whole process until the other has ended, and returns its exit code.
func wait() -> int:
	var deadline := Time.get_ticks_msec() + patience * 1000
	while is_running():
		if Time.get_ticks_msec() > deadline:
			push_error("The second process did not end.")
			return -1
		OS.delay_msec(5)
	return OS.get_process_exit_code(_pid)


## Blocks until a call has ended, and returns true if it has stopped ticking instead.
func freezes() -> bool:
	var last_beat := 0
	var since := Time.get_ticks_msec()
	while is_running() and Time.get_ticks_msec() - since < FROZEN_SECONDS * 1000:
		var path := _file + ".beat"
		var beat := FileAccess.get_modified_time(path) if FileAccess.file_exists(path) else 0
		if beat != last_beat:
			last_beat = beat
			since = Time.get_ticks_msec()
		OS.delay_msec(5)
	return is_running()


## As `wait`, but returns what the method given to `call_in_second_process` returned.
func result() -> Variant:
	if wait() != 0 or not FileAccess.file_exists(_file + ".result"):
		push_error("The second process failed.")
		return null
	return FileAccess.open(_file + ".result", FileAccess.READ).get_var()

extends "res://tests/harness/scenario.gd"
## Nothing that a script does ends or freezes the game. Each check has a process of its own.

const FOLDER := "res://tests/survival/"
const EXTENSION := "res://addons/gravity_controller/gravity_controller.gdextension"
const PATIENCE_MSEC := 100_000
const PHYSICS_THREAD_PROJECT := """config_version=5
[physics]
3d/physics_engine="%s"
3d/run_on_separate_thread=true
"""


## Runs a script of FOLDER to its end, checks that it survived, and returns all that it printed.
func survive(script: String, arguments := [], project := "res://") -> String:
	var command := [
		"--headless", "--fixed-fps", "60", "--path", ProjectSettings.globalize_path(project)
	]
	command += ["-s", ProjectSettings.globalize_path(FOLDER + script), "--"] + arguments
	var process := OS.execute_with_pipe(OS.get_executable_path(), command, false)
	var deadline := Time.get_ticks_msec() + PATIENCE_MSEC
	var printed := PackedByteArray()
	var is_running := true
	while true:
		var more: PackedByteArray = process.stdio.get_buffer(4096) + process.stderr.get_buffer(4096)
		printed += more
		if more.is_empty() and not is_running:
			break
		is_running = OS.is_process_running(process.pid)
		if is_running and Time.get_ticks_msec() > deadline:
			OS.kill(process.pid)
		elif more.is_empty():
			OS.delay_msec(2)
	var text := printed.get_string_from_utf8()
	var lines := Array(text.split("\n"))
	equal("exit code", OS.get_process_exit_code(process.pid), 0)
	expect("reached its end", text.contains("survived"))
	equal("faults", lines.filter(func(it): return "FAULT" in it or "[panic" in it).slice(0, 3), [])
	return text


## Set GRAVITY_CONTROLLER_SEEDS for a longer run: that many seeds, of 600 frames each.
func sweep_a_monkey_breaks_nothing() -> Array:
	var count := OS.get_environment("GRAVITY_CONTROLLER_SEEDS").to_int()
	var seeds := range(1, maxi(count, 2) + 1)
	return seeds.map(func(number): return [number, number % 2 == 0, 600 if count else 200])


func test_a_monkey_breaks_nothing(number: int, interpolate: bool, frame_count: int) -> void:
	survive("monkey.gd", [str(number), str(frame_count)] + (["interpolate"] if interpolate else []))


func test_calls_from_the_wrong_thread_work_or_say_once_why_not() -> void:
	var project := DirAccess.create_temp("physics_thread")
	project.make_dir(".godot")
	var folder := project.get_current_dir()
	var engine: String = ProjectSettings.get_setting("physics/3d/physics_engine")
	FileAccess.open(folder + "/project.godot", FileAccess.WRITE).store_string(
		PHYSICS_THREAD_PROJECT % engine
	)
	FileAccess.open(folder + "/.godot/extension_list.cfg", FileAccess.WRITE).store_line(
		ProjectSettings.globalize_path(EXTENSION)
	)
	var printed := survive("physics_thread.gd", [], folder)
	equal("errors", [printed.count("ERROR:"), printed.count("outside a physics frame")], [1, 1])

	# In the dev library, gdext itself panics at any call from another thread.
	if not printed.contains("safeguards strict"):
		printed = survive("other_threads.gd")
		equal(
			"reasons for not moving", printed.count("asked about the world from another thread"), 1
		)
		# The input, the camera, the animator and the feet each say so once, in each of four players.
		equal("reasons for not running", printed.count("It cannot run on another thread"), 4 * 4)
		printed = survive("shared_resources.gd")
		equal("errors from threads that share resources", printed.count("ERROR:"), 0)

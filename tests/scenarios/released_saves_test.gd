extends "res://tests/harness/scenario.gd"
## Games that were saved in the middle of a shipped move, as snapshots of version 2.
##
## Each file is named for a play and the tenths of a second at which it was saved. They are what
## users have on their disks, so never write them again.

const Run := preload("../plays/run.gd")
const Plays := preload("../plays/shipped_plays.gd")
const FOLDER := "res://tests/scenarios/released_saves/"


func sweep_goes_on_to_the_same_end() -> Array:
	return Array(DirAccess.get_files_at(FOLDER))


func test_goes_on_to_the_same_end(file: String) -> void:
	await alone()
	# The saves know their nodes by these paths.
	get_parent().name = "Saved"
	var title := file.get_slice("-", 0)
	var run := Run.new(Plays, "play_" + title, [])
	run.name = "Run"
	stage.add_child(run)
	var text := FileAccess.get_file_as_string(FOLDER + file)
	equal("version", JSON.parse_string(text).version, 2)
	var time := file.get_slice("-", 1).to_int() / 10.0
	var moves: Array = JSON.parse_string(text).abilities.memories.keys()
	equal("moves with a memory", moves.size(), 1)
	run.play.once(time, func(): equal("loads", run.play.body.snapshot_from_json(text), OK))
	var goes_on := func(): expect("goes on", run.play.body.is_ability_active(moves[0]))
	run.play.once(time + dt, goes_on)
	await run.finished
	for i in run.play.ends.size():
		near("end %d" % i, run.trace[-1].places[i], run.play.ends[i], run.play.end_tolerance)

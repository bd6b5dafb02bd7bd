extends "scenario.gd"
## Every test here is wrong on purpose. `cargo xtask test` checks that each one is reported.

const KNOWN_FAILURES := {
	"Jolt Physics":
	{
		"test_is_worse_than_its_known_failure": {gap = 2.0},
		"test_passes_a_known_failure": {gap = 2.0},
		"test_never_checks_a_known_failure": {gap = 2.0},
	}
}


func test_checks_nothing() -> void:
	await tick()


func test_is_not_near() -> void:
	near("place", Vector3.ZERO, Vector3.ONE, 0.1)


func test_measures_a_nan() -> void:
	at_most("gap", NAN, 1.0)


func test_is_worse_than_its_known_failure() -> void:
	at_most("gap", 2.1, 1.0)


func test_passes_a_known_failure() -> void:
	at_most("gap", 0.5, 1.0)


func test_never_checks_a_known_failure() -> void:
	expect("begun", true)


func test_sets_a_property_that_is_not_there() -> void:
	expect("begun", true)
	configure(stage, {no_such_property = 1})


func test_waits_in_vain() -> void:
	await until("never", func(): return false, 3)


func test_hangs() -> void:
	expect("begun", true)
	tick_limit = 10
	await stage.renamed


func test_has_a_script_error() -> void:
	expect("begun", true)
	await tick()
	body.no_such_method()


func test_logs_a_warning() -> void:
	expect("begun", true)
	push_warning("Nobody declared this.")


func test_misses_a_message() -> void:
	expect_message("never said")


func test_logs_a_message_too_often() -> void:
	expect_message("once")
	push_error("Said once.")
	push_error("Said once.")


func test_leaks_a_node() -> void:
	Node.new()

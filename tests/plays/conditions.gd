extends RefCounted
## The conditions that every play runs under, and the pairs of them that make no sense.

## Each condition has an `aspect`, and two of one aspect exclude each other. A run has to stay
## within `reach` metres of where the plain run was within `slack` seconds of the same moment.
const ALL := {
	turned = {aspect = "axes", reach = 0.03, slack = 0.034},
	synced_ship = {aspect = "ship", reach = 0.03, slack = 0.034},
	unsynced_ship = {aspect = "ship", reach = 0.03, slack = 0.034},
	static_ship = {aspect = "ship", reach = 0.03, slack = 0.034},
	rigid_ship = {aspect = "ship", reach = 0.03, slack = 0.034},
	ship_of_parts = {aspect = "ship", reach = 0.03, slack = 0.034},
	origin_shift = {aspect = "origin", reach = 0.03, slack = 0.034},
	at_30_hz = {aspect = "rate", reach = 0.2, slack = 0.1},
	at_120_hz = {aspect = "rate", reach = 0.2, slack = 0.1},
	by_hand = {aspect = "ticker", reach = 0.001, slack = 0.0},
	# A lift that is synced for a rollback is seen a tick sooner, so a landing on it is not quite
	# the same.
	rolled_back = {aspect = "ticker", reach = 0.005, slack = 0.0},
	slow_frame = {aspect = "frames", reach = 0.001, slack = 0.0},
	physics_thread = {aspect = "thread", reach = 0.001, slack = 0.0},
	saved = {aspect = "saving", reach = 0.001, slack = 0.0},
	tree_paused = {aspect = "pause", reach = 0.001, slack = 0.0},
	level_disabled = {aspect = "pause", reach = 0.001, slack = 0.0},
	csg = {aspect = "solids", reach = 0.03, slack = 0.034},
	grid_map = {aspect = "solids", reach = 0.03, slack = 0.034},
	one_mesh = {aspect = "solids", reach = 0.03, slack = 0.034},
	scaled_node = {aspect = "units", reach = 0.03, slack = 0.034},
	fifth_size = {aspect = "size", reach = 0.1, slack = 0.05},
}
## These change the whole engine, so a run under one of them has the process to itself.
const ENGINE_WIDE := ["at_30_hz", "at_120_hz", "slow_frame", "tree_paused"]
const STATIC_DECK := "Such a deck is a static body, so it is no part of a rigid ship to the solver."
## Pairs of different aspects that make no sense, each with the reason.
const SENSELESS := [
	["rolled_back", "synced_ship", "A rollback has to turn sync_to_physics off."],
	["rolled_back", "rigid_ship", "Godot cannot rewind a rigid body."],
]
## What makes no sense for a play with rigid bodies in it, each with the reason.
const SENSELESS_WITH_PROPS := [
	["rolled_back", "Godot cannot rewind a rigid body."],
	["rigid_ship", "csg", STATIC_DECK],
	["rigid_ship", "grid_map", STATIC_DECK],
	["rigid_ship", "one_mesh", STATIC_DECK],
	["rigid_ship", "scaled_node", STATIC_DECK],
]
## These runs test something that no other does, so they are always run.
const PINNED := [
	# The ship has moved on when the game is loaded, and its lift moves in the same tick.
	"(remote_body_jumps_on_a_lift, static_ship+saved)",
	# The character is loaded, or enabled again, just ahead of a crate that flies with the ship.
	"(heavy_crate_is_run_round_and_stays_put, unsynced_ship+saved)",
	"(heavy_crate_is_run_round_and_stays_put, synced_ship+level_disabled)",
	"(heavy_crate_is_run_round_and_stays_put, rigid_ship+level_disabled)",
	# Between ticks, the hull is a step ahead of walls that are static, and of a game just loaded.
	"(camera_ducks_through_a_tunnel, synced_ship+csg)",
	"(camera_backs_into_a_wall_and_out, rigid_ship+grid_map)",
	"(camera_turns_to_a_new_up, rigid_ship+one_mesh)",
	"(camera_follows_a_turn_inside_a_door, synced_ship+saved)",
]
## The runs that are known to miss, with their figures. They are always run.
const MISSES := {
	# A node that is disabled misses its last step, so Godot shows the ship standing still for a
	# tick.
	"test_under(portal_in_a_dash, synced_ship+level_disabled)": {"character_distance": 0.04},
	"test_under(remote_body_jumps_on_a_lift, synced_ship+level_disabled)":
	{"character_distance": 0.15},
	"test_under(carry_through_a_door, synced_ship+level_disabled)": {"prop_distance": 1.54},
	"test_under(portal_with_a_carried_crate, synced_ship+level_disabled)": {"prop_distance": 1.7},
	"test_under(portal_in_a_dash, rigid_ship+level_disabled)": {"character_distance": 0.04},
	"test_under(remote_body_jumps_on_a_lift, rigid_ship+level_disabled)":
	{"character_distance": 0.15},
	"test_under(carry_through_a_door, rigid_ship+level_disabled)": {"prop_distance": 1.54},
	"test_under(portal_with_a_carried_crate, rigid_ship+level_disabled)": {"prop_distance": 1.7},
	# For the same reason, the game shifts the crate from where it was a step ago.
	"test_under(portal_takes_a_thrown_crate, origin_shift+level_disabled)": {"prop_distance": 0.17},
	# A synced ship shows its shift a tick late, and cargo in flight loses a step to that.
	"test_under(portal_takes_a_thrown_crate, synced_ship+origin_shift)": {"prop_distance": 0.19},
	"test_under(cargo_is_tossed, synced_ship+origin_shift)": {"prop_distance": 0.34},
}


## Every pair that makes sense.
static func pairs() -> Array:
	var names := ALL.keys().map(func(name: StringName) -> String: return name)
	var all := []
	for i in names.size():
		for second: String in names.slice(i + 1):
			if (
				ALL[names[i]].aspect != ALL[second].aspect
				and not is_in(SENSELESS, [names[i], second])
			):
				all.append([names[i], second])
	return all


## Whether `names` has all the conditions of one of the list's entries.
static func is_in(list: Array, names: Array) -> bool:
	var has_all := func(entry: Array) -> bool:
		return entry.slice(0, -1).all(func(name: String) -> bool: return name in names)
	return list.any(has_all)


## The sum of the conditions' `reach` or `slack`.
static func allowance(names: Array, key: String) -> float:
	return names.reduce(func(sum: float, name: String) -> float: return sum + ALL[name][key], 0.0)

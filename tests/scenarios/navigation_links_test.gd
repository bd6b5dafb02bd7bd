extends "navigation_fixture.gd"
## How an agent crosses a NavigationLink3D, which links it leaves alone, and what a script may do.

const SIGNALS := ["link_reached", "got_stuck", "target_reached", "navigation_finished"]
const CROSSED := ["link_reached", "target_reached", "navigation_finished"]


## Each has the gap, how much higher the far side is, and the jumps that this takes.
func sweep_it_crosses() -> Array:
	var links := [[1.5, 0.0, 1], [4.5, 0.0, 1], [7.0, 0.0, 1], [0.0, 0.8, 1], [2.0, 1.0, 1]]
	links += [[0.0, -2.0, 0], [0.0, -8.0, 0], [1.0, -3.0, 0], [8.0, -3.0, 1]]
	return combine([UPRIGHT, ASKEW], links).map(func(it): return [it[0]] + it[1])


func test_it_crosses(at: Transform3D, gap: float, rise: float, jumps: int) -> void:
	frame = at
	await _ledges(gap, rise)
	var agent: Variant = send(Vector3(-6, 0, 2), Vector3(gap + 6.0, rise, 2))
	var heard := record(agent, SIGNALS)
	var moves := record(body, ["jumped"])
	await until("it arrives", agent.is_target_reached, 300)
	equal("signals", heard.names(), CROSSED)
	equal("jumps", moves.count("jumped"), jumps)


func sweep_a_script_may_ask_for_the_jump() -> Array:
	return [[4.0, 0.0], [0.0, 0.8], [0.0, -3.0]]


func test_a_script_may_ask_for_the_jump(gap: float, rise: float) -> void:
	await _ledges(gap, rise)
	var agent: Variant = send(Vector3(-6, 0, 1), Vector3(gap + 6.0, rise, 0))
	agent.link_reached.connect(body.request_jump.unbind(1))
	var heard := record(agent, SIGNALS)
	await until("it arrives", agent.is_target_reached, 300)
	equal("signals", heard.names(), CROSSED)


## Each has the gap, the rise, and the body's profile.
func sweep_it_plans_on_no_link_that_is_beyond_its_body() -> Array:
	var all: int = GravityMovementProfile.new().standard_abilities
	return [
		[10.0, 0.0, {}],
		[0.0, 2.0, {}],
		[0.0, 0.8, {jump_height = 0.2, min_jump_speed = 0.0}],
		[3.0, 0.0, {standard_abilities = all & ~GravityMovementProfile.ABILITY_JUMPING}],
		[7.0, 0.0, {standard_abilities = all & ~GravityMovementProfile.ABILITY_SPRINTING}],
	]


func test_it_plans_on_no_link_that_is_beyond_its_body(
	gap: float, rise: float, profile: Dictionary
) -> void:
	await _ledges(gap, rise)
	var agent: Variant = send(
		Vector3(-6, 0, 6), Vector3(gap + 6.0, rise, 6), Vector3.UP, {profile = profile}
	)
	expect("it is not reachable", not agent.is_target_reachable())
	await until("it finishes", agent.is_navigation_finished, 120)
	await seconds(0.5)
	near("where it stands", pos(), Vector3(-1, 0, 6), 0.6)


func test_it_plans_on_no_jump_that_a_wall_is_in_the_way_of() -> void:
	block(Vector3(1.4, -9, -3), Vector3(1.6, 4, 9))
	await _ledges(3.0, 0.0)
	expect(
		"it is not reachable", not send(Vector3(-6, 0, 0), Vector3(9, 0, 0)).is_target_reachable()
	)


func test_each_body_takes_the_way_that_suits_it() -> void:
	block(Vector3(0, -1, 6), Vector3(10, 0, 9))
	await _ledges(10.0, 0.0)
	var walker: Variant = send(Vector3(-6, 0, 2), Vector3(16, 0, 2))
	var leaper: Variant = send(
		Vector3(-6, 0, 0), Vector3(16, 0, 0), Vector3.UP, {profile = {jump_height = 4.0}}
	)
	var moves := [walker, leaper].map(func(agent): return record(agent.get_parent(), ["jumped"]))
	await until(
		"both arrive", func(): return walker.is_target_reached() and leaper.is_target_reached()
	)
	equal("jumps", moves.map(func(heard): return heard.count("jumped")), [0, 1])


func sweep_a_script_may_cross_in_its_own_way() -> Array:
	return combine(["teleport", "launch", "tween", "late teleport"], [3.0, 14.0])


func test_a_script_may_cross_in_its_own_way(way: String, gap: float) -> void:
	await _ledges(gap, 0.0)
	var agent: Variant = send(Vector3(-6, 0, 0), Vector3(gap + 6.0, 0, 0))
	var cross := func(details: Dictionary) -> void:
		var exit: Vector3 = details.link_exit_position
		equal("the link", details.owner.end_position, exit)
		match way:
			"launch":
				body.apply_launch((exit - body.global_position) / 2.0 + Vector3.UP * 9.8)
			"tween":
				var tween: Tween = body.create_tween().set_process_mode(Tween.TWEEN_PROCESS_PHYSICS)
				tween.tween_property(body, ^"global_position", exit, 0.5)
			_:
				await tick(0 if way == "teleport" else 30)
				body.teleport_to(Transform3D(body.global_basis, exit + Vector3.UP * 0.02))
	agent.link_reached.connect(cross)
	var heard := record(agent, SIGNALS)
	await until("it arrives", agent.is_target_reached, 360)
	equal("signals", heard.names(), CROSSED)


func test_it_says_so_if_a_script_does_nothing_at_a_link_that_is_beyond_it() -> void:
	await _ledges(12.0, 0.0)
	var agent: Variant = send(Vector3(-6, 0, 0), Vector3(18, 0, 0))
	agent.link_reached.connect(body.request_jump.unbind(1))
	var heard := record(agent, SIGNALS)
	await seconds(8.0)
	equal("signals", heard.names(), ["link_reached", "got_stuck"])
	near("where it stands", pos(), Vector3(-0.5, 0, 0), 0.5)


func test_it_takes_the_bridge_once_the_link_is_switched_off() -> void:
	block(Vector3(0, -1, 6), Vector3(3, 0, 9))
	var shortcut := await _ledges(3.0, 0.0)
	var agent: Variant = send(Vector3(-7, 0, 0), Vector3(9, 0, 0))
	var heard := record(agent, SIGNALS)
	await seconds(1.0)
	shortcut.enabled = false
	await until("it arrives", agent.is_target_reached, 300)
	equal("links", heard.count("link_reached"), 0)


func test_a_jump_is_finished_though_the_target_is_cleared() -> void:
	await _ledges(4.0, 0.0)
	var agent: Variant = npc(
		Vector3(-4, 0, 0), Vector3.UP, {target = place(Marker3D.new(), Vector3(11, 0, 0))}
	)
	await until("it jumps", func(): return not body.gravity_mover.is_on_floor() and pos().x > 0.0)
	agent.target = null
	await seconds(2.0)
	near("where it stands", pos(), Vector3(4.8, 0, 0), 0.4)


func sweep_it_takes_a_ladder() -> Array:
	return combine([UPRIGHT, ASKEW], [true, false], [0.0, 0.3])


func test_it_takes_a_ladder(at: Transform3D, is_up: bool, off_centre: float) -> void:
	frame = at
	ground(24.0)
	block(Vector3(-5, 0, -10), Vector3(5, 6, 0))
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 40.0)
	box(Vector3(0, 3, 0.05), Vector3(0.8, 6, 0.1), Area3D.new()).add_to_group(&"gravity_ladder")
	link(Vector3(off_centre, 0, 0.9), Vector3(-off_centre, 6, -0.9))
	await bake()
	var ends := [Vector3(-3, 0, 4), Vector3(3, 6, -5)]
	var agent: Variant = send(ends[int(not is_up)], ends[int(is_up)])
	var heard := record(agent, SIGNALS)
	var seen := {climbing = 0}
	var arrived := func() -> bool:
		seen.climbing += int(body.movement_state == &"climbing")
		return agent.is_target_reached()
	await until("it arrives", arrived, 330)
	at_least("ticks on the ladder", seen.climbing, 90)
	equal("signals", heard.names(), CROSSED)


## Each has the gap between the planets, and the angle by which the link misses their nearest
## points.
func sweep_it_jumps_from_one_planet_to_another_and_back() -> Array:
	return [[3.0, 0.0], [3.5, 0.0], [3.0, 0.25]]


func test_it_jumps_from_one_planet_to_another_and_back(gap: float, angle: float) -> void:
	var ends := await _planets(gap, angle)
	var agent: Variant = npc(ends[0], Vector3.UP)
	var heard := record(agent, SIGNALS)
	for end: Vector3 in [ends[1], ends[0]]:
		agent.target_position = end
		await until("it arrives", agent.is_target_reached, 420)
	equal("signals", heard.names(), CROSSED + CROSSED)


func test_it_plans_on_no_jump_to_a_planet_that_is_too_far() -> void:
	var ends := await _planets(9.0, 0.0)
	expect("it is not reachable", not send(ends[0], ends[1]).is_target_reachable())


func test_a_squad_crosses_one_link() -> void:
	await _ledges(3.0, 0.0)
	var agents := range(6).map(
		func(i): return send(Vector3(-5, 0, i * 1.5 - 2), Vector3(9, 0, i * 2 - 2))
	)
	await until(
		"all arrive", func(): return agents.all(func(it): return it.is_target_reached()), 600
	)


func sweep_two_squads_take_turns_at_one_link() -> Array:
	return combine([1.5, 4.0], [{}, {walk_speed = 1.5}, {walk_speed = 15.0}, {acceleration = 8.0}])


func test_two_squads_take_turns_at_one_link(gap: float, profile: Dictionary) -> void:
	await _ledges(gap, 0.0)
	var agents := []
	for i in 8:
		var side := 1.0 if i % 2 else -1.0
		var from := Vector3(gap / 2.0 + side * (gap / 2.0 + 5.0), 0, i / 2 * 2.5 - 1.0)
		var to := Vector3(gap / 2.0 - side * (gap / 2.0 + 7.0), 0, from.z)
		agents.append(send(from, to, Vector3.UP, {profile = profile}))
	await until(
		"all arrive", func(): return agents.all(func(it): return it.is_target_reached()), 2400
	)


func sweep_it_takes_off_out_of_a_sharp_turn() -> Array:
	return [{}, {walk_speed = 15.0}, {acceleration = 8.0, deceleration = 8.0}]


func test_it_takes_off_out_of_a_sharp_turn(profile: Dictionary) -> void:
	var ends := {start_position = Vector3(-1.2, 0, 0), end_position = Vector3(3.1, 0, 2)}
	configure(await _ledges(2.5, 0.0), ends)
	var agent: Variant = send(Vector3(-6, 0, 5), Vector3(9, 0, 0), Vector3.UP, {profile = profile})
	agent.max_speed = 20.0
	await until("it arrives", agent.is_target_reached, 400)


func sweep_it_never_falls_short() -> Array:
	return combine([1.0, 2.3, 3.6, 5.2, 6.6, 7.2, 7.7, 8.3], [1.1, 0.7, 0.0, -0.5, -1.0, -2.0])


## It either gets across, or stays where it is.
func test_it_never_falls_short(gap: float, rise: float) -> void:
	await _ledges(gap, rise)
	var agent: Variant = send(Vector3(-3, 0, 1), Vector3(gap + 4.0, rise, 0))
	await until("it finishes", agent.is_navigation_finished, 300)
	await seconds(0.5)
	near("its height", pos().y, rise if agent.is_target_reached() else 0.0, 0.05)


## Two ledges with a link between them, which is returned.
func _ledges(gap: float, rise: float) -> NavigationLink3D:
	block(Vector3(-8, -9, -3), Vector3(0, 0, 9))
	block(Vector3(gap, -9, -3), Vector3(gap + 8.0, rise, 9))
	directional_zone(Vector3.ZERO, Vector3.UP, Vector3.ONE * 60.0)
	var made := link(Vector3(-0.6, 0, 0), Vector3(gap + 0.6, rise, 0))
	await bake()
	return made


## Two planets side by side with a link between them. Returns the top of each.
func _planets(gap: float, angle: float) -> Array:
	var centres := [Vector3.ZERO, Vector3.RIGHT * (12.0 + gap)]
	for centre: Vector3 in centres:
		planet(centre, 6.0)
	var out := Vector3.RIGHT.rotated(Vector3.UP, angle) * 6.0
	link(out, centres[1] + out * Vector3(-1, 1, 1))
	await bake()
	return centres.map(func(centre): return centre + Vector3.UP * 6.0)

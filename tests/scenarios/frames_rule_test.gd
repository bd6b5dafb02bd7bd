extends "ships.gd"
## Inside a moving frame, everything behaves as it would if the frame stood still.

const TICKS := 240


func any_direction(random: RandomNumberGenerator) -> Vector3:
	return Vector3(random.randfn(), random.randfn(), random.randfn()).normalized()


## A smooth flight from rest that reaches up to 300 m/s, and rolls, pitches and yaws.
func random_flight(random: RandomNumberGenerator) -> Callable:
	var way := any_direction(random) * random.randf_range(200.0, 270.0)
	var sway := any_direction(random) * 10.0
	var axes := [any_direction(random), any_direction(random)]
	return func(time: float) -> Transform3D:
		var basis := Basis(axes[0], 1.0 - cos(time)) * Basis(axes[1], 0.3 - 0.3 * cos(2.0 * time))
		return Transform3D(basis, way * (1.0 - cos(time)) + sway * (1.0 - cos(3.0 * time)))


## A closed room to walk round, or walls with a flight of stairs, a low roof and a ramp.
func furnish(root: Node3D, random: RandomNumberGenerator, on_walls: bool) -> void:
	for side: Vector3 in [Vector3.LEFT, Vector3.RIGHT, Vector3.FORWARD, Vector3.BACK]:
		add_part(root, side * 4.5 + Vector3.UP * 3.0, Vector3(9, 6, 9) - side.abs() * 8.5)
	if on_walls:
		add_part(root, Vector3.UP * 6.25, Vector3(9, 0.5, 9))
		return
	var rise := random.randf_range(0.1, 0.3)
	for step in 5:
		var at := Vector3(3.0 + step * 0.25, (step + 0.5) * rise, 0)
		add_part(root, at, Vector3(3.0 - step * 0.5, rise, 9))
	add_part(root, Vector3(-3.2, 1.6, 0), Vector3(2, 0.4, 9))
	var slope := Basis(Vector3.RIGHT, random.randf_range(0.1, 0.6))
	add_part(root, Transform3D(slope, Vector3(0, -0.25, -1.5)), Vector3(9, 0.5, 7))


## Returns the path, in the ship's own space, of a seeded run through a seeded level.
func run_aboard(make: String, number: int, on_walls: bool, moving: bool) -> PackedVector3Array:
	var random := RandomNumberGenerator.new()
	random.seed = number
	var root := ship(make)
	if on_walls:
		root.find_children("*", "GravityZone3D", true, false)[0].field = GravityZone3D.FIELD_SURFACE
	furnish(root, random, on_walls)
	var member: Variant = crew(root)
	var flight := random_flight(random)
	await settle()
	var pilots := [fly(root, flight)] if moving else []
	var stick := [Vector3.ZERO]
	pilots.append(pilot(func(_time): member.move_intent = root.global_basis * stick[0]))
	var path := PackedVector3Array()
	for i in TICKS:
		if i % 40 == 0:
			stick[0] = any_direction(random)
			member.set_ability_action(&"crouch", random.randf() < 0.25)
		if random.randf() < 0.015:
			member.request_jump()
		await tick()
		path.append(aboard(root, member))
	for node: Node in pilots + [member, root]:
		node.free()
	await tick()
	return path


## Set GRAVITY_CONTROLLER_SEEDS for more levels than the usual one for each kind of ship.
func sweep_the_path_is_the_same_in_flight() -> Array:
	var count := maxi(1, OS.get_environment("GRAVITY_CONTROLLER_SEEDS").to_int())
	var cases := combine(range(count), SHIPS, [false, true])
	for i in cases.size():
		cases[i][0] = i + 1
	return cases


func test_the_path_is_the_same_in_flight(number: int, make: String, on_walls: bool) -> void:
	var at_rest := await run_aboard(make, number, on_walls, false)
	var in_flight := await run_aboard(make, number, on_walls, true)
	var off := range(TICKS).map(func(i): return in_flight[i].distance_to(at_rest[i]))
	at_most("off", off.max(), 0.02)
	var moves := range(1, TICKS).map(func(i): return at_rest[i].distance_to(at_rest[i - 1]))
	at_least("way", moves.reduce(func(sum, move): return sum + move), 3.0)

extends "walking.gd"
## Scripts written for CharacterBody3D, with only their `extends` line changed.


## Moves as Godot's script template does, with fields in place of input actions.
class Template:
	extends GravityCharacterBody3D
	const SPEED = 5.0
	const JUMP_VELOCITY = 4.5
	var stick := Vector2.ZERO
	var jump := false
	var readied := false

	func _ready() -> void:
		readied = true

	func _physics_process(delta: float) -> void:
		if not gravity_mover.is_on_floor():
			velocity += gravity_mover.get_gravity() * delta
		if jump and gravity_mover.is_on_floor():
			velocity.y = JUMP_VELOCITY
		jump = false
		var way := (transform.basis * Vector3(stick.x, 0, stick.y)).normalized()
		velocity.x = way.x * SPEED
		velocity.z = way.z * SPEED
		gravity_mover.move_and_slide()


class AnyUp:
	extends GravityCharacterBody3D

	func _physics_process(delta: float) -> void:
		if not gravity_mover.is_on_floor():
			velocity += gravity_mover.get_gravity() * delta
		local_velocity.x = 0.0
		local_velocity.z = -5.0
		gravity_mover.move_and_slide()


class Watchful:
	extends GravityCharacterBody3D
	var on_floor_when_moved := 0

	func _ready() -> void:
		set_notify_local_transform(true)

	func _notification(what: int) -> void:
		if what == NOTIFICATION_LOCAL_TRANSFORM_CHANGED:
			on_floor_when_moved += int(gravity_mover.is_on_floor())


func test_the_template_gains_stairs_and_signals() -> void:
	ground()
	stairs(Vector3(1, 0, 0), 5, 0.25, 0.35)
	block(Vector3(2.75, 0, -5), Vector3(20, 1.25, 5))
	stand(Vector3.ZERO, Vector3.UP, {script = Template})
	await settle()
	expect("its own _ready ran", body.readied)
	equal("manual", body.process_callback, GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL)
	body.stick = Vector2.RIGHT
	await seconds(1.0)
	near("place", feet(), Vector3(5, 1.25 + GAP, 0), 0.01)
	equal("state", body.movement_state, &"running")
	var heard := record(body, ["left_floor", "landed", "movement_state_changed"])
	body.jump = true
	var seen := await walk(Vector3.ZERO, 1.2)
	near("jump", seen.high - 1.25, 4.5 * 4.5 / (2.0 * 9.8), 0.06)
	equal("signals", [heard.count("left_floor"), heard.count("landed")], [1, 1])
	var states := heard.all("movement_state_changed").map(func(args): return args[1])
	equal("states", states, [&"jumping", &"freefall", &"running"])


func test_a_timed_label_runs_out() -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {script = Template})
	body.set_ability_label(&"dazed", true, 0.5)
	await seconds(0.45)
	expect("on before", body.has_ability_label(&"dazed"))
	await seconds(0.1)
	expect("off after", not body.has_ability_label(&"dazed"))


func test_with_local_velocity_it_laps_a_planet() -> void:
	frame = ASKEW
	planet(Vector3.ZERO, 5.0)
	stand(Vector3.UP * 5.0, Vector3.UP, {script = AnyUp})
	await settle()
	var start := pos()
	var seen := await walk(Vector3.ZERO, TAU * 5.905 / 5.0)
	equal("airborne", seen.airborne, 0)
	near("back at the start", pos(), start, 0.15)
	at_most("far side", seen.low, -4.9)


func sweep_walks_the_same_under_any_parent() -> Array:
	return ["at the origin", "elsewhere", "reparented", "top level"]


func test_walks_the_same_under_any_parent(parent: String) -> void:
	ground()
	stand(Vector3.ZERO, Vector3.UP, {script = Watchful})
	if parent == "elsewhere":
		body.reparent(place(Node3D.new(), ASKEW))
	await walk(Vector3.RIGHT, 0.5)
	if parent == "reparented":
		body.reparent(place(Node3D.new(), ASKEW))
	elif parent == "top level":
		body.top_level = true
		body.reparent(place(Node3D.new(), ASKEW))
		await walk(Vector3.RIGHT, 0.1)
		body.top_level = false
	var start := pos()
	var seen := await walk(Vector3.RIGHT, 1.0)
	near("way", pos() - start, Vector3.RIGHT * 5.0, 0.001)
	near("path", seen.path, 5.0, 0.001)
	at_least("notifications that called the body", body.on_floor_when_moved, 60)

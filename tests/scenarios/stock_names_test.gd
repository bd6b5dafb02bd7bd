extends "walking.gd"
## `gravity_mover`, and what callers get who use CharacterBody3D's own names on the body.

const QUERIES := [
	"is_on_floor",
	"is_on_floor_only",
	"is_on_wall",
	"is_on_wall_only",
	"is_on_ceiling",
	"is_on_ceiling_only",
	"get_floor_normal",
	"get_floor_angle",
	"get_wall_normal",
	"get_real_velocity",
	"get_position_delta",
	"get_last_motion",
	"get_platform_velocity",
	"get_platform_angular_velocity",
	"get_gravity",
	"get_slide_collision_count",
	"get_last_slide_collision",
]
const OTHERS := [
	"move_and_slide", "apply_floor_snap", "get_slide_collision", "add_collision_exception_with"
]
const RELEASED_SCRIPT := """extends GravityCharacterBody3D
func _physics_process(delta: float) -> void:
	if not is_on_floor():
		velocity += get_gravity() * delta
	velocity.x = 5.0
	move_and_slide()
"""
const STOCK_MOVE := "Call gravity_mover.move_and_slide()"


class BaseTyped:
	extends GravityCharacterBody3D

	func _physics_process(delta: float) -> void:
		var stock: CharacterBody3D = self
		if not stock.is_on_floor():
			velocity += stock.get_gravity() * delta
		velocity.x = 5.0
		stock.move_and_slide()


func has_stock_names() -> bool:
	var refused: bool = Engine.get_version_info().hex >= 0x040800
	return not refused and OS.get_environment("GRAVITY_CONTROLLER_STOCK_NAMES") != "0"


func members(type: StringName, own: bool) -> Array:
	const HEADING := PROPERTY_USAGE_GROUP | PROPERTY_USAGE_SUBGROUP | PROPERTY_USAGE_CATEGORY
	var listed := ClassDB.class_get_signal_list(type, own)
	listed += ClassDB.class_get_method_list(type, own).filter(
		func(it): return not it.flags & METHOD_FLAG_VIRTUAL
	)
	listed += ClassDB.class_get_property_list(type, own).filter(
		func(it): return not it.usage & HEADING
	)
	var constants := Array(ClassDB.class_get_integer_constant_list(type, own))
	return listed.map(func(it): return str(it.name)) + constants


func test_no_other_name_shadows_an_inherited_one() -> void:
	var shadowing := []
	for type in ClassDB.get_class_list():
		if ClassDB.class_get_api_type(type) == ClassDB.API_EXTENSION:
			var inherited := members(ClassDB.get_parent_class(type), false)
			shadowing += members(type, true).filter(inherited.has)
	var allowed := QUERIES + OTHERS + ["move_and_collide"] if has_stock_names() else []
	shadowing.sort()
	allowed.sort()
	equal("shadowing", shadowing, allowed)


func test_the_mover_has_the_stock_signatures() -> void:
	var signature := func(type: StringName, method: String) -> Array:
		var listed := ClassDB.class_get_method_list(type).filter(func(it): return it.name == method)
		var parts: Array = listed[0].args + [listed[0]["return"]]
		return parts.map(func(it): return [it.name, it.type, it.class_name])
	for method: String in QUERIES + OTHERS:
		var stock: Array = signature.call(&"CharacterBody3D", method)
		# A node is taken as a Variant, since only that shows whether it has been freed.
		if method == "add_collision_exception_with":
			stock[0] = ["body", TYPE_NIL, &""]
		equal(method, signature.call(&"GravityMover3D", method), stock)


func test_the_body_answers_as_its_mover_where_it_may() -> void:
	ground()
	block(Vector3(2, 0, -5), Vector3(3, 3, 5))
	block(Vector3(-5, 2.5, -5), Vector3(3, 3, 5))
	stand()
	drive(Vector3.RIGHT)
	var differing := {}
	for i in 90:
		if i == 40:
			body.request_jump()
		await tick()
		for query: String in QUERIES if has_stock_names() else ["is_on_floor"]:
			if body.call(query) != body.gravity_mover.call(query):
				differing[query] = true
	equal("differing", differing.keys(), [])


func test_a_released_script_walks_at_its_speed() -> void:
	expect_message(STOCK_MOVE, 0 if has_stock_names() else 1)
	ground()
	block(Vector3(7, 0, -5), Vector3(20, 0.3, 5))
	stand(Vector3.ZERO, Vector3.UP, {script = script_from(RELEASED_SCRIPT)})
	await seconds(0.2)
	var from := pos().x
	await seconds(1.0)
	near("way", pos().x - from, 5.0, 0.01)
	await seconds(0.5)
	equal("took the step", feet().y > 0.29, has_stock_names())


func sweep_a_stock_move_counts_once() -> Array:
	return [
		GravityCharacterBody3D.PROCESS_CALLBACK_PHYSICS,
		GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL
	]


func test_a_stock_move_counts_once(callback: int) -> void:
	expect_message(STOCK_MOVE)
	ground()
	var stock: CharacterBody3D = stand(
		Vector3.ZERO, Vector3.UP, {script = BaseTyped, process_callback = callback}
	)
	await seconds(1.0)
	near("way", pos().x, 5.0, 0.01)
	expect("on the floor", stock.is_on_floor() and body.gravity_mover.is_on_floor())
	equal("state", body.movement_state, &"running")


func test_a_script_that_sets_the_position_is_no_stock_move() -> void:
	ground()
	stand()
	for i in 120:
		if i % 50 == 10:
			body.request_jump()
		body.position.x += 0.05
		await tick()
	equal("callback", body.process_callback, GravityCharacterBody3D.PROCESS_CALLBACK_PHYSICS)


## The calls of docs/csharp.md.
func test_a_base_typed_caller_drives_it_by_name() -> void:
	planet(Vector3.ZERO, 6.0)
	var stock: CharacterBody3D = stand(Vector3.UP * 6.0)
	var mover: Object = stock.get(&"gravity_mover")
	var impacts := []
	stock.connect(&"landed", func(speed: float, _height: float): impacts.append(speed))
	await settle()
	stock.call(&"request_jump")
	await seconds(1.2)
	near("impact", impacts.back(), sqrt(2.0 * 9.8 * 1.2), 0.2)
	for i in 240:
		stock.set(&"local_velocity", Vector3(5, stock.get(&"local_velocity").y, 0))
		stock.velocity += mover.call(&"get_gravity") * dt
		mover.call(&"move_and_slide")
		await tick()
	expect("under the planet", stock.get(&"gravity_up").y < -0.9 and stock.is_on_floor())
	equal("on a wall", mover.call(&"is_on_wall"), false)


func test_a_mover_outlives_its_body() -> void:
	expect_message("Its body has been freed")
	var mover: GravityMover3D = spawn().gravity_mover
	equal("the same each time", body.gravity_mover, mover)
	body.free()
	equal("answers", [mover.is_on_floor(), mover.move_and_slide()], [false, false])


func sweep_only_a_bad_number_of_collisions_is_refused() -> Array:
	# Without the stock names, the call goes straight to Godot.
	return [1, -1, 33] if has_stock_names() else [1]


func test_only_a_bad_number_of_collisions_is_refused(count: int) -> void:
	expect_message("max_collisions was given", int(count != 1))
	ground()
	stand()
	await tick(2)
	var collision: Object = body.move_and_collide(Vector3.DOWN, false, 0.001, false, count)
	equal("it has moved", collision != null, count == 1)

extends "walking.gd"
## A collision exception acts in the next tick, whoever adds it, and whatever the body has touched.

const ADDERS := ["other", "mover", "stock"]


func add_exception(adder: String, other: PhysicsBody3D) -> void:
	match adder:
		"other":
			other.add_collision_exception_with(body)
		"mover":
			body.gravity_mover.add_collision_exception_with(other)
		"stock":
			PhysicsServer3D.body_add_collision_exception(body.get_rid(), other.get_rid())


func sweep_a_door_that_it_presses_on_opens_and_shuts() -> Array:
	return combine(ADDERS, ["capsule", "box"])


func test_a_door_that_it_presses_on_opens_and_shuts(adder: String, shape: String) -> void:
	ground()
	var door: PhysicsBody3D = block(Vector3(2, 0, -3), Vector3(2.3, 3, 3))
	stand(Vector3.ZERO, Vector3.UP, {shape = shape_named(shape)})
	await walk(Vector3.RIGHT, 1.0)
	var stopped := pos().x
	add_exception(adder, door)
	await tick()
	at_least("moves in the next tick", pos().x - stopped, 0.01)
	await walk(Vector3.RIGHT, 1.0)
	at_least("through", pos().x, 4.0)
	door.remove_collision_exception_with(body)
	body.remove_collision_exception_with(door)
	await walk(Vector3.LEFT, 2.0)
	between("shut again", pos().x, 2.3, 2.8)


func sweep_falls_through_the_floor_that_it_is_on() -> Array:
	return combine(ADDERS, [0.0, 1.0])


func test_falls_through_the_floor_that_it_is_on(adder: String, speed: float) -> void:
	var slab: PhysicsBody3D = ground()
	stand()
	await walk(Vector3.RIGHT * speed, 1.0)
	add_exception(adder, slab)
	await tick()
	expect("falls in the next tick", not body.gravity_mover.is_on_floor())
	await seconds(1.0)
	at_most("height", pos().y, -3.0)


func test_an_exception_with_a_freed_body_hides_no_other() -> void:
	ground()
	var door: PhysicsBody3D = block(Vector3(2, 0, -3), Vector3(2.3, 3, 3))
	var passer: PhysicsBody3D = box(Vector3.UP * 20.0, Vector3.ONE)
	stand()
	door.add_collision_exception_with(passer)
	add_exception("stock", passer)
	await walk(Vector3.RIGHT, 1.0)
	passer.free()
	add_exception("other", door)
	await walk(Vector3.RIGHT, 1.0)
	at_least("through", pos().x, 4.0)

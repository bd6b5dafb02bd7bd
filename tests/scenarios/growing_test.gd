extends "walking.gd"
## A shape that is swapped for a taller one does not take the body through its floor.


func lay_floor(make: String) -> void:
	if make == "height map":
		var map := HeightMapShape3D.new()
		map.map_width = 41
		map.map_depth = 41
		solid(map)
		return
	var cells: int = {coarse = 1, medium = 20, fine = 100}[make]
	var mesh: Node = sheet(cells, cells, func(u, v): return Vector3(v * 40 - 20, 0, u * 40 - 20))
	mesh.get_child(0).shape.backface_collision = true


func sweep_stays_above_a_two_sided_floor() -> Array:
	return combine(["coarse", "medium", "fine", "height map"], [UPRIGHT, ASKEW], [0.0, 1.0])


func test_stays_above_a_two_sided_floor(make: String, at: Transform3D, speed: float) -> void:
	frame = at
	lay_floor(make)
	var random := RandomNumberGenerator.new()
	random.seed = 1
	var all := []
	for i in 100:
		var spot := Vector3(i % 10 * 2 - 10, 0, i / 10 * 2 - 10)
		spot += Vector3(random.randf(), 0, random.randf()) * [0.0, 0.05, 0.8][i % 3]
		var options := {
			shape = capsule_shape(random.randf_range(0.1, 0.375), 0.75), collision_layer = 0
		}
		all.append(stand(spot, Vector3.UP, options))
		drive(heading(i * 37.0) * speed, all[-1])
	await settle()
	for who: Variant in all:
		var radius: float = [collider_of(who).shape.radius, 0.4, 0.5][random.randi() % 3]
		collider_of(who).shape = capsule_shape(radius, 1.6)
	await seconds(0.7)
	equal("lost", all.filter(func(who): return absf(feet(who).y) > 0.02).size(), 0)

extends "crowd.gd"
## Our character beside the GDScript one, and beside the cost of only setting transforms.

const COUNT := 200


func sweep_scene() -> Array:
	return ["sphere", "trimesh", "walls", "stairs", "idle", "rollback", "crowd"]


func test_scene(scene: String) -> void:
	await alone()
	var count := COUNT / 4 if scene == "rollback" else COUNT
	var got := await interleave(
		Kind.values().map(func(kind): return trial.bind(scene, kind, count))
	)
	if _failures.is_empty():
		var times := got.map(func(result): return result.usec)
		print("@row ", JSON.stringify([scene] + times + [got[Kind.OURS].queries]))

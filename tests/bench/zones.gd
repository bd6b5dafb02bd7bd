extends "crowd.gd"
## What it costs to move a zone, against what the engine takes to move a plain Area3D.

const COUNT := 10_000
const TYPES := [&"Node3D", &"Area3D", &"GravityZone3D"]
const TARGET := 1.0

var _movers: Array[Node3D] = []


func _physics_process(delta: float) -> void:
	var step := Vector3.RIGHT * SPEED * delta
	for mover in _movers:
		mover.position += step


func test_moving_zones() -> void:
	await alone()
	var got := await interleave(TYPES.map(func(type): return _moving.bind(type)))
	var engine: float = got[1].usec - got[0].usec
	var ours: float = got[2].usec - got[1].usec
	var verdict := "" if ours <= engine * TARGET else ", over the target of %.1f×" % TARGET
	if _failures.is_empty():
		figure(
			"Moving each of 10,000 zones: our share against the engine's for an Area3D",
			"%.2f× (%.2f against %.2f µs)%s" % [ours / engine, ours, engine, verdict]
		)


## A trial of `COUNT` nodes of one class. A Node3D takes only the time of the loop that moves it.
func _moving(type: StringName) -> Dictionary:
	for i in COUNT:
		var mover: Node3D = ClassDB.instantiate(type)
		if mover is Area3D:
			configure(mover, {monitoring = false, monitorable = false})
			_add_shape(mover, sphere_shape(10.0))
		mover.position = Vector3(i % 22, i / 22 % 22, i / 484) * 30.0
		stage.add_child(mover)
		_movers.append(mover)
	await tick(STRETCH)
	var times := []
	for stretch in TIMED_TICKS / STRETCH:
		var start := Time.get_ticks_usec()
		await tick(STRETCH)
		times.append(Time.get_ticks_usec() - start)
	var last := _movers[-1]
	if last is GravityZone3D:
		var gravity := GravityZone3D.sample_gravity(last.get_world_3d(), last.position + Vector3.UP)
		near("gravity", gravity, Vector3.DOWN * 9.8, 1e-3)
	_movers.reverse()
	for mover in _movers:
		mover.free()
	_movers.clear()
	await tick(2)
	return {times = times, ticks = float(TIMED_TICKS * COUNT)}

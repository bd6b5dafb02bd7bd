extends "res://tests/harness/scenario.gd"
## For each field, a character walks all the way round a body of that shape and never leaves it.

const Zone := preload("zone_kit.gd")
const SHAPES := [
	"point",
	"inverted point",
	"directional",
	"segment",
	"inverted segment",
	"box",
	"inverted box",
	"disc",
	"ring",
	"ring's tube",
	"cone",
	"path",
	"hull",
	"mesh",
	"surface",
	"script",
]
## Laps keep to a plane of this z, which is on no seam of a mesh.
const LANE := 0.05


## The built-in point field, moved to another centre.
class Elsewhere:
	extends GravityZone3D

	func _get_up_at(at: Vector3) -> Vector3:
		return (at - to_global(Vector3(0, -3, 0))).normalized()


func sweep_walks_all_the_way_round() -> Array:
	return combine(SHAPES, [UPRIGHT, ASKEW])


## The lap is in the XY plane, round the origin, and starts on the Y axis.
func test_walks_all_the_way_round(shape: String, at: Transform3D) -> void:
	frame = at
	var start := _build(shape)
	stand(start + Vector3.BACK * LANE, Vector3.UP)
	await tick(30)
	var angle := 0.0
	var airborne := 0
	var sharpest := 0.0
	for i in 1500:
		var before := pos()
		var up := up_of()
		var correction := Vector3.BACK * clampf(LANE - before.z, -0.3, 0.3)
		drive((up.cross(Vector3.BACK) + correction).normalized())
		await tick()
		airborne += int(not body.gravity_mover.is_on_floor())
		sharpest = maxf(sharpest, lean(up))
		angle += Vector2(before.x, before.y).angle_to(Vector2(pos().x, pos().y))
		if absf(angle) >= TAU:
			break
	at_least("angle", absf(angle), TAU)
	equal("airborne ticks", airborne, 0)
	# Round a sharp edge its centre swings on a radius of half its height, at 5 m/s: 5.3° a tick.
	# Its feet could take the same edge on the capsule's radius, at 12°.
	at_most("sharpest turn", sharpest, 12.0)


## Builds the body and its zone, and returns where to start.
func _build(shape: String) -> Vector3:
	var it: GravityZone3D = point_zone(Vector3.ZERO, 20.0, {inverted = "inverted" in shape})
	var along_z := Transform3D(upright(Vector3.BACK), Vector3.ZERO)
	var start := Vector3.UP * 4.0
	match shape:
		"point":
			ball(Vector3.ZERO, 4.0)
		"inverted point":
			sheet(48, 24, func(u, v): return _ball_point(v, u) * 6.0)
			start = Vector3.DOWN * 5.97
		"directional":
			# A level of flat fields: one that its script turns as the walker goes round a drum.
			it.field = GravityZone3D.FIELD_DIRECTIONAL
			solid(cylinder_shape(4.0, 6.0), along_z)
			ticked.connect(func(): it.basis = frame.basis * upright(pos() * Vector3(1, 1, 0)))
		"segment":
			configure(it, {field = GravityZone3D.FIELD_SEGMENT, field_height = 4.0})
			solid(capsule_shape(2.0, 8.0))
		"inverted segment":
			configure(it, {field = GravityZone3D.FIELD_SEGMENT, field_height = 20.0})
			it.transform = frame * along_z
			sheet(48, 2, func(u, v): return _round_z(-u) * 6.0 + Vector3.BACK * (v * 8.0 - 3.0))
			start = Vector3.DOWN * 5.97
		"box":
			configure(it, {field = GravityZone3D.FIELD_BOX, field_size = Vector3(5, 8, 6)})
			box(Vector3.ZERO, it.field_size)
		"inverted box":
			configure(it, {field = GravityZone3D.FIELD_BOX, field_size = Vector3.ONE * 4.0})
			sheet(64, 2, func(u, v): return _rounded_square(-u) + Vector3.BACK * (v * 4.0 - 1.5))
			start = Vector3.DOWN * 5.0
		"disc":
			configure(it, {field = GravityZone3D.FIELD_DISC, field_radius = 4.0})
			hull(_coin(4.0, 1.0))
			start = Vector3.UP
		"ring":
			configure(it, {field = GravityZone3D.FIELD_RING, field_radius = 4.0})
			it.transform = frame * along_z
			sheet(48, 24, _torus.bind(4.0, 1.5), along_z)
			start = Vector3.UP * 5.5
		"ring's tube":
			configure(it, {field = GravityZone3D.FIELD_RING, field_radius = 6.0})
			it.position = frame * (Vector3.LEFT * 6.0)
			sheet(48, 24, _torus.bind(6.0, 2.0), Vector3.LEFT * 6.0)
			start = Vector3.UP * 2.0
		"cone":
			configure(
				it, {field = GravityZone3D.FIELD_CONE, field_radius = 4.0, field_height = 8.0}
			)
			it.basis = frame.basis * upright(Vector3.DOWN)
			var rim := range(64).map(
				func(i): return Vector3(4, 4, 0).rotated(Vector3.UP, i * TAU / 64)
			)
			hull(rim + [Vector3.DOWN * 4.0])
		"path":
			it.field = GravityZone3D.FIELD_PATH
			var bend := [Vector3(-3, -1, 0), Vector3(0, 0, 0), Vector3(3, -1, 0), Vector3(0, -2, 0)]
			it.add_child(Zone.path(bend + [bend[0]]))
			for i in 4:
				var span: Vector3 = bend[(i + 1) % 4] - bend[i]
				var pipe := Transform3D(upright(span), bend[i] + span / 2.0)
				solid(capsule_shape(1.5, span.length() + 3.0), pipe)
			start = Vector3.UP * 1.5
		"hull":
			var outline := [
				Vector3(-2, 4, 0), Vector3(2, 4, 0), Vector3(5, -3, 0), Vector3(-3, -2, 0)
			]
			var corners := outline.map(func(p): return p + Vector3.BACK * 3.0)
			_pull_toward(it, hull(corners + outline.map(func(p): return p + Vector3.FORWARD * 3.0)))
		"mesh":
			var peanut := func(u: float, v: float) -> Vector3:
				var point := _ball_point(u, v)
				return point * (4.0 + 2.0 * point.x * point.x * point.x * point.x)
			_pull_toward(it, sheet(32, 64, peanut))
		"surface":
			it.field = GravityZone3D.FIELD_SURFACE
			box(Vector3.ZERO, Vector3.ONE * 8.0)
		"script":
			it.set_script(Elsewhere)
			it.position = frame * (Vector3.UP * 3.0)
			ball(Vector3.ZERO, 4.0)
	return start


func _pull_toward(it: GravityZone3D, rock: Node3D) -> void:
	it.field = GravityZone3D.FIELD_SHAPE
	it.reparent(rock)


static func _ball_point(u: float, v: float) -> Vector3:
	return Vector3.BACK.rotated(Vector3.RIGHT, u * PI).rotated(Vector3.BACK, v * TAU)


static func _round_z(turns: float) -> Vector3:
	return Vector3.RIGHT.rotated(Vector3.BACK, turns * TAU)


## 3 m from a square of 4 m.
static func _rounded_square(turns: float) -> Vector3:
	var corner := floorf(fposmod(turns, 1.0) * 64.0 + 0.5)
	var quarter := floorf(corner / 16.0)
	var out := _round_z((quarter + fmod(corner, 16.0) / 15.0) / 4.0)
	return _round_z(quarter / 4.0 + 0.125) * sqrt(8.0) + out * 3.0


static func _torus(u: float, v: float, radius: float, thickness: float) -> Vector3:
	return (Vector3.RIGHT * radius + _round_z(v) * thickness).rotated(Vector3.UP, u * TAU)


## All that is within `thickness` of a disc.
static func _coin(radius: float, thickness: float) -> Array:
	var points := []
	for u in 24:
		for v in 9:
			points.append(_torus(u / 24.0, v / 16.0 - 0.25, radius, thickness))
	return points

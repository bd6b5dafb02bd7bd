extends RefCounted
## Seeded arguments for the monkey: mostly ordinary, and now and then as bad as they come.

const NUMBERS := [NAN, INF, -INF, 0.0, -1.0, 1e-25, 1e-6, 1e5, 1e12, 1e20, -3e38]
const INTEGERS := [-1, 3, 64, 1 << 31, -(1 << 40)]
const WORDS := [
	"", "jump", "crouch", "sprint", "running", "sitting", "dead", "trick", "ground", "not (", "ü"
]

var random := RandomNumberGenerator.new()
## Objects and saved states that may be passed.
var objects := []
var saved := []


func roll(chance: float) -> bool:
	return random.randf() < chance


func one_of(options: Array) -> Variant:
	return options[random.randi_range(0, options.size() - 1)] if options else null


func live(type: String) -> Variant:
	return one_of(objects.filter(func(it): return is_instance_valid(it) and it.is_class(type)))


func spot() -> Vector3:
	return Vector3(random.randfn(0, 3), random.randf_range(0, 3), random.randfn(0, 3))


func number() -> float:
	return one_of(NUMBERS) if roll(0.25) else random.randf() * one_of([1.0, 10.0])


func vector() -> Vector3:
	var result := spot()
	if roll(0.25):
		result[random.randi_range(0, 2)] = one_of(NUMBERS)
	return result


func basis() -> Basis:
	return Basis(vector(), vector(), vector()) if roll(0.2) else Basis.from_euler(spot())


## A value for a parameter or a property, as ClassDB describes one.
func for_slot(slot: Dictionary) -> Variant:
	var makers := {
		TYPE_BOOL: roll.bind(0.6),
		TYPE_INT: func(): return one_of(INTEGERS) if roll(0.2) else random.randi_range(0, 2),
		TYPE_FLOAT: number,
		TYPE_STRING: one_of.bind(WORDS),
		TYPE_STRING_NAME: one_of.bind(WORDS),
		TYPE_VECTOR2: func(): return Vector2(number(), number()),
		TYPE_VECTOR3: vector,
		TYPE_BASIS: basis,
		TYPE_TRANSFORM3D: func(): return Transform3D(basis(), vector()),
		TYPE_NODE_PATH: one_of.bind([^"", ^".", ^"..", ^"/root", ^"missing"]),
		TYPE_PACKED_STRING_ARRAY: func(): return PackedStringArray([one_of(WORDS)]),
		TYPE_DICTIONARY: func(): return {one_of(WORDS): number()},
		TYPE_ARRAY: func(): return [live("GravityAbility"), live("Resource")],
		TYPE_OBJECT: func(): return one_of(objects) if roll(0.1) else live(slot["class_name"]),
	}
	return makers[slot.type].call() if slot.type in makers else one_of(saved)

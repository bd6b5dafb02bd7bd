extends RefCounted
## Writes values as Godot's text files have them, rounded so that the files are small and stable.


static func numbers(values: Array, decimals := 4) -> String:
	var words := PackedStringArray()
	for value: float in values:
		var word := String.num(value, decimals).trim_suffix(".0")
		words.append("0" if word == "-0" else word)
	return ", ".join(words)


static func vector(value: Vector3) -> String:
	return "Vector3(%s)" % numbers([value.x, value.y, value.z])


static func transform(value: Transform3D) -> String:
	var values := []
	for row: int in 3:
		values += [value.basis.x[row], value.basis.y[row], value.basis.z[row]]
	values += [value.origin.x, value.origin.y, value.origin.z]
	return "Transform3D(%s)" % numbers(values, 5)

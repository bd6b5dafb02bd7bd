extends RefCounted
## Reads the poses and clips in `clips/`. The README there describes their form.

const Clip := preload("clip.gd")

## A sheet may use the poses of those before it.
const SHEETS: Array[String] = ["ground", "air", "climbing", "water", "hands", "down"]

var clips: Array[Clip] = []

var _poses: Dictionary[String, Dictionary] = {}
## The lines that each clip was read from.
var _lines: Dictionary[String, Array] = {}


func _init(folder: String) -> void:
	for sheet: String in SHEETS:
		var block: Array[String] = []
		for line: String in FileAccess.get_file_as_string(folder.path_join(sheet + ".txt")).split(
			"\n"
		):
			if line.is_empty() and not block.is_empty():
				_read_block(block)
				block = []
			elif not line.is_empty() and not line.strip_edges().begins_with("#"):
				block.append(line.strip_edges())


func _read_block(lines: Array[String]) -> void:
	var head := lines[0].split(" ", false)
	if head[0] == "pose":
		_poses[head[1]] = _controls(",".join(lines.slice(1)))
		return
	var clip := Clip.new()
	clip.title = head[1]
	clip.is_mirrored = head[2] == "mirrors"
	_lines[clip.title] = lines
	if clip.is_mirrored:
		lines = _lines[head[3]]
		head = lines[0].split(" ", false)
	clip.length = float(head[2])
	clip.loops = head[3] != "once"
	clip.alternates = head[3] == "alternate"
	clip.base = _controls("@stand")
	for line: String in lines.slice(1):
		var first := line.get_slice(" ", 0)
		var rest := line.trim_prefix(first)
		if first == "travel":
			clip.travel = _vector(rest.split(" ", false))
		elif first == "base":
			clip.base.merge(_controls(rest), true)
		else:
			assert(first.is_valid_float(), "A key starts with its time: " + line)
			var controls := _controls(rest)
			for control: String in controls:
				assert(clip.base.has(control), "There is no such control: " + line)
				clip.add_key(control, float(first), controls[control])
	clips.append(clip)


func _controls(text: String) -> Dictionary[String, Vector3]:
	var controls: Dictionary[String, Vector3] = {}
	for entry: String in text.split(",", false):
		var words := entry.split(" ", false)
		var control := words[0]
		if control.begins_with("@"):
			controls.merge(_poses[control.substr(1)], true)
			continue
		var is_whole := Clip.MIDDLE.has(control) or control.right(2) in ["_l", "_r"]
		for side: String in [""] if is_whole else ["_l", "_r"]:
			controls[control + side] = Clip.HOLD if words[1] == "hold" else _vector(words.slice(1))
	return controls


func _vector(numbers: PackedStringArray) -> Vector3:
	var vector := Vector3.ZERO
	for axis: int in numbers.size():
		vector[axis] = float(numbers[axis])
	return vector

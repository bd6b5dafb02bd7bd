class_name Prompt
extends HBoxContainer
## A line of text in which each {control} is drawn as its key or button.

enum Device { KEYBOARD, PAD, TOUCH }

## What each control is called, in the order of [enum Device].
const CONTROLS: Dictionary[String, Array] = {
	"move": ["WASD", "L stick", "Stick"],
	"forward": ["W", "L stick up", "Stick up"],
	"look": ["Mouse", "R stick", "Drag"],
	"zoom": ["Wheel", "D-pad", "Pinch"],
	"jump": ["Space", "A", "Jump"],
	"sprint": ["Shift", "RT", "Sprint"],
	"crouch": ["C", "B", "Crouch"],
	"dash": ["X", "Y", "Dash"],
	"carry": ["F", "X", "Carry"],
	"match_velocity": ["F", "X", "Match Velocity"],
	"restart": ["R", "Back", "Restart"],
	"skip": ["N", "D-pad right", "Skip"],
	# A browser keeps Escape for itself.
	"menu": ["Tab", "Start", "Menu"],
}

## The theme's type variations for the words and for the keys.
@export var word_style := &""
@export var key_style := &"KeyCap"

var device := Device.KEYBOARD:
	set(value):
		device = value
		_write()
var text := "":
	set(value):
		text = value
		_write()


func _write() -> void:
	for old: Node in get_children():
		old.free()
	var pieces := text.replace("}", "{").split("{")
	for index: int in pieces.size():
		if index % 2 == 1:
			_add(CONTROLS[pieces[index]][device], key_style)
		elif pieces[index]:
			_add(pieces[index], word_style)


func _add(words: String, style: StringName) -> void:
	var label := Label.new()
	label.text = words
	label.theme_type_variation = style
	label.size_flags_vertical = Control.SIZE_SHRINK_CENTER
	add_child(label)

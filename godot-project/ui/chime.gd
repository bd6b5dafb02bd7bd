class_name Chime
extends AudioStreamPlayer
## The sound of a star: a note higher for each in a row, and a fanfare for the last.

const MIX_RATE := 22050
const BASE_HERTZ := 660.0
## A pentatonic scale, in semitones.
const SCALE: Array[int] = [0, 2, 4, 7, 9, 12]
## The time from one note to the next, and how long each rings, in seconds.
const BEAT := 0.08
const RING := 0.4

var _note := _compose([0, 7])
var _fanfare := _compose([0, 4, 7, 12, 16])


## `count` is how many of the place's stars have been taken.
func ring(count: int, is_last: bool) -> void:
	stream = _fanfare if is_last else _note
	pitch_scale = 1.0 if is_last else _ratio(SCALE[mini(count, SCALE.size()) - 1])
	play()


static func _ratio(semitones: int) -> float:
	return pow(2.0, semitones / 12.0)


static func _compose(notes: Array[int]) -> AudioStreamWAV:
	var length := roundi(RING * MIX_RATE)
	var gap := roundi(BEAT * MIX_RATE)
	var data := PackedByteArray()
	data.resize(2 * (length + gap * notes.size()))
	for index: int in notes.size():
		var turn := TAU * BASE_HERTZ * _ratio(notes[index]) / MIX_RATE
		for sample: int in length:
			var at := 2 * (index * gap + sample)
			var level := 10000.0 * pow(1.0 - float(sample) / length, 3.0)
			data.encode_s16(at, data.decode_s16(at) + roundi(level * sin(turn * sample)))
	var sound := AudioStreamWAV.new()
	sound.format = AudioStreamWAV.FORMAT_16_BITS
	sound.mix_rate = MIX_RATE
	sound.data = data
	return sound

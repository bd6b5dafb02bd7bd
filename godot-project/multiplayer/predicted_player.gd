extends GravityCharacterBody3D
## A player that the server owns and one peer steers.
##
## That peer ticks it at once and sends its input. The server ticks it with the same input and
## answers with a snapshot. If that differs from what was predicted, the peer restores it and
## replays the ticks that the server has not yet seen.

## The server's state differed from the prediction, and the body has moved this far to follow it.
signal corrected(distance: float)

const ACTIONS: Array[StringName] = [&"jump", &"sprint", &"crouch"]
## Each packet repeats all unanswered input, so a lost one costs nothing. This many fit in one
## packet, and a peer that is further ahead waits.
const MOST_AHEAD: int = 60
## An input is `move_intent` and a bit for each action.
const FLOATS_PER_INPUT: int = 4

## Who steers. 0 is nobody.
var pilot: int = 0:
	set = set_pilot
## Gives the actions that are held, as bits in the order of ACTIONS.
var read_actions: Callable = _read_buttons

## How many inputs the server has ticked.
var _confirmed: int = 0
## On the pilot: each later input, and the snapshot that it led to.
var _inputs: PackedFloat32Array = []
var _predictions: Array[PackedByteArray] = []
## On the server: the ticks that the clock allows the pilot, so that it cannot run faster.
var _allowance: int = 0


func _physics_process(delta: float) -> void:
	if pilot == multiplayer.get_unique_id():
		var input: PackedFloat32Array = [
			move_intent.x, move_intent.y, move_intent.z, read_actions.call()
		]
		if multiplayer.is_server():
			_tick(input, 0, true)
		else:
			_predict(input)
	elif multiplayer.is_server():
		if pilot == 0:
			simulate_tick(delta)
		else:
			_allowance = mini(_allowance + 1, MOST_AHEAD)
			_receive_state.rpc_id(pilot, _confirmed, movement_snapshot)


func set_pilot(peer: int) -> void:
	pilot = peer
	move_intent = Vector3.ZERO
	for action: StringName in ACTIONS:
		set_ability_action(action, false)
	_confirmed = 0
	_allowance = MOST_AHEAD
	_inputs.clear()
	_predictions.clear()


func _predict(input: PackedFloat32Array) -> void:
	if _predictions.size() < MOST_AHEAD:
		_tick(input, 0, true)
		_inputs.append_array(input)
		_predictions.append(movement_snapshot)
	_receive_inputs.rpc_id(1, _confirmed, _inputs)


func _tick(inputs: PackedFloat32Array, index: int, fresh: bool) -> void:
	var at: int = index * FLOATS_PER_INPUT
	move_intent = Vector3(inputs[at], inputs[at + 1], inputs[at + 2])
	# It is not sent, so it must play no part.
	look_intent = Vector3.ZERO
	for bit: int in ACTIONS.size():
		set_ability_action(ACTIONS[bit], int(inputs[at + 3]) & (1 << bit) != 0)
	simulate_tick(1.0 / Engine.physics_ticks_per_second, fresh)


@rpc("any_peer", "unreliable")
func _receive_inputs(first: int, inputs: PackedFloat32Array) -> void:
	if multiplayer.get_remote_sender_id() != pilot or first < 0 or first > _confirmed:
		return
	while _allowance > 0 and (_confirmed - first + 1) * FLOATS_PER_INPUT <= inputs.size():
		_tick(inputs, _confirmed - first, true)
		_confirmed += 1
		_allowance -= 1


@rpc("authority", "unreliable")
func _receive_state(confirmed: int, snapshot: PackedByteArray) -> void:
	var answered: int = confirmed - _confirmed
	if answered <= 0 or answered > _predictions.size():
		return
	var predicted: PackedByteArray = _predictions[answered - 1]
	_confirmed = confirmed
	_inputs = _inputs.slice(answered * FLOATS_PER_INPUT)
	_predictions = _predictions.slice(answered)
	var shown: Vector3 = global_position
	if snapshot == predicted or snapshot_from_bytes(snapshot) != OK:
		return
	for index: int in _predictions.size():
		_tick(_inputs, index, false)
		_predictions[index] = movement_snapshot
	corrected.emit(shown.distance_to(global_position))


## GravityPlayerInput sets `move_intent`. The buttons are read here, since they have to be sent.
func _read_buttons() -> int:
	var held: int = 0
	var keys: Array[Key] = [KEY_SPACE, KEY_SHIFT, KEY_C]
	var buttons: Array[JoyButton] = [JOY_BUTTON_A, JOY_BUTTON_LEFT_STICK, JOY_BUTTON_B]
	for bit: int in ACTIONS.size():
		if Input.is_physical_key_pressed(keys[bit]) or Input.is_joy_button_pressed(0, buttons[bit]):
			held |= 1 << bit
	return held

extends GravityCharacterBody3D
## A player that the server owns and one peer steers.
##
## That peer ticks it at once and sends its commands. The server ticks it with the same commands
## and answers with a snapshot. If that differs from what was predicted, the peer restores it and
## replays the ticks that the server has not yet seen.

## The server's state differed from the prediction, and the body has moved this far to follow it.
signal corrected(distance: float)

## Each packet repeats all unanswered commands, so a lost one costs nothing. This many fit in one
## packet, and a peer that is further ahead waits.
const MOST_AHEAD: int = 45

## Who steers. 0 is nobody.
var pilot: int = 0:
	set = set_pilot

## How many commands the server has ticked.
var _confirmed: int = 0
## On the pilot: each later command, and the snapshot that it led to.
var _commands: Array[PackedByteArray] = []
var _predictions: Array[PackedByteArray] = []
## On the server: the ticks that the clock allows the pilot, so that it cannot run faster.
var _allowance: int = 0

@onready var input: GravityPlayerInput = $Input
## The command of a player who touches nothing.
@onready var _idle: PackedByteArray = input.command


func _physics_process(_delta: float) -> void:
	var link := multiplayer.multiplayer_peer
	if link.get_connection_status() != MultiplayerPeer.CONNECTION_CONNECTED:
		return
	if not multiplayer.is_server():
		if pilot == multiplayer.get_unique_id():
			_predict(input.command)
	elif pilot > MultiplayerPeer.TARGET_PEER_SERVER:
		_allowance = mini(_allowance + 1, MOST_AHEAD)
		_receive_state.rpc_id(pilot, _confirmed, movement_snapshot)
	else:
		_tick(input.command if pilot else _idle, true)


func set_pilot(peer: int) -> void:
	pilot = peer
	input.set_multiplayer_authority(maxi(peer, MultiplayerPeer.TARGET_PEER_SERVER))
	_confirmed = 0
	_allowance = MOST_AHEAD
	_commands.clear()
	_predictions.clear()


func _predict(command: PackedByteArray) -> void:
	if _commands.size() < MOST_AHEAD:
		_tick(command, true)
		_commands.append(command)
		_predictions.append(movement_snapshot)
	_receive_commands.rpc_id(MultiplayerPeer.TARGET_PEER_SERVER, _confirmed, _commands)


func _tick(command: PackedByteArray, fresh: bool) -> void:
	input.command = command
	simulate_tick(1.0 / Engine.physics_ticks_per_second, fresh)


@rpc("any_peer", "unreliable")
func _receive_commands(first: int, commands: Array[PackedByteArray]) -> void:
	if multiplayer.get_remote_sender_id() != pilot or first < 0 or first > _confirmed:
		return
	while _allowance > 0 and _confirmed - first < commands.size():
		_tick(commands[_confirmed - first], true)
		_confirmed += 1
		_allowance -= 1


@rpc("authority", "unreliable")
func _receive_state(confirmed: int, snapshot: PackedByteArray) -> void:
	var answered: int = confirmed - _confirmed
	if answered <= 0 or answered > _predictions.size():
		return
	var predicted: PackedByteArray = _predictions[answered - 1]
	_confirmed = confirmed
	_commands = _commands.slice(answered)
	_predictions = _predictions.slice(answered)
	var shown: Vector3 = global_position
	if snapshot == predicted or snapshot_from_bytes(snapshot) != OK:
		return
	for index: int in _commands.size():
		_tick(_commands[index], false)
		_predictions[index] = movement_snapshot
	corrected.emit(shown.distance_to(global_position))

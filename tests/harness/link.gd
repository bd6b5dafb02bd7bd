extends MultiplayerPeerExtension
## One peer's end of a seeded network inside this process. Guests reach each other through the host,
## as they do over ENet. Time is counted in physics ticks.

## In seconds, each way. Packets overtake each other, unless they are reliable.
const DELAY := Vector2(0.05, 0.083)
const LOSS := 0.05

## The bytes of the unreliable packets that this peer has sent, by the peer that they went to.
var sent := {}
## While it is on, this peer's unreliable packets are all lost.
var is_silent := false

var _id: int
var _random := RandomNumberGenerator.new()
## The ends that it reaches, by their ids. They are weak, since they refer to this one.
var _ends := {}
var _greetings: Array[int] = []
var _on_the_way: Array[Dictionary] = []
var _arrived: Array[Dictionary] = []
var _last_reliable := {}
var _target := 0
var _mode := TRANSFER_MODE_RELIABLE


func _init(id: int, seed_number: int) -> void:
	_id = id
	_random.seed = seed_number * 100 + id


func join(host: MultiplayerPeerExtension) -> void:
	for pair: Array in [[self, host], [host, self]]:
		pair[0]._ends[pair[1]._id] = weakref(pair[1])
		pair[0]._greetings.append(pair[1]._id)


func _poll() -> void:
	while _greetings:
		peer_connected.emit(_greetings.pop_front())
	var is_due := func(packet: Dictionary) -> bool: return packet.due <= Engine.get_physics_frames()
	_arrived.append_array(_on_the_way.filter(is_due))
	_on_the_way.assign(_on_the_way.filter(func(packet): return not is_due.call(packet)))


func _put_packet_script(bytes: PackedByteArray) -> Error:
	for id: int in _ends:
		if _target != id and (_target > 0 or _target == -id):
			continue
		var delay := _random.randf_range(DELAY.x, DELAY.y) * Engine.physics_ticks_per_second
		var due := Engine.get_physics_frames() + roundi(delay)
		if _mode == TRANSFER_MODE_RELIABLE:
			due = maxi(due, _last_reliable.get(id, 0))
			_last_reliable[id] = due
		else:
			sent[id] = sent.get(id, 0) + bytes.size()
			if _random.randf() < LOSS or is_silent:
				continue
		var end: Object = _ends[id].get_ref()
		if end:
			end._on_the_way.append({due = due, from = _id, bytes = bytes, mode = _mode})
	return OK


func _get_packet_script() -> PackedByteArray:
	return _arrived.pop_front().bytes


func _get_available_packet_count() -> int:
	return _arrived.size()


func _get_packet_peer() -> int:
	return _arrived[0].from


func _get_packet_mode() -> TransferMode:
	return _arrived[0].mode


func _get_packet_channel() -> int:
	return 0


func _set_target_peer(id: int) -> void:
	_target = id


func _set_transfer_mode(mode: TransferMode) -> void:
	_mode = mode


func _set_transfer_channel(_channel: int) -> void:
	pass


func _get_unique_id() -> int:
	return _id


func _is_server() -> bool:
	return _id == TARGET_PEER_SERVER


func _is_server_relay_supported() -> bool:
	return true


func _get_connection_status() -> ConnectionStatus:
	return CONNECTION_CONNECTED

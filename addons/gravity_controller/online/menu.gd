extends CanvasLayer
## Buttons that host, join and leave a game over ENet. A script may call the same three methods.

## This peer has begun to host.
signal hosted
## This peer has left its game, or has lost it.
signal closed

## Where to listen, or the host to join. With 127.0.0.1, no other computer can join. To play over a
## network, host at * and join at the host's address.
@export var address: String = "127.0.0.1":
	set(value):
		address = value.strip_edges()
		if _address and _address.text != value:
			_address.text = value
@export_range(1024, 65535) var port: int = 24680
@export_range(1, 32) var max_guests: int = 7

## The line of text under the buttons.
var status: String:
	get:
		return _status.text
	set(text):
		_status.text = text

@onready var _start: Control = %Start
@onready var _address: LineEdit = %Address
@onready var _leave: Button = %Leave
@onready var _status: Label = %Status


func _ready() -> void:
	_address.text = address
	multiplayer.connected_to_server.connect(_show.bind(true, "Joined."))
	multiplayer.connection_failed.connect(leave.bind("No host answered."), CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(leave.bind("The host has left."), CONNECT_DEFERRED)


func _exit_tree() -> void:
	if _leave.visible:
		_close()


func host() -> Error:
	leave()
	var at := "127.0.0.1" if address == "localhost" else address
	if at != "*" and not at.is_valid_ip_address():
		status = "To host, give one of this computer's IP addresses, or * for all of them."
		return ERR_INVALID_PARAMETER
	var peer := ENetMultiplayerPeer.new()
	peer.set_bind_ip(at)
	var error := peer.create_server(port, max_guests)
	if error != OK:
		status = "Cannot host at %s, port %d. Is it in use?" % [address, port]
		return error
	multiplayer.multiplayer_peer = peer
	_show(true, "Hosting at %s, port %d." % [address, peer.host.get_local_port()])
	hosted.emit()
	return OK


func join() -> Error:
	leave()
	if address in ["", "*"]:
		status = "To join, give the host's address."
		return ERR_INVALID_PARAMETER
	var peer := ENetMultiplayerPeer.new()
	var error := peer.create_client(address, port)
	if error != OK:
		status = "Cannot reach %s. Check the address." % address
		return error
	multiplayer.multiplayer_peer = peer
	_show(true, "Joining…")
	return OK


func leave(reason: String = "") -> void:
	if _leave.visible:
		_close()
		_show(false, reason)
		closed.emit()


func _close() -> void:
	multiplayer.multiplayer_peer.close()
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()


func _show(is_in_game: bool, text: String) -> void:
	_start.visible = not is_in_game
	_leave.visible = is_in_game
	status = text


func _on_address_changed(text: String) -> void:
	address = text

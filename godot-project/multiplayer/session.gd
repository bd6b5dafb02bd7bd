extends Node3D
## Two players on a planet: one hosts, and one joins. Run the scene twice.
##
## The server owns both. The guest predicts its own player, and is sent the host's by a
## MultiplayerSynchronizer.

## This peer's player can be steered.
signal started(player: Player)

const Player := preload("predicted_player.gd")
const PORT: int = 24680

var _corrections: int = 0

@onready var host_player: Player = $Host
@onready var guest_player: Player = $Guest
@onready var _menu: Control = %Menu
@onready var _address: LineEdit = %Address
@onready var _status: Label = %Status
@onready var _overview: Camera3D = $Overview


func _ready() -> void:
	multiplayer.peer_connected.connect(_on_peer_connected)
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)
	multiplayer.connection_failed.connect(leave.bind("No host answered."), CONNECT_DEFERRED)
	multiplayer.server_disconnected.connect(_on_server_disconnected)


## `address` is the one to listen on: "*" for all of this machine's.
func host(address: String, port: int) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	if address != "*" and not address.is_valid_ip_address():
		leave("To host, give one of this machine's IP addresses, or * for all.")
		return
	peer.set_bind_ip(address)
	if peer.create_server(port, 1) != OK:
		leave("Cannot host at %s, port %d. Is it in use?" % [address, port])
		return
	multiplayer.multiplayer_peer = peer
	_status.text = "Hosting. Waiting for a guest."
	_steer(host_player)


func join(address: String, port: int) -> void:
	var peer: ENetMultiplayerPeer = ENetMultiplayerPeer.new()
	if peer.create_client(address, port) != OK:
		leave("Cannot reach %s." % address)
		return
	_set_ticking(false)
	multiplayer.multiplayer_peer = peer
	_menu.hide()
	_status.text = "Joining…"


func leave(reason: String = "") -> void:
	multiplayer.multiplayer_peer = OfflineMultiplayerPeer.new()
	for player: Player in [host_player, guest_player]:
		player.pilot = 0
		player.get_node("Input").enabled = false
	_set_ticking(true)
	_overview.make_current()
	_menu.show()
	_status.text = reason


func _set_ticking(on: bool) -> void:
	host_player.set_physics_process(on)
	guest_player.set_physics_process(on)


func _steer(player: Player) -> void:
	player.pilot = multiplayer.get_unique_id()
	var input: GravityPlayerInput = player.get_node("Input")
	input.set_multiplayer_authority(player.pilot)
	input.enabled = true
	player.get_node("Camera").make_current()
	_menu.hide()
	started.emit(player)


@rpc("authority", "reliable")
func _welcome(snapshot: PackedByteArray) -> void:
	guest_player.movement_snapshot = snapshot
	_status.text = "Joined."
	_set_ticking(true)
	_steer(guest_player)


func _on_peer_connected(peer: int) -> void:
	if multiplayer.is_server():
		guest_player.pilot = peer
		_welcome.rpc_id(peer, guest_player.movement_snapshot)
		_status.text = "Hosting. A guest has joined."


func _on_peer_disconnected(peer: int) -> void:
	if peer != MultiplayerPeer.TARGET_PEER_SERVER:
		guest_player.pilot = 0
		_status.text = "Hosting. The guest has left."


func _on_server_disconnected() -> void:
	_set_ticking(false)
	leave.call_deferred("The host has left.")


func _on_guest_corrected(distance: float) -> void:
	_corrections += 1
	_status.text = "Joined. Corrections: %d, the last by %.2f m." % [_corrections, distance]


func _on_host_pressed() -> void:
	host(_address.text.strip_edges(), PORT)


func _on_join_pressed() -> void:
	join(_address.text.strip_edges(), PORT)

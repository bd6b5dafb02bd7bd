extends Node3D
## Two players on a planet: one hosts, and one joins. Run the scene twice.
##
## The server owns both. The guest predicts its own player, and is shown the host's by a
## GravitySynchronizer.

## This peer's player can be steered.
signal started(player: Player)

const Player := preload("predicted_player.gd")
const Menu := preload("res://addons/gravity_controller/online/menu.gd")

var _corrections: int = 0

@onready var host_player: Player = $Host
@onready var guest_player: Player = $Guest
@onready var menu: Menu = $Menu
@onready var _overview: Camera3D = $Overview


func _ready() -> void:
	multiplayer.peer_connected.connect(_on_peer_connected)
	multiplayer.peer_disconnected.connect(_on_peer_disconnected)


func _steer(player: Player) -> void:
	player.pilot = multiplayer.get_unique_id()
	player.input.enabled = true
	player.get_node("Camera").make_current()
	started.emit(player)


@rpc("authority", "reliable")
func _welcome(snapshot: PackedByteArray) -> void:
	guest_player.movement_snapshot = snapshot
	_steer(guest_player)


func _on_hosted() -> void:
	_steer(host_player)


func _on_closed() -> void:
	for player: Player in [host_player, guest_player]:
		player.pilot = 0
		player.input.enabled = false
	_overview.make_current()


func _on_peer_connected(peer: int) -> void:
	if multiplayer.is_server():
		guest_player.pilot = peer
		_welcome.rpc_id(peer, guest_player.movement_snapshot)
		menu.status = "Hosting. A guest has joined."


func _on_peer_disconnected(peer: int) -> void:
	if peer != MultiplayerPeer.TARGET_PEER_SERVER:
		guest_player.pilot = 0
		menu.status = "Hosting. The guest has left."


func _on_guest_corrected(distance: float) -> void:
	_corrections += 1
	menu.status = "Joined. Corrections: %d, the last by %.2f m." % [_corrections, distance]

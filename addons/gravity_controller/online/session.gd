extends Marker3D
## Gives each peer of an online game a player, beside this node, and takes it away when the peer
## leaves. Stand this node on the ground.

## It is sent on every peer, for every player.
signal player_spawned(player: GravityCharacterBody3D)

const AddonMenu := preload("menu.gd")
## In metres, between the places that players start at.
const SPACING: float = 1.2
## Players start in rows of this many.
const ROW: int = 3
## Where the level is seen from while there is no other camera.
const OVERVIEW: Vector3 = Vector3(0.0, 5.0, 11.0)

## A GravityCharacterBody3D with a GravitySynchronizer under it.
@export var player_scene: PackedScene
## Where to listen, or the host to join. With 127.0.0.1, no other computer can join. To play over a
## network, host at * and join at the host's address.
@export var address: String = "127.0.0.1":
	set(value):
		address = value
		if menu:
			menu.address = value
@export_range(1024, 65535) var port: int = 24680:
	set(value):
		port = value
		if menu:
			menu.port = value
@export_range(2, 33) var max_players: int = 8:
	set(value):
		max_players = value
		if menu:
			menu.max_guests = value - 1

## On the host: the peer that each starting place has been given to, or 0.
var _places: Array[int] = []
var _overview: Camera3D

@onready var menu: AddonMenu = $Menu
@onready var _spawner: MultiplayerSpawner = $Spawner
@onready var _players: Node = $Players


func _ready() -> void:
	menu.address = address
	menu.port = port
	menu.max_guests = max_players - 1
	_spawner.spawn_function = _make_player
	multiplayer.peer_connected.connect(_add_player)
	multiplayer.peer_disconnected.connect(_remove_player)
	_show_level.call_deferred()


## Each is named for its peer's id.
func get_players() -> Array[GravityCharacterBody3D]:
	var players: Array[GravityCharacterBody3D] = []
	players.assign(_players.get_children())
	return players


func _add_player(peer: int = MultiplayerPeer.TARGET_PEER_SERVER) -> void:
	if not multiplayer.is_server() or not _check_scene():
		return
	if 0 not in _places:
		_places.append(0)
	var place := _places.find(0)
	_places[place] = peer
	_spawner.spawn(Vector2i(peer, place))


func _remove_player(peer: int) -> void:
	if peer in _places:
		_places[_places.find(peer)] = 0
		var player := _players.get_node_or_null(str(peer))
		if player:
			player.queue_free()


func _clear() -> void:
	_places.clear()
	for player: Node in _players.get_children():
		_players.remove_child(player)
		player.queue_free()
	_show_level()


## With no camera, the menu would be shown on a blank screen.
func _show_level() -> void:
	if is_inside_tree() and not get_viewport().get_camera_3d():
		_overview = Camera3D.new()
		_overview.transform = Transform3D(Basis.looking_at(-OVERVIEW), OVERVIEW)
		add_child(_overview, false, INTERNAL_MODE_BACK)


func _check_scene() -> bool:
	var player := player_scene.instantiate() if player_scene else null
	var is_good := (
		player is GravityCharacterBody3D
		and not player.find_children("*", "GravitySynchronizer", false).is_empty()
	)
	if player:
		player.free()
	if not is_good:
		var fix := "a GravityCharacterBody3D with a GravitySynchronizer, such as online_player.tscn"
		push_error('"%s" cannot spawn a player. Set its Player Scene to %s.' % [get_path(), fix])
	return is_good


## It runs on every peer, each of which has this node where its own copy of the level is.
func _make_player(peer_and_place: Vector2i) -> Node:
	var player: GravityCharacterBody3D = player_scene.instantiate()
	var place := peer_and_place.y
	var offset := Vector3(wrapi(place, -1, ROW - 1), 0.0, floorf(float(place) / ROW)) * SPACING
	if _overview and peer_and_place.x == multiplayer.get_unique_id():
		_overview.free()
	player.name = str(peer_and_place.x)
	player.transform = global_transform.orthonormalized().translated_local(offset)
	player.set_multiplayer_authority(peer_and_place.x)
	player.ready.connect(_on_player_ready.bind(player), CONNECT_ONE_SHOT)
	return player


func _on_player_ready(player: GravityCharacterBody3D) -> void:
	if player.is_multiplayer_authority():
		for camera: Camera3D in player.find_children("*", "GravityCamera3D").slice(0, 1):
			camera.make_current()
	player_spawned.emit(player)

extends "res://tests/harness/scenario.gd"
## Several peers in one tree, each with its own world, its own copy of the level and its own end of
## a bad line.

const Link := preload("res://tests/harness/link.gd")
const ADDON := "res://addons/gravity_controller/"

## Each is the root of a peer's game. That of peer 1, the host, is first.
var peers: Array[Node3D] = []
var link_seed := 1


## Adds a peer, and has `build` make its level with the usual builders. It then joins the host.
func add_peer(build: Callable) -> Node3D:
	var own_stage := stage
	var view := SubViewport.new()
	view.own_world_3d = true
	view.name = "Peer%d" % (peers.size() + 1)
	stage.add_child(view)
	var api := SceneMultiplayer.new()
	var path := view.get_path()
	get_tree().set_multiplayer(api, path)
	view.tree_exited.connect(get_tree().set_multiplayer.bind(null, path))
	api.multiplayer_peer = Link.new(peers.size() + 1, link_seed)
	stage = Node3D.new()
	stage.name = "Level"
	view.add_child(stage)
	peers.append(stage)
	build.call()
	stage = own_stage
	if peers.size() > 1:
		api.multiplayer_peer.join(link_of(1))
	return peers[-1]


func link_of(id: int) -> Link:
	return peers[id - 1].multiplayer.multiplayer_peer


## A character that `authority` moves. Characters pass through each other.
func add_online(title: String, authority: int, spot: Vector3, up := Vector3.UP, options := {}):
	var all := {name = title, collision_layer = 2}.merged(options)
	var character: Variant = stand(spot, up, all)
	character.set_multiplayer_authority(authority)
	var synchroniser := GravitySynchronizer.new()
	synchroniser.name = "Synchronizer"
	synchroniser.set_multiplayer_authority(authority)
	character.add_child(synchroniser)
	return character


## The node of this name on one peer.
func on(id: int, title: String) -> Variant:
	return peers[id - 1].get_node(title)


## Each signal's name with its first argument, if that is a name.
static func story(recorder: Node) -> Array:
	var line := func(event: Dictionary) -> String:
		var names: Array = event.args.filter(func(it): return it is StringName)
		return " ".join([event.name] + names)
	return recorder.events.map(line)

class_name CameraWalks
extends Pilot
## Walks at random through each place, and prints the worst that the camera did there. It quits with
## 1 if that was past a limit. `-- --camera-walks=5` makes five walks in each place. The names of
## places' nodes after that choose those alone.

const Film := preload("../film/film.gd")
const OPTION := "--camera-walks"
const SECONDS := 15.0
## The right stick's full speed, in radians a second.
const STICK_SPEED := PI

var _film: Film
var _look := 0.0


static func is_wanted() -> bool:
	return _count() > 0


static func _count() -> int:
	for argument: String in OS.get_cmdline_user_args():
		if argument.begins_with(OPTION):
			return maxi(argument.get_slice("=", 1).to_int(), 1)
	return 0


func _ready() -> void:
	var has_failed := false
	var named := showcase.places.filter(
		func(place: Place) -> bool: return place.name in OS.get_cmdline_user_args()
	)
	for place: Place in named if named else showcase.places:
		await go_to(place)
		_film = Film.new(player, camera)
		add_child(_film)
		for each: Place in showcase.places:
			each.visited.connect(_film.cut)
		for index: int in _count():
			await _walk(place, ("%s %d" % [place.name, index]).hash())
		var verdict := "FAIL" if _film.faults() else "ok"
		has_failed = has_failed or verdict == "FAIL"
		print("%s %s: %s" % [verdict, place.title, _film.figures()])
		_film.free()
	showcase.quit(1 if has_failed else 0)


func _process(delta: float) -> void:
	camera.orbit(Vector2(_look * delta, 0.0))
	if is_instance_valid(_film):
		_film.look_rate = absf(rad_to_deg(_look))


## Every other walk also turns the view now and then. Half of those in a first-person place are
## made in third person.
func _walk(place: Place, from_seed: int) -> void:
	var random := RandomNumberGenerator.new()
	random.seed = from_seed
	showcase.visit(place)
	if camera.distance == 0.0 and random.randf() < 0.5:
		camera.distance = 5.0
	var left := SECONDS
	while left > 0.0:
		release_all()
		var chances: Dictionary[Key, float] = {KEY_SHIFT: 0.2, KEY_SPACE: 0.25, KEY_C: 0.05}
		chances.merge({KEY_W: 0.6, KEY_A: 0.3, KEY_S: 0.2, KEY_D: 0.3})
		for key: Key in chances:
			if random.randf() < chances[key]:
				hold(key)
		var looks := from_seed % 2 == 0 and random.randf() < 0.4
		_look = random.randf_range(-1.0, 1.0) * STICK_SPEED if looks else 0.0
		var seconds := random.randf_range(0.3, 1.5)
		await wait(seconds)
		left -= seconds
	release_all()
	_look = 0.0

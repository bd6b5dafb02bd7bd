extends "play.gd"
## An agent steers the first character. The meshes are laid by hand, so that every run has the same.

const NOT_IN_SNAPSHOT := "An agent is not saved or rewound with its body."


func play_agent_walks_round_a_wall() -> void:
	ground()
	block(Vector3(3, 0, -6), Vector3(4, 2, 1.5))
	_lay_mesh([Rect2(-2, -4, 4.5, 6), Rect2(-2, 2, 4.5, 3), Rect2(2.5, 2, 2, 3)])
	_lay_mesh([Rect2(4.5, 2, 6, 3), Rect2(4.5, -4, 6, 6)])
	_send(_add_agent(Vector3.ZERO), Vector3(8, 0, -1.03))
	duration = 3.0
	states = [&"running", &"idle"]
	ends = [Vector3(8, 0, -1)]


func play_agent_chases_a_runner() -> void:
	ground()
	_lay_mesh([Rect2(-10, -10, 30, 20)])
	var agent := _add_agent(Vector3.ZERO)
	agent.max_speed = 3.0 * level.size
	var runner := stand(Vector3(4.03, 0, 0))
	steer(Vector3.RIGHT * 0.4, 0.0, 1.0, runner)
	once(0.2, func() -> void: agent.target = runner)
	duration = 2.4
	states = [&"running", &"idle"]
	ends = [Vector3(5.1, 0, 0), Vector3(6.03, 0, 0)]


func play_agent_jumps_and_drops_over_links() -> void:
	block(Vector3(-3, -4, -3), Vector3(2, 0, 3))
	block(Vector3(5, -4, -3), Vector3(9, 0.5, 3))
	block(Vector3(9, -4, -3), Vector3(16, -1.5, 3))
	_lay_mesh([Rect2(-2.5, -2.5, 4, 5)])
	_lay_mesh([Rect2(5.5, -2.5, 3, 5)], 0.5)
	_lay_mesh([Rect2(9.5, -2.5, 6, 5)], -1.5)
	_link(Vector3(1.5, 0, 0), Vector3(5.5, 0.5, 0))
	_link(Vector3(8.5, 0.5, 0), Vector3(11, -1.5, 0))
	_send(_add_agent(Vector3(-0.02, 0, 0)), Vector3(14, -1.5, 0))
	duration = 4.0
	states = [&"jumping", &"running", &"freefall", &"running", &"idle"]
	ends = [Vector3(14, -1.5, 0)]


func play_agent_climbs_a_link() -> void:
	# A round height is a whole number of ticks' climb, and the last tick would be a tie.
	var top := 3.012
	ground()
	block(Vector3(-5, 0, -9), Vector3(5, top, -2))
	volume(&"gravity_ladder", Vector3(0, top / 2.0, -1.95), Vector3(0.8, top, 0.1))
	_lay_mesh([Rect2(-5, -1.5, 10, 5)])
	_lay_mesh([Rect2(-4.5, -8.5, 9, 6)], top)
	_link(Vector3(0, 0, -1.4), Vector3(0, top, -2.6))
	_send(_add_agent(Vector3(0, 0, 0.05)), Vector3(0, top, -6))
	duration = 3.0
	states = [&"climbing", &"running", &"idle"]
	ends = [Vector3(0, top, -6)]


## The agent has set its body's intent before the play gives its input.
func give_input(time: float) -> void:
	var intent := body.move_intent
	super(time)
	body.move_intent = intent


func _add_agent(feet: Vector3) -> GravityNavigationAgent3D:
	senseless = [["saved", NOT_IN_SNAPSHOT], ["rolled_back", NOT_IN_SNAPSHOT]]
	var agent: GravityNavigationAgent3D = level.resize(GravityNavigationAgent3D.new())
	stand(feet).add_child(agent)
	return agent


## It goes right up to the place, so that where it stops does not hang on the tick in which it
## gets near.
func _send(agent: GravityNavigationAgent3D, to: Vector3) -> void:
	agent.target_desired_distance = 0.1 * level.size
	var place := level.add(Marker3D.new(), Transform3D(Basis.IDENTITY, to))
	once(0.0, func() -> void: agent.target_position = place.global_position)


## A region of level rectangles, each given in X and Z.
func _lay_mesh(rectangles: Array, height := 0.0) -> void:
	var mesh := NavigationMesh.new()
	var region := GravityNavigationRegion3D.new()
	var corners := []
	for it: Rect2 in rectangles:
		var outline := [
			it.position, Vector2(it.end.x, it.position.y), it.end, Vector2(it.position.x, it.end.y)
		]
		mesh.add_polygon(range(corners.size(), corners.size() + 4))
		corners.append_array(outline.map(func(at): return _in_units(Vector3(at.x, height, at.y))))
	mesh.vertices = corners
	region.navigation_mesh = mesh
	level.add(region, Transform3D.IDENTITY)


func _link(from: Vector3, to: Vector3) -> void:
	var link := NavigationLink3D.new()
	link.start_position = _in_units(from)
	link.end_position = _in_units(to)
	level.add(link, Transform3D.IDENTITY)


## A place of the play's, in the units that the level is modelled in.
func _in_units(at: Vector3) -> Vector3:
	var marker := level.add(Marker3D.new(), Transform3D(Basis.IDENTITY, at))
	var position := marker.position
	marker.free()
	return position

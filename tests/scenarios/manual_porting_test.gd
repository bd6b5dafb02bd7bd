extends "manual_fixture.gd"
## What the checklist in docs/porting.md says of a ported script is so, and so is each remedy.

const BODY := &"GravityCharacterBody3D"
const MANUAL := GravityCharacterBody3D.PROCESS_CALLBACK_MANUAL


func test_the_page_lists_every_name_that_the_body_takes() -> void:
	var page := FileAccess.get_file_as_string(checkout().path_join("docs/porting.md"))
	var section := page.get_slice("## Names that the body takes", 1).get_slice("\n## ", 0)
	var properties := _names(
		ClassDB.class_get_property_list(BODY, true).filter(func(it): return it.type != TYPE_NIL)
	)
	var methods := _names(ClassDB.class_get_method_list(BODY, true)).filter(
		func(method):
			var is_accessor: bool = (
				method.left(4) in ["get_", "set_"] and method.substr(4) in properties
			)
			return not is_accessor and not ClassDB.class_has_method(&"CharacterBody3D", method)
	)
	var taken := properties + methods + _names(ClassDB.class_get_signal_list(BODY, true))
	taken.append_array(ClassDB.class_get_integer_constant_list(BODY, true))
	at_least("names", taken.size(), 80)
	equal("not listed", taken.filter(func(it): return not "`%s`" % it in section), [])


func sweep_a_taken_name_does_not_parse() -> Array:
	return ["signal landed", "var gravity_scale", "func request_jump() -> void: pass"]


func test_a_taken_name_does_not_parse(declaration: String) -> void:
	await alone()
	for base: StringName in [&"CharacterBody3D", BODY]:
		var script := GDScript.new()
		script.source_code = "extends %s\n%s\n" % [base, declaration]
		Engine.print_error_messages = false
		var parses := script.reload() == OK
		Engine.print_error_messages = true
		equal("parses on " + base, parses, base != BODY)


func test_only_a_manual_body_waits_for_its_script() -> void:
	var manual: Variant = spawn(Vector3.ZERO, Vector3.UP, {process_callback = MANUAL})
	var automatic: Variant = spawn(Vector3.RIGHT * 5.0)
	await tick(30)
	equal("manual", pos(manual), Vector3.ZERO)
	at_most("fallen", pos(automatic).y, -1.0)


func test_the_floor_counts_as_a_hit() -> void:
	ground()
	stand()
	var stock := CharacterBody3D.new()
	_add_shape(stock, capsule_shape(RADIUS, HEIGHT))
	place(stock, pos() + Vector3.RIGHT * 5.0)
	var hits := []
	for i in 30:
		await tick()
		for each: CharacterBody3D in [body, stock]:
			each.velocity = Vector3(0.0, 0.0 if each.is_on_floor() else -1.0, 3.0)
		hits = [body.gravity_mover.move_and_slide(), stock.move_and_slide()]
	equal("ours, and stock", hits, [true, not on_jolt()])
	expect("no wall", not body.gravity_mover.is_on_wall())


static func _names(members: Array) -> Array:
	return members.map(func(member): return member.name)

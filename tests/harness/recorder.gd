extends Node
## Records the signals that an object emits, in order.

## One `{name, args, tick}` for each signal; `tick` counts from when recording began.
var events: Array[Dictionary] = []

var _first_tick := Engine.get_physics_frames()


func listen(source: Object, signals: Array) -> void:
	var stock := source.get_class()
	while ClassDB.class_get_api_type(stock) != ClassDB.API_CORE:
		stock = ClassDB.get_parent_class(stock)
	for wanted: String in signals:
		if not source.has_signal(wanted):
			push_error("%s has no signal %s" % [source, wanted])
	for info in source.get_signal_list():
		var added := not ClassDB.class_has_signal(stock, info.name)
		if signals.has(info.name) or (signals.is_empty() and added):
			_connect(source, info.name, info.args.size())


func count(signal_name: String) -> int:
	return all(signal_name).size()


## The arguments of each emission of one signal.
func all(signal_name: String) -> Array:
	return events.filter(func(e): return e.name == signal_name).map(func(e): return e.args)


## The arguments of its latest emission; empty if there was none.
func last(signal_name: String) -> Array:
	return all(signal_name).back() if count(signal_name) > 0 else []


func names() -> Array:
	return events.map(func(e): return e.name)


func clear() -> void:
	events.clear()


func _connect(source: Object, signal_name: String, arity: int) -> void:
	var on_signal := func(a = null, b = null, c = null, d = null, e = null, f = null) -> void:
		var tick := Engine.get_physics_frames() - _first_tick
		events.append({name = signal_name, args = [a, b, c, d, e, f].slice(0, arity), tick = tick})
	source.connect(signal_name, on_signal)

extends "navigation_fixture.gd"
## What the manual's scenarios share: its pages, and the scripts that xtask takes out of them.

const SAMPLES := "res://manual/"


## The checkout, which a test project is not a copy of. Cargo tells xtask where it is.
func checkout() -> String:
	var xtask := OS.get_environment("CARGO_MANIFEST_DIR")
	if xtask.is_empty():
		fail("CARGO_MANIFEST_DIR is not set: run this with `cargo xtask scenarios`")
	return xtask.replace("\\", "/").path_join("../..").simplify_path()


## The one sample of `page` whose source contains `text`.
func sample_of(page: String, text := "extends") -> GDScript:
	var found := Array(DirAccess.get_files_at(SAMPLES)).filter(
		func(file):
			var source := FileAccess.get_file_as_string(SAMPLES + file)
			return file.match(page + "_*.gd") and text in source
	)
	equal("samples of %s with %s" % [page, text], found.size(), 1)
	return load(SAMPLES + found[0])


static func search(pattern: String, text: String) -> Array[RegExMatch]:
	return RegEx.create_from_string("(?m)" + pattern).search_all(text)

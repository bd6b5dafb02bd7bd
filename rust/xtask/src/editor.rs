//! Opens and saves the showcase's and the addon's scenes in the editor, which must change nothing.

use anyhow::Result;

use crate::files;
use crate::godot::Godot;
use crate::{log, process, project};

const PLUGIN: &str = "\n[editor_plugins]\nenabled=PackedStringArray(\"res://resave/plugin.cfg\")\n";

pub fn resave(godot: &Godot) -> Result<Vec<String>> {
    let copy = project::copy_showcase(godot)?;
    files::mirror(&files::root().join("tests/editor"), &copy.join("resave"))?;
    let settings = copy.join("project.godot");
    files::write(&settings, files::read(&settings)? + PLUGIN)?;
    let scenes = files::list(&copy).into_iter().filter(|f| files::has_extension(f, &["tscn"]));
    let mut command = godot.headless(&copy);
    command.args(["--editor", "--"]);
    command.args(scenes.map(|scene| format!("res://{}", files::with_forward_slashes(&scene))));
    let output = process::capture(command, process::TIMEOUT)?;
    let mut faults = log::faults(&output);
    if !output.lines.iter().any(|line| line == "resaved") {
        faults.push("the editor stopped before the last scene".into());
    }
    Ok(faults)
}

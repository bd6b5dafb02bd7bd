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
    let scenes = scenes.map(|scene| format!("res://{}", files::with_forward_slashes(&scene)));
    let mut faults = Vec::new();
    for arguments in [vec!["removal".to_owned()], scenes.collect()] {
        let mut command = godot.headless(&copy);
        command.args(["--editor", "--"]).args(arguments);
        let output = process::capture(command, process::TIMEOUT)?;
        faults.extend(log::faults(&output));
        if !output.lines.iter().any(|line| line == "finished") {
            faults.push("the editor stopped before its last test or scene".into());
        }
    }
    Ok(faults)
}

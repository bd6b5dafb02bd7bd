//! Tries the zip as a new user would: in an empty project, in the editor and as an exported game.

use std::env::consts::ARCH;
use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use zip::ZipArchive;

use super::write_zip;
use crate::godot::{self, Godot};
use crate::report::Report;
use crate::{files, log, process};

const FIRST_GAME: &str = r#"config_version=5

[application]
config/name="First planet"
run/main_scene="res://planet.tscn"
"#;

/// Unzips into a new project outside the checkout, and plays it in the editor and exported.
pub fn test(godot: &Godot, report: &mut Report) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (zip, project) = (folder.path().join("addon.zip"), folder.path().join("my game"));
    write_zip(&zip)?;
    ZipArchive::new(File::open(zip)?)?.extract(&project)?;
    files::write(&project.join("project.godot"), "config_version=5\n")?;
    report.step("the package imports into an empty project", first_open(godot, &project));

    files::write(&project.join("project.godot"), FIRST_GAME)?;
    let game = files::root().join("tests/package");
    for file in files::list(&game) {
        files::copy(&game.join(&file), &project.join(file))?;
    }
    report
        .step("the package walks a planet in the editor's binary", walk(godot.headless(&project)));
    if cfg!(target_os = "linux") {
        let exported = export(godot, &project, &folder.path().join("game"));
        report.step("the package walks a planet in an exported game", exported.and_then(walk));
    } else {
        println!("skip the exported game: it is tested on Linux only");
    }
    Ok(())
}

/// Opens the editor and leaves it open a while, as a user does: `--import` alone would hit the
/// crash that `project::import` avoids. The second run finishes any import that was cut short.
fn first_open(godot: &Godot, project: &Path) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for arguments in [&["--editor", "--quit-after", "600"][..], &["--import"]] {
        let mut command = godot.headless(project);
        command.args(arguments);
        faults.extend(log::faults(&process::capture(command, process::TIMEOUT)?));
    }
    Ok(faults)
}

fn walk(mut game: Command) -> Result<Vec<String>> {
    game.args(["--fixed-fps", "60"]);
    let output = process::capture(game, process::TIMEOUT)?;
    let mut faults = log::faults(&output);
    if !output.lines.iter().any(|line| line == "walked round the planet") {
        faults.push(format!(
            "it did not walk round:\n{}",
            log::split_messages(&output.lines).1.join("\n")
        ));
    }
    Ok(faults)
}

/// Exports a release game, removes the project, and returns the command that plays the game.
fn export(godot: &Godot, project: &Path, folder: &Path) -> Result<Command> {
    let preset = format!(
        r#"[preset.0]
name="Linux"
platform="Linux"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""

[preset.0.options]
custom_template/release="{}"
binary_format/architecture="{}"
"#,
        godot.release_template()?.display(),
        godot::godot_arch(ARCH)
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    fs::create_dir_all(folder)?;
    let game = folder.join("game").with_extension(godot::godot_arch(ARCH));
    let mut command = godot.headless(project);
    command.args(["--export-release", "Linux"]).arg(&game);
    let faults = log::faults(&process::capture(command, process::TIMEOUT)?);
    ensure!(faults.is_empty(), "the export failed:\n{}", faults.join("\n"));
    fs::remove_dir_all(project)?;
    let mut command = godot::isolated(&game);
    command.arg("--headless").current_dir(folder);
    Ok(command)
}

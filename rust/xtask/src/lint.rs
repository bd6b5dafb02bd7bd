//! The linters: rustfmt, clippy, gdformat, gdlint, static typing, and Godot's sidecar files.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::files::{self, ADDON, SHOWCASE};
use crate::godot::Godot;
use crate::report::Report;
use crate::suite::BUILD_TIMEOUT;
use crate::{gdtoolkit, log, process, project, samples, sidecars};

/// Godot exempts addons from warnings through `exclude_addons` up to 4.5, `directory_rules` since.
const STRICT: &str = "[debug]
gdscript/warnings/untyped_declaration=2
gdscript/warnings/exclude_addons=false
gdscript/warnings/directory_rules={}
";
/// An untyped script that is added to the addon, to show that the check sees one.
const CANARY: &str = "addons/untyped_canary.gd";

pub fn rust(report: &mut Report) {
    report.step("rustfmt", run_linter(process::cargo(&["fmt", "--all", "--check"])));
    let clippy = ["clippy", "--quiet", "--workspace", "--all-targets", "--", "--deny=warnings"];
    report.step("clippy", run_linter(process::cargo(&clippy)));
}

pub fn gdscript(godot: &Godot, report: &mut Report) {
    report.step("gdformat", on_scripts("gdformat", &["--check"]).and_then(run_linter));
    report.step("gdlint", on_scripts("gdlint", &[]).and_then(run_linter));
    report.step("GDScript outside the tests is typed", untyped(godot));
    report.step(".uid and .import files", sidecars::check());
}

pub fn fix(godot: &Godot) -> Result<()> {
    process::run(&mut process::cargo(&["fmt", "--all"]))?;
    process::run(&mut on_scripts("gdformat", &[])?)?;
    sidecars::write(godot)
}

/// Returns the linter's output if it failed.
fn run_linter(command: Command) -> Result<Vec<String>> {
    let output = process::capture(command, BUILD_TIMEOUT)?;
    Ok(output.exit_error().map_or(Vec::new(), |error| [output.lines, vec![error]].concat()))
}

fn on_scripts(tool: &str, options: &[&str]) -> Result<Command> {
    let is_script = |file: &PathBuf| files::has_extension(file, &["gd"]);
    let scripts = files::sources(&["addons", SHOWCASE, "tests"]).into_iter().filter(is_script);
    let mut command = gdtoolkit::command(tool)?;
    command.args(options).args(scripts);
    Ok(command)
}

/// Loads every script and scene of the addon, the showcase and the manual, with typing enforced.
fn untyped(godot: &Godot) -> Result<Vec<String>> {
    let copy = project::copy_showcase(godot)?;
    samples::write(&copy)?;
    files::write(&copy.join("override.cfg"), STRICT)?;
    files::write(&copy.join(CANARY), "extends Node\nvar canary = 1\n")?;
    fill_in_templates(&copy)?;
    let loadable = files::list(&copy).into_iter().filter(|file| {
        files::has_extension(file, &["gd", "tscn", "tres"]) && !file.starts_with(".godot")
    });
    let mut command = godot.headless(&copy);
    command.arg("-s").arg(files::root().join("tests/tools/load_all.gd")).arg("--");
    command.args(loadable.map(|file| format!("res://{}", files::with_forward_slashes(&file))));
    let output = process::capture(command, process::TIMEOUT)?;

    let (canary, others): (Vec<_>, Vec<_>) = log::split_messages(&output.lines)
        .0
        .into_iter()
        .partition(|m| m.headline.contains("canary"));
    let mut faults: Vec<_> = others.iter().flat_map(|message| log::summarise([message])).collect();
    faults.extend(output.exit_error());
    if canary.is_empty() {
        faults.push("Godot accepted an untyped script, so this check proves nothing".into());
    }
    Ok(faults)
}

/// As the editor does: a script template extends the class that its folder is named for.
fn fill_in_templates(project: &Path) -> Result<()> {
    let folder = project.join(ADDON).join("script_templates");
    for file in files::list(&folder).iter().filter(|file| files::has_extension(file, &["gd"])) {
        let (path, base) =
            (folder.join(file), files::with_forward_slashes(file.parent().unwrap_or(file)));
        files::write(&path, files::read(&path)?.replace("_BASE_", &base))?;
    }
    Ok(())
}

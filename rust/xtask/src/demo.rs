//! Plays the showcase, serves it to a browser, or runs its scripted tour.

use std::path::Path;
use std::process::Command;
use std::thread;

use anyhow::{Result, ensure};

use crate::files::{self, SHOWCASE};
use crate::godot::Godot;
use crate::library::{self, Profile};
use crate::process::{self, Output};
use crate::project::{self, Engine};
use crate::report::{Report, TestResult};
use crate::{log, web};

/// Returns whether the game, or the tour, ended well.
pub fn run(godot: &Godot, headless: bool) -> Result<bool> {
    let showcase = files::root().join(SHOWCASE);
    ensure!(showcase.join("project.godot").exists(), "{SHOWCASE}/project.godot is missing");
    files::mirror(&files::root().join("addons"), &showcase.join("addons"))?;
    println!("Importing {SHOWCASE} ...");
    project::import(godot, &showcase)?;
    if !headless && has_display() {
        return Ok(Command::new(&godot.path).arg("--path").arg(showcase).status()?.success());
    }
    let reason = if headless { "Running headless" } else { "There is no display" };
    println!("{reason}, so a script plays the tour.");
    let results = parse_results(&tour(godot, &showcase, |line| println!("{line}"))?);
    let faults: Vec<_> = results.iter().flat_map(|result| &result.faults).collect();
    faults.iter().for_each(|fault| eprintln!("error: {fault}"));
    Ok(faults.is_empty())
}

/// Exports the showcase for the web, and serves it until the program is interrupted.
pub fn serve(godot: &Godot, profile: Profile) -> Result<()> {
    let template = web::template(godot)?;
    // The editor that exports the game loads this machine's library, and any build of it will do.
    if !library::installed()?.exists() {
        library::build(Profile::Dev, None)?;
    }
    library::build(profile, Some(library::WEB))?;
    println!("Exporting {SHOWCASE} with {} ...", template.display());
    let site = files::root().join("dist/web");
    web::export(godot, &project::copy_showcase(godot)?, &template, &site)?;
    let server = web::Server::bind(site)?;
    println!("Wrote dist/web. Open {} in a browser; Ctrl+C stops serving it.", server.url());
    server.run();
    Ok(())
}

/// Runs the tour on both physics engines at once.
pub fn test(godot: &Godot, report: &mut Report) -> Result<()> {
    if !files::root().join(SHOWCASE).join("project.godot").exists() {
        println!("skip tour: there is no {SHOWCASE}");
        return Ok(());
    }
    let imported = project::copy_showcase(godot)?;
    let play = |engine: Engine| {
        let copy = files::scratch().join("tour").join(engine.name());
        files::mirror(&imported, &copy)?;
        let settings = format!("[physics]\n3d/physics_engine=\"{}\"\n", engine.setting());
        files::write(&copy.join("override.cfg"), settings)?;
        tour(godot, &copy, |_| {})
    };
    let outputs = thread::scope(|scope| {
        let tours = Engine::BOTH.map(|engine| scope.spawn(move || play(engine)));
        tours.map(|tour| tour.join().expect("running the tour does not panic"))
    });
    for (engine, output) in Engine::BOTH.into_iter().zip(outputs) {
        report.group(&format!("{} tour", engine.name()), parse_results(&output?));
    }
    Ok(())
}

fn has_display() -> bool {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    cfg!(any(windows, target_os = "macos")) || is_set("DISPLAY") || is_set("WAYLAND_DISPLAY")
}

fn tour(godot: &Godot, project: &Path, on_line: impl FnMut(&str)) -> Result<Output> {
    let mut command = godot.headless(project);
    command.args(["--fixed-fps", "60", "--", "--tour"]);
    process::watch(command, process::TIMEOUT * 2, on_line)
}

/// Returns a result for each leg, and one for the run as a whole.
pub fn parse_results(output: &Output) -> Vec<TestResult> {
    let legs = output.lines.iter().filter_map(|line| match line.split_once(' ')? {
        ("ok", leg) => Some(TestResult::new(leg, Vec::new())),
        ("FAIL", leg) => Some(TestResult::new(leg, vec![format!("a leg failed: {leg}")])),
        _ => None,
    });
    let mut results: Vec<_> = legs.collect();
    let mut faults = log::faults(output);
    if results.is_empty() || !output.lines.iter().any(|line| line == "tour finished") {
        faults.push("the tour did not finish".into());
    }
    results.push(TestResult::new("(the log)", faults));
    results
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_and_silent_tour_passes() {
        let passes = |log: &str| {
            let lines = log.split('|').map(String::from).collect();
            let results = parse_results(&Output { lines, status: Some(Default::default()) });
            results.iter().all(|result| result.faults.is_empty())
        };
        assert!(passes("ok lap|tour finished"));
        for log in
            ["ok lap", "tour finished", "FAIL lap|tour finished", "ok a|ERROR: x|tour finished"]
        {
            assert!(!passes(log), "{log}");
        }
    }
}

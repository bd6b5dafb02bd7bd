//! `cargo xtask test`: everything that can fail, in one run.

use std::time::Duration;

use anyhow::Result;

use crate::godot::Godot;
use crate::library::{self, Profile};
use crate::project::Engine;
use crate::tally::{Tally, Verdict};
use crate::{api, demo, editor, lint, package, process, scenarios};

/// Long enough to compile the workspace from nothing on a slow machine.
pub const BUILD_PATIENCE: Duration = Duration::from_secs(1800);

pub fn run(profile: Profile, tally: &mut Tally) {
    tally.attempt("cargo test", rust_tests);
    tally.attempt("getting Godot and the library", |tally| {
        let godot = Godot::find()?;
        println!("Godot {}", godot.version);
        if profile != Profile::Dev {
            // Only the dev library checks for a freed object or a second borrow at every call.
            library::build(Profile::Dev, None)?;
            tally.attempt("checked scenarios", |tally| {
                scenarios::run(&godot, &Engine::BOTH, &[], tally)
            });
        }
        library::build(profile, None)?;
        lint::run(&godot, tally);
        tally.attempt("api", |tally| api::run(&godot, false, tally));
        tally.step("the harness catches faulty tests", scenarios::check_harness(&godot));
        tally.attempt("scenarios", |tally| scenarios::run(&godot, &Engine::BOTH, &[], tally));
        tally.attempt("tour", |tally| demo::test(&godot, tally));
        tally.step("opening and saving a scene changes nothing", editor::resave(&godot));
        tally.attempt("package", |tally| package::test(&godot, tally));
        Ok(())
    });
}

/// The library's crate has no tests of its own: it needs Godot, so the scenarios test it.
fn rust_tests(tally: &mut Tally) -> Result<()> {
    for package in ["gravity-core", "xtask"] {
        println!("Testing {package} ...");
        let command = process::cargo(&["test", "--no-fail-fast", "--package", package]);
        let output = process::capture(command, BUILD_PATIENCE)?;
        let results = output.lines.iter().filter_map(|line| {
            match line.strip_prefix("test ")?.rsplit_once(" ... ")? {
                (name, "ok") => Some(Verdict::new(name, Vec::new())),
                (name, "FAILED") => Some(Verdict::new(name, vec!["see its output above".into()])),
                _ => None,
            }
        });
        let mut verdicts: Vec<_> = results.collect();
        if let Some(ending) = output.bad_ending() {
            let told = output.lines.iter().filter(|line| !line.ends_with("... ok"));
            told.for_each(|line| println!("{line}"));
            if verdicts.iter().all(|verdict| verdict.faults.is_empty()) {
                verdicts.push(Verdict::new("(cargo)", vec![ending]));
            }
        }
        tally.group(package, verdicts);
    }
    Ok(())
}

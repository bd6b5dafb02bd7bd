//! `cargo xtask test`: every check in one run, or with `--quick` an everyday subset.

use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::godot::{Godot, StockNames};
use crate::library::{self, Profile};
use crate::project::Engine;
use crate::tally::{Tally, Verdict};
use crate::{api, demo, editor, lint, package, process, scenarios};

/// Long enough to compile the workspace from nothing on a slow machine.
pub const BUILD_PATIENCE: Duration = Duration::from_secs(1800);

/// The scenario files of `test --quick`: one or two for each part of the addon, and no long sweeps.
const QUICK_SCENARIOS: [&str; 12] = [
    "abilities_standard_test",
    "alignment_test",
    "body_input_test",
    "camera_test",
    "contacts_test",
    "drop_in_test",
    "platforms_test",
    "pushing_test",
    "saving_test",
    "slopes_test",
    "steps_test",
    "zone_character_test",
];

/// Runs every check. The scenarios run once with the stock names off and once with them on.
pub fn run(profile: Profile, tally: &mut Tally) {
    tally.attempt("getting Godot and the library", |tally| {
        let godot = Godot::find()?.with_stock_names(StockNames::Default);
        let without_stock_names = godot.with_stock_names(StockNames::Off);
        println!("Godot {}", godot.version);
        compile_and_check_rust(profile, tally)?;

        // The dev library adds overflow checks, debug assertions and gdext's strictest safeguards.
        library::build(Profile::Dev, None)?;
        println!("Scenarios, on the dev library with the stock names off ...");
        tally.attempt("dev scenarios", |tally| {
            scenarios::run(&without_stock_names, &Engine::BOTH, &[], tally)
        });
        if profile == Profile::Release {
            library::build(profile, None)?;
            println!("Scenarios, on the release library ...");
            tally.attempt("scenarios", |tally| scenarios::run(&godot, &Engine::BOTH, &[], tally));
        }
        lint::gdscript(&godot, tally);
        tally.attempt("api", |tally| api::run(&godot, false, tally));
        tally.step("the harness catches faulty tests", scenarios::check_harness(&godot));
        tally.attempt("tour", |tally| demo::test(&without_stock_names, tally));
        tally.step("opening and saving a scene changes nothing", editor::resave(&godot));
        tally.attempt("package", |tally| package::test(&godot, tally));
        Ok(())
    });
}

/// Runs the core's tests, and `QUICK_SCENARIOS` on the dev library.
pub fn run_quick(tally: &mut Tally) {
    tally.attempt("cargo test", |tally| rust_tests("gravity-core", tally));
    tally.attempt("scenarios", |tally| {
        let godot = Godot::find()?;
        library::build(Profile::Dev, None)?;
        scenarios::run(&godot, &Engine::BOTH, &QUICK_SCENARIOS.map(String::from), tally)
    });
}

/// Compiles the release library while the rest is compiled, since gdext and the final link each
/// keep only one core busy for minutes.
fn compile_and_check_rust(profile: Profile, tally: &mut Tally) -> Result<()> {
    thread::scope(|scope| {
        let release = (profile == Profile::Release)
            .then(|| scope.spawn(move || library::compile(profile, None)));
        // The library's crate has no tests of its own: it needs Godot, so the scenarios test it.
        for package in ["gravity-core", "xtask"] {
            tally.attempt("cargo test", |tally| rust_tests(package, tally));
        }
        lint::rust(tally);
        library::compile(Profile::Dev, None)?;
        release.map_or(Ok(()), |build| build.join().expect("the build does not panic"))
    })
}

fn rust_tests(package: &str, tally: &mut Tally) -> Result<()> {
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
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_quick_scenario_exists() {
        for name in super::QUICK_SCENARIOS {
            let path = crate::files::root().join(format!("tests/scenarios/{name}.gd"));
            assert!(path.exists(), "{name}");
        }
    }
}

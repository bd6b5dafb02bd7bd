//! `cargo xtask test`: every check in one run, or with `--quick` an everyday subset.

use std::thread;
use std::time::Duration;

use anyhow::Result;

use crate::godot::{Godot, StockNames};
use crate::library::{self, Profile};
use crate::project::Engine;
use crate::report::{Report, TestResult};
use crate::{api, demo, editor, lint, package, process, scenarios};

/// Long enough to compile the workspace from nothing on a slow machine.
pub const BUILD_TIMEOUT: Duration = Duration::from_secs(1800);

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
pub fn run(profile: Profile, report: &mut Report) {
    report.attempt("getting Godot and the library", |report| {
        let godot = Godot::find()?.with_stock_names(StockNames::Default);
        let without_stock_names = godot.with_stock_names(StockNames::Off);
        println!("Godot {}", godot.version);
        compile_and_check_rust(profile, report)?;

        // Only the dev library has overflow checks, debug assertions and gdext's safeguards.
        library::build(Profile::Dev, None)?;
        println!("Scenarios, on the dev library with the stock names off ...");
        report.attempt("dev scenarios", |report| {
            scenarios::run(&without_stock_names, &Engine::BOTH, &[], report)
        });
        if profile == Profile::Release {
            library::build(profile, None)?;
            report.step("imports and exports of the release library", package::check_own_library());
            println!("Scenarios, on the release library ...");
            report
                .attempt("scenarios", |report| scenarios::run(&godot, &Engine::BOTH, &[], report));
        }
        lint::gdscript(&godot, report);
        report.attempt("api", |report| api::run(&godot, false, report));
        report.step("the harness catches faulty tests", scenarios::check_harness(&godot));
        report.attempt("tour", |report| demo::test(&without_stock_names, report));
        report.step("opening and saving a scene changes nothing", editor::resave(&godot));
        report.attempt("package", |report| package::test(&godot, report));
        Ok(())
    });
}

/// Runs the core's tests, and `QUICK_SCENARIOS` on the dev library.
pub fn run_quick(report: &mut Report) {
    report.attempt("cargo test", |report| rust_tests("gravity-core", report));
    report.attempt("scenarios", |report| {
        let godot = Godot::find()?;
        library::build(Profile::Dev, None)?;
        scenarios::run(&godot, &Engine::BOTH, &QUICK_SCENARIOS.map(String::from), report)
    });
}

/// Compiles the release library while the rest is compiled, since gdext and the final link each
/// keep only one core busy for minutes.
fn compile_and_check_rust(profile: Profile, report: &mut Report) -> Result<()> {
    thread::scope(|scope| {
        let release =
            (profile == Profile::Release).then(|| scope.spawn(move || library::compile(profile)));
        // The library's crate has no tests of its own: it needs Godot, so the scenarios test it.
        for package in ["gravity-core", "xtask"] {
            report.attempt("cargo test", |report| rust_tests(package, report));
        }
        lint::rust(report);
        library::compile(Profile::Dev)?;
        release.map_or(Ok(()), |build| build.join().expect("the build does not panic"))
    })
}

fn rust_tests(package: &str, report: &mut Report) -> Result<()> {
    println!("Testing {package} ...");
    let command = process::cargo(&["test", "--no-fail-fast", "--package", package]);
    let output = process::capture(command, BUILD_TIMEOUT)?;
    let parsed = output.lines.iter().filter_map(|line| {
        match line.strip_prefix("test ")?.rsplit_once(" ... ")? {
            (name, "ok") => Some(TestResult::new(name, Vec::new())),
            (name, "FAILED") => Some(TestResult::new(name, vec!["see its output above".into()])),
            _ => None,
        }
    });
    let mut results: Vec<_> = parsed.collect();
    if let Some(error) = output.exit_error() {
        let shown = output.lines.iter().filter(|line| !line.ends_with("... ok"));
        shown.for_each(|line| println!("{line}"));
        if results.iter().all(|result| result.faults.is_empty()) {
            results.push(TestResult::new("(cargo)", vec![error]));
        }
    }
    report.group(package, results);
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

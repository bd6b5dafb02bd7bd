//! `cargo xtask platforms`: runs the zip's Windows library under Wine and its arm64 one under qemu.

mod qemu;
mod trace;
mod wine;

use std::env::consts::ARCH;
use std::fs::File;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::files::{self, ADDON};
use crate::godot::Godot;
use crate::project::{Engine, TestProjects};
use crate::report::Report;
use crate::{apt, library, package, scenarios};
use trace::Trace;

/// Emulation is slow, so these are short files that between them use each part of the library.
/// They start no second Godot, and need no module that the Windows engine is built without.
const SCENARIOS: [&str; 7] = [
    "abilities_standard_test",
    "alignment_test",
    "body_input_test",
    "contacts_test",
    "drop_in_test",
    "pushing_test",
    "zone_fields_test",
];
/// Each program that is needed, and the Debian package that has it.
const TOOLS: [(&str, &str); 8] = [
    ("qemu-aarch64", "qemu-user"),
    ("wine", "wine wine64"),
    ("dpkg-source", "dpkg-dev"),
    ("scons", "scons"),
    ("clang++-19", "clang-19"),
    ("ld.lld-19", "lld-19"),
    ("llvm-ar-19", "llvm-19"),
    ("x86_64-w64-mingw32-g++-posix", "g++-mingw-w64-x86-64-posix"),
];

/// `filters` choose other scenarios than `SCENARIOS`.
pub fn run(engines: &[Engine], filters: &[String], report: &mut Report) -> Result<()> {
    check_host()?;
    let linux = Godot::find()?;
    let projects = projects_with_the_zip(&linux)?;
    let default_filters = SCENARIOS.map(String::from);
    let filters = if filters.is_empty() { &default_filters[..] } else { filters };
    let record = |godot: &Godot, engine| Trace::record(godot, &projects.path(engine));
    let references = engines.iter().map(|&engine| record(&linux, engine));
    let references = references.collect::<Result<Vec<_>>>().context("on Linux x86-64")?;

    let check = |platform: &str, godot: Godot, report: &mut Report| {
        println!("{platform}: Godot {}", godot.version);
        let release = |godot: &Godot| godot.version.split(".stable").next().map(String::from);
        ensure!(release(&godot) == release(&linux), "Linux has Godot {}: set GODOT", linux.version);
        for (&engine, reference) in engines.iter().zip(&references) {
            let results = record(&godot, engine)?.compare(reference);
            let group = format!("{platform} {} trace", engine.name());
            for result in &results {
                println!("     {group}/{}: {}", result.title, result.figures.join("; "));
            }
            report.group(&group, results);
        }
        scenarios::run_in(&godot, &projects, engines, filters, report)
    };
    report.attempt("Windows", |report| {
        let server = wine::Server::start()?;
        check("Windows", server.godot()?, report)
    });
    report.attempt("arm64", |report| check("arm64", qemu::godot()?, report));
    Ok(())
}

fn check_host() -> Result<()> {
    ensure!(apt::is_debian() && ARCH == "x86_64", "this command needs Debian on x86-64");
    let is_missing = |program| Command::new(program).arg("--version").output().is_err();
    let missing = TOOLS.iter().filter(|(program, _)| is_missing(program));
    let packages = missing.map(|(_, package)| *package).collect::<Vec<_>>().join(" ");
    ensure!(packages.is_empty(), "some tools are missing: run `sudo apt-get install {packages}`");
    Ok(())
}

/// Returns copies of the test projects whose addon is the one in the zip.
fn projects_with_the_zip(linux: &Godot) -> Result<TestProjects> {
    let advice = "run `cargo xtask package --all` first";
    let file = File::open(files::root().join(package::ZIP));
    let mut zip = ZipArchive::new(file.with_context(|| format!("there is no zip: {advice}"))?)?;
    for target in [None, Some(library::WINDOWS), Some(library::LINUX_ARM)] {
        let library = library::library_for(target)?;
        let is_there = zip.index_for_name(&format!("{ADDON}/{library}")).is_some();
        ensure!(is_there, "the zip has no {library}: {advice}");
    }
    let projects = TestProjects::prepare(linux)?.copy_to(files::scratch().join("platforms"))?;
    for engine in Engine::BOTH {
        zip.extract(projects.path(engine))?;
    }
    Ok(projects)
}

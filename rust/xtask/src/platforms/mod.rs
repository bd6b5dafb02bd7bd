//! `cargo xtask platforms`: runs the zip's libraries for other platforms on this machine.

mod chromium;
mod qemu;
mod trace;
mod wine;

use std::env::consts::ARCH;
use std::fs::File;
use std::str::FromStr;

use anyhow::{Context, Result, ensure};
use zip::ZipArchive;

use crate::files::{self, ADDON};
use crate::godot::Godot;
use crate::project::{Engine, TestProjects};
use crate::report::Report;
use crate::{apt, library, package, scenarios};
use chromium::Browser;
use trace::Trace;

/// Emulation is slow, so these are short files that between them use each part of the library.
/// They start no second Godot, and need no module that the engines built here are without.
const SCENARIOS: [&str; 7] = [
    "abilities_standard_test",
    "alignment_test",
    "body_input_test",
    "contacts_test",
    "drop_in_test",
    "pushing_test",
    "zone_fields_test",
];
/// On the web a panic ends the game, and a bake has no thread. Nor can a scenario start one there,
/// as `zone_bad_input_test` does.
const WEB_SCENARIOS: [&str; 2] = ["abilities_guards_test", "navigation_bake_test"];

#[derive(Clone, Copy, PartialEq)]
pub enum Platform {
    Windows,
    Arm64,
    Web,
}

impl Platform {
    const ALL: [Self; 3] = [Self::Windows, Self::Arm64, Self::Web];

    fn name(self) -> &'static str {
        match self {
            Self::Windows => "windows",
            Self::Arm64 => "arm64",
            Self::Web => "web",
        }
    }

    fn target(self) -> &'static str {
        match self {
            Self::Windows => library::WINDOWS,
            Self::Arm64 => library::LINUX_ARM,
            Self::Web => library::WEB,
        }
    }
}

impl FromStr for Platform {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        let named = Self::ALL.into_iter().find(|platform| platform.name() == name);
        named.context("the platform is windows, arm64 or web")
    }
}

/// `filters` choose scenarios to run in place of all the usual checks.
pub fn run(
    only: Option<Platform>,
    engines: &[Engine],
    filters: &[String],
    report: &mut Report,
) -> Result<()> {
    ensure!(apt::is_debian() && ARCH == "x86_64", "this command needs Debian on x86-64");
    let platforms = only.map_or(Platform::ALL.to_vec(), |platform| vec![platform]);
    let linux = Godot::find()?;
    let projects = projects_with_the_zip(&linux, &platforms)?;
    let checks = Checks { linux, projects, engines, filters };
    for platform in platforms {
        report.attempt(platform.name(), |report| match platform {
            Platform::Windows => checks.run(platform, &wine::Server::start()?.godot()?, report),
            Platform::Arm64 => checks.run(platform, &qemu::godot()?, report),
            Platform::Web => {
                let browser = Browser::start(&checks.linux)?;
                checks.run(platform, &browser.godot(&checks.projects, engines)?, report)?;
                if filters.is_empty() { browser.play_showcase(engines, report) } else { Ok(()) }
            }
        });
    }
    Ok(())
}

struct Checks<'a> {
    linux: Godot,
    projects: TestProjects,
    engines: &'a [Engine],
    filters: &'a [String],
}

impl Checks<'_> {
    fn run(&self, platform: Platform, godot: &Godot, report: &mut Report) -> Result<()> {
        let Self { linux, projects, engines, filters } = self;
        println!("{}: Godot {}", platform.name(), godot.version);
        let release = |godot: &Godot| godot.version.split(".stable").next().map(String::from);
        ensure!(release(godot) == release(linux), "Linux has Godot {}: set GODOT", linux.version);
        if !filters.is_empty() {
            return scenarios::run_in(godot, projects, engines, filters, report);
        }
        for &engine in *engines {
            let project = projects.path(engine);
            let reference = Trace::record(linux, &project).context("on Linux x86-64")?;
            let results = Trace::record(godot, &project)?.compare(&reference);
            let group = format!("{} {} trace", platform.name(), engine.name());
            for result in &results {
                println!("     {group}/{}: {}", result.title, result.figures.join("; "));
            }
            report.group(&group, results);
        }
        let more = if platform == Platform::Web { &WEB_SCENARIOS[..] } else { &[] };
        let usual: Vec<_> = SCENARIOS.iter().chain(more).map(|name| name.to_string()).collect();
        scenarios::run_in(godot, projects, engines, &usual, report)
    }
}

/// Returns copies of the test projects whose addon is the one in the zip.
fn projects_with_the_zip(linux: &Godot, platforms: &[Platform]) -> Result<TestProjects> {
    let advice = "run `cargo xtask package --all` first";
    let file = File::open(files::root().join(package::ZIP));
    let mut zip = ZipArchive::new(file.with_context(|| format!("there is no zip: {advice}"))?)?;
    for target in platforms.iter().map(|platform| Some(platform.target())).chain([None]) {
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

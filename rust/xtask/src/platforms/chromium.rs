//! Runs web exports in headless Chromium, through the Playwright scripts in `tests/web`.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::thread;

use anyhow::Result;
use zip::ZipArchive;

use crate::godot::{Godot, from_source};
use crate::project::{self, Engine, TestProjects};
use crate::report::Report;
use crate::{apt, demo, files, log, package, process, python, web};

/// With 1.55, a recent Chromium never loads an audio worklet, and the game is silent.
const PLAYWRIGHT: &str = "1.66.1";
const SCRIPTS: &str = "tests/web";
/// An autoload that tells the scripts where the player is, and spares the software renderer.
const PROBE: &str = "probe.gd";

pub struct Browser {
    editor: Godot,
    /// Always the one built from source, since an official one takes no `--script`.
    template: PathBuf,
    python: PathBuf,
    /// Holds the site, whose folders are the exports, and the screenshots.
    folder: PathBuf,
    url: String,
}

impl Browser {
    pub fn start(editor: &Godot) -> Result<Self> {
        apt::require_programs(&[("chromium", "chromium")])?;
        let tools = format!("playwright-{PLAYWRIGHT}");
        if !python::programs(&tools).join("playwright").exists() {
            python::install(&tools, &[format!("playwright=={PLAYWRIGHT}")])?;
        }
        let (template, folder) = (from_source::web()?, files::scratch().join("web"));
        let server = web::Server::bind(folder.join("site"))?;
        let (url, python) = (server.url(), python::programs(&tools).join("python"));
        thread::spawn(|| server.run());
        Ok(Self { editor: editor.clone(), template, python, folder, url })
    }

    /// Exports the test projects, and returns a program that runs them as Godot's binary would.
    pub fn godot(&self, projects: &TestProjects, engines: &[Engine]) -> Result<Godot> {
        for &engine in engines {
            self.export(&projects.path(engine), engine.name())?;
        }
        let [python, script] = [&self.python, &script("godot.py")].map(|path| files::quoted(path));
        let (launcher, any_export) = (self.folder.join("godot"), engines[0].name());
        let body = format!("exec {python} -B {script} {} --path {any_export} \"$@\"", self.url);
        files::write_script(&launcher, &body)?;
        Godot::at(launcher)
    }

    /// Runs the showcase's tour, and then plays it with the browser's own input events.
    pub fn play_showcase(&self, engines: &[Engine], report: &mut Report) -> Result<()> {
        let showcase = project::copy_showcase(&self.editor)?;
        ZipArchive::new(File::open(files::root().join(package::ZIP))?)?.extract(&showcase)?;
        files::copy(&script(PROBE), &showcase.join(PROBE))?;
        let settings = files::read(&showcase.join("project.godot"))?;
        for engine in engines {
            let name = format!("showcase-{}", engine.name());
            let settings = format!(
                "{settings}\n[autoload]\nProbe=\"*res://{PROBE}\"\n\
                 [physics]\n3d/physics_engine=\"{}\"\n",
                engine.setting()
            );
            files::write(&showcase.join("project.godot"), settings)?;
            self.export(&showcase, &name)?;
            let run = |file: &str| {
                let mut command = Command::new(&self.python);
                command.arg("-B").arg(script(file)).arg(format!("{}{name}/", self.url));
                command.arg(self.folder.join("screenshots").join(engine.name()));
                process::watch(command, process::TIMEOUT * 6, |line| println!("     {line}"))
            };
            let title = format!("web {}", engine.name());
            report.group(&format!("{title} tour"), demo::parse_results(&run("tour.py")?));
            report.step(&format!("{title} input"), Ok(log::faults(&run("play.py")?)));
        }
        println!("The screenshots are in {}", self.folder.join("screenshots").display());
        Ok(())
    }

    fn export(&self, project: &Path, name: &str) -> Result<()> {
        web::export(&self.editor, project, &self.template, &self.folder.join("site").join(name))
    }
}

fn script(name: &str) -> PathBuf {
    files::root().join(SCRIPTS).join(name)
}

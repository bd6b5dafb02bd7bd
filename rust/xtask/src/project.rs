//! The temporary Godot projects that tests run in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use anyhow::{Result, bail, ensure};

use crate::files::{self, ADDON, SHOWCASE};
use crate::godot::Godot;
use crate::{log, process, samples};

#[derive(Clone, Copy, PartialEq)]
pub enum Engine {
    Jolt,
    Godot,
}

impl Engine {
    pub const BOTH: [Self; 2] = [Self::Jolt, Self::Godot];

    pub fn name(self) -> &'static str {
        match self {
            Self::Jolt => "jolt",
            Self::Godot => "godot",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Jolt => "Jolt",
            Self::Godot => "Godot Physics",
        }
    }

    pub fn setting(self) -> &'static str {
        match self {
            Self::Jolt => "Jolt Physics",
            Self::Godot => "GodotPhysics3D",
        }
    }
}

impl FromStr for Engine {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> Result<Self> {
        match Self::BOTH.into_iter().find(|engine| engine.name() == name) {
            Some(engine) => Ok(engine),
            None => bail!("the engine is jolt or godot"),
        }
    }
}

/// The checkout's folders that a test project holds, and their places in it. The network scenario
/// plays the showcase's own multiplayer scene, and the camera's scenarios measure with its film.
const CONTENTS: [(&str, &str); 5] = [
    ("addons", "addons"),
    ("tests", "tests"),
    ("godot-project/multiplayer", "multiplayer"),
    ("godot-project/look", "look"),
    ("godot-project/film", "film"),
];

/// An imported copy of `CONTENTS` for each physics engine.
pub struct TestProjects {
    folder: PathBuf,
}

impl TestProjects {
    pub fn prepare(godot: &Godot) -> Result<Self> {
        ensure!(
            files::root().join(ADDON).join("bin").exists(),
            "the addon has no library yet: run `cargo xtask build`"
        );
        let projects = Self { folder: files::scratch().join("tests") };
        let _lock = files::lock(&projects.folder)?;

        let [first, second] = Engine::BOTH.map(|engine| projects.path(engine));
        for (source, folder) in CONTENTS {
            files::mirror(&files::root().join(source), &first.join(folder))?;
        }
        for engine in Engine::BOTH {
            samples::write(&projects.path(engine))?;
            files::write(&projects.path(engine).join("project.godot"), settings(engine))?;
        }
        let (stamp_file, stamp) = (first.join(".godot/imported.stamp"), import_stamp(godot)?);
        if files::read(&stamp_file).ok().as_ref() != Some(&stamp) {
            import(godot, &first)?;
            files::write(&stamp_file, stamp)?;
        }
        for folder in CONTENTS.iter().map(|(_, folder)| *folder).chain([".godot"]) {
            files::mirror(&first.join(folder), &second.join(folder))?;
        }
        Ok(projects)
    }

    pub fn copy_to(&self, folder: PathBuf) -> Result<Self> {
        files::mirror(&self.folder, &folder).map(|()| Self { folder })
    }

    pub fn path(&self, engine: Engine) -> PathBuf {
        self.folder.join(engine.name())
    }
}

/// Returns an imported copy of the showcase and the addon, whose settings a test may override.
pub fn copy_showcase(godot: &Godot) -> Result<PathBuf> {
    let copy = files::scratch().join(SHOWCASE);
    if copy.exists() {
        std::fs::remove_dir_all(&copy)?;
    }
    files::write(&copy.join("project.godot"), settings(Engine::Jolt))?;
    for file in files::sources(&[SHOWCASE]) {
        files::copy(&files::root().join(&file), &files::scratch().join(file))?;
    }
    files::mirror(&files::root().join("addons"), &copy.join("addons"))?;
    import(godot, &copy)?;
    Ok(copy)
}

/// Imports a project that holds the addon. Any error or warning fails it.
pub fn import(godot: &Godot, project: &Path) -> Result<()> {
    // A headless editor that discovers an extension during its first scan crashes if it quits at
    // once: https://github.com/godotengine/godot/issues/111048
    let extension = format!("res://{ADDON}/gravity_controller.gdextension\n");
    files::write(&project.join(".godot/extension_list.cfg"), extension)?;
    let mut command = godot.headless(project);
    command.arg("--import");
    let faults = log::faults(&process::capture(command, process::TIMEOUT)?);
    ensure!(faults.is_empty(), "importing {} failed:\n{}", project.display(), faults.join("\n"));
    Ok(())
}

/// Changes when an import is needed: with assets, ids and global class names, but not with code.
fn import_stamp(godot: &Godot) -> Result<String> {
    let mut hasher = DefaultHasher::new();
    godot.path.hash(&mut hasher);
    for folder in CONTENTS.map(|(source, _)| files::root().join(source)) {
        for file in files::list(&folder) {
            let path = folder.join(&file);
            if files::has_extension(&file, &["gd"]) {
                let text = files::read(&path)?;
                if let Some(line) = text.lines().find(|line| line.contains("class_name ")) {
                    (&file, line).hash(&mut hasher);
                }
            } else if !files::has_extension(&file, &["so", "dll", "dylib", "wasm", "md", "txt"]) {
                (&file, std::fs::read(path)?).hash(&mut hasher);
            }
        }
    }
    Ok(hasher.finish().to_string())
}

fn settings(engine: Engine) -> String {
    format!(
        r#"config_version=5

[application]

config/name="Gravity Controller tests"
run/flush_stdout_on_print=true

[debug]

file_logging/enable_file_logging.pc=false
gdscript/warnings/inference_on_variant=0

[physics]

3d/physics_engine="{}"
3d/run_on_separate_thread.physics_thread=true
common/physics_jitter_fix=0.0
"#,
        engine.setting()
    )
}

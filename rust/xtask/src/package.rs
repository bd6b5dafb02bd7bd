//! Writes the addon's zip, and tries it as a new user would.

use std::collections::BTreeSet;
use std::env::consts::ARCH;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::files::{self, ADDON};
use crate::godot::{self, Godot};
use crate::library::LIBRARIES;
use crate::tally::Tally;
use crate::{log, process};

const FIRST_GAME: &str = r#"config_version=5

[application]
config/name="First planet"
run/main_scene="res://planet.tscn"
"#;

pub fn release() -> Result<()> {
    let name = format!("dist/gravity-controller-{}.zip", env!("CARGO_PKG_VERSION"));
    write_zip(&files::root().join(&name))?;
    println!("Wrote {name}");
    for library in LIBRARIES {
        let is_there = files::root().join(ADDON).join(library).exists();
        println!("    {} {library}", if is_there { "with   " } else { "without" });
    }
    Ok(())
}

/// The Asset Library's layout: all that a user gets is inside `addons/<name>/`.
fn write_zip(path: &Path) -> Result<()> {
    let (root, addon) = (files::root(), files::root().join(ADDON));
    let libraries: Vec<_> = LIBRARIES.iter().filter(|file| addon.join(file).exists()).collect();
    ensure!(!libraries.is_empty(), "the addon has no library yet: run `cargo xtask build`");

    fs::create_dir_all(path.parent().unwrap_or(&root))?;
    let mut zip = ZipWriter::new(File::create(path)?);
    let mut add = |name: &Path, contents: &[u8]| -> Result<()> {
        zip.start_file(files::slashed(name), SimpleFileOptions::default())?;
        Ok(zip.write_all(contents)?)
    };
    let libraries = libraries.iter().map(|library| Path::new(ADDON).join(library));
    for file in files::sources(&[ADDON]).into_iter().chain(libraries) {
        add(&file, &fs::read(root.join(&file))?)?;
    }
    let top = ["LICENSE", "README.md"].map(PathBuf::from).into_iter();
    for page in top.chain(files::sources(&["docs"])).filter(|page| root.join(page).exists()) {
        add(&Path::new(ADDON).join(&page), &fs::read(root.join(&page))?)?;
    }
    // Godot would otherwise import the manual's pictures, and export them with the game.
    add(&Path::new(ADDON).join("docs/.gdignore"), b"")?;
    add(&Path::new(ADDON).join("THIRD_PARTY.txt"), third_party()?.as_bytes())?;
    zip.finish()?;
    Ok(())
}

fn third_party() -> Result<String> {
    let mut tree = process::cargo(&["tree", "--package", "gravity-controller", "--prefix", "none"]);
    tree.args(["--edges", "normal,no-proc-macro", "--no-dedupe", "--format", "{p}: {l}, {r}"]);
    let listed = process::text(&mut tree)?;
    let crates: BTreeSet<_> = listed.lines().filter(|line| !line.starts_with("gravity-")).collect();
    let heading = "The library is built from these crates. Each is under the licence named, whose \
                   text is with its source.\n\n";
    Ok(crates.iter().fold(heading.to_owned(), |text, line| text + line + "\n"))
}

/// Unzips into a new project outside the checkout, and plays it in the editor and exported.
pub fn test(godot: &Godot, tally: &mut Tally) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let (zip, project) = (folder.path().join("addon.zip"), folder.path().join("my game"));
    write_zip(&zip)?;
    ZipArchive::new(File::open(zip)?)?.extract(&project)?;
    files::write(&project.join("project.godot"), "config_version=5\n")?;
    tally.step("the package imports into an empty project", first_open(godot, &project));

    files::write(&project.join("project.godot"), FIRST_GAME)?;
    let game = files::root().join("tests/package");
    for file in files::list(&game) {
        files::copy(&game.join(&file), &project.join(file))?;
    }
    tally.step("the package walks a planet in the editor's binary", walk(godot.headless(&project)));
    if cfg!(target_os = "linux") {
        let exported = export(godot, &project, &folder.path().join("game"));
        tally.step("the package walks a planet in an exported game", exported.and_then(walk));
    } else {
        println!("skip the exported game: it is tested on Linux only");
    }
    Ok(())
}

/// Opens the editor and leaves it open a while, as a user does: `--import` alone would meet the
/// crash that `project::import` steps round. The second run finishes any import that was cut short.
fn first_open(godot: &Godot, project: &Path) -> Result<Vec<String>> {
    let mut faults = Vec::new();
    for arguments in [&["--editor", "--quit-after", "600"][..], &["--import"]] {
        let mut command = godot.headless(project);
        command.args(arguments);
        faults.extend(log::faults(&process::capture(command, process::PATIENCE)?));
    }
    Ok(faults)
}

fn walk(mut game: Command) -> Result<Vec<String>> {
    game.args(["--fixed-fps", "60"]);
    let output = process::capture(game, process::PATIENCE)?;
    let mut faults = log::faults(&output);
    if !output.lines.iter().any(|line| line == "walked round the planet") {
        faults.push(format!("it did not walk round:\n{}", log::sift(&output.lines).1.join("\n")));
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
    let faults = log::faults(&process::capture(command, process::PATIENCE)?);
    ensure!(faults.is_empty(), "the export failed:\n{}", faults.join("\n"));
    fs::remove_dir_all(project)?;
    let mut command = godot::isolated(&game);
    command.arg("--headless").current_dir(folder);
    Ok(command)
}

//! Writes the addon's zip, and checks the libraries in it.

mod new_project;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use zip::write::SimpleFileOptions;
use zip::{ZipArchive, ZipWriter};

use crate::files::{self, ADDON};
use crate::library::emscripten::Emscripten;
use crate::library::inspect::{self, Audience};
use crate::library::{self, LIBRARIES, Profile};
use crate::process;
use crate::report::Report;
pub use new_project::test;

/// The zip that `release` writes, relative to the checkout.
pub const ZIP: &str = concat!("dist/gravity-controller-", env!("CARGO_PKG_VERSION"), ".zip");

pub fn build_all() -> Result<()> {
    ensure!(cfg!(target_os = "linux"), "`package --all` builds on Linux only");
    // Found first, so that a problem with it is reported before a long build.
    Emscripten::find()?;
    for targets in library::RELEASED {
        println!("Building for {} ...", targets.join(", "));
        library::build_group(Profile::Release, targets)?;
    }
    Ok(())
}

pub fn release() -> Result<()> {
    write_zip(&files::root().join(ZIP))?;
    println!("Wrote {ZIP}");
    for library in LIBRARIES {
        let is_there = files::root().join(ADDON).join(library).exists();
        println!("    {} {library}", if is_there { "with   " } else { "without" });
    }
    Ok(())
}

/// Checks each library in the zip, and that none of those that `--all` builds is missing.
pub fn check_all_libraries(report: &mut Report) -> Result<()> {
    let mut zip = ZipArchive::new(File::open(files::root().join(ZIP))?)?;
    let required =
        library::RELEASED.concat().into_iter().map(|target| library::library_for(Some(target)));
    let required = required.collect::<Result<Vec<_>>>()?;
    for library in LIBRARIES {
        let faults = match zip.by_name(&format!("{ADDON}/{library}")) {
            Ok(mut entry) => {
                let mut file = Vec::new();
                entry.read_to_end(&mut file)?;
                inspect::faults(library, &file, Audience::Everyone)
            }
            Err(_) if required.contains(&library) => Ok(vec!["it is not in the zip".into()]),
            Err(_) => continue,
        };
        report.step(&format!("imports and exports of {library}"), faults);
    }
    Ok(())
}

/// Returns what is wrong with this machine's release library.
pub fn check_own_library() -> Result<Vec<String>> {
    let file = fs::read(library::installed()?)?;
    inspect::faults(library::library_for(None)?, &file, Audience::ThisMachine)
}

/// The Asset Library's layout: all that a user gets is inside `addons/<name>/`.
fn write_zip(path: &Path) -> Result<()> {
    let (root, addon) = (files::root(), files::root().join(ADDON));
    let libraries: Vec<_> = LIBRARIES.iter().filter(|file| addon.join(file).exists()).collect();
    ensure!(!libraries.is_empty(), "the addon has no library yet: run `cargo xtask build`");

    fs::create_dir_all(path.parent().unwrap_or(&root))?;
    let mut zip = ZipWriter::new(File::create(path)?);
    let mut add = |name: &Path, contents: &[u8]| -> Result<()> {
        zip.start_file(files::with_forward_slashes(name), SimpleFileOptions::default())?;
        Ok(zip.write_all(contents)?)
    };
    let libraries = libraries.iter().map(|library| Path::new(ADDON).join(library));
    for file in files::sources(&[ADDON]).into_iter().chain(libraries) {
        add(&file, &fs::read(root.join(&file))?)?;
    }
    let readme = readme_for_users(&files::read(&root.join("README.md"))?)?;
    add(&Path::new(ADDON).join("README.md"), readme.as_bytes())?;
    for page in [PathBuf::from("LICENSE")].into_iter().chain(files::sources(&["docs"])) {
        add(&Path::new(ADDON).join(&page), &fs::read(root.join(&page))?)?;
    }
    // Godot would otherwise import the manual's pictures, and export them with the game.
    add(&Path::new(ADDON).join("docs/.gdignore"), b"")?;
    add(&Path::new(ADDON).join("THIRD_PARTY.txt"), third_party()?.as_bytes())?;
    zip.finish()?;
    Ok(())
}

/// Returns the README without its build instructions, since the zip needs no Rust.
fn readme_for_users(readme: &str) -> Result<String> {
    let [start, end] = ["<!-- The zip's copy leaves out from here -->", "<!-- to here. -->"];
    let missing = || format!("README.md must have `{start}` and then `{end}`");
    let (before, rest) = readme.split_once(start).with_context(missing)?;
    let (_, after) = rest.split_once(end).with_context(missing)?;
    Ok(format!("{before}{}", after.trim_start()))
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_readme_in_the_zip_asks_for_no_rust() {
        let readme = files::read(&files::root().join("README.md")).unwrap();
        let copy = readme_for_users(&readme).unwrap();
        assert!(copy.contains("## Install") && copy.contains("## Platforms"));
        assert!(!copy.contains("cargo ") && !copy.contains("rustup"));
    }
}

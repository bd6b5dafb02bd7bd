//! The `.uid` and `.import` files that Godot keeps beside scripts and assets.
//!
//! They hold the ids by which scenes refer to those files. Uncommitted, they would differ in every
//! clone and every release, and users' scenes would warn after each update.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use sha2::{Digest, Sha512};

use crate::files::{self, SHOWCASE};
use crate::godot::Godot;
use crate::project;

const WITH_UID: [&str; 4] = ["gd", "gdshader", "gdshaderinc", "gdextension"];
const WITH_IMPORT: [&str; 12] =
    ["svg", "png", "jpg", "webp", "hdr", "wav", "ogg", "mp3", "glb", "gltf", "obj", "ttf"];
/// Godot's digits for an id. They stop short of `z` and `9`.
const DIGITS: &[u8] = b"abcdefghijklmnopqrstuvwxy012345678";

pub fn check() -> Result<Vec<String>> {
    let mut faults = Vec::new();
    let mut add_faults = |files: Vec<PathBuf>, fault: &str| {
        let advice = "run `cargo xtask lint --fix`";
        faults.extend(files.iter().map(|file| format!("{} {fault}: {advice}", file.display())));
    };
    add_faults(missing(&WITH_UID, "uid"), "is missing");
    add_faults(missing(&WITH_IMPORT, "import"), "is missing");
    add_faults(orphans(), "belongs to no file");
    let mut owners = HashMap::new();
    for file in shipped().into_iter().filter(|file| files::has_extension(file, &["uid"])) {
        if let Some(first) = owners.insert(files::read(&files::root().join(&file))?, file.clone()) {
            faults.push(format!("{} is a copy of {}: delete one", file.display(), first.display()));
        }
    }
    Ok(faults)
}

pub fn write(godot: &Godot) -> Result<()> {
    for orphan in orphans() {
        std::fs::remove_file(files::root().join(orphan))?;
    }
    for file in missing(&WITH_UID, "uid") {
        files::write(&files::root().join(&file), uid_for(&file) + "\n")?;
    }
    let imports = missing(&WITH_IMPORT, "import");
    if !imports.is_empty() {
        let copy = project::copy_showcase(godot)?;
        for file in &imports {
            let imported = copy.join(file.strip_prefix(SHOWCASE).unwrap_or(file));
            files::copy(&imported, &files::root().join(file))?;
        }
    }
    Ok(())
}

/// Returns the files that Godot scans in the addon and the showcase.
fn shipped() -> Vec<PathBuf> {
    let is_ignored = |folder: &Path| files::root().join(folder).join(".gdignore").exists();
    let all = files::sources(&["addons", SHOWCASE]).into_iter();
    all.filter(|file| !file.ancestors().any(is_ignored)).collect()
}

fn missing(owners: &[&str], extension: &str) -> Vec<PathBuf> {
    let owners = shipped().into_iter().filter(|file| files::has_extension(file, owners));
    let sidecars = owners.map(|file| file.with_added_extension(extension));
    sidecars.filter(|sidecar| !files::root().join(sidecar).exists()).collect()
}

fn orphans() -> Vec<PathBuf> {
    let sidecars = shipped().into_iter().filter(|f| files::has_extension(f, &["uid", "import"]));
    sidecars.filter(|file| !files::root().join(file.with_extension("")).exists()).collect()
}

/// Made from the path, so that two branches that add one for the same file agree.
fn uid_for(file: &Path) -> String {
    let hash = Sha512::digest(files::with_forward_slashes(file));
    let mut id = hash[..8].iter().fold(0, |id, &byte| id << 8 | u64::from(byte)) >> 1;
    let mut text = String::new();
    while id > 0 {
        text.insert(0, DIGITS[(id % DIGITS.len() as u64) as usize].into());
        id /= DIGITS.len() as u64;
    }
    format!("uid://{text}")
}

//! Unpacks Godot from Debian's archive into the cache, without root and without installing it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::apt::{Apt, GODOT_SUITE};
use crate::{files, process};

pub const RELEASE_TEMPLATE: &str = "godot-template-release";

fn prefix() -> PathBuf {
    files::cache().join("debian")
}

pub fn editor() -> PathBuf {
    prefix().join("godot")
}

pub fn fetch() -> Result<PathBuf> {
    if editor().exists() {
        return Ok(editor());
    }
    eprintln!("Fetching Godot from Debian {GODOT_SUITE} into {} ...", prefix().display());
    let tree = prefix().join("tree");
    Apt::binaries(None)?.unpack(&["godot", RELEASE_TEMPLATE, "patchelf"], &tree)?;
    relocate(&tree)?;
    Ok(editor())
}

/// Points the binaries at the unpacked libraries, which are newer than the host's. They are
/// patched, not wrapped, because Godot starts itself again and an exported game is a copy of one.
fn relocate(tree: &Path) -> Result<()> {
    let libraries = tree.join(format!("usr/lib/{}-linux-gnu", std::env::consts::ARCH));
    let all = files::list(&libraries);
    let named = |start: &'static str| {
        let is_match = move |file: &&PathBuf| {
            file.file_name().is_some_and(|name| name.to_string_lossy().starts_with(start))
        };
        all.iter().filter(is_match).map(|file| libraries.join(file))
    };
    let loader = named("ld-linux").next().context("Debian's packages hold no dynamic loader")?;
    let patchelf = || {
        let mut command = Command::new(&loader);
        command.arg("--library-path").arg(&libraries).arg(tree.join("usr/bin/patchelf"));
        command
    };
    // These carry a search path of their own, which leads to the host's libraries.
    for library in named("libpulse").filter(|library| !library.is_symlink()) {
        process::run(patchelf().arg("--remove-rpath").arg(library))?;
    }
    let search = std::env::join_paths([libraries.clone(), libraries.join("pulseaudio")])?;
    // The editor comes last: its presence shows that the cache is complete.
    for name in [RELEASE_TEMPLATE, "godot"] {
        let binary = tree.join("usr/bin").join(name);
        let mut command = patchelf();
        command.arg("--set-interpreter").arg(&loader).args(["--force-rpath", "--set-rpath"]);
        process::run(command.arg(&search).arg(&binary))?;
        fs::rename(binary, prefix().join(name))?;
    }
    Ok(())
}

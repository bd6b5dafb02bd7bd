//! Compiles the library for named targets, several in one run of cargo. Most of one target's build
//! keeps only one core busy.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::emscripten::Emscripten;
use super::flags::Flags;
use super::{Profile, UNIVERSAL_MAC, WEB, WEB_THREADS, std_library, zig};
use crate::{files, process};

/// `targets` are a group from `RELEASED`, or any one target.
pub fn compile(profile: Profile, targets: &[&str]) -> Result<()> {
    let mut cargo = process::cargo(&["build", "--package", "gravity-controller"]);
    cargo.args((profile == Profile::Release).then_some("--release"));
    cargo.arg("--target-dir").arg(target_folder(targets[0]));
    let triples: Vec<_> = targets.iter().flat_map(|target| rust_targets(target)).collect();

    let lock = files::lock(&files::cache())?;
    std_library::provide(&triples, &mut cargo)?;
    for triple in triples {
        let mut flags = Flags::new(profile, triple)?;
        if triple == WEB {
            Emscripten::find()?.configure(targets == [WEB_THREADS], &mut cargo, &mut flags)?;
        } else if zig::supports(triple) {
            zig::configure(triple, &mut cargo, &mut flags)?;
        }
        flags.apply_to_target(triple, &mut cargo);
    }
    drop(lock);
    process::run(&mut cargo).context("the library did not build")
}

/// Returns the folders that `compile` leaves a target's library in: two for a universal one.
pub fn output_folders(profile: Profile, target: &str) -> impl Iterator<Item = PathBuf> {
    let folder = move |triple| target_folder(target).join(triple).join(profile.folder());
    rust_targets(target).into_iter().map(folder)
}

fn rust_targets(target: &str) -> Vec<&str> {
    match target {
        UNIVERSAL_MAC => vec!["x86_64-apple-darwin", "aarch64-apple-darwin"],
        WEB_THREADS => vec![WEB],
        triple => vec![triple],
    }
}

/// In one folder, builds with different flags would each make the other start again. That goes for
/// the two web libraries, and for the build scripts and macros of a build with no `--target`.
fn target_folder(target: &str) -> PathBuf {
    files::target().join(match target {
        WEB => "web",
        WEB_THREADS => "web-threads",
        _ => "cross",
    })
}

//! Builds export templates for tests from Debian's sources, once, into the cache.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::apt::{self, Apt};
use crate::library::emscripten::Emscripten;
use crate::{files, process};

const SCRIPT: &str = "tests/platforms/build_godot.sh";
/// Godot, and the libraries that Debian strips from its tree.
const SOURCES: [&str; 6] = ["godot", "brotli", "libwebp", "libzstd", "mbedtls", "zlib"];
/// Godot works with older versions of these, and a stable release's files stay on the mirrors.
const STABLE_SOURCES: [&str; 3] = ["freetype", "libpng1.6", "recastnavigation"];

/// Returns a headless Godot for Windows.
pub fn windows() -> Result<PathBuf> {
    build("windows", "godot.exe", |_| {
        apt::require_programs(&[
            ("clang++-19", "clang-19"),
            ("ld.lld-19", "lld-19"),
            ("llvm-ar-19", "llvm-19"),
            ("x86_64-w64-mingw32-g++-posix", "g++-mingw-w64-x86-64-posix"),
        ])
    })
}

/// Returns a web template that loads extensions and has no threads.
pub fn web() -> Result<PathBuf> {
    build("web", "template.zip", |script| Emscripten::find()?.activate(script))
}

fn build(
    platform: &str,
    product: &str,
    provide_compiler: impl FnOnce(&mut Command) -> Result<()>,
) -> Result<PathBuf> {
    let folder = files::cache().join(format!("{platform}-template"));
    let _lock = files::lock(&folder)?;
    let (sources, built) = (folder.join("sources"), folder.join(product));
    if built.exists() {
        return Ok(built);
    }
    let mut script = Command::new("bash");
    apt::require_programs(&[("dpkg-source", "dpkg-dev"), ("scons", "scons")])?;
    provide_compiler(&mut script)?;
    eprintln!("Building Godot for {platform} in {}. This takes a while, once.", folder.display());
    if !sources.exists() {
        let staging = tempfile::tempdir_in(&folder)?;
        Apt::sources(apt::GODOT_SUITE)?.unpack_sources(&SOURCES, staging.path())?;
        Apt::sources("bookworm")?.unpack_sources(&STABLE_SOURCES, staging.path())?;
        fs::rename(staging.keep(), &sources)?;
    }
    process::run(script.arg(files::root().join(SCRIPT)).arg(platform).arg(&sources))?;
    fs::rename(sources.join(product), &built)?;
    fs::remove_dir_all(sources)?;
    Ok(built)
}

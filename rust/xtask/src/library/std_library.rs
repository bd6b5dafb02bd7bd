//! Gets Rust's standard library for other targets: ready-made from rustup, or compiled from source.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use super::{WEB, flags};
use crate::{conda, files, process};

const SOURCES: &str = "lib/rustlib/src/rust/library";

/// Sets a cargo command up to find the standard library for each of `triples`.
pub fn provide(triples: &[&str], cargo: &mut Command) -> Result<()> {
    let (sysroot, version) = (flags::sysroot()?, rust_version()?);
    // Sources from conda-forge show that rustup has been asked before, and could not fetch.
    let may_ask_rustup = !conda::prefix("rust-src", &version).exists();
    let has_or_adds = |folder: PathBuf, kind: &str, name: &str| {
        let mut rustup = Command::new("rustup");
        rustup.current_dir(files::root()).args([kind, "add", name]);
        folder.exists() || may_ask_rustup && process::run(&mut rustup).is_ok()
    };
    // The ready-made one for the web unwinds, and has no threads.
    let is_ready_made = |triple: &str| {
        triple != WEB && has_or_adds(sysroot.join("lib/rustlib").join(triple), "target", triple)
    };
    if triples.iter().all(|triple| is_ready_made(triple)) {
        return Ok(());
    }
    if !has_or_adds(sysroot.join(SOURCES), "component", "rust-src") {
        let prefix = conda::provide("rust-src", &version, SOURCES, &["--no-deps"])
            .context("Rust's sources are needed: run `rustup component add rust-src`")?;
        // Cargo's only way to read the sources from outside the toolchain's own folder.
        cargo.env("__CARGO_TESTS_ONLY_SRC_ROOT", prefix.join(SOURCES));
    }
    // This lets the pinned, stable Rust take `-Z` options.
    cargo.env("RUSTC_BOOTSTRAP", "1");
    let runtime = if triples == [WEB] { "panic_abort" } else { "panic_unwind" };
    cargo.arg(format!("-Zbuild-std=std,{runtime}"));
    Ok(())
}

fn rust_version() -> Result<String> {
    let printed = process::text(process::rustc().arg("--version"))?;
    Ok(printed.split(' ').nth(1).context("rustc printed no version")?.to_owned())
}

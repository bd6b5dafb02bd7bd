//! Unpacks Godot from Debian's archive into the cache, without root and without installing it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, process};

pub const RELEASE_TEMPLATE: &str = "godot-template-release";
/// The first Debian with Godot 4.
const SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn is_host() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| line == "ID=debian")
}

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
    eprintln!("Fetching Godot from Debian {SUITE} into {} ...", prefix().display());
    let downloads = tempfile::tempdir_in(files::cache())?;
    let tree = prefix().join("tree");
    fs::create_dir_all(&tree)?;
    for package in download(downloads.path())? {
        process::run(Command::new("dpkg-deb").arg("--extract").arg(package).arg(&tree))?;
    }
    relocate(&tree)?;
    Ok(editor())
}

/// Has apt resolve, verify and download the packages as if nothing were installed.
fn download(state: &Path) -> Result<Vec<PathBuf>> {
    let source = format!("deb [signed-by={KEYRING}] {} {SUITE} main\n", mirror()?);
    files::write(&state.join("sources.list"), source)?;
    files::write(&state.join("status"), "")?;
    for folder in ["lists/partial", "archives/partial", "empty"] {
        fs::create_dir_all(state.join(folder))?;
    }
    let user = process::text(Command::new("id").arg("-un"))?;
    let apt = |arguments: &[&str]| {
        let mut command = Command::new("apt-get");
        for (option, path) in [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "empty"),
            ("State::Lists", "lists"),
            ("State::Status", "status"),
            ("Cache", ""),
        ] {
            command.arg("-o").arg(format!("Dir::{option}={}", state.join(path).display()));
        }
        command.arg("-o").arg(format!("APT::Sandbox::User={}", user.trim()));
        command.args(["-o", "Debug::NoLocking=true", "-o", "Acquire::Retries=3", "-qq"]);
        process::run(command.args(arguments))
    };
    apt(&["update", "--error-on=any"])?;
    let only_download = ["install", "--yes", "--download-only", "--no-install-recommends"];
    apt(&[&only_download[..], &["godot", RELEASE_TEMPLATE, "patchelf"]].concat())?;
    let archives = state.join("archives");
    let packages = files::list(&archives).into_iter().filter(|f| files::has_extension(f, &["deb"]));
    Ok(packages.map(|package| archives.join(package)).collect())
}

/// The mirror that this machine's apt uses.
fn mirror() -> Result<String> {
    let arguments = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"];
    let known = process::text(Command::new("apt-get").args(arguments))?;
    let main = known.lines().find(|uri| uri.ends_with("/debian/") || uri.ends_with("debian.list/"));
    Ok(main.context("apt's sources name no Debian mirror")?.to_owned())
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
    // The editor comes last: its presence says that the cache is whole.
    for name in [RELEASE_TEMPLATE, "godot"] {
        let binary = tree.join("usr/bin").join(name);
        let mut command = patchelf();
        command.arg("--set-interpreter").arg(&loader).args(["--force-rpath", "--set-rpath"]);
        process::run(command.arg(&search).arg(&binary))?;
        fs::rename(binary, prefix().join(name))?;
    }
    Ok(())
}

//! Paths in the checkout and the cache, and helpers that list, copy and write files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use walkdir::WalkDir;

/// The addon's folder, in the checkout and in any project.
pub const ADDON: &str = "addons/gravity_controller";
/// The demo project.
pub const SHOWCASE: &str = "godot-project";

pub fn root() -> PathBuf {
    // Cargo's value at run time stays right when the checkout has been moved or copied.
    let xtask = std::env::var_os("CARGO_MANIFEST_DIR")
        .map_or_else(|| env!("CARGO_MANIFEST_DIR").into(), PathBuf::from);
    xtask.ancestors().nth(2).expect("xtask is in rust/xtask").to_owned()
}

pub fn target() -> PathBuf {
    root().join(std::env::var_os("CARGO_TARGET_DIR").unwrap_or("target".into()))
}

/// Temporary projects and tools, kept between runs.
pub fn scratch() -> PathBuf {
    target().join("xtask")
}

/// Returns every file under `folder`, sorted and relative to it.
pub fn list(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().flatten();
    let files = entries.filter(|entry| entry.file_type().is_file());
    files.filter_map(|file| Some(file.path().strip_prefix(folder).ok()?.to_owned())).collect()
}

pub fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    extensions.iter().any(|wanted| path.extension().is_some_and(|found| found == *wanted))
}

/// Returns a relative path as Godot and zip files spell it.
pub fn with_forward_slashes(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}

pub fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

/// Writes a file and the folders above it, unless it holds that already. The old file is unlinked
/// rather than overwritten, since a running Godot may have it mapped.
pub fn write(path: &Path, contents: impl AsRef<[u8]>) -> Result<()> {
    if fs::read(path).is_ok_and(|old| old == contents.as_ref()) {
        return Ok(());
    }
    let _ = fs::remove_file(path);
    path.parent()
        .map_or(Ok(()), fs::create_dir_all)
        .and_then(|()| fs::write(path, contents))
        .with_context(|| format!("cannot write {}", path.display()))
}

pub fn copy(from: &Path, to: &Path) -> Result<()> {
    write(to, fs::read(from).with_context(|| format!("cannot read {}", from.display()))?)
}

/// Makes `to` hold what `from` does, keeping what Godot's import wrote beside those files.
pub fn mirror(from: &Path, to: &Path) -> Result<()> {
    for file in list(to) {
        let beside = has_extension(&file, &["uid", "import"]);
        let source = from.join(if beside { file.with_extension("") } else { file.clone() });
        if !source.exists() {
            fs::remove_file(to.join(file))?;
        }
    }
    list(from).iter().try_for_each(|file| copy(&from.join(file), &to.join(file)))
}

/// Downloaded tools, shared by every checkout.
pub fn cache() -> PathBuf {
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].iter().find_map(std::env::var_os);
    let home = || Some(std::env::home_dir()?.join(".cache"));
    named.map(PathBuf::from).or_else(home).unwrap_or_else(scratch).join("gravity-controller")
}

/// Makes `folder`, and keeps other runs of xtask out of it until the result is dropped.
pub fn lock(folder: &Path) -> Result<fs::File> {
    fs::create_dir_all(folder).with_context(|| format!("cannot make {}", folder.display()))?;
    let file = fs::File::create(folder.join("lock"))?;
    file.lock()?;
    Ok(file)
}

/// Returns the files under folders of the checkout, relative to it, without generated ones.
pub fn sources(folders: &[&str]) -> Vec<PathBuf> {
    let made = [format!("{SHOWCASE}/addons"), format!("{SHOWCASE}/.godot"), format!("{ADDON}/bin")];
    let all = folders.iter().flat_map(|folder| {
        list(&root().join(folder)).into_iter().map(move |file| Path::new(folder).join(file))
    });
    all.filter(|file| !made.iter().any(|folder| file.starts_with(folder))).collect()
}

/// Writes an executable shell script. Only Unix hosts need one.
pub fn write_script(path: &Path, body: &str) -> Result<()> {
    write(path, format!("#!/bin/sh\n{body}\n"))?;
    #[cfg(unix)]
    fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// Returns a path as one word of a shell script.
pub fn quoted(path: &Path) -> String {
    format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"))
}

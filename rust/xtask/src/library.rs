//! Builds the extension's library and puts it where the `.gdextension` file looks for it.

use std::env::consts::{ARCH, OS};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{self, ADDON};
use crate::godot::godot_arch;
use crate::process;

/// Every library that the `.gdextension` file names, relative to the addon.
pub const LIBRARIES: [&str; 7] = [
    "bin/linux-x86_64/libgravity_controller.so",
    "bin/linux-arm64/libgravity_controller.so",
    "bin/windows-x86_64/gravity_controller.dll",
    "bin/windows-arm64/gravity_controller.dll",
    "bin/macos-universal/libgravity_controller.dylib",
    "bin/android-arm64/libgravity_controller.so",
    "bin/android-x86_64/libgravity_controller.so",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Profile {
    Dev,
    Release,
}

impl Profile {
    fn folder(self) -> &'static str {
        if self == Self::Dev { "debug" } else { "release" }
    }
}

/// Builds for this machine, or for a Rust target, and returns the library's place in the addon.
pub fn build(profile: Profile, target: Option<&str>) -> Result<PathBuf> {
    let library = library_for(target)?;
    compile(profile, target)?;
    let installed = Path::new(ADDON).join(library);
    files::copy(&built(library, profile, target), &files::root().join(&installed))?;
    Ok(installed)
}

/// Compiles the library, and leaves the addon as it is.
pub fn compile(profile: Profile, target: Option<&str>) -> Result<()> {
    let mut command = process::cargo(&["build", "--package", "gravity-controller"]);
    command.args((profile == Profile::Release).then_some("--release"));
    command.args(target.iter().flat_map(|target| ["--target", target]));
    process::run(&mut command).context("the library did not build")
}

/// This machine's library in the addon.
pub fn installed() -> Result<PathBuf> {
    Ok(files::root().join(ADDON).join(library_for(None)?))
}

/// The profile of the library that is in the addon; with none there, the quicker to build.
pub fn installed_profile() -> Profile {
    let is_release = library_for(None).is_ok_and(|library| {
        let installed = std::fs::read(files::root().join(ADDON).join(library)).ok();
        installed.is_some()
            && installed == std::fs::read(built(library, Profile::Release, None)).ok()
    });
    if is_release { Profile::Release } else { Profile::Dev }
}

fn built(library: &str, profile: Profile, target: Option<&str>) -> PathBuf {
    let name = Path::new(library).file_name().unwrap_or_default();
    files::target().join(target.unwrap_or_default()).join(profile.folder()).join(name)
}

fn library_for(target: Option<&str>) -> Result<&'static str> {
    let host = format!("{ARCH}-{OS}");
    let target = target.unwrap_or(&host);
    let arch = godot_arch(target.split('-').next().unwrap_or_default());
    let folder = match ["android", "linux", "windows"].iter().find(|os| target.contains(**os)) {
        Some(os) => format!("bin/{os}-{arch}/"),
        None if target.ends_with("darwin") || target.ends_with("macos") => "bin/macos-".into(),
        None => target.into(),
    };
    LIBRARIES.into_iter().find(|library| library.starts_with(&folder)).with_context(|| {
        format!(
            "{target} is not a platform of the addon: add it to the .gdextension file and to {}",
            file!()
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gdextension_file_names_the_same_libraries() {
        let path = files::root().join(ADDON).join("gravity_controller.gdextension");
        let text = files::read(&path).unwrap();
        let named: Vec<_> = text.split('"').filter(|value| value.starts_with("bin/")).collect();
        assert_eq!(named, LIBRARIES);
    }

    #[test]
    fn a_target_finds_its_folder() {
        for (target, folder) in [
            ("aarch64-linux-android", "android-arm64"),
            ("aarch64-unknown-linux-gnu", "linux-arm64"),
            ("x86_64-pc-windows-msvc", "windows-x86_64"),
            ("aarch64-apple-darwin", "macos-universal"),
        ] {
            assert!(library_for(Some(target)).unwrap().contains(folder));
        }
        assert!(library_for(Some("aarch64-apple-ios")).is_err());
    }
}

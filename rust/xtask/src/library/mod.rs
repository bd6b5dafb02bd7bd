//! Builds the extension's library and puts it where the `.gdextension` file looks for it.

mod cross;
mod flags;
pub mod inspect;
mod universal;

use std::env::consts::{ARCH, OS};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use crate::files::{self, ADDON};
use crate::godot::godot_arch;
use crate::process;
use flags::Flags;

/// The symbol that Godot calls.
const ENTRY_POINT: &str = "gravity_controller_init";
/// Not a target of Rust's: it stands for both kinds of Mac, in one library.
const UNIVERSAL_MAC: &str = "universal-apple-darwin";
pub const WINDOWS: &str = "x86_64-pc-windows-gnu";
pub const LINUX_ARM: &str = "aarch64-unknown-linux-gnu";
/// What `package --all` builds.
pub const DESKTOPS: [&str; 4] = [WINDOWS, LINUX_ARM, "x86_64-unknown-linux-gnu", UNIVERSAL_MAC];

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
    let installed = Path::new(ADDON).join(library_for(target)?);
    let compile_and_read = |target: Option<&str>| {
        compile(profile, target)?;
        let path = output(profile, target)?;
        fs::read(&path).with_context(|| format!("cannot read {}", path.display()))
    };
    let contents = if target == Some(UNIVERSAL_MAC) {
        let [intel, arm] = ["x86_64-apple-darwin", "aarch64-apple-darwin"];
        universal::join(&[compile_and_read(Some(intel))?, compile_and_read(Some(arm))?])?
    } else {
        compile_and_read(target)?
    };
    files::write(&files::root().join(&installed), contents)?;
    Ok(installed)
}

/// Compiles the library, and leaves the addon as it is.
pub fn compile(profile: Profile, target: Option<&str>) -> Result<()> {
    let mut flags = Flags::new(profile, &target.map_or_else(host_target, |t| Ok(t.into()))?)?;
    let mut cargo = process::cargo(&["rustc", "--package", "gravity-controller"]);
    cargo.args((profile == Profile::Release).then_some("--release"));
    if let Some(target) = target {
        cargo.args(["--target", target, "--target-dir"]).arg(cross_target_folder());
        if cross::supports(target) {
            cross::configure(target, &mut cargo, &mut flags)?;
        }
    }
    flags.apply(&mut cargo);
    process::run(&mut cargo).context("the library did not build")
}

/// Returns the path of this machine's library in the addon.
pub fn installed() -> Result<PathBuf> {
    Ok(files::root().join(ADDON).join(library_for(None)?))
}

/// Returns the profile of the library that is in the addon, or with none there the dev profile.
pub fn installed_profile() -> Profile {
    let read = |path: Result<PathBuf>| fs::read(path.ok()?).ok();
    let installed = read(installed());
    let is_release = installed.is_some() && installed == read(output(Profile::Release, None));
    if is_release { Profile::Release } else { Profile::Dev }
}

fn host_target() -> Result<String> {
    Ok(process::text(process::rustc().args(["--print", "host-tuple"]))?.trim().into())
}

/// With `--target`, cargo compiles build scripts and macros with other flags than without it. In
/// one folder, each kind of build would make the other start again.
fn cross_target_folder() -> PathBuf {
    files::target().join("cross")
}

/// Returns the path that cargo writes the library to.
fn output(profile: Profile, target: Option<&str>) -> Result<PathBuf> {
    let name = Path::new(library_for(target)?).file_name().unwrap_or_default();
    let folder = target.map_or_else(files::target, |target| cross_target_folder().join(target));
    Ok(folder.join(profile.folder()).join(name))
}

/// Returns the entry of `LIBRARIES` for this machine, or for a Rust target.
pub fn library_for(target: Option<&str>) -> Result<&'static str> {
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
        assert!(text.contains(&format!("entry_symbol = \"{ENTRY_POINT}\"")));
    }

    #[test]
    fn a_target_finds_its_folder() {
        for (target, folder) in [
            ("aarch64-linux-android", "android-arm64"),
            ("aarch64-unknown-linux-gnu", "linux-arm64"),
            ("x86_64-pc-windows-msvc", "windows-x86_64"),
            ("aarch64-apple-darwin", "macos-universal"),
            (UNIVERSAL_MAC, "macos-universal"),
        ] {
            assert!(library_for(Some(target)).unwrap().contains(folder));
        }
        assert!(library_for(Some("aarch64-apple-ios")).is_err());
    }
}

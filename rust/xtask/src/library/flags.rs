//! The compiler and linker flags of each platform's library.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::{Profile, zig};
use crate::{files, process};

/// Godot's oldest Android.
const ANDROID_API: u32 = 21;
/// Google Play requires libraries that load on devices with 16 KB pages.
pub const ANDROID_PAGE_SIZE: u64 = 16 * 1024;
/// By default a macOS library is named for the path that it was built at.
pub const INSTALL_NAME: &str = "@rpath/libgravity_controller.dylib";

#[derive(Default)]
pub struct Flags {
    /// For the dependencies too, which are compiled again when these change.
    pub every_crate: Vec<String>,
    /// For the library's own crate. Build scripts would not link with them.
    pub link: Vec<String>,
}

impl Flags {
    pub fn new(profile: Profile, target: &str) -> Result<Self> {
        let mut flags = Self::default();
        if profile == Profile::Release {
            for (folder, name) in build_folders()? {
                flags.every_crate.push(format!("--remap-path-prefix={}={name}", folder.display()));
            }
        }
        if target.ends_with("msvc") && profile == Profile::Release {
            // Players then need not install the Visual C++ runtime.
            flags.every_crate.push("-Ctarget-feature=+crt-static".into());
        } else if target.ends_with("darwin") {
            // On a Mac, rustc links through the C compiler. On Linux, it runs lld itself.
            let prefix = if zig::supports(target) { "" } else { "-Wl," };
            let arguments = ["-install_name", INSTALL_NAME, "-adhoc_codesign"];
            flags.link.extend(arguments.map(|argument| format!("-Clink-arg={prefix}{argument}")));
        } else if target.ends_with("android") {
            flags.link.push(format!("-Clink-arg=-Wl,-z,max-page-size={ANDROID_PAGE_SIZE}"));
            flags.link.extend(android_linker(target)?);
        }
        Ok(flags)
    }

    /// Adds the flags to a `cargo rustc` command that has no `--target`.
    pub fn apply_to_host(self, cargo: &mut Command) {
        if !self.every_crate.is_empty() {
            cargo.env("CARGO_ENCODED_RUSTFLAGS", after_inherited(self.every_crate).join("\x1f"));
        }
        if !self.link.is_empty() {
            cargo.arg("--").args(self.link);
        }
    }

    /// Adds a target, with these flags, to a `cargo build` command that may have others.
    pub fn apply_to_target(self, triple: &str, cargo: &mut Command) {
        let flags = serde_json::json!(after_inherited([self.every_crate, self.link].concat()));
        cargo.args(["--target", triple, "--config", &format!("target.{triple}.rustflags={flags}")]);
        // Cargo would take either in place of every target's own flags.
        cargo.env_remove("RUSTFLAGS").env_remove("CARGO_ENCODED_RUSTFLAGS");
    }
}

fn after_inherited(flags: Vec<String>) -> Vec<String> {
    let inherited = env::var("RUSTFLAGS").unwrap_or_default();
    inherited.split_whitespace().map(String::from).chain(flags).collect()
}

/// Returns the folders whose paths would end up in panic messages, and the name that replaces each.
/// The workspace's own files are compiled by their relative paths.
pub fn build_folders() -> Result<Vec<(PathBuf, &'static str)>> {
    let default_home = || env::home_dir().unwrap_or_default().join(".cargo");
    let cargo_home = env::var_os("CARGO_HOME").map_or_else(default_home, PathBuf::from);
    Ok(vec![
        (cargo_home.join("registry"), "registry"),
        (sysroot()?, "rust"),
        (files::cache(), "tools"),
        (files::target(), "target"),
    ])
}

pub fn sysroot() -> Result<PathBuf> {
    Ok(process::text(process::rustc().args(["--print", "sysroot"]))?.trim().into())
}

/// Returns the flag for the NDK's linker, or `None` if the environment gives cargo one already.
fn android_linker(target: &str) -> Result<Option<String>> {
    let own = format!("CARGO_TARGET_{}_LINKER", target.to_uppercase().replace('-', "_"));
    if env::var_os(&own).is_some() {
        return Ok(None);
    }
    let ndk = ["ANDROID_NDK_HOME", "ANDROID_NDK_LATEST_HOME"].iter().find_map(env::var_os);
    let ndk = ndk.with_context(|| {
        format!("Android needs its NDK: install it, and set ANDROID_NDK_HOME or {own}")
    })?;
    let (host, extension) = match env::consts::OS {
        "windows" => ("windows", ".cmd"),
        "macos" => ("darwin", ""),
        _ => ("linux", ""),
    };
    let tools = Path::new(&ndk).join(format!("toolchains/llvm/prebuilt/{host}-x86_64/bin"));
    let clang = tools.join(format!("{target}{ANDROID_API}-clang{extension}"));
    Ok(Some(format!("-Clinker={}", clang.display())))
}

//! Gets what a Linux machine needs to build for the desktop platforms, none of which is an SDK.
//!
//! Zig brings glibc's and MinGW's import libraries, and links for Linux and Windows. Rust's own
//! lld links for macOS, against the list of `libSystem`'s symbols that comes with Zig.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use super::flags::Flags;
use crate::{files, process, python};

const ZIG: &str = "0.15.2";
/// Its `zig cc` wrapper translates rustc's linker arguments for Zig.
const CARGO_ZIGBUILD: &str = "0.24.1";
/// The oldest glibc that the Linux libraries load with, as in Debian 10 and RHEL 8.
pub const GLIBC: (u32, u32) = (2, 28);

pub fn supports(target: &str) -> bool {
    let endings = ["-unknown-linux-gnu", "-pc-windows-gnu", "-apple-darwin"];
    cfg!(target_os = "linux") && endings.iter().any(|ending| target.ends_with(ending))
}

/// Sets a cargo command up to build for a target that `supports` accepts.
pub fn configure(target: &str, cargo: &mut Command, flags: &mut Flags) -> Result<()> {
    let zig = Zig::install()?;
    let (arch, _) = target.split_once('-').unwrap_or_default();
    if target.ends_with("darwin") {
        cargo.env("SDKROOT", zig.macos_sdk()?);
        flags.link.extend(["-Clinker=rust-lld", "-Clinker-flavor=ld64.lld"].map(String::from));
    } else if target.contains("windows") {
        let dlltool = zig.wrapper("dlltool", "dlltool --")?;
        flags.every_crate.push(format!("-Cdlltool={}", dlltool.display()));
        flags.link.push(zig.linker(&format!("{arch}-windows-gnu"))?);
        // The wrapper drops rustc's list of exports, and with no list every symbol is exported.
        let exports = zig.folder.join("exports.def");
        files::write(&exports, format!("EXPORTS\n{}\n", super::ENTRY_POINT))?;
        flags.link.push(format!("-Clink-arg={}", exports.display()));
    } else {
        flags.link.push(zig.linker(&format!("{arch}-linux-gnu.{}.{}", GLIBC.0, GLIBC.1))?);
    }
    Ok(())
}

struct Zig {
    /// For the scripts and files that are written here.
    folder: PathBuf,
    /// The `ziglang` package, which holds the program and its libraries.
    package: PathBuf,
    zigbuild: PathBuf,
}

impl Zig {
    fn install() -> Result<Self> {
        let name = format!("zig-{ZIG}-{CARGO_ZIGBUILD}");
        let programs = python::programs(&name);
        let zigbuild = programs.join("cargo-zigbuild");
        let locate = || {
            let code = "import ziglang; print(ziglang.__path__[0])";
            process::text(Command::new(programs.join("python")).args(["-c", code]))
        };
        if !zigbuild.exists() || locate().is_err() {
            let pins = [format!("ziglang=={ZIG}"), format!("cargo-zigbuild=={CARGO_ZIGBUILD}")];
            python::install(&name, &pins)?;
        }
        Ok(Self { folder: files::cache().join(name), package: locate()?.trim().into(), zigbuild })
    }

    /// Returns the rustc flag that links for a target, as Zig spells it.
    fn linker(&self, target: &str) -> Result<String> {
        let script = self.wrapper(&format!("{target}-cc"), &format!("cc -- -target {target}"))?;
        Ok(format!("-Clinker={}", script.display()))
    }

    /// Writes a script that runs one of Zig's tools, since rustc takes a program and no arguments.
    fn wrapper(&self, name: &str, arguments: &str) -> Result<PathBuf> {
        let [zig, cache, zigbuild] =
            [&self.package.join("zig"), &self.folder.join("cache"), &self.zigbuild]
                .map(|path| files::quoted(path));
        let body = format!(
            "export CARGO_ZIGBUILD_ZIG_COMMAND={zig} ZIG_GLOBAL_CACHE_DIR={cache}\n\
             exec {zigbuild} zig {arguments} \"$@\""
        );
        let script = self.folder.join(name);
        files::write_script(&script, &body).map(|()| script)
    }

    /// On macOS, the other libraries that Rust's std names have no symbol that is needed here.
    fn macos_sdk(&self) -> Result<PathBuf> {
        let (sdk, stub) = (self.folder.join("MacOSX.sdk"), Path::new("lib/libc/darwin"));
        let stub = self.package.join(stub).join("libSystem.tbd");
        ensure!(stub.exists(), "{} is missing: delete {}", stub.display(), self.folder.display());
        for name in ["System", "c", "m", "iconv"] {
            files::copy(&stub, &sdk.join(format!("usr/lib/lib{name}.tbd")))?;
        }
        Ok(sdk)
    }
}

//! Downloads packages from Debian's archive, without root and without touching the host's own apt.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::{files, process};

/// The first Debian with Godot 4.
pub const GODOT_SUITE: &str = "forky";
const KEYRING: &str = "/usr/share/keyrings/debian-archive-keyring.gpg";

pub fn is_debian() -> bool {
    let release = fs::read_to_string("/etc/os-release").unwrap_or_default();
    release.lines().any(|line| line == "ID=debian")
}

/// Takes pairs of a program and the Debian packages that have it, and names those to install.
pub fn require_programs(programs: &[(&str, &str)]) -> Result<()> {
    let is_missing = |program| Command::new(program).arg("--version").output().is_err();
    let missing = programs.iter().filter(|(program, _)| is_missing(program));
    let packages = missing.map(|(_, package)| *package).collect::<Vec<_>>().join(" ");
    ensure!(packages.is_empty(), "some tools are missing: run `sudo apt-get install {packages}`");
    Ok(())
}

/// An apt that believes nothing is installed, so that it fetches every dependency.
pub struct Apt {
    state: TempDir,
    options: Vec<String>,
}

impl Apt {
    /// For Debian's programs, built for this machine or for `architecture`, such as `arm64`.
    pub fn binaries(architecture: Option<&str>) -> Result<Self> {
        let options = architecture.iter().flat_map(|name| {
            [format!("APT::Architecture={name}"), format!("APT::Architectures={name}")]
        });
        Self::new("deb", GODOT_SUITE, options.collect())
    }

    pub fn sources(suite: &str) -> Result<Self> {
        Self::new("deb-src", suite, Vec::new())
    }

    fn new(kind: &str, suite: &str, mut options: Vec<String>) -> Result<Self> {
        fs::create_dir_all(files::cache())?;
        let state = tempfile::tempdir_in(files::cache())?;
        let source = format!("{kind} [signed-by={KEYRING}] {} {suite} main\n", mirror()?);
        files::write(&state.path().join("sources.list"), source)?;
        files::write(&state.path().join("status"), "")?;
        for folder in ["lists/partial", "archives/partial", "empty"] {
            fs::create_dir_all(state.path().join(folder))?;
        }
        for (option, path) in [
            ("Etc::SourceList", "sources.list"),
            ("Etc::SourceParts", "empty"),
            ("State::Lists", "lists"),
            ("State::Status", "status"),
            ("Cache", ""),
        ] {
            options.push(format!("Dir::{option}={}", state.path().join(path).display()));
        }
        let user = process::text(Command::new("id").arg("-un"))?;
        options.push(format!("APT::Sandbox::User={}", user.trim()));
        options.extend(["Debug::NoLocking=true", "Acquire::Retries=3"].map(String::from));
        let apt = Self { state, options };
        process::run(apt.command().args(["update", "--error-on=any"]))?;
        Ok(apt)
    }

    fn command(&self) -> Command {
        let mut command = Command::new("apt-get");
        command.arg("-qq").args(self.options.iter().flat_map(|option| ["-o", option]));
        command
    }

    /// Unpacks packages, and all that they depend on, into `tree`.
    pub fn unpack(&self, packages: &[&str], tree: &Path) -> Result<()> {
        let only_download = ["install", "--yes", "--download-only", "--no-install-recommends"];
        process::run(self.command().args(only_download).args(packages))?;
        fs::create_dir_all(tree)?;
        let archives = self.state.path().join("archives");
        for package in files::list(&archives).iter().filter(|f| files::has_extension(f, &["deb"])) {
            let mut extract = Command::new("dpkg-deb");
            process::run(extract.arg("--extract").arg(archives.join(package)).arg(tree))?;
        }
        Ok(())
    }

    /// Unpacks source packages, with Debian's patches applied, each into a folder under `parent`.
    pub fn unpack_sources(&self, packages: &[&str], parent: &Path) -> Result<()> {
        process::text(self.command().current_dir(parent).arg("source").args(packages)).map(drop)
    }
}

/// Returns the mirror that this machine's apt uses.
fn mirror() -> Result<String> {
    let arguments = ["indextargets", "--no-release-info", "--format", "$(REPO_URI)"];
    let known = process::text(Command::new("apt-get").args(arguments))?;
    let main = known.lines().find(|uri| uri.ends_with("/debian/") || uri.ends_with("debian.list/"));
    Ok(main.context("apt's sources name no Debian mirror")?.to_owned())
}

//! Installs tools from PyPI, each into a virtual environment in the cache.

use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, process};

const PYTHONS: [&str; 3] = ["python3", "python", "py"];
const ADVICE: &str = "Install Python 3 with its venv module (on Debian and Ubuntu, the package \
                      python3-venv), and check that pip reaches PyPI";

/// Returns the folder that holds the programs of the environment called `name`.
pub fn programs(name: &str) -> PathBuf {
    files::cache().join(name).join(if cfg!(windows) { "Scripts" } else { "bin" })
}

/// Makes the environment called `name` anew, with the given pip requirements.
pub fn install(name: &str, requirements: &[String]) -> Result<()> {
    let (environment, listed) = (files::cache().join(name), requirements.join(" "));
    eprintln!("Installing {listed} into {} ...", environment.display());
    let advice = || format!("cannot install {listed}. {ADVICE}");
    let create = |python| {
        process::text(Command::new(python).args(["-m", "venv", "--clear"]).arg(&environment))
    };
    PYTHONS.iter().find_map(|python| create(python).ok()).with_context(advice)?;
    let mut pip = Command::new(programs(name).join("python"));
    pip.args(["-m", "pip", "install", "--quiet"]).args(requirements);
    process::text(&mut pip).with_context(advice).map(drop)
}

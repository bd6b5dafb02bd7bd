//! Installs gdlint and gdformat into the cache.

use std::process::Command;

use anyhow::{Context, Result};

use crate::{files, process};

/// Pinned, because another version formats differently.
const VERSION: &str = "4.5.0";
const PYTHONS: [&str; 3] = ["python3", "python", "py"];
const ADVICE: &str = "cannot install gdtoolkit. Install Python 3 with its venv module (on Debian \
                      and Ubuntu, the package python3-venv), and check that pip reaches PyPI";

/// A command for `gdlint` or `gdformat`, run from the top of the checkout.
pub fn command(tool: &str) -> Result<Command> {
    let _lock = files::lock(&files::cache())?;
    let prints_version = |command: &mut Command| {
        process::text(command.arg("--version")).is_ok_and(|text| text.trim().ends_with(VERSION))
    };
    let environment = files::cache().join(format!("gdtoolkit-{VERSION}"));
    let programs = environment.join(if cfg!(windows) { "Scripts" } else { "bin" });
    let mut program = tool.into();
    if !prints_version(&mut Command::new(tool)) {
        program = programs.join(tool);
        if !prints_version(&mut Command::new(&program)) {
            eprintln!("Installing gdtoolkit {VERSION} into {} ...", environment.display());
            let make = |python| {
                process::text(
                    Command::new(python).args(["-m", "venv", "--clear"]).arg(&environment),
                )
            };
            PYTHONS.iter().find_map(|python| make(python).ok()).context(ADVICE)?;
            let mut pip = Command::new(programs.join("python"));
            pip.args(["-m", "pip", "install", "--quiet"]).arg(format!("gdtoolkit=={VERSION}"));
            process::text(&mut pip).context(ADVICE)?;
        }
    }
    let mut command = Command::new(program);
    command.current_dir(files::root());
    Ok(command)
}

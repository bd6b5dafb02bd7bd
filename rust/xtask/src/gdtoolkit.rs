//! Finds gdlint and gdformat, or installs them into the cache.

use std::process::Command;

use anyhow::Result;

use crate::{files, process, python};

/// Pinned, because another version formats differently.
const VERSION: &str = "4.5.0";

/// Returns a command for `gdlint` or `gdformat`, run from the top of the checkout.
pub fn command(tool: &str) -> Result<Command> {
    let _lock = files::lock(&files::cache())?;
    let is_pinned_version = |command: &mut Command| {
        process::text(command.arg("--version")).is_ok_and(|text| text.trim().ends_with(VERSION))
    };
    let mut program = tool.into();
    if !is_pinned_version(&mut Command::new(tool)) {
        let environment = format!("gdtoolkit-{VERSION}");
        program = python::programs(&environment).join(tool);
        if !is_pinned_version(&mut Command::new(&program)) {
            python::install(&environment, &[format!("gdtoolkit=={VERSION}")])?;
        }
    }
    let mut command = Command::new(program);
    command.current_dir(files::root());
    Ok(command)
}

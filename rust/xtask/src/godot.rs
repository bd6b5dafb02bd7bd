//! Finds Godot and starts it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

pub struct Godot {
    pub path: PathBuf,
}

impl Godot {
    pub fn find() -> Result<Self> {
        Ok(Self { path: std::env::var_os("GODOT").context("set GODOT to Godot's binary")?.into() })
    }

    /// A run with no window, which leaves the developer's own editor settings and saves alone.
    pub fn headless(&self, project: &Path) -> Command {
        let mut command = Command::new(&self.path);
        command.args(["--headless", "--no-header", "--path"]).arg(project);
        for variable in ["XDG_DATA_HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "APPDATA"] {
            command.env(variable, crate::files::scratch().join("home"));
        }
        command.env("GODOT_SILENCE_ROOT_WARNING", "1");
        command
    }
}

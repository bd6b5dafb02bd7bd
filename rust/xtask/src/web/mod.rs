//! Exports a project for the web.

mod server;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::godot::{Godot, from_source};
use crate::{apt, files, log, process};
pub use server::Server;

/// With Extensions Support, and without Thread Support.
const OFFICIAL_TEMPLATE: &str = "web_dlink_nothreads_release.zip";

/// From `$GODOT_WEB_TEMPLATE`, then the official one, and failing those built from source.
pub fn template(godot: &Godot) -> Result<PathBuf> {
    if let Some(named) = std::env::var_os("GODOT_WEB_TEMPLATE").filter(|path| !path.is_empty()) {
        let named = std::path::absolute(named)?;
        ensure!(named.is_file(), "GODOT_WEB_TEMPLATE names {}, which is no file", named.display());
        return Ok(named);
    }
    if let Some(official) = godot.official_template(OFFICIAL_TEMPLATE)? {
        return Ok(official);
    }
    ensure!(
        apt::is_debian() && godot.version.contains("debian"),
        "there is no web template: install the export templates from Godot's Editor menu, or set \
         GODOT_WEB_TEMPLATE to this Godot's {OFFICIAL_TEMPLATE}"
    );
    from_source::web()
}

/// Exports an imported project as `index.html` in `site`. It overwrites the project's presets.
pub fn export(godot: &Godot, project: &Path, template: &Path, site: &Path) -> Result<()> {
    let preset = format!(
        r#"[preset.0]
name="Web"
platform="Web"
runnable=true
export_filter="all_resources"
include_filter=""
exclude_filter=""
; As text, since the scenarios read their own source.
script_export_mode=0

[preset.0.options]
custom_template/release="{}"
variant/extensions_support=true
variant/thread_support=false
"#,
        files::with_forward_slashes(template)
    );
    files::write(&project.join("export_presets.cfg"), preset)?;
    fs::create_dir_all(site)?;
    let mut command = godot.headless(project);
    command.args(["--export-release", "Web"]).arg(site.join("index.html"));
    let faults = log::faults(&process::capture(command, process::TIMEOUT)?);
    ensure!(faults.is_empty(), "the export failed:\n{}", faults.join("\n"));
    Ok(())
}

//! Installs tools from conda-forge with `micromamba`, each into a folder in the cache.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;

use crate::{files, process};

/// Where `provide` puts a package.
pub fn prefix(package: &str, version: &str) -> PathBuf {
    files::cache().join(format!("{package}-{version}"))
}

/// Returns the package's folder, and first installs it unless it has the file `witness`.
pub fn provide(package: &str, version: &str, witness: &str, options: &[&str]) -> Result<PathBuf> {
    let prefix = prefix(package, version);
    if !prefix.join(witness).exists() {
        eprintln!("Fetching {package} {version} from conda-forge into {} ...", prefix.display());
        let mut command = Command::new("micromamba");
        command.args(["create", "--quiet", "--yes", "--override-channels"]).args(options);
        command.args(["--channel", "conda-forge", "--prefix"]).arg(&prefix);
        process::text(command.arg(format!("{package}={version}")))?;
    }
    Ok(prefix)
}

//! Runs Debian's arm64 Godot under qemu's user-mode emulation.

use anyhow::Result;

use crate::apt::{self, Apt};
use crate::files;
use crate::godot::Godot;

/// Unpacks it into the cache if it is not there yet.
pub fn godot() -> Result<Godot> {
    apt::require_programs(&[("qemu-aarch64", "qemu-user")])?;
    let folder = files::cache().join("arm64-godot");
    let _lock = files::lock(&folder)?;
    let (tree, launcher) = (folder.join("tree"), folder.join("godot"));
    // The launcher is written last, so its presence shows that the tree is complete.
    if !launcher.exists() {
        eprintln!("Fetching Godot from Debian {} into {} ...", apt::GODOT_SUITE, folder.display());
        Apt::binaries(Some("arm64"))?.unpack(&["godot"], &tree)?;
    }
    // qemu's default processor has pointer authentication, which is very slow to emulate.
    let body = format!(
        "tree={}\nlib=$tree/usr/lib/aarch64-linux-gnu\n\
         exec qemu-aarch64 -cpu cortex-a72 \"$lib/ld-linux-aarch64.so.1\" \
         --library-path \"$lib:$lib/pulseaudio\" \"$tree/usr/bin/godot\" \"$@\"",
        files::quoted(&tree)
    );
    files::write_script(&launcher, &body)?;
    Godot::at(launcher)
}

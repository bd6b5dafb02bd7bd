//! Snapshots and settings as bytes and as JSON. All that is read here may come from a stranger.

mod bytes;
mod json;
mod memory;
mod settings_json;
mod state;
mod state_json;
#[cfg(test)]
mod tests;
mod text;
mod version_1;

pub use settings_json::{BodySettings, FlipAxis, MotionMode, OnLeave, OutsideZones, Preset};
pub use state::State;

/// Nothing longer is read.
pub const MAX_BYTES: usize = 1 << 20;
/// Nothing nested deeper is read.
const MAX_LEVELS: usize = 32;

fn check_size(bytes: &[u8]) -> Result<(), String> {
    if bytes.len() > MAX_BYTES {
        return Err(format!("it is {} bytes long, and the limit is 1 MiB", bytes.len()));
    }
    Ok(())
}

fn check_version(version: u32, newest: u32) -> Result<(), String> {
    match version {
        0 => Err("version: there is no version 0".into()),
        _ if version > newest => Err(format!(
            "version: it is {version}, and this addon reads up to {newest}; update the addon"
        )),
        _ => Ok(()),
    }
}

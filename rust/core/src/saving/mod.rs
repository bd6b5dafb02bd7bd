//! Snapshots and settings as bytes and as JSON. All that is read here may come from a stranger.
//!
//! Whatever is written for a script is held to its reader's checks, so that it is sure to load.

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

pub use settings_json::Preset;
pub use state::State;

const MEBIBYTE: usize = 1 << 20;
/// The longest snapshot in bytes, and the longest settings file, that is read or written.
const MAX_BYTES: usize = MEBIBYTE;
/// The longest snapshot in JSON. A memory of deeply nested nulls grows the most when it is written
/// as JSON. This is enough for even that, so whatever fits as bytes fits as JSON.
const MAX_SNAPSHOT_JSON_BYTES: usize = 32 * MAX_BYTES;
/// Nothing nested deeper is read.
const MAX_LEVELS: usize = 32;

fn check_size(bytes: &[u8], limit: usize) -> Result<(), String> {
    if bytes.len() > limit {
        let (length, limit) = (bytes.len(), limit / MEBIBYTE);
        return Err(format!("it is {length} bytes long, and the limit is {limit} MiB"));
    }
    Ok(())
}

/// As `check_size`, for a snapshot that is being written. Only a memory can make it that long.
fn check_written_size(bytes: &[u8], limit: usize) -> Result<(), String> {
    check_size(bytes, limit).map_err(|fault| fault + "; keep less in the abilities' memory")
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

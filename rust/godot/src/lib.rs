//! The Godot classes of Gravity Controller. They declare names and hand the work to the core.

mod abilities;
mod body;
mod coerced;
mod convert;
#[allow(unsafe_code)]
mod entry;
mod identity;
mod log_once;
mod navigation;
mod player;
mod rollback;
mod script;
mod space;
mod tracked;
mod volumes;
mod zones;

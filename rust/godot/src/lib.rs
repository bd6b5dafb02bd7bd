//! The Godot classes of Gravity Controller. They declare names and hand the work to the core.

mod abilities;
mod argument;
mod body;
mod coerced;
mod convert;
mod editor;
mod engine;
mod engine_gravity;
#[allow(unsafe_code)]
mod entry;
mod ground;
mod identity;
mod inherited_enum;
mod listener;
mod log_once;
mod mounts;
mod names;
mod navigation;
mod pass;
mod player;
mod rollback;
mod script;
mod setting;
mod space;
mod stored;
mod survey;
mod synchronizer;
mod tracked;
mod volumes;
mod weak;
mod zones;

//! The body's methods for rollback, saved games and presets.

use std::collections::BTreeSet;

use godot::global::Error;
use godot::prelude::*;
use gravity_core::abilities::Name;
use gravity_core::saving::{Preset, State};

use crate::body::GravityCharacterBody3D;
use crate::body::preset;
use crate::{argument, log_once, rollback};

/// The topic of the warning about what a snapshot names and the body lacks.
const LACKING: &str = "lacking abilities";
/// A stranger's snapshot may have thousands of names.
const MOST_NAMES_SHOWN: usize = 8;

#[godot_api(secondary)]
impl GravityCharacterBody3D {
    /// The settings of the body and of its profile, as JSON that `settings_from_json()` reads.
    /// Collision layers, `process_callback` and your own abilities are not in it. If a setting is
    /// out of its range, it logs which, and returns an empty String.
    #[func(gd_self)]
    fn settings_to_json(this: Gd<Self>) -> GString {
        written(&this, "settings_to_json()", preset::read(&this).to_json())
    }

    /// Loads settings from JSON: a String, or a file's bytes from `FileAccess.get_file_as_bytes()`,
    /// in UTF-8 or in UTF-16 with a byte order mark. A key that is left out takes its default. The
    /// body gets its own copy of its profile, so other bodies are not changed. Bad JSON changes
    /// nothing, logs the key or the line, and returns `ERR_INVALID_DATA`.
    #[func(gd_self)]
    fn settings_from_json(mut this: Gd<Self>, text: Variant) -> Error {
        let preset = encoded(&text).and_then(|text| Preset::from_json(text.as_slice()));
        let outcome = preset.map(|preset| preset::write(&mut this, &preset));
        report(&this, "settings_from_json()", outcome)
    }

    /// `movement_snapshot` as JSON, with nothing lost. If the text would not load again, it logs
    /// why, and returns an empty String.
    #[func]
    fn snapshot_to_json(&self) -> GString {
        written(&self.to_gd(), "snapshot_to_json()", self.state().to_json())
    }

    /// Restores a snapshot from JSON: a String, or a file's bytes in UTF-8 or in UTF-16 with a byte
    /// order mark. Bad JSON changes nothing, logs the key or the line, and returns
    /// `ERR_INVALID_DATA`. An ability that the body no longer has is left out, with a warning.
    #[func]
    fn snapshot_from_json(&mut self, text: Variant) -> Error {
        let state = encoded(&text).and_then(|text| State::from_json(text.as_slice()));
        let outcome = state.and_then(|state| self.restore(&state)).map(|lacking| {
            // Each saved game gets its own warning, where a peer's stream of bytes gets only one.
            self.log.forget(LACKING);
            self.jump_in_server();
            self.warn_of_lacking(&lacking);
        });
        report(&self.to_gd(), "snapshot_from_json()", outcome)
    }

    /// Sets `movement_snapshot`, and says whether that worked. A snapshot that is cut short,
    /// damaged or from a later version changes nothing, and gives `ERR_INVALID_DATA`. The reason is
    /// logged once, until a good snapshot comes, so that a peer cannot flood the log.
    #[func]
    pub(super) fn snapshot_from_bytes(&mut self, bytes: PackedByteArray) -> Error {
        const TOPIC: &str = "movement_snapshot";
        match State::from_bytes(bytes.as_slice()).and_then(|state| self.restore(&state)) {
            Ok(lacking) => {
                self.log.forget(TOPIC);
                self.warn_of_lacking(&lacking);
                Error::OK
            }
            Err(fault) => {
                self.log.error(TOPIC, &refusal(TOPIC, &fault));
                Error::ERR_INVALID_DATA
            }
        }
    }

    /// Makes ticks see `node`, and all under it, where it stands now. Godot shows a moved platform
    /// or zone to queries only after the next physics step, so call this each time that you place
    /// one for a tick, fresh or replayed. It turns off an AnimatableBody3D's `sync_to_physics`.
    #[func]
    fn rollback_sync_node(node: Variant) {
        const METHOD: &str = "GravityCharacterBody3D.rollback_sync_node()";
        match argument::node(METHOD, &node) {
            Ok(_) if !godot::init::is_main_thread() => godot_error!(
                "{METHOD} was called from another thread, which is ignored. Call it on the main thread."
            ),
            Ok(node) => rollback::sync_node(node),
            Err(message) => godot_error!("{message}"),
        }
    }
}

impl GravityCharacterBody3D {
    /// It is read on every tick of a rollback, so a fault is logged once, until it has been mended.
    pub(super) fn snapshot(&self) -> PackedByteArray {
        const TOPIC: &str = "writing movement_snapshot";
        let bytes = self.state().to_checked_bytes();
        match &bytes {
            Ok(_) => self.log.forget(TOPIC),
            Err(fault) => self.log.error(TOPIC, &unwritten("movement_snapshot", fault)),
        }
        bytes.unwrap_or_default().into()
    }

    fn warn_of_lacking(&self, lacking: &BTreeSet<Name>) {
        if lacking.is_empty() {
            return;
        }
        let names = lacking.iter().take(MOST_NAMES_SHOWN).map(|it| format!("\"{:.64}\"", it.0));
        let message = format!(
            "A snapshot was loaded without these abilities and actions, which the body does not \
             have: {}. If it should have them, add the abilities before loading.",
            names.collect::<Vec<_>>().join(", ")
        );
        self.log.warn(LACKING, &message);
    }
}

fn encoded(text: &Variant) -> Result<PackedByteArray, String> {
    match text.get_type() {
        VariantType::STRING | VariantType::STRING_NAME => Ok(text.stringify().to_utf8_buffer()),
        VariantType::PACKED_BYTE_ARRAY => Ok(text.try_to().unwrap_or_default()),
        other => {
            let given = godot::global::type_string(other.ord().into());
            Err(format!("it is of type {given}; give it a String or a PackedByteArray"))
        }
    }
}

fn unwritten(writer: &str, fault: &str) -> String {
    format!("{writer} is empty, since what it would hold could not be loaded: {fault}.")
}

fn written(
    body: &Gd<GravityCharacterBody3D>,
    method: &str,
    text: Result<String, String>,
) -> GString {
    let log = |fault: &String| log_once::error(&body.clone().upcast(), &unwritten(method, fault));
    GString::from(&text.inspect_err(log).unwrap_or_default())
}

fn refusal(taker: &str, fault: &str) -> String {
    format!("{taker} refused what it was given, and nothing is changed: {fault}.")
}

fn report(body: &Gd<GravityCharacterBody3D>, method: &str, outcome: Result<(), String>) -> Error {
    let Err(fault) = outcome else { return Error::OK };
    log_once::error(&body.clone().upcast(), &refusal(method, &fault));
    Error::ERR_INVALID_DATA
}

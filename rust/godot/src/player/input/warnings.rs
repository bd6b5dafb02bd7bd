//! What keeps a GravityPlayerInput from driving its body, as far as it shows before a key is pressed.

use godot::classes::ProjectSettings;
use godot::prelude::*;

use super::GravityPlayerInput;
use crate::abilities::{GravityAbility, Shared};
use crate::script;

pub const SCRIPT_TAKES_OVER: &str = "The body's script calls move_and_slide() and never reads \
    move_intent, so WASD and the movement profile do nothing. Delete the script's \
    _physics_process(), or have it steer by move_intent.";

pub fn no_key(action: &StringName) -> String {
    format!(
        "An ability uses the action \"{action}\", so it has no key or button yet. \
         Add that action in Project Settings > Input Map."
    )
}

/// Whether the script moves the body as Godot's template does: it ignores `move_intent`, and reads
/// no keys but the arrows. An exported game has no source to read, and is never warned.
pub fn script_takes_over(body: &Node) -> bool {
    let code = script::code_of(body);
    let has = |names: [&str; 2]| names.iter().any(|name| code.contains(name));
    has(["move_and_slide(", "MoveAndSlide("])
        && !has(["move_intent", "MoveIntent"])
        && (code.contains("\"ui_left\"") || !code.contains("Input."))
}

impl GravityPlayerInput {
    /// For the Scene dock. The editor's own Input Map is not the project's.
    pub(in crate::player) fn body_warnings(
        &self,
        body: &Node,
        abilities: &[Gd<GravityAbility>],
    ) -> Vec<String> {
        let is_in_project = |action: &StringName| {
            ProjectSettings::singleton().has_setting(&format!("input/{action}"))
        };
        let sources =
            abilities.iter().flat_map(|it| it.read().actions()).map(|it| self.source(&it));
        let keyless = sources.filter(|(action, keys)| keys.is_empty() && !is_in_project(action));
        let taken_over =
            (self.enabled && script_takes_over(body)).then(|| SCRIPT_TAKES_OVER.into());
        taken_over.into_iter().chain(keyless.map(|(action, _)| no_key(&action))).collect()
    }
}

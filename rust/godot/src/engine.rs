//! The two things that most modules ask the `Engine` singleton.

use godot::classes::Engine;
use godot::prelude::*;

pub fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

pub fn physics_frame() -> u64 {
    Engine::singleton().get_physics_frames()
}

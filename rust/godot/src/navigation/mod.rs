//! The navigation region that bakes for any gravity, and the agent that walks a body over it.

mod agent;
mod colliders;
mod editor;
mod job;
mod region;
mod surfaces;

use godot::classes::Engine;
use godot::prelude::*;

pub use self::agent::GravityNavigationAgent3D;
use crate::listener::listener;

fn in_editor() -> bool {
    Engine::singleton().is_editor_hint()
}

fn physics_frame() -> u64 {
    Engine::singleton().get_physics_frames()
}

//! Warns of a platform whose collider is left behind by its node.
//!
//! With `sync_to_physics`, an AnimatableBody3D tells the physics server only of changes to its own
//! transform. When a parent moves it, it is drawn in one place and solid in another.

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{AnimatableBody3D, PhysicsServer3D};
use godot::prelude::*;

use crate::log_once::LogOnce;

/// The server is a step behind a node that starts to move, and never this many.
const MOVES_UNHEARD: u8 = 4;
const STRANDED: &str = "Its parent moves it while sync_to_physics is on, so its collider stays \
    behind and characters fall off. Turn sync_to_physics off, or move this node itself.";

/// Looks after one collider.
pub struct StrandedWatch {
    platform: Gd<AnimatableBody3D>,
    solid_at: Transform3D,
    unheard: u8,
    log_once: LogOnce,
}

impl StrandedWatch {
    /// Nothing for a node that cannot be stranded.
    pub fn of(node: &Gd<Node3D>) -> Option<Self> {
        let (solid_at, unheard, log_once) = Default::default();
        Some(Self { platform: node.clone().try_cast().ok()?, solid_at, unheard, log_once })
    }

    /// The node's global transform has changed.
    pub fn moved(&mut self) {
        let platform = &self.platform;
        if !platform.is_sync_to_physics_enabled() {
            return;
        }
        let server = PhysicsServer3D::singleton();
        let solid_at = server.body_get_state(platform.get_rid(), BodyState::TRANSFORM);
        let solid_at = solid_at.try_to().unwrap_or_default();
        let stayed = std::mem::replace(&mut self.solid_at, solid_at) == solid_at;
        self.unheard = if stayed { self.unheard.saturating_add(1) } else { 0 };
        if self.unheard == MOVES_UNHEARD {
            self.log_once.warn(&platform.clone().upcast(), "stranded", STRANDED);
        }
    }
}

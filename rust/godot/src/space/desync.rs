//! Warns of a platform whose collider is left behind by its node.
//!
//! With `sync_to_physics`, an AnimatableBody3D tells the physics server only of changes to its own
//! transform. When a parent moves it, it is drawn in one place and solid in another.

use godot::classes::physics_server_3d::BodyState;
use godot::classes::{AnimatableBody3D, PhysicsServer3D};
use godot::prelude::*;

use crate::log_once::LogOnce;

/// The server is a step behind a node that starts to move, and never this many.
const MAX_MISSED_MOVES: u8 = 4;
const LEFT_BEHIND: &str = "Its parent moves it while sync_to_physics is on, so its collider stays \
    behind and characters fall off. Turn sync_to_physics off, or move this node itself.";

/// Watches one collider.
pub struct ColliderDesync {
    platform: Gd<AnimatableBody3D>,
    solid_at: Transform3D,
    missed_moves: u8,
    log_once: LogOnce,
}

impl ColliderDesync {
    /// Returns `None` for a node that cannot be left behind.
    pub fn of(node: &Gd<Node3D>) -> Option<Self> {
        let (solid_at, missed_moves, log_once) = Default::default();
        Some(Self { platform: node.clone().try_cast().ok()?, solid_at, missed_moves, log_once })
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
        self.missed_moves = if stayed { self.missed_moves.saturating_add(1) } else { 0 };
        if self.missed_moves == MAX_MISSED_MOVES {
            self.log_once.warn(&platform.clone().upcast(), "stranded", LEFT_BEHIND);
        }
    }
}

//! Keeps a ship's moving parts, such as its lifts and doors, in step with it in the physics server.
//!
//! The node of a rigid or synced hull shows where the last step left it. An `AnimatableBody3D` under it
//! reaches its own node's place only in the next step, by when the hull has gone on. Queries would find
//! that part one tick's travel astern, so it is sent to where the hull is going.

use glam::Vec3;
use godot::classes::AnimatableBody3D;
use godot::classes::physics_server_3d::BodyState;
use godot::prelude::*;
use gravity_core::frames::cargo::Velocity;

use super::body;
use super::carriers::Carriers;
use crate::convert::{ToCore, ToEngine};
use crate::space::ship;
use crate::zones::registry;

/// Runs before a step of `delta` seconds. It does nothing to a body that is no such part.
pub fn lead(part: &Gd<AnimatableBody3D>, carriers: &mut Carriers, delta: f32) {
    let Some(zone) = part.get_parent_node_3d().and_then(|it| registry::ship_around(&it)) else {
        return;
    };
    let Some(top) = zone.node().and_then(|zone| ship::top_of(&zone.upcast())) else { return };
    if part.is_sync_to_physics_enabled() || !ship::follows_the_step(&top) {
        return;
    }
    if !part.can_process() {
        return carriers.keep(&zone);
    }
    let (Some(carrier), now) = (carriers.get(&zone), part.get_global_transform()) else { return };
    let from = now.core();
    let start = carriers.stale_by(&zone).map_or(from, |by| by.pose(from));
    let velocity = carrier.velocity_at(start.origin);
    if velocity != Velocity::ZERO {
        let to = velocity.advance(&start, Vec3::ZERO, delta);
        let basis = (to.rotation * from.rotation.conjugate()).normalize().engine() * now.basis;
        body::set(
            part.get_rid(),
            BodyState::TRANSFORM,
            Transform3D::new(basis, to.origin.engine()),
        );
    }
}

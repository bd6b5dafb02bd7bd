//! Keeps a ship's moving parts, such as its lifts and doors, in step with it in the physics server.
//!
//! The node of a rigid or synced hull shows where the last step left it. An `AnimatableBody3D` under it
//! reaches its own node's place only in the next step, by when the hull has gone on. Queries would find
//! that part one tick's travel astern, so it is sent to where the hull is going.

use glam::Quat;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use crate::convert::{ToCore, ToEngine};
use crate::mounts::lineage;

/// Does nothing unless `node` is such a part.
pub fn lead_with_hull(node: &Gd<Node3D>) {
    let part = node.clone().try_cast::<AnimatableBody3D>().ok();
    let Some(mut part) = part.filter(|part| !part.is_sync_to_physics_enabled()) else { return };
    let Some(hull) = lineage::<PhysicsBody3D>(node).skip(1).find(follows_the_step) else { return };
    let mut server = PhysicsServer3D::singleton();
    // A rollback makes it static for the frame, and puts it in place itself.
    if server.body_get_mode(part.get_rid()) != BodyMode::KINEMATIC {
        return;
    }
    let Some(state) = server.body_get_direct_state(hull.get_rid()) else { return };
    let (now, delta) = (part.get_global_transform(), part.get_physics_process_delta_time() as f32);
    let turn = Quat::from_scaled_axis(state.get_angular_velocity().core() * delta).engine();
    let velocity = state.get_velocity_at_local_position(now.origin - state.get_transform().origin);
    // The node would otherwise tell the server its own transform, later.
    part.force_update_transform();
    let ahead = Transform3D::new(turn * now.basis, now.origin + velocity * delta);
    server.body_set_state(part.get_rid(), BodyState::TRANSFORM, &ahead.to_variant());
}

fn follows_the_step(body: &Gd<PhysicsBody3D>) -> bool {
    body.clone().try_cast::<RigidBody3D>().is_ok_and(|it| !it.is_freeze_enabled())
        || body
            .clone()
            .try_cast::<AnimatableBody3D>()
            .is_ok_and(|it| it.is_sync_to_physics_enabled())
}

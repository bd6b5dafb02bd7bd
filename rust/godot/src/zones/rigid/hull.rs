//! Reads how the engine moves a carrying zone's hull, the solid that moves with it.

use std::collections::BTreeMap;

use glam::Vec3;
use godot::classes::physics_server_3d::{BodyMode, BodyState};
use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::frames::cargo::{HullMotion, Velocity};
use gravity_core::math::{Displacement, Pose};

use super::body;
use crate::convert::{ToCore, ToEngine};
use crate::space::ship;

/// A change of velocity between two steps, in m/s, that is more than rounding.
const MIN_STEERING: f32 = 1e-4;

/// What is known of a rigid hull apart from its present state. See [`HullMotion::Dynamic`].
#[derive(Default)]
pub struct RigidHull {
    pub by_teleport: Velocity,
    pub stepped: Option<Velocity>,
    /// Each impulse that its cargo gave it in the last step, and where.
    pub impulses: Vec<(Vec3, Vec3)>,
    pub cargo_mass: f32,
}

impl RigidHull {
    fn motion(&self, rid: Rid, direct: &PhysicsDirectBodyState3D, centre: Vec3) -> HullMotion {
        let Self { by_teleport, stepped, ref impulses, cargo_mass } = *self;
        let velocity = body::velocity(rid) + by_teleport;
        let impulse: Vec3 = impulses.iter().map(|(impulse, _)| impulse).sum();
        let moment: Vec3 = impulses.iter().map(|&(it, point)| (point - centre).cross(it)).sum();
        let mut recoil = Velocity {
            linear: impulse * direct.get_inverse_mass(),
            angular: (direct.get_inverse_inertia_tensor() * moment.engine()).core(),
        };
        // A script that sets the velocity undoes the recoil, so the cargo has to follow both. Cargo
        // that outweighs the hull never does, since that would feed back.
        let is_steered =
            stepped.is_some_and(|it| it.linear.distance(velocity.linear) > MIN_STEERING);
        if is_steered && cargo_mass * direct.get_inverse_mass() <= 1.0 {
            recoil = Velocity::ZERO;
        }
        HullMotion::Dynamic { velocity, by_teleport, stepped, recoil }
    }
}

/// Returns how the engine moves the hull, and its centre of mass in the axes of a zone at `zone`.
pub fn read_hull(
    hull: &Gd<Node3D>,
    zone: &Pose,
    rigid_hulls: &BTreeMap<InstanceId, RigidHull>,
) -> (HullMotion, Vec3) {
    let Ok(hull) = hull.clone().try_cast::<PhysicsBody3D>() else {
        return (HullMotion::Teleported, Vec3::ZERO);
    };
    let (mut server, rid) = (PhysicsServer3D::singleton(), hull.get_rid());
    let mode = server.body_get_mode(rid);
    let is_simulated = mode != BodyMode::STATIC && server.body_get_space(rid).is_valid();
    let Some(direct) = is_simulated.then(|| server.body_get_direct_state(rid)).flatten() else {
        return (HullMotion::Teleported, Vec3::ZERO);
    };
    let centre = (hull.get_global_transform() * direct.get_center_of_mass_local()).core();
    let motion = if mode == BodyMode::KINEMATIC {
        let is_synced = |hull: Gd<AnimatableBody3D>| hull.is_sync_to_physics_enabled();
        if hull.try_cast().is_ok_and(is_synced) { HullMotion::Synced } else { HullMotion::Driven }
    } else {
        let unknown = RigidHull::default();
        rigid_hulls.get(&hull.instance_id()).unwrap_or(&unknown).motion(rid, &direct, centre)
    };
    (motion, zone.rotation.conjugate() * (centre - zone.origin))
}

/// How far the physics server has a rigid or synced hull ahead of its node.
pub fn step_that_node_missed(hull: &Gd<Node3D>) -> Option<Displacement> {
    let rid = hull.clone().try_cast::<PhysicsBody3D>().ok()?.get_rid();
    let (shown, seen) =
        (hull.get_global_transform(), body::get::<Transform3D>(rid, BodyState::TRANSFORM));
    ship::follows_the_step(hull)
        .then(|| Displacement::between(&shown.core(), &seen.core(), shown.origin.core()))
}

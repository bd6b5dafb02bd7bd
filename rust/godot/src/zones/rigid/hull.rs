//! Finds a carrying zone's hull, the solid that moves with it, and reads how the engine moves that.

use std::collections::{BTreeMap, VecDeque};

use glam::Vec3;
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::zones::carry::{HullMotion, Velocity};

use super::body;
use crate::convert::{ToCore, ToEngine};

/// The search for a hull among a zone's children, or its siblings, ends after this many nodes.
const MAX_SEARCHED: usize = 64;

/// A change of velocity between two steps, in m/s, that is more than rounding.
const MIN_STEERING: f32 = 1e-4;

/// Moving solids that are static to the physics engine, or kinematic for an `AnimatableBody3D`.
const SOLID_CLASSES: [&str; 3] = ["StaticBody3D", "CSGShape3D", "GridMap"];

/// What is known of a rigid hull apart from its present state. See [`HullMotion::Dynamic`].
#[derive(Default)]
pub struct RigidHull {
    pub withheld: Velocity,
    pub stepped: Option<Velocity>,
    /// Each impulse that its cargo gave it in the last step, and where.
    pub impulses: Vec<(Vec3, Vec3)>,
    pub cargo_mass: f32,
}

impl RigidHull {
    fn motion(&self, rid: Rid, direct: &PhysicsDirectBodyState3D, centre: Vec3) -> HullMotion {
        let Self { withheld, stepped, ref impulses, cargo_mass } = *self;
        let velocity = body::velocity(rid) + withheld;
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
        HullMotion::Dynamic { velocity, withheld, stepped, recoil }
    }
}

/// Returns the solid that moves with the zone: the body above it, or else a solid under it or beside
/// it. A zone that moves by its own transform leaves all but its children behind.
pub fn find_hull(zone: &Gd<Node3D>, moves_itself: bool) -> Option<Gd<Node3D>> {
    let parent = zone.get_parent().filter(|_| !moves_itself);
    std::iter::successors(parent.clone(), |node| node.get_parent())
        .find(|node| node.is_class("PhysicsBody3D"))
        .or_else(|| find_solid_under(zone.clone().upcast()))
        .or_else(|| find_solid_under(parent?))
        .and_then(|node| node.try_cast().ok())
}

fn find_solid_under(root: Gd<Node>) -> Option<Gd<Node>> {
    let mut pending = VecDeque::from([root]);
    for _ in 0..MAX_SEARCHED {
        let node = pending.pop_front()?;
        if SOLID_CLASSES.iter().any(|&class| node.is_class(class)) {
            return Some(node);
        }
        let children = (0..node.get_child_count()).filter_map(|i| node.get_child(i));
        pending.extend(children.take(MAX_SEARCHED.saturating_sub(pending.len())));
    }
    None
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

//! Gives a zone's area the zone's own gravity, for all that asks the physics engine for it.
//!
//! That is `get_gravity()` on any body, and `total_gravity` in a custom integrator. No tick of ours
//! reads it. It is set in the physics server, so the node's properties are not saved with it.

use std::cell::Cell;

use glam::Vec3;
use godot::classes::physics_server_3d::{AreaParameter, AreaSpaceOverrideMode, BodyState};
use godot::classes::{Area3D, CharacterBody3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;
use gravity_core::zones::AreaGravity;

use super::cache::ZoneData;
use super::clock;
use crate::convert::ToEngine;

#[derive(Default)]
pub struct Mirror {
    /// What the server has, once `is_written`.
    gravity: Cell<Option<AreaGravity>>,
    is_written: Cell<bool>,
    /// The last tick in which the engine may have taken the area from the bodies in it.
    detached_in: Cell<u64>,
}

impl Mirror {
    /// Returns the area's gravity, if it has any.
    pub fn gravity(&self) -> Option<AreaGravity> {
        self.gravity.get()
    }

    /// Godot Physics takes an area from its bodies for one step, with no signal, when the area's
    /// gravity is turned on or it loses a shape.
    pub fn note_detached(&self) {
        self.detached_in.set(clock::tick());
    }

    /// Whether the coming step is sure to give the area's gravity to the bodies that overlap it.
    pub fn is_attached(&self) -> bool {
        self.detached_in.get() != clock::tick()
    }

    /// Runs before each step.
    pub fn update(&self, area: &Gd<Area3D>, data: &ZoneData) {
        let gravity = data.zone.area_gravity().filter(|_| is_sound(area, data));
        let old = self.gravity.replace(gravity);
        let is_first = !self.is_written.replace(true);
        if old == gravity && !is_first {
            return;
        }
        let (mut server, rid) = (PhysicsServer3D::singleton(), area.get_rid());
        let mut set = |parameter, value: Variant| server.area_set_param(rid, parameter, &value);
        if is_first || old.is_some() != gravity.is_some() {
            use AreaSpaceOverrideMode as Mode;
            // Godot Physics changes between two modes only by way of this one.
            set(AreaParameter::GRAVITY_OVERRIDE_MODE, Mode::DISABLED.to_variant());
            if gravity.is_some() {
                set(AreaParameter::GRAVITY_OVERRIDE_MODE, Mode::REPLACE.to_variant());
            }
            self.note_detached();
        }
        if area.is_monitoring() {
            // A passenger that is under way has its transform for this step, which may be ahead of its node.
            let is_left_alone = |body: &Gd<Node3D>| data.carrier.is_some() && is_under_way(body);
            area.get_overlapping_bodies()
                .iter_shared()
                .filter(|it| !is_left_alone(it))
                .for_each(rouse);
        }
        let (is_point, vector, strength, unit_distance) = match gravity {
            None => return,
            Some(AreaGravity::Uniform(it)) => (false, it.normalize_or_zero(), it.length(), 0.0),
            Some(AreaGravity::Point { strength, unit_distance }) => {
                (true, Vec3::ZERO, strength, unit_distance)
            }
        };
        set(AreaParameter::GRAVITY_IS_POINT, is_point.to_variant());
        set(AreaParameter::GRAVITY_VECTOR, vector.engine().to_variant());
        set(AreaParameter::GRAVITY, strength.to_variant());
        set(AreaParameter::GRAVITY_POINT_UNIT_DISTANCE, unit_distance.to_variant());
    }
}

/// Makes the coming step work out the gravity of `body`, if it is a character. The engines do that
/// only for one that has been given a transform.
pub fn rouse(body: Gd<Node3D>) {
    if let Ok(body) = body.try_cast::<CharacterBody3D>()
        && body.is_inside_tree()
    {
        let place = body.get_global_transform().to_variant();
        PhysicsServer3D::singleton().body_set_state(body.get_rid(), BodyState::TRANSFORM, &place);
    }
}

/// Whether it is a character that the last step has moved.
fn is_under_way(body: &Gd<Node3D>) -> bool {
    body.clone().try_cast::<CharacterBody3D>().is_ok_and(|body| {
        let server = PhysicsServer3D::singleton();
        server.body_get_state(body.get_rid(), BodyState::LINEAR_VELOCITY).booleanize()
    })
}

/// An area's gravity acts on every body that it overlaps, so a zone that has to spare some of them
/// has none. Nor has one that does not monitor, since nothing would say which props it acts on.
fn is_sound(area: &Gd<Area3D>, data: &ZoneData) -> bool {
    let would_fall = |body: &Gd<PhysicsBody3D>| {
        let rigid = body.clone().try_cast::<RigidBody3D>();
        body.get_collision_layer() & area.get_collision_mask() != 0
            && !rigid.is_ok_and(|it| it.get_gravity_scale() == 0.0)
    };
    data.space.is_some()
        && data.error.is_none()
        && data.affects_rigid_bodies
        && !data.scripted
        && area.is_monitoring()
        && !data.free_ancestors.iter().any(would_fall)
}

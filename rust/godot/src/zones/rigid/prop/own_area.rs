//! Hands the zones' gravity to a body with a custom integrator, which takes no forces.
//!
//! Such a body reads `total_gravity`, which only an area can set. A zone's own area cannot give most
//! fields, or a blend. So the body gets a speck of an area at its centre, which outranks all others.

use glam::Vec3;
use godot::classes::physics_server_3d::{AreaParameter, AreaSpaceOverrideMode};
use godot::classes::{PhysicsServer3D, SphereShape3D, World3D};
use godot::prelude::*;

use crate::convert::ToEngine;

/// In metres. No other body reaches it, unless that passes through this one.
const RADIUS: f32 = 0.01;

/// Far above the priorities that the inspector offers, and exact in the float that Jolt keeps.
const PRIORITY: i32 = 1 << 24;

pub struct OwnArea {
    rid: Rid,
    /// Its shape and its space must outlive it.
    _shape: Gd<SphereShape3D>,
    world: Gd<World3D>,
}

impl OwnArea {
    pub fn new(world: Gd<World3D>) -> Self {
        let mut shape = SphereShape3D::new_gd();
        shape.set_radius(RADIUS);
        let mut server = PhysicsServer3D::singleton();
        let rid = server.area_create();
        server.area_add_shape(rid, shape.get_rid());
        server.area_set_collision_layer(rid, 0);
        server.area_set_monitorable(rid, false);
        let mode = AreaSpaceOverrideMode::REPLACE.to_variant();
        server.area_set_param(rid, AreaParameter::GRAVITY_OVERRIDE_MODE, &mode);
        server.area_set_param(rid, AreaParameter::PRIORITY, &PRIORITY.to_variant());
        server.area_set_param(rid, AreaParameter::GRAVITY, &1.0.to_variant());
        // On Jolt, an area acts only if it has a callback. This one ignores its five arguments.
        server.area_set_monitor_callback(rid, &world.callable("get_instance_id").unbind(5));
        server.area_set_space(rid, world.get_space());
        Self { rid, _shape: shape, world }
    }

    pub fn is_in(&self, space: Rid) -> bool {
        self.world.get_space() == space
    }

    /// Gives `gravity` in the coming step to the body on `layers` whose centre is at `centre`.
    pub fn update(&self, centre: Vec3, layers: u32, gravity: Vec3) {
        let mut server = PhysicsServer3D::singleton();
        server.area_set_transform(self.rid, Transform3D::new(Basis::IDENTITY, centre.engine()));
        if server.area_get_collision_mask(self.rid) != layers {
            server.area_set_collision_mask(self.rid, layers);
        }
        let gravity = gravity.engine().to_variant();
        server.area_set_param(self.rid, AreaParameter::GRAVITY_VECTOR, &gravity);
    }
}

impl Drop for OwnArea {
    fn drop(&mut self) {
        PhysicsServer3D::singleton().free_rid(self.rid);
    }
}

//! Phase 2: carries the body as far as its floor, or the zone that holds it, has moved.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::mover;

use super::Tick;
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

/// Returns the body's rotation, which is the last that is known to have room.
pub fn run(this: &mut Gd<Body>, tick: Tick) -> Result<Quat, Aborted> {
    let ride = update_with_filter(this, |scene, motion| {
        mover::ride(motion, scene.settings, scene.shape, scene.world, tick.delta)
    })?;
    let mut body = this.bind_mut();
    body.last_move.set_ride(ride);
    if body.motion.platform_velocity != Vec3::ZERO {
        body.read_platform_on_leave();
    }
    Ok(body.motion.pose.rotation)
}

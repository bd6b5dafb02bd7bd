//! Phase 2: carries the body as far as its floor, or the zone that holds it, has moved.

use glam::Quat;
use godot::prelude::*;
use gravity_core::math::Displacement;

use super::Tick;
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

/// Returns the rotation after the ride. The move falls back to it if the later turns do not fit.
pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    parent_move: Option<Displacement>,
) -> Result<Quat, Aborted> {
    {
        let body = &mut *this.bind_mut();
        if parent_move.is_none()
            && let Some(ride) = body.physics.ride_in_place(&body.motion)
        {
            body.last_move.set_ride(ride);
            return Ok(body.motion.pose.rotation);
        }
    }
    let ride = update_with_filter(this, |scene, motion| {
        scene.with_mover(motion.pose.rotation, |mover| mover.ride(motion, parent_move, tick.delta))
    })?;
    let mut body = this.bind_mut();
    body.last_move.set_ride(ride);
    Ok(body.motion.pose.rotation)
}

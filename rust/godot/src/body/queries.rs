//! What scripts ask of the physics space, between ticks or from inside one.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::forces::Forces;
use gravity_core::frames::{self, Ride};
use gravity_core::mover::{MoveReport, MoveRequest};
use gravity_core::up;
use gravity_core::world::{Colliders, RayHit, SpaceQueries};

use super::physics::{query_with_filter, update_with_filter};
use super::{Aborted, Body, tick};

/// Returns where the body's origin would end up.
pub fn preview_move(this: &mut Gd<Body>, by: Vec3) -> Result<Vec3, Aborted> {
    /// Any would do: it only turns the motion into a velocity and back.
    const DELTA: f32 = 1.0 / 60.0;
    let ride = prepare(this)?;
    query_with_filter(this, &ride, |mover, motion| {
        (motion.velocity, motion.forces) = (by / DELTA, Forces::NONE);
        let request = MoveRequest { slips: false, ..MoveRequest::default() };
        let (rotation, report) = (motion.pose.rotation, &mut MoveReport::default());
        frames::move_in_frame(mover, motion, &request, rotation, None, DELTA, report);
        motion.pose.origin
    })
}

pub fn sweep_surface(this: &mut Gd<Body>) -> Result<Option<Vec3>, Aborted> {
    let ride = prepare(this)?;
    query_with_filter(this, &ride, |mover, motion| {
        up::sweep(motion, mover.settings, mover.shape, &mut mover.world)
    })
}

/// Returns the first face that the body would collide with, where that face is drawn.
pub fn cast_ray(this: &mut Gd<Body>, from: Vec3, to: Vec3) -> Result<Option<RayHit>, Aborted> {
    let ride = prepare(this)?;
    cast_ray_in(this, &ride, from, to)
}

/// The same for a body that is ready for a query, and has made that ride.
pub fn cast_ray_in(
    this: &mut Gd<Body>,
    ride: &Ride,
    from: Vec3,
    to: Vec3,
) -> Result<Option<RayHit>, Aborted> {
    query_with_filter(this, ride, |mover, _| {
        let hit = mover.world.ray(from, to - from)?;
        let lag = mover.world.server_lag_offset(hit.collider, hit.point);
        if lag == Vec3::ZERO {
            return Some(hit);
        }
        // The collider moves in the body's frame, and queries see it behind. So the ray is too.
        let again = mover.world.ray(from - lag, to - from).filter(|it| it.collider == hit.collider);
        let hit = again.unwrap_or(hit);
        Some(RayHit { point: hit.point + lag, ..hit })
    })
}

pub fn snap_to_floor(this: &mut Gd<Body>) -> Result<(), Aborted> {
    let ride = prepare(this)?;
    if this.bind().motion.floor().is_some() {
        return Ok(());
    }
    update_with_filter(this, &ride, frames::snap_to_floor)?;
    let mut body = this.bind_mut();
    body.write_node();
    body.write_floor_flag();
    Ok(())
}

/// Readies the body for a query, and returns the ride that it has made if it is inside a tick.
fn prepare(this: &mut Gd<Body>) -> Result<Ride, Aborted> {
    let mut body = this.bind_mut();
    body.prepare_query()?;
    if body.life.is_ticking() {
        return Ok(*body.last_move.ride());
    }
    tick::open_portals(&mut body, &Ride::NONE, 0.0);
    Ok(Ride::NONE)
}

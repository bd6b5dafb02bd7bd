//! Phase 2: carries the body as far as its floor, or the zone that holds it, has moved.

use glam::Quat;
use godot::prelude::*;
use gravity_core::frames::{self, Ride};
use gravity_core::math::Displacement;
use gravity_core::motion::Frame;

use super::Tick;
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

/// What the later phases have to know of the body's frames.
pub struct Carried {
    pub ride: Ride,
    /// The body's after the ride. The move falls back to it if the later turns do not fit.
    pub rotation: Quat,
    /// The zone that holds the body now, and so carries it from the next tick on. Aligning finds it.
    pub carrier: Option<Frame>,
}

impl Carried {
    /// A script that teleports the body in the middle of its tick takes it out of its frames, and into
    /// whatever zone is at the new place.
    pub fn allow_for_teleport(&mut self, body: &Body) {
        if body.sent.has_teleport_in_tick() {
            self.ride = Ride::NONE;
            self.carrier = body.motion.frames.carrier.map(|carrier| carrier.frame);
        }
    }
}

pub fn run(
    this: &mut Gd<Body>,
    tick: Tick,
    parent_move: Option<Displacement>,
) -> Result<Carried, Aborted> {
    let ride = update_with_filter(this, &Ride::NONE, |mover, motion| {
        frames::ride(mover, motion, parent_move, tick.delta)
    })?;
    let mut body = this.bind_mut();
    body.last_move.set_ride(ride);
    Ok(Carried { ride, rotation: body.motion.pose.rotation, carrier: None })
}

//! Phase 2: carries the body as far as its floor, or the zone that holds it, has moved.

use glam::{Quat, Vec3};
use godot::prelude::*;
use gravity_core::frames::{self, Ride};
use gravity_core::motion::Frame;

use super::adopt::Start;
use super::{Tick, portals};
use crate::body::physics::update_with_filter;
use crate::body::{Aborted, Body};

/// What the later phases have to know of the body's frames.
pub struct Carried {
    pub ride: Ride,
    /// The body's after the ride. The move falls back to it if the later turns do not fit.
    pub rotation: Quat,
    /// The zone that holds the body now, and so carries it from the next tick on. Aligning finds it.
    pub carrier: Option<Frame>,
    /// The body's centre after the ride, if a portal is within its reach.
    pub centre_by_portal: Option<Vec3>,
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

pub fn run(this: &mut Gd<Body>, tick: Tick, start: &Start) -> Result<Carried, Aborted> {
    let ride = update_with_filter(this, &Ride::NONE, |mover, motion| {
        frames::ride(mover, motion, start.parent_move, tick.delta)
    })?;
    let mut body = this.bind_mut();
    body.last_move.set_ride(ride);
    if body.abilities.has_anchors() {
        body.abilities.carry_anchors(&ride.displacement(&start.motion, &body.motion));
    }
    let centre_by_portal = portals::open_portals(&mut body, &ride, tick.delta);
    Ok(Carried { ride, rotation: body.motion.pose.rotation, carrier: None, centre_by_portal })
}

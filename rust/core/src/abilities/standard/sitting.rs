//! Sitting: the body is fixed to a seat.

use glam::Vec3;

use crate::abilities::state::{Grip, Side};
use crate::abilities::tick::Tick;
use crate::motion::Frame;

/// Puts the feet at the seat's origin, facing its forward. The velocity is the seat's, so that the
/// body keeps it on getting off.
pub fn sit(tick: &mut Tick, seat: &Frame, grip: Option<Grip>) -> Grip {
    let origin = seat.pose.origin - seat.pose.rotation * tick.feet;
    let before = grip.filter(|grip| grip.node == seat.node).map_or(origin, |grip| grip.anchor);
    tick.motion.pose.origin = origin;
    tick.motion.pose.rotation = seat.pose.rotation;
    tick.carry(Vec3::ZERO, (origin - before) / tick.delta);
    Grip { node: seat.node, anchor: origin, side: Side::Forward }
}

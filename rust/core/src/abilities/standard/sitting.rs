//! Sitting: the body is fixed to a seat.

use glam::Vec3;

use crate::abilities::state::{Grip, Side};
use crate::abilities::tick::Tick;
use crate::math::Pose;
use crate::motion::Frame;

/// Puts the feet at the seat's origin, facing its forward. The velocity is the seat's, relative to the
/// body's carrier, so that the body keeps it on getting off.
pub fn sit(tick: &mut Tick, seat: &Frame, grip: Option<Grip>) -> Grip {
    let pose = Pose { origin: seat.pose.origin - seat.pose.rotation * tick.feet, ..seat.pose };
    // Aligning has turned the body about its centre since the last tick left it in the seat.
    let centre = tick.feet + Vec3::Y * 0.5 * tick.height;
    let moved = pose.place(centre) - tick.motion.pose.place(centre);
    let was_seated = grip.is_some_and(|grip| grip.node == seat.node);
    tick.motion.pose = pose;
    if tick.gravity() == 0.0 {
        // With no gravity, the body stays as the seat leaves it, unless something gives it an up.
        tick.motion.target_up = pose.up();
    }
    tick.carry(Vec3::ZERO, if was_seated { moved / tick.delta } else { Vec3::ZERO });
    Grip { node: seat.node, anchor: pose.origin, side: Side::Forward }
}

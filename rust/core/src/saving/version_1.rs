//! Brings a snapshot of version 1 up to date. It knew one frame, and none of that frame's history.

use glam::Vec3;

use crate::frames::{Status, TrackedFrame};
use crate::motion::{Frame, Motion};

/// For a body on a floor. `platform_velocity` was then the floor's own, and `landing` said that the
/// body's velocity was not yet relative to it.
pub fn add_platform(motion: &mut Motion, platform: Option<Frame>, landing: bool) {
    let velocity = std::mem::take(&mut motion.inherited_velocity);
    motion.frames.platform = platform.map(|frame| match landing {
        true => TrackedFrame::new(frame, Vec3::ZERO, Status::Boarded),
        false => TrackedFrame::new(frame, velocity, Status::Measured),
    });
}

/// For a body in the air. `boarding` says that the body's velocity is not yet relative to the
/// carrier.
pub fn add_carrier(motion: &mut Motion, carrier: Option<Frame>, boarding: bool) {
    let status = if boarding { Status::Boarded } else { Status::Guessed };
    motion.frames.carrier = carrier.map(|frame| TrackedFrame::new(frame, Vec3::ZERO, status));
    if boarding && carrier.is_some() {
        motion.inherited_velocity = Vec3::ZERO;
    }
}

//! The body's own move, which the mover makes as if the body's frame stood still.

use glam::{Quat, Vec3};

use super::hand_over::{hand_over, stand_on};
use super::{FrameMover, FrameWorld};
use crate::forces::{Added, Forces};
use crate::motion::{Frame, Motion};
use crate::mover::{self, MoveFrame, MoveMode, MoveReport, MoveRequest, Moved};

/// Moves the body by its velocity, after the ride that the mover's view was made with.
///
/// `last_rotation` is the body's after that ride. `carrier` is the zone that holds the body now, and
/// so carries it from the next tick on.
pub fn move_in_frame(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    request: &MoveRequest,
    last_rotation: Quat,
    carrier: Option<Frame>,
    delta: f32,
    report: &mut MoveReport,
) {
    let ride = mover.world.ride();
    let drift = std::mem::take(&mut motion.frames.platform_drift);
    let world_velocity = match motion.floor.and(motion.frames.platform) {
        Some(platform) => platform.world_velocity,
        None => ride.carrier_world_velocity + drift,
    };
    let frame = MoveFrame { platform: ride.platform_collider, world_velocity };

    // The ride has already moved the body by the drift, so its own move is by the rest.
    motion.velocity -= drift;
    let is_left_alone =
        motion.forces == Forces::NONE && request.current.is_none() && !request.takes_blows;
    let moved = if is_left_alone {
        mover.advance(motion, request, frame, last_rotation, delta, report)
    } else {
        advance_under_forces(mover, motion, *request, frame, last_rotation, delta, report)
    };
    if drift != Vec3::ZERO {
        motion.velocity += drift;
    }

    hand_over(mover, motion, &moved, carrier, delta);
    if let Some(ground) = moved.ground {
        mover::press_on_floor(
            &mut mover.world,
            mover.settings,
            motion,
            ground.collider,
            delta,
            report,
        );
    }
    motion.velocity = mover.settings.unlocked(motion.velocity);
    motion.world_velocity = (moved.shift + ride.travel) / delta;
}

/// As `Mover::advance`, with the velocity that forces, a current and rigid bodies add.
#[inline(never)]
fn advance_under_forces(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    mut request: MoveRequest,
    frame: MoveFrame,
    last_rotation: Quat,
    delta: f32,
    report: &mut MoveReport,
) -> Moved {
    let mut added = Added::take(motion, mover.settings, &mut request, delta);
    let blows = (request.takes_blows && request.mode != MoveMode::Held).then(|| {
        let is_on_floor = request.keeps_floor(motion);
        mover.take_blows(motion, motion.velocity + added.mean, is_on_floor, frame, delta)
    });
    let blows = blows.unwrap_or_default();
    added.mean += blows.change + blows.clearing;
    added.end += blows.change;
    motion.velocity += added.mean;
    let before = motion.velocity;
    let moved = mover.advance(motion, &request, frame, last_rotation, delta, report);
    added.separate(motion, before, moved.mode);
    report.add_blows(&blows);
    moved
}

/// Puts an airborne body on a floor within its snap length, if there is one.
pub fn snap_to_floor(mover: &mut FrameMover<impl FrameWorld>, motion: &mut Motion) {
    if let Some((shift, ground)) = mover.find_floor_below(motion) {
        motion.fall_height = 0.0;
        motion.pose.origin += shift;
        stand_on(mover.world.frames(), motion, &ground);
    }
}

/// Works out the floor of a body that something else has moved, and leaves the body where it is.
pub fn find_floor_underfoot(mover: &mut FrameMover<impl FrameWorld>, motion: &mut Motion) {
    /// A body that is this near a floor, in metres, is taken to stand on it.
    const REACH: f32 = 0.05;
    let below = mover.find_floor_below(motion);
    if let Some((_, ground)) = below.filter(|(shift, _)| shift.length() < REACH) {
        stand_on(mover.world.frames(), motion, &ground);
    }
}

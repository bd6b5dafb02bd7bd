//! What becomes of a character when it, or one of its frames, teleports.
//!
//! | What teleported | What it means | The body |
//! |---|---|---|
//! | The body and its frames, alike | The world's origin was shifted | goes on as if nothing had happened |
//! | The body alone | It was put somewhere else | takes the frame that it finds there |
//! | The carrier | The ship has warped, or a saved game is loaded | goes with it |
//! | The platform alone | It was put somewhere else | is left behind, unless it was a short jump from rest |
//!
//! No teleport gives the body any velocity.

use glam::{Quat, Vec3};

use super::ride::FramesNow;
use super::teleport_rule::{self, FrameMove, SUDDEN_SHIFT};
use super::{FrameMover, FrameState, FrameWorld, Frames, Ride, Status, TrackedFrame};
use crate::geometry::CONTACT_TOLERANCE;
use crate::math::{Displacement, Pose};
use crate::motion::Motion;
use crate::up::adopt_pose;

/// The fastest platform, in m/s, that keeps its rider when it starts during a slow frame.
const SUDDEN_START_SPEED: f32 = 20.0;
/// A frame with no history has teleported if it is faster than this, in m/s.
const MAX_BOARDING_SPEED: f32 = 1000.0;
/// A frame was shifted with the body if their moves agree to this share. The rest may be its own
/// acceleration or jitter.
const SHIFT_AGREEMENT: f32 = 0.25;

/// Deals with every teleport, so that what is left between the frames' poses and `now` is motion.
/// Returns the parent's move, if that is motion too.
pub fn resolve(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    now: &mut FramesNow,
    parent: Option<Displacement>,
    delta: f32,
    ride: &mut Ride,
) -> Option<Displacement> {
    if motion.frames.script_shift != Vec3::ZERO {
        resolve_script_shift(mover, motion, now, delta, ride);
    }
    let is_motion = |it: &Displacement| {
        motion
            .frames
            .platform_then_carrier()
            .next()
            .is_some_and(|frame| !is_teleport(frame, it, 0.0, delta))
    };
    let (moved, teleported) = (parent.filter(is_motion), parent.filter(|it| !is_motion(it)));
    if let Some(teleport) = teleported {
        go_along(motion, &teleport, ride);
    }

    let centre = motion.centre(mover.shape);
    let teleport_of = |then: &Option<TrackedFrame>, now: &Option<FrameState>| {
        let (then, now) = (then.as_ref()?, now.as_ref()?);
        let moved = Displacement::between(&then.frame.pose, &now.pose, centre);
        let swing = moved.shift.distance(now.pose.origin - then.frame.pose.origin);
        is_teleport(then, &moved, swing, delta).then_some(moved)
    };
    // A lift goes on while its ship stalls, so only the ship is seen to be catching up afterwards.
    let catching_up = motion.frames.carrier.zip(now.carrier).and_then(|(then, now)| {
        let shift = then.frame.pose.shift_to(&now.pose, centre);
        then.is_catching_up(shift / delta, delta).then_some(shift)
    });
    let is_along = |lift: Vec3, ship: Vec3| lift.distance(ship) < SUDDEN_START_SPEED * delta;
    let platform_teleport = teleport_of(&motion.frames.platform, &now.platform)
        .filter(|lift| !catching_up.is_some_and(|ship| is_along(lift.shift, ship)));
    if let Some(teleport) = teleport_of(&motion.frames.carrier, &now.carrier) {
        // The zone may have been passing over a body that stands on the ground outside.
        let is_aboard = platform_teleport.is_some() || motion.floor_frame().is_none();
        if is_aboard {
            // A lift has gone on by a tick of its own meanwhile, and has taken its rider along.
            let shift = (motion.floor.and(platform_teleport).map(|lift| lift.shift))
                .filter(|shift| is_along(*shift, teleport.shift));
            go_along(
                motion,
                &Displacement { shift: shift.unwrap_or(teleport.shift), ..teleport },
                ride,
            );
        }
        restart(&mut motion.frames.carrier, &now.carrier);
        restart(&mut motion.frames.platform, &now.platform.filter(|_| is_aboard));
    } else if let Some(teleport) = platform_teleport {
        if motion.floor.is_some() && is_sudden_start(motion, &teleport, delta) {
            let carrier = motion.frames.carrier;
            go_along(motion, &teleport, ride);
            motion.frames.carrier = carrier;
        } else {
            now.drop_platform(motion);
        }
    }
    moved
}

/// `moved` is the frame's move at the body, and `swing` is how much of that is due to its turn.
fn is_teleport(frame: &TrackedFrame, moved: &Displacement, swing: f32, delta: f32) -> bool {
    let distance = moved.shift.length();
    if frame.status != Status::Measured {
        return distance > MAX_BOARDING_SPEED * delta;
    }
    let last_speed = frame.world_velocity.length().max(frame.steady_velocity().length());
    !frame.is_catching_up(moved.shift / delta, delta)
        && FrameMove { distance, swing, turn: moved.turn }.is_teleport(last_speed, delta)
}

/// Whether a platform's jump is short enough to be the first move of a tween after a slow frame, or
/// of anything else that starts at full speed. Nothing in its history tells such a start from a teleport.
fn is_sudden_start(motion: &Motion, jump: &Displacement, delta: f32) -> bool {
    /// Godot's default for the most ticks in one drawn frame.
    const TICKS_IN_SLOW_FRAME: f32 = 8.0;
    motion.frames.platform.is_some_and(|platform| platform.world_velocity == Vec3::ZERO)
        && !teleport_rule::is_sudden_turn(jump.turn)
        && jump.shift.length() < TICKS_IN_SLOW_FRAME * SUDDEN_START_SPEED * delta
}

/// Takes the body through a teleport, and its memory of its frames too.
fn go_along(motion: &mut Motion, teleport: &Displacement, ride: &mut Ride) {
    motion.displace(teleport);
    for reference in motion.frames.platform_then_carrier_mut() {
        reference.frame.pose = teleport.pose(reference.frame.pose);
        reference.world_velocity = teleport.turn * reference.world_velocity;
        // It may have been the start of a fast motion.
        forget_history(reference);
    }
    ride.teleport_turn = Some(teleport.turn);
}

fn restart(reference: &mut Option<TrackedFrame>, now: &Option<FrameState>) {
    if let (Some(reference), Some(now)) = (reference, now) {
        reference.frame.pose = now.pose;
        forget_history(reference);
    }
}

fn forget_history(reference: &mut TrackedFrame) {
    reference.jitter = None;
    if reference.status == Status::Measured {
        reference.status = Status::Guessed;
    }
}

fn resolve_script_shift(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    now: &mut FramesNow,
    delta: f32,
    ride: &mut Ride,
) {
    let shift = std::mem::take(&mut motion.frames.script_shift);
    let (distance, was_at) = (shift.length(), motion.centre(mover.shape) - shift);
    let Frames { platform, carrier, shift_deferred, .. } = &mut motion.frames;
    let may_wait = !std::mem::take(shift_deferred) && distance > SUDDEN_SHIFT;
    let mut is_origin_shift = false;
    for (then, now) in [(platform, &now.platform), (carrier, &now.carrier)] {
        let (Some(then), Some(now)) = (then, now) else { continue };
        let unexpected = then.frame.pose.shift_to(&now.pose, was_at) - then.world_velocity * delta;
        if unexpected.distance(shift) < SHIFT_AGREEMENT * distance {
            then.frame.pose.origin += shift;
            // The sum has been rounded twice over, which must not pass for a still frame's motion.
            if then.is_settled()
                && then.frame.pose.origin.abs_diff_eq(now.pose.origin, CONTACT_TOLERANCE)
            {
                then.frame.pose.origin = now.pose.origin;
            }
            is_origin_shift = true;
        }
    }
    // A body with no frame needs one for this tick, to learn where queries see the level.
    if distance > SUDDEN_SHIFT
        && motion.frames.platform_then_carrier().next().is_none()
        && let Some(frame) = mover.world.frames().frame_shifted_by(shift, was_at)
    {
        motion.frames.platform = Some(TrackedFrame::new(frame, Vec3::ZERO, Status::Measured));
        now.platform = mover.world.frames().frame_state(frame.node);
        is_origin_shift = true;
    }
    if distance > SUDDEN_SHIFT {
        ride.teleport_turn = Some(Quat::IDENTITY);
    }
    if is_origin_shift {
        // `adopt_pose` has only slid the point along the floor.
        if let Some(floor) = &mut motion.floor {
            floor.point += floor.normal * shift.dot(floor.normal);
        }
    } else if may_wait
        && motion
            .frames
            .platform_then_carrier()
            .any(|it| mover.world.frames().defers_moves(it.frame.node))
    {
        // The frame may have been shifted too, which only the next tick can tell.
        shift_by_script(motion, -shift);
        ride.deferred_shift = shift;
    } else if distance > mover.shape.height {
        motion.frames = Frames { placed: true, ..Frames::default() };
        *now = FramesNow { platform: None, carrier: None };
    }
}

/// Ends the tick's dealings with scripts' moves. It may take the body out of its frames until the next
/// tick, so it comes after all that measures the body against them.
pub fn end_tick(motion: &mut Motion, ride: &Ride) {
    motion.frames.script_shift = Vec3::ZERO;
    motion.frames.shift_deferred = ride.deferred_shift != Vec3::ZERO;
    if motion.frames.shift_deferred {
        shift_by_script(motion, ride.deferred_shift);
    }
}

fn shift_by_script(motion: &mut Motion, shift: Vec3) {
    adopt_pose(motion, Pose { origin: motion.pose.origin + shift, ..motion.pose }, false);
}

//! Passes the body between floor and air, and from one frame to another, with its momentum.

use glam::Vec3;

use super::teleport_rule::SUDDEN_SHIFT;
use super::{FrameMover, FrameWorld, Ride, Status, TrackedFrame};
use crate::math::planar;
use crate::motion::{Frame, Motion};
use crate::mover::{Ground, MoveMode, Moved};
use crate::settings::OnLeave;
use crate::world::Colliders;

/// Stores what holds the body after a move. `motion` has the floor from before the move, and the
/// position and the velocity from after it.
pub fn hand_over(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    &Moved { ground, mode, .. }: &Moved,
    carrier: Option<Frame>,
    delta: f32,
) {
    let (settings, ride) = (mover.settings, mover.world.ride());
    let was_on_floor = motion.floor.is_some();
    match ground {
        Some(ground) => take_floor(mover, motion, &ground, delta),
        None if mode == MoveMode::Held => {
            (motion.floor, motion.frames.platform, motion.inherited_velocity) =
                (None, None, Vec3::ZERO);
        }
        None if was_on_floor => {
            // Added after the move, since the ride has already carried the body through this tick.
            let velocity = platform_velocity_in_carrier(motion, ride, delta);
            motion.inherited_velocity =
                inherited(velocity, motion.gravity_up(), settings.platform_on_leave);
            motion.velocity += motion.inherited_velocity;
            motion.floor = None;
        }
        None if mode == MoveMode::Free && !settings.floats(motion.pull) => {
            motion.inherited_velocity = Vec3::ZERO;
        }
        None => {}
    }
    change_carrier(motion, carrier);
    motion.frames.placed = false;
}

/// Takes a `velocity` that a script has written. On a floor it is relative to the floor.
pub fn adopt_velocity(motion: &mut Motion, velocity: Vec3) {
    motion.velocity = velocity;
    if let Some(platform) = &mut motion.frames.platform
        && platform.status == Status::Boarded
    {
        platform.status = Status::Guessed;
    }
}

/// Puts the body on a floor outside a tick, with its velocity as it is.
pub fn stand_on(world: &mut impl FrameWorld, motion: &mut Motion, ground: &Ground) {
    let frame = frame_of(world, ground);
    if frame.map(|it| it.node) != motion.frames.platform.map(|it| it.frame.node) {
        motion.frames.platform =
            frame.map(|frame| TrackedFrame::new(frame, Vec3::ZERO, Status::Guessed));
    }
    (motion.floor, motion.inherited_velocity) = (Some(ground.floor), Vec3::ZERO);
}

fn frame_of(world: &mut impl FrameWorld, ground: &Ground) -> Option<Frame> {
    let collider = ground.collider.filter(|&collider| world.carries(collider))?;
    world.frame(collider)
}

fn take_floor(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    ground: &Ground,
    delta: f32,
) {
    let (ride, old) = (mover.world.ride(), motion.frames.platform);
    let has_landed = motion.floor.replace(ground.floor).is_none();
    let frame = match old {
        Some(old) if ground.collider == ride.platform_collider && !has_landed => Some(old.frame),
        _ => frame_of(mover.world.frames(), ground),
    };
    let is_same = frame.map(|it| it.node) == old.map(|it| it.frame.node);
    let mut floor_velocity_in_carrier = Vec3::ZERO;
    if has_landed {
        // Makes the velocity relative to the floor. A new platform has not been measured, so it is
        // taken to move as the old one or to stand still, whichever is nearer to the body's velocity.
        let of_old = platform_velocity_in_carrier(motion, ride, delta);
        if is_same || (is_nearer(motion.velocity, of_old) && frame.is_some()) {
            floor_velocity_in_carrier = of_old;
        }
        motion.velocity -= floor_velocity_in_carrier;
        motion.inherited_velocity = Vec3::ZERO;
    }
    motion.velocity = planar(motion.velocity, motion.gravity_up());
    if is_same {
        return;
    }
    let old_world_velocity = old.map_or(Vec3::ZERO, |old| old.world_velocity);
    motion.frames.platform = frame.map(|frame| match (motion.frames.placed, has_landed) {
        (true, _) => TrackedFrame::new(frame, Vec3::ZERO, Status::Placed),
        (false, true) => TrackedFrame::new(frame, floor_velocity_in_carrier, Status::Boarded),
        (false, false) => TrackedFrame {
            jitter: old.and_then(|old| old.jitter),
            ..TrackedFrame::new(frame, old_world_velocity, Status::Guessed)
        },
    });
    if ride.lag.is_some() || ride.shift != Vec3::ZERO {
        match_server_lag(mover, motion, ground);
    }
}

/// The server may lag the new floor by more than the old one, as it does a ship's deck by more than
/// a crate on it. Moves the body by the difference, to the spot of the floor that it was seen to touch.
fn match_server_lag(mover: &mut FrameMover<impl FrameWorld>, motion: &mut Motion, ground: &Ground) {
    let (Some(collider), Some(floor)) = (ground.collider, &mut motion.floor) else { return };
    let offset = mover.world.server_lag_offset(collider, floor.point);
    // An offset of under a radius along the normal has already been applied to the contact.
    let is_short = offset.dot(floor.normal).abs() < mover.shape.radius;
    let offset = if is_short { planar(offset, floor.normal) } else { offset };
    let plausible =
        0.5 * mover.shape.radius..2.0 * mover.world.ride().shift.length() + SUDDEN_SHIFT;
    if plausible.contains(&offset.length()) {
        floor.point += offset;
        motion.pose.origin += offset;
    }
}

/// The steady velocity of the body's platform, relative to its carrier.
pub fn platform_velocity_in_carrier(motion: &Motion, ride: &Ride, delta: f32) -> Vec3 {
    let Some(platform) = &motion.frames.platform else { return Vec3::ZERO };
    let carrier =
        motion.frames.carrier.map_or(ride.carrier_world_velocity, |it| it.steady_velocity());
    let is_part_of_carrier = ride.carrier_world_velocity != Vec3::ZERO
        && relative_velocity(
            platform.world_velocity,
            ride.carrier_world_velocity,
            motion.pose.origin,
            delta,
        ) == Vec3::ZERO;
    if is_part_of_carrier { Vec3::ZERO } else { platform.steady_velocity() - carrier }
}

/// Whether `velocity` is nearer to `frame_velocity` than to zero.
pub fn is_nearer(velocity: Vec3, frame_velocity: Vec3) -> bool {
    velocity.distance_squared(frame_velocity) < velocity.length_squared()
}

/// Returns `velocity - carrier`, or zero if that is only the rounding of positions near `at`.
pub fn relative_velocity(velocity: Vec3, carrier: Vec3, at: Vec3, delta: f32) -> Vec3 {
    /// Each of the two velocities comes from two poses, with a few roundings in each.
    const ROUNDING: f32 = 8.0 * f32::EPSILON;
    /// The carrier's origin may be this much further out than the body.
    const FRAME_SIZE: f32 = 50.0;
    let relative = velocity - carrier;
    let is_noise = relative.length() * delta < ROUNDING * (at.abs().max_element() + FRAME_SIZE);
    if is_noise && carrier != Vec3::ZERO { Vec3::ZERO } else { relative }
}

/// Returns the part of a floor's velocity that a body takes with it when it leaves.
fn inherited(velocity: Vec3, up: Vec3, on_leave: OnLeave) -> Vec3 {
    match on_leave {
        OnLeave::AddVelocity => velocity,
        OnLeave::AddUpwardVelocity => velocity - up * velocity.dot(up).min(0.0),
        OnLeave::DoNothing => Vec3::ZERO,
    }
}

/// Hands the body from one carrying zone to another, or to none.
pub fn change_carrier(motion: &mut Motion, to: Option<Frame>) {
    let frames = &mut motion.frames;
    if frames.carrier.map(|it| it.frame.node) == to.map(|it| it.node) {
        return;
    }
    let velocity = frames.carrier.map_or(Vec3::ZERO, |old| old.steady_velocity());
    let status = match (motion.floor, frames.placed) {
        (Some(_), _) => Status::Guessed,
        (None, true) => Status::Placed,
        (None, false) => Status::Boarded,
    };
    frames.carrier = to.map(|frame| TrackedFrame::new(frame, velocity, status));
    if motion.floor.is_some() {
        // Its guess was relative to the old carrier.
        if let Some(platform) = frames.platform.as_mut().filter(|it| it.status == Status::Boarded) {
            platform.status = Status::Guessed;
        }
    } else if to.is_some() {
        (frames.platform, motion.inherited_velocity) = (None, Vec3::ZERO);
    } else {
        motion.velocity += velocity;
        motion.inherited_velocity += velocity;
    }
}

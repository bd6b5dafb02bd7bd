//! Carries a body with its floor, or with the zone that holds it in the air, and hands velocity
//! over as it passes between floor, carrier and air.

use glam::{Quat, Vec3};

use super::ground::Ground;
use super::{MoveMode, Mover};
use crate::math::{Pose, planar, twist};
use crate::motion::{Floor, Frame, Motion, Support, UpSource};
use crate::settings::{OnLeave, Settings};
use crate::shape::CompoundShape;
use crate::up::turn_about_centre;
use crate::world::{Collider, Platform, World};

/// A platform has teleported if it goes further in one tick than twice its last speed explains,
/// by more than this many metres and also by more than `SUDDEN_SPEED` explains.
const SUDDEN_SHIFT: f32 = 0.5;
const SUDDEN_SPEED: f32 = 25.0;

/// How the body was carried at the start of this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ride {
    pub shift: Vec3,
    pub turn: Quat,
    /// The floor's collider, if that is known.
    pub collider: Option<Collider>,
    /// How far the floor is ahead of where queries see it.
    pub server_lag_offset: Vec3,
}

impl Ride {
    pub const NONE: Self = Self {
        shift: Vec3::ZERO,
        turn: Quat::IDENTITY,
        collider: None,
        server_lag_offset: Vec3::ZERO,
    };
}

/// Moves the body as its floor or carrier has moved since the last tick.
pub fn ride(
    motion: &mut Motion,
    settings: &Settings,
    shape: &CompoundShape,
    world: &mut impl World,
    delta: f32,
) -> Ride {
    match motion.support {
        Support::Floor(_) => ride_floor(motion, settings, shape, world, delta),
        Support::Air { carrier: Some(frame) } => ride_carrier(motion, frame, shape, world, delta),
        Support::Air { carrier: None } => Ride::NONE,
    }
}

fn turn_between(from: &Pose, to: &Pose) -> Quat {
    if from.rotation == to.rotation {
        Quat::IDENTITY
    } else {
        (to.rotation * from.rotation.conjugate()).normalize()
    }
}

fn ride_floor(
    motion: &mut Motion,
    settings: &Settings,
    shape: &CompoundShape,
    world: &mut impl World,
    delta: f32,
) -> Ride {
    let (up, start) = (motion.gravity_up(), motion.pose);
    let Support::Floor(floor) = &mut motion.support else { return Ride::NONE };
    let landing = std::mem::take(&mut floor.landing);
    let last_velocity = std::mem::take(&mut motion.platform_velocity);
    let Some((frame, platform)) =
        floor.frame.and_then(|frame| Some((frame, world.platform(frame.node)?)))
    else {
        floor.frame = None;
        return Ride::NONE;
    };
    let Platform { pose, collider, linear_velocity, angular_velocity } = platform;
    let collider = collider.or_else(|| find_restored_collider(floor, &frame, &pose, world));
    if platform.is_still_at(&frame) {
        return Ride { collider, ..Ride::NONE };
    }

    // A conveyor's surface moves as if its body did.
    let belt = Pose {
        origin: pose.origin + linear_velocity * delta,
        rotation: Quat::from_scaled_axis(angular_velocity * delta) * pose.rotation,
    };
    let centre = start.place(shape.centre);
    // A body that stays upright rolls on its foot as the floor tilts. Any other tilts with it.
    let foot = centre - up * (shape.extent(motion.pose.rotation, -up) - shape.radius);
    let anchor = if motion.up_source == UpSource::Kept { foot } else { centre };
    let mut shift = settings.unlocked(frame.pose.carry(&belt, anchor));
    let speed = if landing { motion.velocity } else { last_velocity }.length();
    let jump = frame.pose.carry(&pose, anchor).length() - 2.0 * speed * delta;
    if jump > SUDDEN_SHIFT.max(SUDDEN_SPEED * delta) {
        floor.frame = None;
        return Ride::NONE;
    }
    motion.platform_velocity = shift / delta;
    if landing {
        motion.velocity -= planar(motion.platform_velocity, up);
    }
    // The move's own query finds what a shorter ride runs into.
    if shift.length() > 0.5 * shape.radius
        && let Some(hit) = world.ray(centre, shift + shift.normalize() * shape.radius)
        && world.stands_apart(hit.collider, frame.node)
    {
        shift = shift.normalize() * (hit.point.distance(centre) - shape.radius).max(0.0);
    }

    let turn = turn_between(&frame.pose, &belt);
    floor.point = anchor + shift + turn * (floor.point - anchor);
    floor.normal = (turn * floor.normal).normalize();
    floor.frame = Some(Frame { pose, ..frame });
    let server_lag_offset = collider
        .filter(|_| pose != frame.pose)
        .map_or(Vec3::ZERO, |c| world.server_lag_offset(c, floor.point));
    motion.pose.origin += shift;
    if turn != Quat::IDENTITY {
        if motion.up_source == UpSource::Surface {
            motion.target_up = (turn * motion.target_up).normalize();
            turn_body(motion, shape, turn);
        } else {
            turn_body(motion, shape, twist(turn, up));
        }
    }
    Ride { shift, turn, collider, server_lag_offset }
}

/// Finds the collider of a floor that a snapshot refers to and no query has met. A move takes
/// shortcuts on a known floor, so a replay has to know it too.
#[cold]
fn find_restored_collider(
    floor: &Floor,
    then: &Frame,
    now: &Pose,
    world: &mut impl World,
) -> Option<Collider> {
    /// A mesh has only a front.
    const IN_FRONT: f32 = 0.01;
    let point = floor.point + floor.normal * IN_FRONT;
    let collider = world.collider_at(point + then.pose.carry(now, point))?;
    (world.frame(collider)?.node == then.node).then_some(collider)
}

fn turn_body(motion: &mut Motion, shape: &CompoundShape, turn: Quat) {
    let rotation = (turn * motion.pose.rotation).normalize();
    turn_about_centre(&mut motion.pose, shape.centre, rotation);
    motion.velocity = turn * motion.velocity;
}

fn ride_carrier(
    motion: &mut Motion,
    frame: Frame,
    shape: &CompoundShape,
    world: &mut impl World,
    delta: f32,
) -> Ride {
    let Some(Platform { pose, .. }) = world.platform(frame.node) else { return Ride::NONE };
    let (shift, turn) =
        (frame.pose.carry(&pose, motion.centre(shape)), turn_between(&frame.pose, &pose));
    motion.support = Support::Air { carrier: Some(Frame { pose, ..frame }) };
    if std::mem::take(&mut motion.boarding) {
        motion.velocity -= shift / delta;
        motion.platform_velocity = Vec3::ZERO;
    }
    motion.pose.origin += shift;
    if turn != Quat::IDENTITY {
        motion.target_up = (turn * motion.target_up).normalize();
        turn_body(motion, shape, turn);
    }
    Ride { shift, turn, ..Ride::NONE }
}

/// Hands a body in the air from one carrying zone to another, or to none, with no jolt.
pub fn change_carrier(motion: &mut Motion, ride: &Ride, to: Option<Frame>, delta: f32) {
    let Support::Air { carrier } = &mut motion.support else { return };
    if carrier.map(|frame| frame.node) != to.map(|frame| frame.node) {
        if carrier.is_some() {
            motion.platform_velocity = ride.shift / delta;
            motion.velocity += motion.platform_velocity;
        }
        *carrier = to;
        motion.boarding = to.is_some();
    }
}

/// Stores what supports the body after a move, and hands velocity over if that has changed.
/// `motion` has the support from before the move and the velocity from after it.
pub(super) fn update_support(
    mover: &mut Mover<impl World>,
    motion: &mut Motion,
    mode: MoveMode,
    ground: Option<Ground>,
) {
    let Mover { settings, ride, carrier, .. } = *mover;
    let (up, was_on_floor) = (motion.gravity_up(), motion.floor().is_some());
    if let Some(Ground { mut floor, collider }) = ground {
        floor.point += ride.server_lag_offset;
        if collider != ride.collider || floor.frame.is_none() {
            floor.frame = collider.and_then(|collider| mover.world.frame(collider));
        }
        floor.landing = !was_on_floor && carrier.is_none();
        if !was_on_floor {
            motion.platform_velocity = Vec3::ZERO;
        }
        motion.velocity = planar(motion.velocity, up);
        motion.support = Support::Floor(floor);
        motion.boarding = false;
    } else if mode == MoveMode::Held {
        motion.platform_velocity = Vec3::ZERO;
        motion.support = Support::Air { carrier: None };
    } else if was_on_floor {
        // Added after the move, since the ride has already carried the body through this tick.
        motion.platform_velocity = match carrier {
            Some(_) => Vec3::ZERO,
            None => inherited_velocity(motion.platform_velocity, up, settings.platform_on_leave),
        };
        motion.velocity += motion.platform_velocity;
        motion.support = Support::Air { carrier };
    }
    if mode == MoveMode::Free && !was_on_floor && !settings.floats(motion.pull) {
        motion.platform_velocity = Vec3::ZERO;
    }
}

/// Returns the part of a floor's velocity that a body takes with it when it leaves.
fn inherited_velocity(velocity: Vec3, up: Vec3, on_leave: OnLeave) -> Vec3 {
    match on_leave {
        OnLeave::AddVelocity => velocity,
        OnLeave::AddUpwardVelocity => velocity - up * velocity.dot(up).min(0.0),
        OnLeave::Nothing => Vec3::ZERO,
    }
}

/// Returns the velocity that `motion.velocity` is relative to.
pub(super) fn floor_velocity(motion: &Motion) -> Vec3 {
    motion.floor().map_or(Vec3::ZERO, |_| motion.platform_velocity)
}

/// Takes a `velocity` that a script has written. On a floor it is relative to the floor.
pub fn adopt_velocity(motion: &mut Motion, velocity: Vec3) {
    motion.velocity = velocity;
    if let Support::Floor(floor) = &mut motion.support {
        floor.landing = false;
    }
}

/// Returns whether riding the floor would return `last` again, and change nothing.
pub fn is_floor_still(motion: &Motion, last: &Ride, world: &mut impl World) -> bool {
    let Some(floor) = motion.floor() else { return false };
    floor.frame.is_some_and(|frame| {
        world
            .platform(frame.node)
            .is_some_and(|now| now.is_still_at(&frame) && now.collider == last.collider)
    })
}

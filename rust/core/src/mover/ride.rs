//! Carries a body with its floor, or with the zone that holds it in the air.

use glam::{Quat, Vec3};

use crate::math::{Pose, planar, twist};
use crate::motion::{Floor, Frame, Motion, Support, UpSource};
use crate::settings::Settings;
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
    let collider = collider.or_else(|| meet_again(floor, &frame, &pose, world));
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

/// Finds the collider of a floor that a snapshot has named and no query has met. A move takes
/// shortcuts on a known floor, so a replay has to know it too.
#[cold]
fn meet_again(floor: &Floor, then: &Frame, now: &Pose, world: &mut impl World) -> Option<Collider> {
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

//! Riding. Inside a moving frame, everything behaves as it would if the frame stood still.
//!
//! A frame is the platform underfoot, or the carrier, a zone that holds the body: see `crate::frames`.
//! Before a move, `Mover::ride` sorts the frames' teleports from their motion (`teleports`), and then takes
//! the body along with them (`carry`). The move itself is relative to the frame, and sees the world
//! through a `FrameView`. After it, `hand_over` passes the body from one frame to the next.

mod carry;
mod handover;
mod teleports;
mod view;

use glam::{Quat, Vec3};

pub(super) use self::handover::{hand_over, stand_on};
pub use self::view::FrameView;
use super::Mover;
use crate::frames::{Status, TrackedFrame};
use crate::math::Displacement;
use crate::motion::{Frame, Motion, UpSource};
use crate::world::{Collider, Platform, World};

/// How the body was carried at the start of this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ride {
    pub shift: Vec3,
    pub turn: Quat,
    /// The platform's collider, if that is known.
    pub collider: Option<Collider>,
    /// How far the body's frame is ahead of where queries see it.
    pub lag: Option<Displacement>,
    /// If the body was also moved at once, as by a shift of the origin, how it was turned in that.
    pub teleport_turn: Option<Quat>,
    /// The last tick's speed, relative to the frame if up turns with that frame. It bounds how much
    /// of a change of up is due to travel.
    pub own_speed: f32,
    /// The zone that holds the body now, for the caller to fill in. It carries from the next tick on.
    pub next_carrier: Option<Frame>,
    /// That of the carrier, or else of a parent node that moves the body.
    carrier_velocity: Vec3,
    /// A script's move of the body, which this tick takes back and then makes again.
    deferred_shift: Vec3,
}

impl Ride {
    pub const NONE: Self = Self {
        shift: Vec3::ZERO,
        turn: Quat::IDENTITY,
        collider: None,
        lag: None,
        teleport_turn: None,
        own_speed: 0.0,
        next_carrier: None,
        carrier_velocity: Vec3::ZERO,
        deferred_shift: Vec3::ZERO,
    };

    pub fn has_moved_body(&self) -> bool {
        self.shift != Vec3::ZERO || self.turn != Quat::IDENTITY || self.teleport_turn.is_some()
    }

    /// The velocity that the move is relative to.
    pub(super) fn frame_velocity(&self, motion: &Motion) -> Vec3 {
        let platform = motion.floor.and(motion.frames.platform);
        platform.map_or(self.carrier_velocity + motion.frames.drift, |platform| platform.velocity)
    }
}

/// The body's frames as they are now. Each is there if, and only if, its `TrackedFrame` is.
struct Current {
    platform: Option<Platform>,
    carrier: Option<Platform>,
}

impl Current {
    /// Lets go of a frame whose node has gone.
    fn find(motion: &mut Motion, world: &mut impl World) -> Self {
        let mut find = |it: &Option<TrackedFrame>| world.platform(it.as_ref()?.frame.node);
        let now =
            Self { platform: find(&motion.frames.platform), carrier: find(&motion.frames.carrier) };
        if now.platform.is_none() {
            motion.frames.platform = None;
        }
        if now.carrier.is_none() {
            handover::change_carrier(motion, None);
        }
        now
    }

    fn drop_platform(&mut self, motion: &mut Motion) {
        (self.platform, motion.frames.platform) = (None, None);
    }

    /// Whether riding would change nothing.
    fn is_still(&self, motion: &Motion) -> bool {
        let is_still = |then: &Option<TrackedFrame>, now: &Option<Platform>| match (then, now) {
            (Some(then), Some(now)) => then.is_settled() && now.is_still_at(&then.frame),
            _ => true,
        };
        let frames = &motion.frames;
        is_still(&frames.platform, &self.platform)
            && is_still(&frames.carrier, &self.carrier)
            && !frames.placed
            && frames.script_shift == Vec3::ZERO
    }
}

impl<W: World> Mover<'_, W> {
    /// Moves the body as its frames have moved since the last tick. `parent` is a move of the body's
    /// parent node that `motion` has not been given, since its frames may account for it.
    pub fn ride(&mut self, motion: &mut Motion, parent: Option<Displacement>, delta: f32) -> Ride {
        let mut ride = Ride { own_speed: own_speed(motion), ..Ride::NONE };
        motion.frames.drift = Vec3::ZERO;
        let mut now = Current::find(motion, self.world);
        if let Some(platform) = &mut now.platform
            && platform.collider.is_none()
        {
            platform.collider = find_restored_collider(motion, platform, self.world);
        }
        if parent.is_some() || !now.is_still(motion) {
            let parent = teleports::resolve(self, motion, &mut now, parent, delta, &mut ride);
            carry::apply(self, motion, &mut now, parent, delta, &mut ride);
        }
        ride.collider = now.platform.and_then(|platform| platform.collider);
        ride
    }
}

/// Leaves out the velocity of a frame that the ride turns up with: a carrier, or a walked surface.
fn own_speed(motion: &Motion) -> f32 {
    let frames = &motion.frames;
    let turns_up = frames.carrier.is_some() || motion.up_source == UpSource::Surface;
    let platform =
        frames.platform.filter(|it| motion.floor.is_some() && it.status != Status::Boarded);
    let frame = platform.or(frames.carrier).filter(|_| turns_up);
    (motion.real_velocity - frame.map_or(Vec3::ZERO, |frame| frame.velocity)).length()
}

/// Finds the collider of a floor that a snapshot refers to and no query has met. A move takes
/// shortcuts on a known floor, so a replay has to know it too.
#[cold]
fn find_restored_collider(
    motion: &Motion,
    now: &Platform,
    world: &mut impl World,
) -> Option<Collider> {
    /// A mesh has only a front.
    const IN_FRONT: f32 = 0.01;
    let (floor, then) = motion.floor.zip(motion.floor_frame())?;
    let point = floor.point + floor.normal * IN_FRONT;
    let collider = world.collider_at(point + then.pose.carry(&now.pose, point))?;
    (world.frame(collider)?.node == then.node).then_some(collider)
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

/// The fast path for `Mover::ride`, with no parent's move. Returns `None` unless the body's frames
/// are known to stand still, so that riding changes nothing and makes no query.
#[inline]
pub fn ride_in_place(motion: &Motion, world: &mut impl World) -> Option<Ride> {
    let frames = &motion.frames;
    (!frames.placed && frames.script_shift == Vec3::ZERO).then_some(())?;
    let mut find_still = |then: &TrackedFrame| {
        then.is_settled().then_some(())?;
        world.platform(then.frame.node).filter(|now| now.is_still_at(&then.frame))
    };
    let collider = match &frames.platform {
        Some(platform) => Some(find_still(platform)?.collider?),
        None => None,
    };
    if let Some(carrier) = &frames.carrier {
        find_still(carrier)?;
    }
    Some(Ride { own_speed: own_speed(motion), collider, ..Ride::NONE })
}

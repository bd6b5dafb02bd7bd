//! The first step of a tick in moving frames: the body goes as far as they have gone.

use glam::{Quat, Vec3};

use super::{
    FrameMover, FrameState, FrameWorld, Frames, Sightings, Status, TrackedFrame, follow, hand_over,
    teleports,
};
use crate::math::Displacement;
use crate::motion::{Motion, UpSource};
use crate::world::Collider;

/// How the body was carried at the start of this tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ride {
    pub shift: Vec3,
    /// It is `shift`, unless the frame has teleported, as in a loaded game. Then it is how far that
    /// frame is taken to have gone, at its last velocity.
    pub travel: Vec3,
    pub turn: Quat,
    /// The platform's collider, if that is known.
    pub platform_collider: Option<Collider>,
    /// How far the body's frame is ahead of where queries see it.
    pub lag: Option<Displacement>,
    /// If the body was also moved at once, as by a shift of the origin, how it was turned in that.
    pub teleport_turn: Option<Quat>,
    /// The last tick's speed, relative to the frame if up turns with that frame. It bounds how much
    /// of a change of up is due to travel.
    pub own_speed: f32,
    /// That of the carrier, or else of a parent node that moves the body.
    pub(super) carrier_world_velocity: Vec3,
    /// A script's move of the body, which this tick takes back and then makes again.
    pub(super) deferred_shift: Vec3,
}

impl Ride {
    pub const NONE: Self = Self {
        shift: Vec3::ZERO,
        travel: Vec3::ZERO,
        turn: Quat::IDENTITY,
        platform_collider: None,
        lag: None,
        teleport_turn: None,
        own_speed: 0.0,
        carrier_world_velocity: Vec3::ZERO,
        deferred_shift: Vec3::ZERO,
    };

    /// All that this ride, and scripts before it, have done to the body since its last tick.
    /// `before` and `after` are the body's motion on either side of the ride.
    pub fn displacement(&self, before: &Motion, after: &Motion) -> Displacement {
        let pivot = before.pose.origin - before.frames.script_shift;
        let turn = self.teleport_turn.map_or(self.turn, |first| self.turn * first);
        Displacement { pivot, shift: after.pose.origin - pivot, turn }
    }

    pub fn has_moved_body(&self) -> bool {
        self.shift != Vec3::ZERO || self.turn != Quat::IDENTITY || self.teleport_turn.is_some()
    }
}

/// Moves the body as its frames have moved since the last tick. `parent` is a move of the body's
/// parent node that `motion` has not been given, since its frames may account for it.
pub fn ride(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    parent: Option<Displacement>,
    delta: f32,
) -> Ride {
    let mut ride = Ride { own_speed: own_speed(motion), ..Ride::NONE };
    motion.frames.platform_drift = Vec3::ZERO;
    let mut now = FramesNow::of(&motion.frames, mover.world.frames());
    // A frame whose node has gone lets go of the body.
    if now.platform.is_none() {
        motion.frames.platform = None;
    }
    if now.carrier.is_none() {
        hand_over::change_carrier(motion, None);
    }
    if let Some(platform) = &mut now.platform
        && platform.collider.is_none()
    {
        platform.collider = find_restored_collider(motion, platform, mover.world.frames());
    }
    if parent.is_some() || !now.are_still(&motion.frames) {
        let parent = teleports::resolve(mover, motion, &mut now, parent, delta, &mut ride);
        follow::follow_frames(mover, motion, &mut now, parent, delta, &mut ride);
    }
    let frames = &mut motion.frames;
    if !frames.sightings.as_slice().is_empty()
        && frames.platform_then_carrier().all(TrackedFrame::is_settled)
    {
        frames.sightings = Sightings::default();
    }
    ride.platform_collider = now.platform.and_then(|platform| platform.collider);
    ride
}

/// Returns what `ride` would, if that is known to change nothing. A body at rest asks this.
pub fn ride_in_place(motion: &Motion, world: &mut impl FrameWorld) -> Option<Ride> {
    let now = FramesNow::of(&motion.frames, world);
    let platform_collider = now.platform.and_then(|platform| platform.collider);
    let is_known = platform_collider.is_some() == motion.frames.platform.is_some();
    (is_known && now.are_still(&motion.frames)).then(|| Ride {
        own_speed: own_speed(motion),
        platform_collider,
        ..Ride::NONE
    })
}

/// The body's frames as they are now, where `Motion::frames` has them as they were a tick ago.
pub(super) struct FramesNow {
    pub platform: Option<FrameState>,
    pub carrier: Option<FrameState>,
}

impl FramesNow {
    fn of(frames: &Frames, world: &mut impl FrameWorld) -> Self {
        let mut find = |it: &Option<TrackedFrame>| world.frame_state(it.as_ref()?.frame.node);
        Self { platform: find(&frames.platform), carrier: find(&frames.carrier) }
    }

    pub fn drop_platform(&mut self, motion: &mut Motion) {
        (self.platform, motion.frames.platform) = (None, None);
    }

    /// Whether riding would change nothing.
    fn are_still(&self, frames: &Frames) -> bool {
        let is_still = |then: &Option<TrackedFrame>, now: &Option<FrameState>| {
            then.is_none_or(|then| {
                then.is_settled() && now.is_some_and(|now| now.is_still_at(&then.frame))
            })
        };
        is_still(&frames.platform, &self.platform)
            && is_still(&frames.carrier, &self.carrier)
            && !frames.placed
            && frames.script_shift == Vec3::ZERO
    }
}

/// Leaves out the velocity of a frame that the ride turns up with: a carrier, or a walked surface.
fn own_speed(motion: &Motion) -> f32 {
    let frames = &motion.frames;
    let turns_up = frames.carrier.is_some() || motion.up_source == UpSource::Surface;
    let platform =
        frames.platform.filter(|it| motion.floor.is_some() && it.status != Status::Boarded);
    let frame = platform.or(frames.carrier).filter(|_| turns_up);
    (motion.world_velocity - frame.map_or(Vec3::ZERO, |frame| frame.world_velocity)).length()
}

/// Finds the collider of a floor that a snapshot refers to and no query has met. A move takes
/// shortcuts on a known floor, so a replay has to know it too.
#[cold]
fn find_restored_collider(
    motion: &Motion,
    now: &FrameState,
    world: &mut impl FrameWorld,
) -> Option<Collider> {
    let (floor, then) = motion.floor.zip(motion.floor_frame())?;
    let point = floor.just_above();
    let collider = world.collider_at(point + then.pose.shift_to(&now.pose, point))?;
    (world.frame(collider)?.node == then.node).then_some(collider)
}

//! What a body remembers of its frames from one tick to the next: where each was, and how fast.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::Sightings;
use crate::math::ease;
use crate::motion::Frame;

/// A change of velocity in one tick is abrupt if it is over this share of the speed, and over
/// `MIN_JITTER`.
const ABRUPT_SHARE: f32 = 0.1;
/// Less unevenness than this, in m/s, is not worth remembering.
const MIN_JITTER: f32 = 0.05;
/// The time constant of the mean velocity, in seconds: long enough to span the beat of 50 ticks
/// against 60 frames several times.
const MEAN_TIME: f32 = 0.25;
/// That of `Jitter::variation`. It is shorter, so that a real stop is soon believed.
const VARIATION_TIME: f32 = 0.12;
/// Changes that all go one way sum to about as much as they leave the velocity off its mean. Changes
/// that sum to this many times as much have been cancelling each other.
const JITTER_RATIO: f32 = 2.2;
/// Bounds `Jitter::variation`, as a multiple of the speed.
const MAX_VARIATION: f32 = 4.0;
/// A frame that has stalled may make up for this many seconds of its mean velocity in one tick. Godot
/// runs up to 8 ticks in a slow frame, and the mean fades meanwhile, to 40% at 30 ticks a second.
const MAX_CATCH_UP: f32 = 1.0;
/// It is then over this many times as fast as its mean, which one that merely starts again is not.
const CATCH_UP_RATIO: f32 = 2.0;
/// A frame that catches up goes on its way, to within 60°.
const CATCH_UP_COS: f32 = 0.5;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Frames {
    pub platform: Option<TrackedFrame>,
    pub carrier: Option<TrackedFrame>,
    /// The body has been spawned or teleported, and is at rest in whatever frame it finds itself in.
    pub placed: bool,
    /// How far scripts have moved the body since its last tick. If its frames have moved as far,
    /// that was a shift of the world's origin.
    pub script_shift: Vec3,
    /// The last tick put `script_shift` off, for a frame whose own moves show a tick late.
    pub shift_deferred: bool,
    /// In the air, the part of `Motion::velocity` that the ride has already moved the body by. It is
    /// zero between ticks, so no snapshot holds it.
    pub platform_drift: Vec3,
    /// What the body has seen ahead of it while a frame moves it quickly.
    pub sightings: Sightings,
}

impl Frames {
    /// The carrier that a body finds beyond a portal. The body keeps its velocity relative to it. If it
    /// is the same one, its spin makes it faster by `gain` at the exit.
    pub fn carrier_after_portal(&self, frame: Frame, gain: Vec3) -> TrackedFrame {
        let same = self.carrier.filter(|old| old.frame.node == frame.node);
        let velocity = same.map_or(Vec3::ZERO, |old| old.world_velocity + gain);
        TrackedFrame::new(frame, velocity, Status::Guessed)
    }

    /// The platform's velocity through the world, also in the tick in which the body boards it.
    pub fn platform_world_velocity(&self) -> Vec3 {
        let Some(platform) = &self.platform else { return Vec3::ZERO };
        let carrier = self.carrier.filter(|_| platform.status == Status::Boarded);
        platform.world_velocity + carrier.map_or(Vec3::ZERO, |it| it.world_velocity)
    }

    pub fn platform_then_carrier(&self) -> impl Iterator<Item = &TrackedFrame> {
        self.platform.iter().chain(&self.carrier)
    }

    pub fn platform_then_carrier_mut(&mut self) -> impl Iterator<Item = &mut TrackedFrame> {
        self.platform.iter_mut().chain(&mut self.carrier)
    }
}

/// A frame as it was at the last tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrackedFrame {
    pub frame: Frame,
    /// How fast it moved through the world, at the body's position. For a platform that is
    /// `Boarded`, this is a guess relative to the carrier, until the next ride measures it.
    pub world_velocity: Vec3,
    pub status: Status,
    pub jitter: Option<Jitter>,
}

/// A velocity takes two poses to measure, so that of a frame which the body has just met is a guess.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    #[default]
    Measured,
    /// The body will keep its velocity relative to the frame, whatever that turns out to be.
    Guessed,
    /// The body flew in, and will keep its momentum: its velocity is relative to the guess. A
    /// platform's guess is in turn relative to the carrier.
    Boarded,
    /// The body was put there, and is at rest in the frame unless it was given the frame's velocity.
    Placed,
    /// The body came out of a portal, which is this frame. Its velocity is relative to the portal.
    Emerged,
}

/// The unevenness of a frame that is moved once a drawn frame, and so twice in some ticks and not
/// at all in others.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Jitter {
    /// The last velocity, less the recent mean.
    pub deviation: Vec3,
    /// The sum of the recent abrupt changes, in m/s.
    pub variation: f32,
}

impl TrackedFrame {
    pub fn new(frame: Frame, velocity: Vec3, status: Status) -> Self {
        Self { frame, world_velocity: velocity, status, jitter: None }
    }

    /// Whether it is known to be at rest, so that another tick at rest changes nothing.
    pub fn is_settled(&self) -> bool {
        self.status == Status::Measured
            && self.world_velocity == Vec3::ZERO
            && self.jitter.is_none()
    }

    /// The velocity that a body takes with it when it leaves: the last, or the mean if it jitters.
    pub fn steady_velocity(&self) -> Vec3 {
        match self.jitter {
            Some(it) if it.variation > JITTER_RATIO * it.deviation.length() => {
                self.world_velocity - it.deviation
            }
            _ => self.world_velocity,
        }
    }

    /// Whether `velocity` makes up for ticks in which the frame stood still. A tween runs once a drawn
    /// frame, so after a slow frame it makes the moves of several ticks at once.
    pub fn is_catching_up(&self, velocity: Vec3, delta: f32) -> bool {
        let Some(jitter) = self.jitter.filter(|_| self.world_velocity == Vec3::ZERO) else {
            return false;
        };
        let (mean, speed) = (-jitter.deviation, velocity.length());
        velocity.dot(mean) > CATCH_UP_COS * speed * mean.length()
            && speed * delta < MAX_CATCH_UP * mean.length()
            && speed > CATCH_UP_RATIO * mean.length()
    }

    /// Adds one tick to the history.
    pub fn measure(&mut self, velocity: Vec3, delta: f32) {
        let (change, speed) =
            (velocity - self.world_velocity, velocity.length().max(self.world_velocity.length()));
        let is_abrupt = self.status == Status::Measured
            && change.length() > MIN_JITTER.max(ABRUPT_SHARE * speed);
        let is_catching_up = self.is_catching_up(velocity, delta);
        (self.world_velocity, self.status) = (velocity, Status::Measured);
        if is_abrupt || self.jitter.is_some() {
            let last = self.jitter.unwrap_or_default();
            let deviation = (last.deviation + change) * (1.0 - ease(delta, MEAN_TIME));
            let added = match (is_catching_up, is_abrupt) {
                // The next tick is sure to take this change back, and a jump must not inherit it.
                (true, _) => JITTER_RATIO * change.length(),
                (false, true) => change.length(),
                (false, false) => 0.0,
            };
            let variation = (last.variation * (1.0 - ease(delta, VARIATION_TIME)) + added)
                .min(MAX_VARIATION * speed.max((velocity - deviation).length()));
            self.jitter = (variation > MIN_JITTER).then_some(Jitter { deviation, variation });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::Pose;
    use crate::motion::NodeId;

    /// The steady speed on each tick of a frame that is at `position(seconds)`.
    fn steady_speeds(rate: u16, ticks: u16, position: impl Fn(f32) -> f32) -> Vec<f32> {
        let frame = Frame { node: NodeId(0), pose: Pose::default() };
        let mut reference = TrackedFrame::new(frame, Vec3::ZERO, Status::Measured);
        let at = |tick: u16| position(f32::from(tick) / f32::from(rate));
        let speeds = (1..=ticks).map(|tick| {
            let speed = (at(tick) - at(tick - 1)) * f32::from(rate);
            reference.measure(Vec3::X * speed, 1.0 / f32::from(rate));
            reference.steady_velocity().x
        });
        speeds.collect()
    }

    #[test]
    fn a_frame_moved_once_a_drawn_frame_has_its_mean_velocity() {
        for (rate, fps) in
            [(50, 60.0), (120, 60.0), (60, 30.0), (60, 45.0), (60, 75.0), (60, 144.0)]
        {
            let speeds =
                steady_speeds(rate, 3 * rate, |time| 4.0 * (time * fps + 0.01).floor() / fps);
            let worst =
                speeds[rate.into()..].iter().fold(0f32, |worst, it| worst.max((it - 4.0).abs()));
            assert!(worst < 0.3, "{rate} ticks and {fps} frames a second: {worst} m/s off");
        }
    }

    #[test]
    fn a_start_a_reversal_and_a_stop_are_believed_at_once() {
        let speeds = steady_speeds(64, 192, |time| 4.0 * (1.0 - (time - 1.0).abs()).max(0.0));
        let wanted = [4.0, -4.0, 0.0].into_iter().flat_map(|speed| [speed; 64]);
        assert_eq!(speeds, wanted.collect::<Vec<_>>());
    }
}

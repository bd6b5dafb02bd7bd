//! The way that a body took between two updates, and the way that it is guessed to take after the last.
//!
//! A piece of path is a parabola through both places. It is bent by the change of velocity between them,
//! which gives the arc of a jump and the curve of a planet. The velocities themselves are level on a
//! floor, so a curve that followed them would wobble on a slope.

use glam::Vec3;

use super::update::Place;
use crate::math::{Pose, planar};

/// In seconds. With no news for longer than this, the body stops.
const MAX_GUESS: f32 = 0.25;
/// In metres. A move of less than this across up is rounding, and has no direction.
const ON_THE_SPOT: f32 = 1e-3;

/// Both ends are in one frame.
#[derive(Clone, Copy)]
pub struct Piece {
    from: Place,
    to: Place,
    start: f64,
    length: f32,
    bend: Vec3,
}

impl Piece {
    /// `is_smooth` is false if the body has landed or taken off on the way. Its velocity along up has
    /// then changed all at once, and a curve would dip into the floor.
    pub fn new(from: Place, to: Place, [start, end]: [f64; 2], is_smooth: bool) -> Self {
        let (length, chord) = ((end - start) as f32, to.pose.origin - from.pose.origin);
        let bend = (from.velocity - to.velocity) * (0.5 * length);
        let bend = if is_smooth { bend } else { planar(bend, to.pose.up()) };
        // A body that has run into a wall must not be shown going past the place where it stopped.
        let (way, most) = planar(chord, to.pose.up()).normalize_and_length();
        let bend = if most > ON_THE_SPOT {
            bend - way * (bend.dot(way) - bend.dot(way).clamp(-most, most))
        } else {
            bend.project_onto_normalized(to.pose.up())
        };
        Self { from, to, start, length, bend }
    }

    /// A straight way through `place` at `time`, by its velocity.
    pub fn through(place: Place, time: f64) -> Self {
        let mut from = place;
        from.pose.origin -= place.velocity * MAX_GUESS;
        Self {
            from,
            to: place,
            start: time - f64::from(MAX_GUESS),
            length: MAX_GUESS,
            bend: Vec3::ZERO,
        }
    }

    pub fn at(&self, time: f64) -> Place {
        let Self { from, to, start, length, bend } = *self;
        let most = if to.velocity == Vec3::ZERO { length } else { length + MAX_GUESS };
        let elapsed = (time - start) as f32;
        let share = elapsed.clamp(0.0, most) / length;
        let within = share.min(1.0);
        // Past the end it goes straight on, since the last change of velocity may not have lasted.
        let origin = from.pose.origin.lerp(to.pose.origin, share)
            + bend * (within * (1.0 - within) - (share - within));
        let rotation = from.pose.rotation.slerp(to.pose.rotation, within).normalize();
        let velocity =
            if elapsed > most { Vec3::ZERO } else { from.velocity.lerp(to.velocity, within) };
        Place { frame: to.frame, pose: Pose { origin, rotation }, velocity }
    }
}

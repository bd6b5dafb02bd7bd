//! The one rule that tells a frame's teleport from its motion, for characters and for cargo.
//!
//! A frame may double its speed from one tick to the next, and gain a good deal more. Anything beyond
//! that is a teleport. A small turn needs no explaining, so a turntable can start at once, however
//! far out the body stands.

use glam::Quat;

/// A frame has teleported if it goes further in one tick than twice its last speed explains, by more
/// than this many metres and also by more than `SUDDEN_SPEED` explains.
pub const SUDDEN_SHIFT: f32 = 0.5;
/// In m/s.
const SUDDEN_SPEED: f32 = 25.0;
/// The sine of half the greatest turn in one tick that needs no explaining: 14°, or 15 rad/s.
const SUDDEN_TURN_SIN: f32 = 0.125;

/// How one point of a frame has moved in a tick.
pub struct FrameMove {
    pub distance: f32,
    /// The part of `distance` that is due to `turn`.
    pub swing: f32,
    pub turn: Quat,
}

impl FrameMove {
    /// `last_speed` is that of the same point in the tick before.
    pub fn is_teleport(&self, last_speed: f32, delta: f32) -> bool {
        let excused = if is_sudden_turn(self.turn) { 0.0 } else { self.swing };
        self.distance - excused - 2.0 * last_speed * delta > SUDDEN_SHIFT.max(SUDDEN_SPEED * delta)
    }
}

pub fn is_sudden_turn(turn: Quat) -> bool {
    turn.xyz().length() >= SUDDEN_TURN_SIN
}

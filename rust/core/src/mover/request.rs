//! What the mover is asked to do with a body's velocity, and the outcome.

use glam::Vec3;

use crate::motion::Motion;

/// How the body treats the ground during one move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MoveMode {
    /// Keeps to floors, takes steps and lands. Upward velocity leaves the floor, and
    /// `frames::hand_over` adds the platform's velocity after the move.
    #[default]
    Walk,
    /// A jump or a blow: leaves the floor whichever way the velocity points, and cannot land in
    /// this move.
    Launch,
    /// Slides along everything and has no floor: floating, swimming, climbing.
    Free,
    /// Goes where it is put and touches nothing, as in a seat.
    Held,
}

/// One move, by `Motion::velocity`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MoveRequest {
    pub mode: MoveMode,
    /// Acceleration along down while off the floor, in m/s². The mover integrates it exactly.
    pub gravity: f32,
    pub max_fall_speed: f32,
    /// Whether the body slips on a floor steeper than the slide angle.
    pub slips: bool,
    /// The share of its usual hold that the floor has on what forces give the body.
    pub grip: f32,
    /// The velocity of the water that the body swims in.
    pub current: Option<Vec3>,
    pub stops_at_ledges: bool,
    /// Whether rigid bodies that hit the body share their momentum with it.
    pub takes_blows: bool,
}

impl MoveRequest {
    /// Whether the body is on a floor, and is not asked to leave it.
    pub fn keeps_floor(&self, motion: &Motion) -> bool {
        motion.floor.is_some() && self.mode == MoveMode::Walk
    }
}

impl Default for MoveRequest {
    /// By the velocity alone, as `move_and_slide` goes.
    fn default() -> Self {
        Self {
            mode: MoveMode::Walk,
            gravity: 0.0,
            max_fall_speed: f32::INFINITY,
            slips: true,
            grip: 1.0,
            current: None,
            stops_at_ledges: false,
            takes_blows: false,
        }
    }
}

/// What happened during one move.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MoveOutcome {
    /// The impact speed and the fall height, if it landed.
    pub landed: Option<(f32, f32)>,
    /// The whole height of a step, in the move in which it first holds the body up. Negative is down.
    pub stepped: Option<f32>,
    /// The speed that walls, ceilings and the landing took away, or that a rigid body gave, in m/s.
    pub speed_lost: f32,
}

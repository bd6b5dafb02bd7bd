//! Shares out how far the view may turn by itself in one frame.

use super::spring::Spring;

/// In radians a second: just under 270°, which turns the world over in two thirds of a second.
pub const MAX_TURN_RATE: f32 = 265f32.to_radians();
/// The most of that which a change of up may take, so that the camera can duck meanwhile.
pub const MAX_TILT_RATE: f32 = 220f32.to_radians();

/// The angle that is left. The player's own turns are not counted.
#[derive(Debug)]
pub struct TurnBudget(f32);

impl TurnBudget {
    pub fn new(delta: f32) -> Self {
        Self(MAX_TURN_RATE * delta)
    }

    pub fn left(&self) -> f32 {
        self.0
    }

    /// Has `spring` close an angle as far as the budget allows, and returns what is left of the angle.
    pub fn close(&mut self, spring: &mut Spring, angle: f32, delta: f32, smoothing: f32) -> f32 {
        let left = spring.close(angle, delta, smoothing, self.0);
        self.spend(angle - left);
        left
    }

    pub fn spend(&mut self, angle: f32) {
        self.0 = (self.0 - angle.abs()).max(0.0);
    }
}

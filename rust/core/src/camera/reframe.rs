//! Turns the picture toward the character, when giving way to the level would leave it off the screen.

use glam::{Quat, Vec2, Vec3};

use super::orbit::Orbit;
use super::spring::Spring;
use super::turn_budget::TurnBudget;

/// The head is kept within this share of the angles from the middle of the screen to its edges.
const ON_SCREEN: f32 = 0.65;
/// In radians. A swing of more than 30° would be worse than losing the character for a moment.
const MAX_TURN: f32 = 0.52;
/// In seconds.
const SMOOTHING: f32 = 0.08;
/// Between these distances from the head, in the body's heights, its direction comes to matter. Nearer
/// than that, the least push would swing the picture about.
const NEAR: [f32; 2] = [0.12, 0.3];

#[derive(Clone, Copy, Debug, Default)]
pub struct Reframe {
    /// To the left and up, in the view's own axes.
    angles: Vec2,
    springs: [Spring; 2],
}

impl Reframe {
    /// Returns the yaw and the pitch to add. `eye` and `wished` go from the head to where the
    /// camera is, and to where it would be, in the view's axes and in the body's heights.
    pub fn turn(
        &mut self,
        [eye, wished]: [Vec3; 2],
        half_fov: Vec2,
        delta: f32,
        budget: &mut TurnBudget,
    ) -> Vec2 {
        let weight =
            ((eye.length().min(wished.length()) - NEAR[0]) / (NEAR[1] - NEAR[0])).clamp(0.0, 1.0);
        // A shoulder offset may put the head further out on purpose.
        let (off, limit) = (bearing(eye), (half_fov * ON_SCREEN).max(bearing(wished).abs()));
        let goal = (off - off.clamp(-limit, limit)).clamp_length_max(MAX_TURN) * weight;
        for (axis, spring) in self.springs.iter_mut().enumerate().rev() {
            let gap = self.angles[axis] - goal[axis];
            self.angles[axis] = goal[axis] + budget.close(spring, gap, delta, SMOOTHING);
        }
        self.angles
    }
}

/// The yaw and the pitch that look back along `line`.
fn bearing(line: Vec3) -> Vec2 {
    Orbit::toward(-line, Quat::IDENTITY).since(Orbit::default())
}

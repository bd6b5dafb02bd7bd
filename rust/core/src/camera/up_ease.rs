//! Turns the view to a new up in its own time, so that the body's flip is seen.
//!
//! A change of up has a steady part, which the curve of the ground or the turn of a ship explains,
//! and a sudden part. The view takes the steady part at once, and lags only by the sudden one.

use glam::{Quat, Vec3};

use super::odometer::Progress;
use super::orbit::Orbit;
use super::spring::Spring;
use super::trail::{TargetSample, TrailPoint, UpMode};
use super::turn_budget::{MAX_TILT_RATE, TurnBudget};
use crate::math::turn_angle;

/// In radians. A body that is within 10° of its target is following the ground, and at twice that it is not.
const BUMP: f32 = 0.175;

/// The share of the change of up between two samples that is steady. The body has gone by `travel`
/// in `delta` seconds, through a frame that has turned by `frame_turn`.
pub fn steady_share(
    from: &TargetSample,
    to: &TargetSample,
    frame_turn: Quat,
    travel: Vec3,
    delta: f32,
) -> f32 {
    if (from.up_mode == UpMode::World) != (to.up_mode == UpMode::World) {
        return 0.0;
    }
    if to.up_mode != UpMode::Eased {
        return 1.0;
    }
    // Ground whose radius is under the body's height is a corner. The tighter that is, the less of
    // the turn is steady.
    let most = (travel.length() / to.size).min(MAX_TILT_RATE * delta);
    let curve = to.target_up - frame_turn * from.target_up;
    let curve = curve.clamp_length_max((2.0 * most - curve.length()).max(0.0));
    let (whole, by_frame) = (to.up - from.up, frame_turn * from.up - from.up);
    // On rough ground the target jumps a little at each bump, and the body has smoothed that already.
    let is_bump = (2.0 - to.up.distance(to.target_up) / BUMP).clamp(0.0, 1.0);
    let steady = by_frame + curve.lerp((whole - by_frame).clamp_length_max(most), is_bump);
    let share = steady.dot(whole) / whole.length_squared();
    if share.is_finite() { share.clamp(0.0, 1.0) } else { 0.0 }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct UpEase {
    /// From the trail's heading to the one that is shown, in the heading's own axes.
    lag: Quat,
    spring: Spring,
}

impl UpEase {
    /// In radians. A smaller lag is rounding.
    const NO_LAG: f32 = 1e-4;

    /// Returns the heading to show at `now`, which is `delta` seconds after `before`.
    pub fn follow(
        &mut self,
        [before, now]: [&TrailPoint; 2],
        progress: &Progress,
        smoothing: f32,
        delta: f32,
        budget: &mut TurnBudget,
    ) -> Quat {
        let steady = now.steady_turn * before.steady_turn.conjugate();
        let steady_angle = turn_angle(steady * progress.turn.conjugate());
        budget.spend(steady_angle);
        let lag = (now.heading.conjugate() * steady * before.heading * self.lag).normalize();
        let angle = turn_angle(lag);
        if angle < Self::NO_LAG || smoothing == 0.0 {
            *self = Self::default();
            return now.heading;
        }
        let most = (MAX_TILT_RATE * delta - steady_angle).clamp(0.0, budget.left());
        let left = self.spring.close(angle, delta, smoothing, most);
        budget.spend(angle - left);
        self.lag = Quat::IDENTITY.slerp(lag, left / angle).normalize();
        now.heading * self.lag
    }

    /// A body in free flight turns toward the view. So the view keeps its direction as the heading goes
    /// from `last` to `heading`, and takes only the roll. Returns the heading and the angles to show.
    pub fn hold_view(
        &mut self,
        orbit: Orbit,
        last: Quat,
        heading: Quat,
        budget: &mut TurnBudget,
    ) -> (Quat, Orbit) {
        /// A view that looks nearly along up rolls much faster than the heading tilts, and not in
        /// step with it.
        const TRIES: usize = 6;
        let turn_to =
            |to: Quat| turn_angle(orbit.rebased(last, to).view(to) * orbit.view(last).conjugate());
        let (mut shown, mut share) = (heading, 1.0);
        for _ in 0..TRIES {
            let turn = turn_to(shown);
            if turn <= budget.left().max(Self::NO_LAG) {
                break;
            }
            share *= 0.9 * budget.left() / turn;
            shown = last.slerp(heading, share).normalize();
        }
        budget.spend(turn_to(shown));
        if shown != heading {
            self.lag = (self.lag * heading.conjugate() * shown).normalize();
        }
        (shown, orbit.rebased(last, shown))
    }

    pub fn is_lagging(&self) -> bool {
        self.lag != Quat::IDENTITY
    }
}

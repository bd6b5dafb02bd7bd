//! The two offsets of the camera from its line: how far it trails the body, and the shoulder offset.

use glam::Vec3;

use super::level::Level;
use super::odometer::Progress;
use super::spring::Spring;
use super::wish::Wish;
use crate::math::ease;

/// In seconds: how the camera leaves a shoulder that is against a wall, and goes back to it.
const SHOULDER_SMOOTHING: f32 = 0.15;
/// The camera trails by less than this share of its distance, so that the body stays on the screen.
const MAX_TRAILING: f32 = 0.35;

#[derive(Clone, Copy, Debug, Default)]
pub struct Trailing(Vec3);

impl Trailing {
    /// Leaves the camera behind by the body's travel, lets it catch up, and returns the offset.
    pub fn follow(
        &mut self,
        progress: &Progress,
        smoothing: f32,
        distance: f32,
        delta: f32,
    ) -> Vec3 {
        let caught_up = ease(delta, smoothing);
        // The travel was spread over the frame, so the camera has made up some of it already.
        let kept = if delta > 0.0 { caught_up * smoothing / delta } else { 1.0 - caught_up };
        let most = MAX_TRAILING * distance;
        self.0 = (progress.turn * self.0 * (1.0 - caught_up) - progress.travel * kept)
            .clamp_length_max(2.0 * most);
        // From half of the limit on, the offset is bent gently under it.
        let excess = 2.0 * self.0.length() / most - 1.0;
        if excess > 0.0 {
            self.0.clamp_length_max(0.5 * most * (1.0 + libm::tanhf(excess)))
        } else {
            self.0
        }
    }
}

/// A wall beside the body takes the shoulder offset, and leaves the camera its distance.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shoulder {
    /// The share of the offset that a wall has taken. There is none before the first frame.
    lost: Option<f32>,
    spring: Spring,
}

impl Shoulder {
    /// Returns as much of `offset` as there is room for.
    pub fn with_room(
        &mut self,
        level: &mut dyn Level,
        wish: &Wish,
        offset: Vec3,
        delta: f32,
    ) -> Vec3 {
        let lost = 1.0 - level.shortened(wish.head, offset, wish.radius).length() / offset.length();
        if !lost.is_finite() {
            return Vec3::ZERO;
        }
        let gap = self.lost.map_or(0.0, |last| last - lost);
        let lost = lost + self.spring.close(gap, delta, SHOULDER_SMOOTHING, f32::MAX);
        self.lost = Some(lost);
        offset * (1.0 - lost)
    }
}

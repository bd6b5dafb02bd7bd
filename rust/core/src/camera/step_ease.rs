//! Eases over a step that the collider takes at once.

use crate::math::ease;

/// Follows the running total of the height that steps have gained, with a lag. It is two easings in
/// a row, so that neither the height nor its speed jumps.
#[derive(Clone, Copy, Debug, Default)]
pub struct StepEase {
    total: f32,
    lags: [f32; 2],
}

impl StepEase {
    /// In metres. However fast the stairs are taken, the view stays with the character.
    const MAX_LAG: f32 = 0.6;
    /// Under this many metres the easing is over, so that what follows it can come to rest.
    const SETTLED: f32 = 1e-5;

    pub fn new(total: f32) -> Self {
        Self { total, lags: [0.0; 2] }
    }

    /// How far below the body to draw things, `delta` seconds on.
    pub fn lag(&mut self, total: f32, delta: f32, smoothing: f32) -> f32 {
        let spans = if smoothing > 0.0 { 2.0 * delta / smoothing } else { 0.0 };
        let kept = 1.0 - ease(delta, 0.5 * smoothing);
        let fresh = self.lags[0] + total - self.total;
        self.total = total;
        self.lags = [fresh * kept, (self.lags[1] + fresh * spans) * kept];
        let size = self.lags[0].abs() + self.lags[1].abs();
        // A tiny `smoothing` overflows, and is as good as none.
        if size < Self::SETTLED || !size.is_finite() {
            self.lags = [0.0; 2];
        } else if size > Self::MAX_LAG {
            self.lags = self.lags.map(|lag| lag * Self::MAX_LAG / size);
        }
        self.lags[0] + self.lags[1]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn step_is_eased_without_overshoot_at_any_frame_rate() {
        for rate in [30, 60, 144, 240] {
            let (mut steps, delta, mut height) = (StepEase::new(2.0), 1.0 / rate as f32, 0.0);
            for _ in 0..rate {
                let next = 0.3 - steps.lag(2.3, delta, 0.1);
                // A critically damped rise is never faster than 2 / (e smoothing) of its height.
                assert!((-1e-6..0.3 * 7.4 * delta).contains(&(next - height)), "at {rate} Hz");
                height = next;
            }
            assert_eq!(height, 0.3);
        }
    }

    #[test]
    fn no_smoothing_means_no_lag() {
        assert_eq!(StepEase::new(0.0).lag(0.3, 0.01, 0.0), 0.0);
        assert_eq!(StepEase::new(0.0).lag(0.3, 0.01, 1e-44), 0.0);
    }

    #[test]
    fn lag_is_bounded() {
        assert!(StepEase::new(0.0).lag(-50.0, 0.01, 1.0).abs() <= StepEase::MAX_LAG + 1e-6);
    }
}

//! Closes a gap with no jump in speed, and in the same time at any frame rate.

/// A critically damped spring. It remembers only its speed.
#[derive(Clone, Copy, Debug, Default)]
pub struct Spring {
    /// How fast the gap is growing.
    pub speed: f32,
}

impl Spring {
    /// In metres or radians: too little to see when it is closed at once.
    const ARRIVED: f32 = 2e-4;

    /// Returns what is left of `gap` after `delta` seconds. It trails a steady movement by `smoothing`
    /// seconds, changes the gap by at most `max_step`, and never overshoots.
    pub fn close(&mut self, gap: f32, delta: f32, smoothing: f32, max_step: f32) -> f32 {
        if delta <= 0.0 {
            return gap;
        }
        let rate = 2.0 / smoothing;
        let kept = libm::expf(-rate * delta);
        let pull = (self.speed + rate * gap) * delta;
        let mut left = (gap + pull) * kept;
        self.speed = (self.speed - rate * pull) * kept;
        // A tiny `smoothing` overflows, and is as good as none.
        if left * gap <= 0.0 || left.abs() < Self::ARRIVED || !self.speed.is_finite() {
            (left, self.speed) = (0.0, 0.0);
        }
        if (left - gap).abs() > max_step {
            let step = max_step.copysign(left - gap);
            (left, self.speed) = (gap + step, step / delta);
        }
        left
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_at_the_same_place_at_any_frame_rate() {
        let after_half_a_second = |rate: u32| {
            let mut spring = Spring::default();
            (0..rate / 2).fold(3.0, |gap, _| spring.close(gap, 1.0 / rate as f32, 0.4, f32::MAX))
        };
        for rate in [20, 144, 1000] {
            assert!((after_half_a_second(rate) - after_half_a_second(60)).abs() < 1e-3, "{rate}");
        }
    }

    #[test]
    fn it_keeps_to_its_greatest_step_and_arrives() {
        for smoothing in [0.0, 1e-44, 0.01, 0.3] {
            let (mut spring, mut gap) = (Spring::default(), -3.0);
            for _ in 0..300 {
                let left = spring.close(gap, 0.01, smoothing, 0.05);
                assert!((0.0..0.0501).contains(&(left - gap)) && left <= 0.0, "{smoothing}");
                gap = left;
            }
            assert_eq!(gap, 0.0);
        }
    }
}

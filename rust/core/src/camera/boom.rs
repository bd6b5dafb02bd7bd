//! The distance from the character to the camera, which walls shorten.

use crate::math::ease;

/// Moves in at once, and comes back out gently.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boom {
    /// The length that something has held it to, until it is all the way out again.
    shortened: Option<f32>,
}

impl Boom {
    /// In metres: too little to see when it is restored at once.
    const ARRIVED: f32 = 1e-3;

    /// The length to use. `free_length` is how far it can go before it hits something, if it does.
    pub fn length(
        &mut self,
        wanted: f32,
        free_length: Option<f32>,
        delta: f32,
        smoothing: f32,
    ) -> f32 {
        let limit = free_length.map_or(wanted, |free_length| free_length.clamp(0.0, wanted));
        let eased = self
            .shortened
            .map_or(limit, |shortened| shortened + (limit - shortened) * ease(delta, smoothing));
        let length = eased.min(limit);
        self.shortened = (length < wanted - Self::ARRIVED).then_some(length);
        length
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boom_never_passes_an_obstacle() {
        let (mut random, mut boom) = (fastrand::Rng::with_seed(7), Boom::default());
        for _ in 0..1000 {
            let (wanted, free_length) =
                (random.f32() * 8.0, random.bool().then(|| random.f32() * 8.0));
            let length = boom.length(wanted, free_length, 0.016, 0.25);
            assert!((0.0..=wanted.min(free_length.unwrap_or(wanted))).contains(&length));
        }
    }

    #[test]
    fn boom_comes_back_out_by_its_time_constant() {
        let mut boom = Boom::default();
        assert_eq!(boom.length(5.0, Some(1.0), 0.01, 0.25), 1.0);
        let length = (0..25).fold(0.0, |_, _| boom.length(5.0, None, 0.01, 0.25));
        assert!((length - (5.0 - 4.0 / std::f32::consts::E)).abs() < 1e-4);
    }
}

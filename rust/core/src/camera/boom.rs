//! The distance from the character to the camera, which walls shorten.

use crate::math::ease;

/// Moves in at once, and comes back out gently.
#[derive(Clone, Copy, Debug, Default)]
pub struct Boom {
    /// The length that something has held it to, until it is all the way out again.
    held: Option<f32>,
}

impl Boom {
    /// In metres: too little to see when it is given back at once.
    const ARRIVED: f32 = 1e-3;

    /// The length to use. `room` is how far it can go before it hits something, if it does.
    pub fn length(&mut self, wanted: f32, room: Option<f32>, delta: f32, smoothing: f32) -> f32 {
        let most = room.map_or(wanted, |room| room.clamp(0.0, wanted));
        let eased = self.held.map_or(most, |held| held + (most - held) * ease(delta, smoothing));
        let length = eased.min(most);
        self.held = (length < wanted - Self::ARRIVED).then_some(length);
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
            let (wanted, room) = (random.f32() * 8.0, random.bool().then(|| random.f32() * 8.0));
            let length = boom.length(wanted, room, 0.016, 0.25);
            assert!((0.0..=wanted.min(room.unwrap_or(wanted))).contains(&length));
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

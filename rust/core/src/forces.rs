//! Wind, blows and currents: the movement that the world gives a body, on top of the body's own.
//!
//! Steering works on `Motion::velocity`, and would cancel a wind within a tick. So the level part of
//! what forces give is kept apart, in `Forces::velocity`, and is added only for the length of a move.
//! The part along up goes into `Motion::velocity`, where gravity and landings act on it.
//!
//! A floor or water takes the added velocity away as drag does. Each tick follows the exact solution,
//! so the distance is the same at any tick rate.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use crate::math::{direction, planar};
use crate::motion::Motion;
use crate::mover::{MoveMode, MoveRequest};
use crate::settings::Settings;

/// The time constant of the drag, in seconds, in water and on a floor with full grip.
pub const FADE_TIME: f32 = 0.25;
/// A drift that is slower than this, in m/s, ends, so that the body can come to rest.
const STOPPED: f32 = 0.002;
/// A blow that points up by less than 6° leaves the body on its floor. On a small planet, a level one
/// is out by as much as up has turned since it was aimed.
const LIFTING_SIN: f32 = 0.1;

/// What forces have given a body, and what they are about to give it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Forces {
    /// It is added to `Motion::velocity` in each move.
    pub velocity: Vec3,
    /// The change of velocity that impulses make in the next move.
    pub kick: Vec3,
    /// The acceleration that forces give during the next move.
    pub acceleration: Vec3,
}

impl Forces {
    pub const NONE: Self =
        Self { velocity: Vec3::ZERO, kick: Vec3::ZERO, acceleration: Vec3::ZERO };

    pub fn turn(&mut self, by: Quat) {
        if *self != Self::NONE {
            for vector in [&mut self.velocity, &mut self.kick, &mut self.acceleration] {
                *vector = by * *vector;
            }
        }
    }
}

/// The added velocity during one move.
#[derive(Clone, Copy, Debug, Default)]
pub struct Added {
    /// Its mean over the move, which is what the body moves by.
    pub mean: Vec3,
    /// What is left of it for the next move.
    pub end: Vec3,
}

impl Added {
    /// Uses up the body's forces. Their part along up goes into its own velocity and into `request`.
    pub fn take(
        motion: &mut Motion,
        settings: &Settings,
        request: &mut MoveRequest,
        delta: f32,
    ) -> Self {
        let forces = std::mem::take(&mut motion.forces);
        let [velocity, kick, acceleration] =
            [forces.velocity, forces.kick, forces.acceleration].map(|it| settings.unlocked(it));
        if request.mode == MoveMode::Held {
            return Self::default();
        }
        if let Some(current) = request.current {
            let pull = acceleration + settings.unlocked(current) / FADE_TIME;
            return Self::under_drag(velocity + kick, pull, 1.0, delta);
        }
        if settings.floats(motion.pull) {
            // No floor will ever take it away. So once the force ends, it is momentum like any other,
            // which the body can brake.
            let kept = if acceleration == Vec3::ZERO { Vec3::ZERO } else { velocity };
            motion.velocity += kick + velocity - kept;
            return Self::under_drag(kept, acceleration, 0.0, delta);
        }
        let up = motion.gravity_up();
        let lift = acceleration.dot(up);
        let is_lifted =
            kick.dot(up) > LIFTING_SIN * kick.length() || lift > settings.gravity(motion.pull);
        if is_lifted && motion.floor.is_some() {
            request.mode = MoveMode::Launch;
        }
        let is_on_floor = request.keeps_floor(motion);
        if !is_on_floor {
            motion.velocity += up * (velocity + kick).dot(up);
        }
        request.gravity -= lift;
        let grip = if is_on_floor { request.grip } else { 0.0 };
        Self::under_drag(planar(velocity + kick, up), planar(acceleration, up), grip, delta)
    }

    /// Solves dv/dt = `acceleration` - v × `grip` / `FADE_TIME` over one move.
    fn under_drag(velocity: Vec3, acceleration: Vec3, grip: f32, delta: f32) -> Self {
        /// With less fading than this in a move, the series is more precise than the quotients.
        const SLIGHT: f32 = 1e-3;
        let (fade, gain) = (grip * delta / FADE_TIME, acceleration * delta);
        let (kept, gained) = if fade < SLIGHT {
            (1.0 - 0.5 * fade, 0.5)
        } else {
            let kept = -libm::expm1f(-fade) / fade;
            (kept, (1.0 - kept) / fade)
        };
        let end = velocity * libm::expf(-fade) + gain * kept;
        let has_stopped = grip > 0.0 && gain == Vec3::ZERO && end.length() < STOPPED;
        Self {
            mean: velocity * kept + gain * gained,
            end: if has_stopped { Vec3::ZERO } else { end },
        }
    }

    /// Takes the added velocity out of the body's again, after a move that began with the velocity
    /// `before`. What a wall has taken away comes off the added velocity first.
    pub fn separate(self, motion: &mut Motion, before: Vec3, mode: MoveMode) {
        let change = motion.velocity - before;
        let lost =
            if mode == MoveMode::Free { change } else { planar(change, motion.gravity_up()) };
        let normal = direction(lost).unwrap_or_default();
        let clip = |it: Vec3| it + normal * (-it.dot(normal)).clamp(0.0, lost.length());
        motion.velocity -= clip(self.mean);
        motion.forces.velocity = clip(self.end);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_distance_is_that_of_the_exact_solution_at_any_rate_and_grip() {
        let (start, acceleration) = (6.0f32, -4.0f32);
        for grip in [0.0, 0.001, 0.05, 1.0, 50.0] {
            let rate = f64::from(grip / FADE_TIME).max(1e-6);
            let drift = f64::from(acceleration) / rate;
            let exact = drift - (f64::from(start) - drift) * libm::expm1(-rate) / rate;
            for ticks in [10, 60, 1000] {
                let (mut velocity, mut distance, delta) =
                    (Vec3::X * start, 0.0, 1.0 / ticks as f32);
                for _ in 0..ticks {
                    let added = Added::under_drag(velocity, Vec3::X * acceleration, grip, delta);
                    (velocity, distance) = (added.end, distance + added.mean.x * delta);
                }
                assert!((f64::from(distance) - exact).abs() < 1e-3, "{grip}, {ticks}: {distance}");
            }
        }
    }
}

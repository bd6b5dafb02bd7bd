//! Aims a jump or a drop, and foresees where it comes down.
//!
//! The body is given nothing that it does not have: its own jump, its running speed and its steering in
//! the air. The foresight steers by the same rule as the flight, through the gravity that is really
//! there, so a leap from one planet to another is no special case.

use glam::Vec3;

use super::survey::{Footing, Scout};
use super::{Gravity, Prowess, Surroundings};
use crate::abilities::steer_keeping_momentum;
use crate::math::planar;

/// The step of the foresight, and the longest flight, in seconds.
const FORESIGHT_STEP: f32 = 1.0 / 30.0;
pub const MAX_FLIGHT: f32 = 10.0;
/// The time that is left is never taken as less than this, so that the aim is steady as it lands.
const MIN_TIME_LEFT: f32 = 0.15;

/// It brakes if it would come down more than this many radii of the body beyond the exit.
const OVERSHOOT: f32 = 1.5;
/// Feet that are within this many radii of a floor are on it.
const GRAZE: f32 = 0.05;

#[derive(Clone, Copy, PartialEq)]
pub enum Takeoff {
    Jump,
    /// It walks off a brink.
    Step,
}

/// A body in the air.
#[derive(Clone, Copy)]
pub struct Flyer {
    pub feet: Vec3,
    pub velocity: Vec3,
    pub gravity: Gravity,
}

impl Flyer {
    /// As it leaves the ground, with the velocity along it that is aimed at `exit`.
    pub fn leaving(
        feet: Vec3,
        gravity: Gravity,
        takeoff: Takeoff,
        exit: Vec3,
        body: &Prowess,
    ) -> Self {
        let jump = (2.0 * gravity.pull * body.jump_height).sqrt().max(body.min_jump_speed);
        let velocity = gravity.up * if takeoff == Takeoff::Jump { jump } else { 0.0 };
        let rising = Self { feet, velocity, gravity };
        let speed = if takeoff == Takeoff::Jump { body.leap_speed } else { body.walk_speed };
        Self { velocity: velocity + rising.aim(exit, body).0.clamp_length_max(speed), ..rising }
    }

    pub fn along_ground(&self) -> Vec3 {
        planar(self.velocity, self.gravity.up)
    }

    /// The `move_intent` that brings it down on `exit`.
    pub fn intent(&self, exit: Vec3, body: &Prowess) -> Vec3 {
        if self.gravity.pull <= 0.0 || body.walk_speed <= 0.0 {
            return Vec3::ZERO;
        }
        let (wanted, time) = self.aim(exit, body);
        let error = wanted - self.along_ground();
        // Only steering against the flight slows it, and that turns the body round. So a small
        // overshoot is let be, and an exit that is nearly under the feet is not steered for.
        let travel = self.along_ground() * time;
        let overshoot = (self.feet + travel - exit).dot(travel.normalize_or_zero());
        if overshoot > OVERSHOOT * body.radius {
            return error.normalize_or_zero();
        }
        let is_past = wanted.dot(self.along_ground()) < 0.5 * self.along_ground().length_squared();
        let velocity = if is_past { self.along_ground() } else { wanted };
        (velocity / body.walk_speed).clamp_length_max(1.0)
    }

    /// Returns the velocity along the ground that leads to `exit`, and the seconds until it is there.
    fn aim(&self, exit: Vec3, body: &Prowess) -> (Vec3, f32) {
        let Gravity { up, pull } = self.gravity;
        let (rise, height) = (self.velocity.dot(up), (exit - self.feet).dot(up));
        // An exit that is higher than the top of the arc, as on another planet, is aimed at from there.
        let fall_speed = (rise * rise - 2.0 * pull * height).max(0.0).sqrt();
        let time = (rise + fall_speed) / pull;
        let time = if time.is_nan() { MAX_FLIGHT } else { time.clamp(0.0, MAX_FLIGHT) };
        let velocity = planar(exit - self.feet, up) / time.max(MIN_TIME_LEFT);
        (velocity.clamp_length_max(body.leap_speed), time)
    }
}

/// Returns the floor that a body would come down on, if it took off here for `exit`.
pub fn fly(
    scout: &mut Scout<impl Surroundings>,
    from: Footing,
    takeoff: Takeoff,
    exit: Vec3,
) -> Option<Footing> {
    let body = scout.senses.body;
    let (half, span) = (0.5 * body.height, from.point.distance(exit) + body.height);
    let mut centre = from.point + from.up * half;
    let gravity = scout.world.gravity(centre, from.up, true);
    let mut flyer = Flyer::leaving(from.point, gravity, takeoff, exit, &body);
    for _ in 0..(MAX_FLIGHT / FORESIGHT_STEP) as u16 {
        let Gravity { up, pull } = flyer.gravity;
        let flat = flyer.along_ground();
        let [gain, loss] =
            [body.air_acceleration, body.air_deceleration].map(|it| it * FORESIGHT_STEP);
        let steered =
            steer_keeping_momentum(flat, flyer.intent(exit, &body), body.walk_speed, gain, loss);
        let half_gain = up * (0.5 * pull * FORESIGHT_STEP);
        let mut velocity = flyer.velocity + steered - flat - half_gain;
        // The head may meet a ceiling, and the knees or the head a wall. The body slides along those.
        let (head, knees) =
            (centre + up * (half - body.radius), flyer.feet + up * (0.5 * body.radius));
        let ahead = steered.normalize_or_zero();
        for (origin, way) in [(head, up), (head, ahead), (knees, ahead)] {
            let speed = velocity.dot(way);
            let end = origin + way * (body.radius + speed * FORESIGHT_STEP);
            if speed > 0.0
                && let Some(hit) = scout.ray(origin, end).filter(|hit| !scout.is_floor(hit, up))
            {
                velocity -= hit.normal * velocity.dot(hit.normal).min(0.0);
            }
        }
        let next = centre + velocity * FORESIGHT_STEP;
        if let Some(hit) =
            scout.ray(centre, next - up * half).filter(|it| velocity.dot(it.normal) < 0.0)
        {
            if scout.is_floor(&hit, up) {
                // Feet that are already under a floor's level have come to its side. A round foot may
                // yet catch the brink, and that is the margin for error.
                // Where up has turned over on the way, the feet have no level to go by.
                let is_over = (flyer.feet - hit.point).dot(hit.normal) >= -GRAZE * body.radius
                    || up.dot(from.up) < 0.0;
                return is_over.then_some(Footing { point: hit.point, up });
            }
            velocity = planar(velocity, hit.normal);
        }
        centre += velocity * FORESIGHT_STEP;
        if centre.distance(exit) > 2.0 * span + body.jump_height {
            return None;
        }
        let gravity = scout.world.gravity(centre, up, false);
        flyer = Flyer { feet: centre - gravity.up * half, velocity: velocity - half_gain, gravity };
    }
    None
}

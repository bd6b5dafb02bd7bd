//! Blends between the player's own view and those that a designer has set in camera zones.

use glam::{Quat, Vec2, Vec3};

use super::aim::LOOK_PAUSE;
use super::orbit::Orbit;
use super::spring::Spring;
use super::turn_budget::{MAX_TURN_RATE, TurnBudget};
use crate::math::planar;

/// In seconds: how a zone's view comes back after the player has looked away from it.
const RETURN_SMOOTHING: f32 = 0.4;
/// The shares of a blend's time that it may spend on speeding up, and again on slowing down.
const RAMPS: std::ops::RangeInclusive<f32> = 0.1..=0.5;

/// The angles of a view, and its distance.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Shot {
    pub orbit: Orbit,
    pub distance: f32,
}

/// The camera zone that the body is in.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ZoneView {
    pub id: i64,
    /// In the axes of the heading. The view looks along its -Z.
    pub rotation: Quat,
    pub pitch: f32,
    pub distance: f32,
    pub blend_time: f32,
}

impl ZoneView {
    fn orbit(&self) -> Orbit {
        /// The sine of 3°.
        const ALONG_UP: f32 = 0.05;
        let (ahead, up) = (self.rotation * Vec3::NEG_Z, Vec3::Y);
        // A zone that looks straight down has its +Y at the top of the screen.
        let is_level = planar(ahead, up).length() > ALONG_UP;
        let way = if is_level { ahead } else { self.rotation * Vec3::Y * -ahead.dot(up) };
        Orbit::new(Orbit::toward(way, Quat::IDENTITY).yaw(), self.pitch)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Shots {
    /// There is none before the first frame.
    shown: Option<Shot>,
    zone: Option<ZoneView>,
    blend: Option<Blend>,
    /// How far the player has looked away from the zone's view.
    glance: Vec2,
    glance_spring: Spring,
}

#[derive(Clone, Copy, Debug)]
struct Blend {
    /// How far the view was from the new one when the blend began.
    turn: Vec2,
    distance: f32,
    duration: f32,
    elapsed: f32,
}

impl Shots {
    /// Takes in the player's look while the body is in a zone, and returns whether it is in one. The
    /// player's own angles are then to stay as they were.
    pub fn take_look(&mut self, looked: Vec2) -> bool {
        if let Some(zone) = self.zone {
            let centre = Orbit::new(0.0, zone.pitch);
            self.glance = centre.turned(self.glance + looked).since(centre);
        }
        self.zone.is_some()
    }

    /// Returns the view to show. `idle` is the seconds since the player's last look.
    pub fn show(
        &mut self,
        own: Shot,
        zone: Option<ZoneView>,
        idle: f32,
        delta: f32,
        budget: &mut TurnBudget,
    ) -> Shot {
        let last_zone = std::mem::replace(&mut self.zone, zone);
        let is_new = last_zone.map(|it| it.id) != zone.map(|it| it.id);
        if is_new {
            self.glance = Vec2::ZERO;
        }
        if idle > LOOK_PAUSE && self.blend.is_none() {
            let angle = self.glance.length();
            let left = budget.close(&mut self.glance_spring, angle, delta, RETURN_SMOOTHING);
            self.glance = self.glance.clamp_length_max(left);
        } else {
            self.glance_spring = Spring::default();
        }
        let goal = zone.map_or(own, |zone| Shot {
            orbit: zone.orbit().turned(self.glance),
            distance: zone.distance,
        });
        if let Some((from, zone)) = self.shown.zip(zone.or(last_zone)).filter(|_| is_new) {
            let (turn, distance) = (from.orbit.since(goal.orbit), from.distance - goal.distance);
            self.blend = Some(Blend { turn, distance, duration: zone.blend_time, elapsed: 0.0 });
        }
        let shown = self.blend.as_mut().map_or(goal, |blend| {
            let before = blend.left();
            blend.elapsed += delta;
            let left = blend.left();
            budget.spend(blend.turn.length() * (before - left));
            let distance = (goal.distance + blend.distance * left).max(0.0);
            Shot { orbit: goal.orbit.turned(blend.turn * left), distance }
        });
        self.blend = self.blend.filter(|blend| blend.elapsed < blend.duration);
        self.shown = Some(shown);
        shown
    }

    /// Whether a zone has a say in the view.
    pub fn is_directing(&self) -> bool {
        self.zone.is_some() || self.blend.is_some()
    }

    pub fn is_blending(&self) -> bool {
        self.blend.is_some() || self.glance_spring.speed != 0.0
    }
}

impl Blend {
    /// The share of the way that is left. It speeds up and slows down for as long as it can without
    /// turning faster in between than the view may.
    fn left(&self) -> f32 {
        if self.elapsed >= self.duration {
            return 0.0;
        }
        let ramp = 1.0 - self.turn.length() / (MAX_TURN_RATE * self.duration);
        let (ramp, time) = (ramp.clamp(*RAMPS.start(), *RAMPS.end()), self.elapsed / self.duration);
        let gone = |time: f32| {
            let at_top_speed =
                if time < ramp { 0.5 * time * time / ramp } else { time - 0.5 * ramp };
            at_top_speed / (1.0 - ramp)
        };
        if time < 0.5 { 1.0 - gone(time) } else { gone(1.0 - time) }
    }
}

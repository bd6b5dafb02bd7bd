//! The watchdog: measures whether the body is getting anywhere.
//!
//! It goes by the body's own moves along the way that it was steered, and not by the route, so that
//! searching again is never taken for progress.

use glam::Vec3;

use super::Senses;
use crate::math::Pose;

/// Coming no nearer for this many seconds is being stuck.
pub const PATIENCE: f32 = 2.0;
/// It has come nearer once it has gained this far, or as far as it walks in `HEADWAY_TIME` seconds.
const HEADWAY: f32 = 0.5;
const HEADWAY_TIME: f32 = 0.15;
/// Headway makes up for this many seconds and no more. A body that has long stood still, and then
/// creeps the last centimetre, would otherwise have all of its patience again.
const HEADWAY_WORTH: f32 = 0.8;
/// Pushed or carried this far from where it was stuck, it starts afresh, and may say so again.
const ELSEWHERE: f32 = 2.0;
/// Under this share of the speed that it wanted, it is hindered.
const HINDERED: f32 = 0.3;

#[derive(Default)]
pub struct Progress {
    /// Where the feet were in the last tick, and the velocity that was wanted from there.
    last: Option<(Vec3, Vec3)>,
    /// Where it last came nearer, and what it has gained since.
    mark: Option<Vec3>,
    gain: f32,
    /// The seconds since it last came nearer.
    pub stalled: f32,
    /// The seconds for which it has been hindered without a break.
    pub hindered: f32,
    /// Those of them in which no other agent held it up.
    pub balked: f32,
    /// The same, but a detour does not start it afresh.
    pub treading: f32,
    is_held: bool,
    has_said_so: bool,
}

impl Progress {
    /// Notes the velocity that would take the body on from here, and whether others hold it up.
    pub fn expect(&mut self, feet: Vec3, velocity: Vec3, is_held: bool) {
        (self.last, self.is_held) = (Some((feet, velocity)), is_held);
    }

    /// Returns true once, when the body has come no nearer for too long.
    pub fn measure(&mut self, senses: &Senses) -> bool {
        let feet = senses.stance.feet;
        let headway = (HEADWAY * senses.size()).min(HEADWAY_TIME * senses.pace());
        if let Some((from, wanted)) = self.last.take() {
            let gained = (feet - from).dot(wanted.normalize_or_zero());
            // Ground that was lost in giving way need not all be won back.
            self.gain = (self.gain + gained).max(-headway);
            let is_hindered = gained < HINDERED * wanted.length() * senses.delta;
            self.hindered = if is_hindered { self.hindered + senses.delta } else { 0.0 };
            let balked = if self.is_held { 0.0 } else { senses.delta };
            self.balked = (self.balked + balked).min(self.hindered);
            let treads = is_hindered && senses.stance.is_steerable;
            self.treading = if treads { self.treading + balked } else { 0.0 };
        }
        self.stalled += senses.delta;
        let mark = *self.mark.get_or_insert(feet);
        let is_elsewhere = self.has_said_so && feet.distance(mark) > ELSEWHERE * senses.size();
        if self.gain >= headway && feet.distance(mark) >= headway || is_elsewhere {
            let stalled =
                if self.has_said_so { 0.0 } else { (self.stalled - HEADWAY_WORTH).max(0.0) };
            *self = Self { mark: Some(feet), stalled, hindered: self.hindered, ..Self::default() };
        }
        self.stalled >= PATIENCE && !std::mem::replace(&mut self.has_said_so, true)
    }

    /// Gives a body that has said that it is stuck `seconds` before it counts as stalled again.
    pub fn try_again(&mut self, seconds: f32) {
        if self.has_said_so {
            self.stalled = PATIENCE - seconds;
        }
        (self.hindered, self.treading) = (0.0, 0.0);
    }

    /// For a body that has finished. If it is sent to the same place again, it is still as hindered
    /// as it was, and so finishes again without a step.
    pub fn end(&mut self) {
        *self = Self { hindered: self.hindered, ..Self::default() };
    }

    /// For a new goal. If it has said that it is stuck, it gets a fresh start, and may say so again.
    pub fn excuse(&mut self) {
        if self.has_said_so {
            *self = Self::default();
        }
        self.hindered = 0.0;
    }

    pub fn change_space(&mut self, old: &Pose) {
        self.last = self.last.map(|(feet, wanted)| (old.place(feet), old.rotation * wanted));
        self.mark = self.mark.map(|mark| old.place(mark));
    }
}

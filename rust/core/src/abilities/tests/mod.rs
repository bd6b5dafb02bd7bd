//! A body on an endless level floor, which can be taken away.

mod clips;
mod conditions;
mod conflicts;
mod guards;
mod moving;
mod saving;

use glam::Vec3;

use super::*;
use crate::math::Pose;
use crate::motion::{Floor, Footing};
use crate::mover::{MoveMode, MoveOutcome};

const GRAVITY: f32 = 9.8;
const HEIGHT: f32 = 1.8;

#[derive(Clone)]
struct Fixture {
    abilities: Abilities,
    motion: Motion,
    settings: Settings,
    intent: Intent,
    volumes: NearbyVolumes,
    underfoot: Underfoot,
    delta: f32,
    has_floor: bool,
    cramped: bool,
    /// What every guard answers, and those that the last tick asked.
    allowed: bool,
    asked: Vec<Guard>,
    changes: Vec<(Change, Label)>,
    /// What every motion clip does between two times.
    clip: Option<fn([f32; 2]) -> ClipStep>,
}

fn floor() -> Option<Floor> {
    let (normal, point) = (Vec3::Y, Vec3::ZERO);
    let footing = Footing::Face;
    Some(Floor { footing, normal, point, slip: 0.0 })
}

impl Fixture {
    fn new(profile: Profile, custom: &[Definition]) -> Self {
        let mut abilities = Abilities { profile, ..Abilities::default() };
        abilities.set_rules(Rules::compile(&profile, custom));
        Self {
            abilities,
            motion: Motion { floor: floor(), ..Motion::new(Pose::default(), GRAVITY) },
            settings: Settings::default(),
            intent: Intent::default(),
            volumes: NearbyVolumes::default(),
            underfoot: Underfoot::default(),
            delta: 1.0 / 60.0,
            has_floor: true,
            cramped: false,
            allowed: true,
            asked: Vec::new(),
            changes: Vec::with_capacity(48),
            clip: None,
        }
    }

    fn standard() -> Self {
        Self::new(Profile::default(), &[])
    }

    /// With none of the standard abilities.
    fn bare(custom: &[Definition]) -> Self {
        Self::new(Profile { standard_abilities: 0, ..Profile::default() }, custom)
    }

    fn tick(&mut self) {
        let Self { abilities, motion, settings, intent, volumes, delta, .. } = self;
        let delta = *delta;
        abilities.begin(self.underfoot);
        let stands = abilities.wants_to_stand();
        if stands && !self.cramped {
            abilities.set_crouched(false);
        }
        let mut actor = Actor {
            motion,
            settings,
            height: HEIGHT,
            feet: Vec3::ZERO,
            intent,
            volumes,
            ambient_up: Vec3::Y,
            delta,
        };
        self.asked.clear();
        while let Err(Unanswered(guard, name)) = abilities.resolve(&actor, stands && self.cramped) {
            self.asked.push(guard);
            abilities.answer(guard, name, self.allowed);
        }
        abilities.take_changes(&mut actor, &mut self.changes);
        if abilities.wants_to_crouch() {
            abilities.set_crouched(true);
        }
        abilities.update(&mut actor, &mut |_, times| self.clip.map(|read| read(times)));
        let order = abilities.move_request(&mut actor);

        let half = Vec3::Y * order.gravity * delta * 0.5;
        if order.mode != MoveMode::Held {
            motion.pose.origin += (motion.velocity - half) * delta;
            motion.velocity -= 2.0 * half;
        }
        motion.floor = None;
        if self.has_floor && order.mode == MoveMode::Walk && motion.pose.origin.y <= 0.0 {
            (motion.pose.origin.y, motion.velocity.y, motion.floor) = (0.0, 0.0, floor());
        }
        abilities.finish(motion, &MoveOutcome::default(), delta);
    }

    fn ticks(&mut self, count: usize) {
        (0..count).for_each(|_| self.tick());
    }

    fn label(&self, name: &str) -> Label {
        self.abilities.find(name).unwrap()
    }

    fn runs(&self, name: &str) -> bool {
        self.abilities.is_running(self.label(name))
    }

    fn why_not(&self, name: &str) -> String {
        let labels = self.abilities.labels(&self.motion, &self.settings, &self.intent);
        self.abilities.why_not(self.abilities.rules().named(name).unwrap(), labels)
    }
}

fn words(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

fn named(name: &str) -> Definition {
    Definition { name: name.into(), ..Definition::default() }
}

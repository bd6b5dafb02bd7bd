//! Factors on a body's movement, from its running abilities and from the ground that it stands on.

use std::ops::Mul;

use super::labels::{Label, STANDARD_NAMES, is_valid_name};
use super::timers::Micros;
use super::{Abilities, rules};

/// Each field is documented as the `GravityAbility` property `modify_` and its name.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Modifiers {
    pub speed: f32,
    pub grip: f32,
    pub jump: f32,
    pub gravity: f32,
}

impl Modifiers {
    pub const NONE: Self = Self { speed: 1.0, grip: 1.0, jump: 1.0, gravity: 1.0 };
    /// A product is held to this. It is beyond any game, and keeps a speed's square finite.
    const MAX: f32 = 1e6;
}

impl Default for Modifiers {
    fn default() -> Self {
        Self::NONE
    }
}

impl Mul for Modifiers {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        let times = |a: f32, b: f32| (a * b).min(Self::MAX);
        Self {
            speed: times(self.speed, other.speed),
            grip: times(self.grip, other.grip),
            jump: times(self.jump, other.jump),
            gravity: times(self.gravity, other.gravity),
        }
    }
}

/// What the floor does to a body that stands on it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Underfoot {
    pub modifiers: Modifiers,
    pub is_one_way: bool,
}

/// Says why a ground cannot have this label, if it cannot.
pub fn check_ground_label(name: &str) -> Result<(), String> {
    let standard = STANDARD_NAMES.iter().position(|known| *known == name);
    match standard.map(|index| Label(index as u8)) {
        _ if !is_valid_name(name) => Err(rules::not_a_name(name)),
        Some(label) if label.is_sensor() => Err(rules::is_a_sensor(name)),
        _ => Ok(()),
    }
}

impl Abilities {
    /// The product of those of the running abilities.
    pub fn running_modifiers(&self) -> Modifiers {
        self.running_modifiers
    }

    /// The same with the ground's, during a tick.
    pub(super) fn modifiers(&self) -> Modifiers {
        self.running_modifiers * self.scratch.underfoot.modifiers
    }

    /// Turns on the label of the ground that a move has ended on. It is a timed label that lasts until
    /// the end of the next move, so it needs no state of its own.
    pub fn stand_on_label(&mut self, name: &str) -> Result<(), String> {
        let label = self.settable_label(name)?;
        if !self.state.timers.labels().has(label) {
            self.state.timers.set(label, Micros(0));
        }
        Ok(())
    }
}

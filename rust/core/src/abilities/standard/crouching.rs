//! Crouching. The engine resizes the shape, and checks that there is room to stand again.

use super::{Standard, held_or_toggled, names, rule};
use crate::abilities::{Abilities, Definition, Label};

pub(super) const ABILITY: Standard = Standard {
    rule: |profile| Definition {
        action: "crouch".into(),
        input_mode: held_or_toggled(profile.crouch_toggles),
        suspends: names("sprinting"),
        priority: 1,
        ..rule("ground", "(input or cramped) and not floating")
    },
    tuning: &["crouch_speed", "crouch_height", "crouch_toggles"],
    ..Standard::INERT
};

impl Abilities {
    /// The share of its height that the shape has.
    pub fn crouch_share(&self) -> f32 {
        if self.state.memory.crouched { self.profile.crouch_height } else { 1.0 }
    }

    pub fn wants_to_crouch(&self) -> bool {
        self.running_standard().has(Label::CROUCHING)
    }

    /// Whether the body is crouched, and no input keeps it so.
    pub fn wants_to_stand(&self) -> bool {
        let stays_down = |rule| self.is_running(Label::CROUCHING) && self.state.input(rule);
        self.state.memory.crouched && !self.rules.get(Label::CROUCHING).is_some_and(stays_down)
    }

    pub fn set_crouched(&mut self, crouched: bool) {
        self.state.memory.crouched = crouched;
    }
}

//! Falling down after a hard impact, and lying there for the profile's `knockdown_time`.

use super::{Standard, helpless, names};
use crate::abilities::{Abilities, Definition, Label, Micros, Rules};

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition {
        consumes: names("knocked"),
        // This turns the label on at once, and `on_start` then gives it its time.
        timed_on_start: vec![("recovering".into(), 0.0)],
        ..helpless::rule("falling_down", 70, "knocked", "")
    },
    tuning: &["knockdown_speed", "knockdown_time"],
    warning,
    on_start: |abilities, _| {
        abilities.state.timers.set(Label::RECOVERING, Micros::of(abilities.profile.knockdown_time));
    },
    after_move: |abilities, _, outcome| abilities.note_impact(outcome.speed_lost),
    ..helpless::BEHAVIOUR
};

impl Abilities {
    /// Turns the label `knocked` on for a tick, if this change of speed is enough to fell the body.
    pub(in crate::abilities) fn note_impact(&mut self, speed: f32) {
        if self.profile.knockdown_speed > 0.0 && speed > self.profile.knockdown_speed {
            self.state.timers.set(Label::KNOCKED, Micros(0));
        }
    }
}

fn warning(rules: &Rules) -> Option<&'static str> {
    (rules.get(Label::FALLING_DOWN).is_some() && rules.get(Label::GETTING_UP).is_none()).then_some(
        "falling_down is on without getting_up, so a fallen body stays down. Tick getting_up in \
         the profile's standard_abilities.",
    )
}

//! Sprinting. While it runs, `running::top_speed` is the profile's `sprint_speed`.

use super::{Standard, held_or_toggled, rule};
use crate::abilities::Definition;

pub(super) const ABILITY: Standard = Standard {
    rule: |profile| Definition {
        action: "sprint".into(),
        input_mode: held_or_toggled(profile.sprint_toggles),
        ..rule("ground and move_input", "input and move_input")
    },
    tuning: &["sprint_speed", "sprint_toggles"],
    ..Standard::INERT
};

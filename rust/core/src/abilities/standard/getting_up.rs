//! Getting up, which ends `falling_down` and takes the profile's `get_up_time`.

use super::{Standard, helpless, names};
use crate::abilities::{Definition, Label, Micros};

const CAN_GET_UP: &str = "falling_down and not recovering and (ground or water or floating)";

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition {
        stops: names("has_action turning slipping falling_down"),
        // This turns the label on at once, and `on_start` then gives it its time.
        timed_on_start: vec![("recovering".into(), 0.0)],
        ..helpless::rule("getting_up", 60, CAN_GET_UP, "recovering")
    },
    tuning: &["get_up_time"],
    on_start: |abilities, _| {
        abilities.state.timers.set(Label::RECOVERING, Micros::of(abilities.profile.get_up_time));
    },
    ..helpless::BEHAVIOUR
};

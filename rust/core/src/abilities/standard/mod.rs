//! The standard abilities: their rules, written as a user's would be, and what each one does.

pub(super) mod climbing;
pub(super) mod on_foot;
pub(super) mod sitting;
pub(super) mod swimming;

use super::rules::{Definition, InputMode};
use crate::settings::Profile;

/// Long enough to get clear of a ladder after letting go, in seconds.
const CLIMB_COOLDOWN: f32 = 0.35;

fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

fn ability(name: &str, starts_when: &str, runs_while: &str) -> Definition {
    Definition {
        name: name.into(),
        starts_when: starts_when.into(),
        runs_while: runs_while.into(),
        ..Definition::default()
    }
}

/// One of the abilities that move the body, of which one runs at a time.
fn mode(name: &str, priority: i32, starts_when: &str, runs_while: &str) -> Definition {
    Definition {
        exclusive_group: "locomotion".into(),
        priority,
        ..ability(name, starts_when, runs_while)
    }
}

fn on_foot(definition: Definition) -> Definition {
    Definition { labels: names("on_foot"), ..definition }
}

fn excluding(list: &str, definition: Definition) -> Definition {
    Definition { blocks: names(list), stops: names(list), ..definition }
}

fn held(action: &str, toggles: bool, definition: Definition) -> Definition {
    let input_mode = if toggles { InputMode::Toggle } else { InputMode::Repeat };
    Definition { action: action.into(), input_mode, ..definition }
}

/// Those that the profile switches on.
pub(super) fn definitions(profile: &Profile) -> impl Iterator<Item = Definition> {
    const STANCES: &str = "sprinting crouching slipping";
    const CONTROL: &str = "has_action turning slipping";
    const CAN_JUMP: &str = "(ground or coyote or climbing or sitting or swimming and \
        water_surface) and not (control_lock or rooted or cramped or floating and not sitting)";
    const CAN_GET_UP: &str = "falling_down and not recovering and (ground or water or floating)";
    // The profile's times replace this when the ability takes effect.
    let recovering = || vec![("recovering".into(), 0.0)];
    let all = [
        on_foot(mode("running", 10, "ground", "ground")),
        on_foot(Definition {
            action: "jump".into(),
            stops: names("climbing swimming sitting"),
            consumes: names("coyote jump_buffer"),
            ..mode("jumping", 20, CAN_JUMP, "rising")
        }),
        on_foot(mode("freefall", 10, "not ground", "not ground")),
        ability("turning", "true", ""),
        held(
            "sprint",
            profile.sprint_toggles,
            ability("sprinting", "ground and move_input", "input and move_input"),
        ),
        Definition {
            suspends: names("sprinting"),
            priority: 1,
            ..held(
                "crouch",
                profile.crouch_toggles,
                ability("crouching", "ground", "(input or cramped) and not floating"),
            )
        },
        ability("slipping", "steep_ground and not rising", "steep_ground and not jumping"),
        Definition {
            consumes: names("coyote"),
            timed_on_stop: vec![("climb_cooldown".into(), CLIMB_COOLDOWN)],
            ..excluding(
                "sprinting crouching slipping turning",
                mode("climbing", 40, "climb and not (climb_cooldown or control_lock)", "climb"),
            )
        },
        Definition {
            consumes: names("coyote"),
            ..excluding(STANCES, mode("swimming", 30, "water and not jumping", "water"))
        },
        excluding(
            "sprinting crouching slipping turning",
            mode("sitting", 50, "seat and not seat_used", "seat"),
        ),
        Definition {
            consumes: names("knocked"),
            timed_on_start: recovering(),
            ..excluding(CONTROL, mode("falling_down", 70, "knocked", ""))
        },
        Definition {
            stops: names("has_action turning slipping falling_down"),
            timed_on_start: recovering(),
            ..excluding(CONTROL, mode("getting_up", 60, CAN_GET_UP, "recovering"))
        },
        excluding(CONTROL, mode("dead", 100, "false", "")),
    ];
    let flags = profile.standard_abilities;
    all.into_iter().enumerate().filter(move |(bit, _)| flags >> bit & 1 != 0).map(|(_, one)| one)
}

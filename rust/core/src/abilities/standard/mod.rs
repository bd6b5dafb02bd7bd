//! The standard abilities. Each has a file with its rule, which is written as a user's would be, and
//! with what it does. The table here lists them.

mod climbing;
mod crouching;
mod dead;
mod falling_down;
mod freefall;
mod getting_up;
mod helpless;
mod jumping;
mod running;
pub(super) mod sitting;
mod slipping;
mod sprinting;
mod swimming;
mod turning;

use super::labels::{Label, Mask};
use super::rules::{Definition, InputMode, Rules};
use super::{Abilities, Actor};
use crate::motion::Motion;
use crate::mover::{MoveOutcome, MoveRequest};
use crate::settings::Profile;

/// Hands the table to the macro `$then`. A row has the help text of the ability's `ABILITY_` constant,
/// the name of that constant and of its `Label`, and its module, whose name is the ability's.
///
/// A row's place is its bit in `standard_abilities`, which scenes store. So add rows only at the end.
#[macro_export]
macro_rules! standard_abilities {
    ($then:ident) => {
        $then! {
            /// Walks and stops on the floor.
            RUNNING running
            /// Jumps, on the action `jump` or `request_jump()`.
            JUMPING jumping
            /// Steers in the air and in zero gravity.
            FREEFALL freefall
            /// Turns as `face_mode` says.
            TURNING turning
            /// Runs faster, on the action `sprint`.
            SPRINTING sprinting
            /// Shrinks and slows, on the action `crouch`.
            CROUCHING crouching
            /// Slips on floors steeper than `floor_slide_angle`.
            SLIPPING slipping
            /// Climbs a ladder: `ladder.tscn`, or any Area3D of the group `gravity_ladder`.
            CLIMBING climbing
            /// Swims in water: `water.tscn`, or any Area3D of the group `gravity_water`.
            SWIMMING swimming
            /// Sits in a seat: `seat.tscn`, or any Area3D of the group `gravity_seat`.
            SITTING sitting
            /// Is helpless after a hard knock, or when a script starts it.
            FALLING_DOWN falling_down
            /// Ends `falling_down`.
            GETTING_UP getting_up
            /// Is helpless from `start_ability(&"dead")` until it is stopped.
            DEAD dead
        }
    };
}

macro_rules! list_abilities {
    ($($(#$doc:tt)* $constant:ident $module:ident)*) => {
        /// An ability's index here is that of its label and of its flag.
        const ALL: &[Standard] = &[$($module::ABILITY),*];
        pub const NAMES: &[&str] = &[$(stringify!($module)),*];
    };
}
standard_abilities!(list_abilities);

/// `standard_abilities` with every ability switched on.
pub const ALL_FLAGS: u32 = (1 << ALL.len()) - 1;

/// One standard ability. The functions are listed in the order in which a tick calls them, and the
/// abilities take their turns at each in the order of the table.
#[derive(Debug)]
pub(super) struct Standard {
    /// When it starts and stops. The table gives the name.
    pub rule: fn(&Profile) -> Definition,
    /// The profile's settings that the inspector hides while the ability is switched off.
    pub tuning: &'static [&'static str],
    /// Says what is amiss if the body's abilities are unlikely to be what was meant.
    pub warning: fn(&Rules) -> Option<&'static str>,
    /// A label that stands in for a press of its action, so that a press can wait.
    pub input_buffer: Option<Label>,
    /// It keeps hold of a node, in `Memory::grip`.
    pub grips: bool,
    /// A launch or a teleport stops it.
    pub ends_on_launch: bool,
    /// While it runs, the body cannot be steered.
    pub is_helpless: bool,

    /// Sets the labels that its rule asks about. A user's ability may ask about them too, so this is
    /// called even while the ability is switched off.
    pub sense: fn(&mut Abilities, &Actor),
    pub on_start: fn(&mut Abilities, &mut Actor),
    pub on_stop: fn(&mut Abilities, &mut Actor),
    /// Sets the velocity, while it runs.
    pub update: fn(&mut Abilities, &mut Actor),
    /// Sets the facing, while it runs.
    pub turn: fn(&Abilities, &mut Actor),
    /// Changes what the mover is asked to do, while it runs.
    pub shape_move: fn(&Abilities, &Actor, &mut MoveRequest),
    /// Follows the move. Like `sense`, it is called whether or not the ability runs.
    pub after_move: fn(&mut Abilities, &Motion, &MoveOutcome),
}

impl Standard {
    /// An ability that does nothing, for the others to take their defaults from.
    const INERT: Self = Self {
        rule: |_| Definition::default(),
        tuning: &[],
        warning: |_| None,
        input_buffer: None,
        grips: false,
        ends_on_launch: false,
        is_helpless: false,
        sense: |_, _| {},
        on_start: |_, _| {},
        on_stop: |_, _| {},
        update: |_, _| {},
        turn: |_, _| {},
        shape_move: |_, _, _| {},
        after_move: |_, _, _| {},
    };
}

pub(super) fn all() -> impl Iterator<Item = (Label, &'static Standard)> {
    (0..).map(Label).zip(ALL)
}

/// The standard ability that has this name, if there is one.
pub(super) fn get(name: Label) -> Option<&'static Standard> {
    ALL.get(name.index())
}

/// The standard abilities whose names are in the mask.
pub(super) fn among(names: Mask) -> impl Iterator<Item = &'static Standard> {
    names.iter().map_while(get)
}

/// The rules of those that the profile switches on.
pub(super) fn definitions(profile: &Profile) -> impl Iterator<Item = Definition> {
    let switched_on = all().filter(|(name, _)| profile.standard_abilities & name.flag() != 0);
    switched_on.map(|(name, ability)| Definition {
        name: NAMES[name.index()].into(),
        ..(ability.rule)(profile)
    })
}

/// The bit of `standard_abilities` for the ability of this name.
pub fn flag(name: &str) -> Option<u32> {
    all().find(|(label, _)| NAMES[label.index()] == name).map(|(label, _)| label.flag())
}

/// The bit of `standard_abilities` without which this setting of the profile has no effect.
pub fn flag_needed_by(setting: &str) -> Option<u32> {
    all().find(|(_, ability)| ability.tuning.contains(&setting)).map(|(label, _)| label.flag())
}

fn names(list: &str) -> Vec<String> {
    list.split_whitespace().map(String::from).collect()
}

fn rule(starts_when: &str, runs_while: &str) -> Definition {
    Definition {
        starts_when: starts_when.into(),
        runs_while: runs_while.into(),
        ..Definition::default()
    }
}

/// The rule of an ability that moves the body. One of those runs at a time.
fn locomotion(priority: i32, starts_when: &str, runs_while: &str) -> Definition {
    Definition { exclusive_group: "locomotion".into(), priority, ..rule(starts_when, runs_while) }
}

/// Makes a rule stop the listed abilities, and keep them from starting.
fn excluding(list: &str, rule: Definition) -> Definition {
    Definition { blocks: names(list), stops: names(list), ..rule }
}

fn held_or_toggled(toggles: bool) -> InputMode {
    if toggles { InputMode::Toggle } else { InputMode::Repeat }
}

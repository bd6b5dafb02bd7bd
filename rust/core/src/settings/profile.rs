//! The table of a movement profile's settings: the tuning of the standard abilities.

use std::f32::consts::PI;

use super::{Range, choice, settings_struct};
use crate::abilities::standard::ALL_FLAGS;

/// Hands the table to the macro `$then`. `settings/mod.rs` describes a row.
#[macro_export]
macro_rules! profile_settings {
    ($then:ident) => { $then! {
        above_abilities {
            /// The speed along the floor with the stick fully over.
            #[export_group(name = "Walking")]
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            walk_speed: f32 = 5.0, Range::ZeroOrMore;
            /// How quickly it gains speed and changes direction on the floor.
            #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
            acceleration: f32 = 60.0, Range::ZeroOrMore;
            /// How quickly it slows on the floor. A low value feels like ice.
            #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
            deceleration: f32 = 60.0, Range::ZeroOrMore;
            /// The share of gravity along the floor that speeds or slows a run. At 1 the body gains
            /// speed downhill as a sledge does, past `walk_speed`. At 0 slopes make no difference.
            #[export(range = (0.0, 2.0, 0.01, or_greater))]
            slope_acceleration: f32 = 0.0, Range::ZeroOrMore;
            /// Which way the body turns to face: where it is steered, along `look_intent`, or
            /// neither.
            #[export(enum = (Movement, Look, None))]
            face_mode: FaceMode = FaceMode::Movement;
            /// How fast it turns to face that way.
            #[export(range = (0.0, 2160.0, 1.0, or_greater, radians_as_degrees, suffix = "°/s"))]
            turn_speed: f32 = 4.0 * PI, Range::ZeroOrMore;
            /// How strongly it can be steered in the air or in zero gravity.
            #[export_group(name = "Air")]
            #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
            air_acceleration: f32 = 15.0, Range::ZeroOrMore;
            /// How quickly it slows in the air when it is not steered. At 0 it keeps its momentum.
            #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
            air_deceleration: f32 = 0.0, Range::ZeroOrMore;
            /// Gravity speeds a fall up to this and no further.
            #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s"))]
            max_fall_speed: f32 = 55.0, Range::ZeroOrMore;
            /// The speed that steering reaches with no gravity.
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            float_speed: f32 = 5.0, Range::ZeroOrMore;
            /// How quickly it slows with no gravity when it is not steered. At 0 it drifts for
            /// ever.
            #[export(range = (0.0, 200.0, 0.1, or_greater, suffix = "m/s²"))]
            float_deceleration: f32 = 0.0, Range::ZeroOrMore;
            /// How high a full jump goes, whatever the pull.
            #[export_group(name = "Jumping")]
            #[export(range = (0.0, 10.0, 0.01, or_greater, suffix = "m"))]
            jump_height: f32 = 1.2, Range::ZeroOrMore;
            /// The least speed of takeoff, so that a jump in weak gravity is not sluggish.
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            min_jump_speed: f32 = 2.0, Range::ZeroOrMore;
            /// The share of its upward speed that a jump keeps when the button is let go early. At
            /// 1 every jump is a full one.
            #[export(range = (0.0, 1.0, 0.01))]
            jump_release_factor: f32 = 0.5, Range::Between(0.0, 1.0);
            /// How long after running off an edge a jump still works.
            #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
            coyote_time: f32 = 0.1, Range::ZeroOrMore;
            /// How long before landing a press of jump still counts.
            #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
            jump_buffer_time: f32 = 0.1, Range::ZeroOrMore;
            /// A rigid body that hits the body shares its momentum with it, by the body's
            /// `push_mass`. A boulder then carries the body along. When off, the body is as firm as
            /// a post.
            #[export_group(name = "Blows")]
            #[export]
            pushed_by_rigid_bodies: bool = false;
            /// The built-in abilities that the body has. For a ladder, water or a seat to use them on,
            /// drag in the addon's `ladder.tscn`, `water.tscn` or `seat.tscn`.
            #[export_group(name = "Abilities")]
            #[export]
            #[var(set, hint = FLAGS, hint_string = &standard_ability_titles())]
            standard_abilities: u32 = ALL_FLAGS;
        }
        // The inspector shows the profile's list of abilities here.
        below_abilities {
            /// The speed while the action `sprint` is held.
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            sprint_speed: f32 = 8.0, Range::ZeroOrMore;
            /// One press starts a sprint, which lasts until the next press or until the body stops.
            #[export]
            sprint_toggles: bool = false;
            /// The speed while crouching.
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            crouch_speed: f32 = 2.5, Range::ZeroOrMore;
            /// The crouched shape's height, as a share of the full height.
            #[export(range = (0.1, 1.0, 0.01))]
            // Any lower and a box or a cylinder would be too thin to collide well.
            crouch_height: f32 = 0.6, Range::Between(0.1, 1.0);
            /// One press of `crouch` crouches, and the next stands up.
            #[export]
            crouch_toggles: bool = false;
            /// The speed on a ladder.
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            climb_speed: f32 = 3.0, Range::ZeroOrMore;
            /// The speed in water.
            #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
            swim_speed: f32 = 3.0, Range::ZeroOrMore;
            /// A landing, a crash, an impulse, a rigid body or an `apply_launch()` with a control
            /// lock knocks the body down, if it changes its speed by more than this. At 0 nothing does.
            #[export(range = (0.0, 50.0, 0.1, or_greater, suffix = "m/s"))]
            knockdown_speed: f32 = 0.0, Range::ZeroOrMore;
            /// The least time that a fallen body stays down.
            #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
            knockdown_time: f32 = 1.0, Range::ZeroOrMore;
            /// How long getting up takes.
            #[export(range = (0.0, 5.0, 0.01, or_greater, suffix = "s"))]
            get_up_time: f32 = 0.6, Range::ZeroOrMore;
        }
    }};
}

choice! {
    /// Which way `turning` faces the body.
    FaceMode { Movement, Look, None }
}

macro_rules! declare_profile {
    ($($table:tt)*) => {
        settings_struct! {
            /// The settings of a `GravityMovementProfile`.
            Profile: $($table)*
        }
    };
}
profile_settings!(declare_profile);

impl Profile {
    /// Far beyond any game, and small enough that its square is finite.
    pub const MAX_VALUE: f32 = 1e9;

    /// Brings every number into its range, and says for each what was wrong.
    pub fn repair(&mut self) -> Vec<String> {
        let mut faults = Vec::new();
        self.edit_numbers(|mut number| {
            // Infinity is a fair way to ask for no limit.
            if number.range == Range::ZeroOrMore && number.value > Self::MAX_VALUE {
                number.value = Self::MAX_VALUE;
            }
            faults.extend(number.fault().map(|fault| fault + "."));
            let (min, max) = number.range.bounds();
            if number.value.is_nan() { number.default } else { number.value.clamp(min, max) }
        });
        if self.standard_abilities > ALL_FLAGS {
            self.standard_abilities &= ALL_FLAGS;
            faults.push("standard_abilities has unknown flags; use the ABILITY_ constants.".into());
        }
        faults
    }

    /// Whether rules compiled for `other` serve this profile too.
    pub fn shares_rules_with(&self, other: &Self) -> bool {
        let key = |p: &Self| (p.standard_abilities, p.sprint_toggles, p.crouch_toggles);
        key(self) == key(other)
    }
}

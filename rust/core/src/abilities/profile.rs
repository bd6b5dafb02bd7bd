//! The tuning of the standard abilities.

use serde::{Deserialize, Serialize};

/// Which way `turning` faces the body.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FaceMode {
    Movement,
    Look,
    None,
}

/// Each field is documented as the `GravityMovementProfile` property of the same name.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Profile {
    pub walk_speed: f32,
    pub acceleration: f32,
    pub deceleration: f32,
    pub slope_acceleration: f32,
    pub face_mode: FaceMode,
    pub turn_speed: f32,
    pub air_acceleration: f32,
    pub air_deceleration: f32,
    pub max_fall_speed: f32,
    pub float_speed: f32,
    pub float_deceleration: f32,
    pub jump_height: f32,
    pub min_jump_speed: f32,
    pub jump_release_factor: f32,
    pub coyote_time: f32,
    pub jump_buffer_time: f32,
    pub standard_abilities: u32,
    pub sprint_speed: f32,
    pub sprint_toggles: bool,
    pub crouch_speed: f32,
    pub crouch_height: f32,
    pub crouch_toggles: bool,
    pub climb_speed: f32,
    pub swim_speed: f32,
    pub knockdown_speed: f32,
    pub knockdown_time: f32,
    pub get_up_time: f32,
}

impl Profile {
    pub const ALL_ABILITIES: u32 = (1 << 13) - 1;
    /// Any lower and a box or a cylinder would be too thin to collide well.
    pub const MIN_CROUCH_HEIGHT: f32 = 0.1;
    /// Far beyond any game, and small enough that its square is finite.
    pub const MAX_VALUE: f32 = 1e9;

    pub const DEFAULT: Self = Self {
        walk_speed: 5.0,
        acceleration: 60.0,
        deceleration: 60.0,
        slope_acceleration: 0.0,
        face_mode: FaceMode::Movement,
        turn_speed: 4.0 * std::f32::consts::PI,
        air_acceleration: 15.0,
        air_deceleration: 0.0,
        max_fall_speed: 55.0,
        float_speed: 5.0,
        float_deceleration: 0.0,
        jump_height: 1.2,
        min_jump_speed: 2.0,
        jump_release_factor: 0.5,
        coyote_time: 0.1,
        jump_buffer_time: 0.1,
        standard_abilities: Self::ALL_ABILITIES,
        sprint_speed: 8.0,
        sprint_toggles: false,
        crouch_speed: 2.5,
        crouch_height: 0.6,
        crouch_toggles: false,
        climb_speed: 3.0,
        swim_speed: 3.0,
        knockdown_speed: 0.0,
        knockdown_time: 1.0,
        get_up_time: 0.6,
    };

    /// Brings every number into its range, and says for each what was wrong.
    pub fn repair(&mut self) -> Vec<String> {
        let mut faults = Vec::new();
        macro_rules! keep {
            ($range:expr; $($field:ident)*) => {$(
                let (value, (min, max)) = (self.$field, $range.into_inner());
                if !$range.contains(&value) {
                    self.$field =
                        if value.is_nan() { Self::DEFAULT.$field } else { value.clamp(min, max) };
                    // Infinity is a fair way to ask for no limit.
                    if max < Self::MAX_VALUE || value < min || value.is_nan() {
                        let range = if max < Self::MAX_VALUE {
                            format!("from {min} to {max}")
                        } else {
                            format!("{min} or more")
                        };
                        faults.push(format!("{} is {value}; make it {range}.", stringify!($field)));
                    }
                }
            )*};
        }
        keep!((0.0..=Self::MAX_VALUE); walk_speed acceleration deceleration slope_acceleration turn_speed
            air_acceleration air_deceleration max_fall_speed float_speed float_deceleration
            jump_height min_jump_speed coyote_time jump_buffer_time sprint_speed crouch_speed
            climb_speed swim_speed knockdown_speed knockdown_time get_up_time);
        keep!((0.0..=1.0f32); jump_release_factor);
        keep!((Self::MIN_CROUCH_HEIGHT..=1.0); crouch_height);
        if self.standard_abilities > Self::ALL_ABILITIES {
            self.standard_abilities &= Self::ALL_ABILITIES;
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

impl Default for Profile {
    fn default() -> Self {
        Self::DEFAULT
    }
}

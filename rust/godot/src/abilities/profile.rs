//! `GravityMovementProfile`.

use godot::prelude::*;
use gravity_core::settings::*;

use super::ability::GravityAbility;
use super::edits::{Abilities, Edits, RuleCollection, RuleValue, TuningValue};
use super::turns::between_turns;
use crate::log_once::LogOnce;
use crate::setting::{Property, Setting, choices};

const STANDARD_ABILITY_TITLES: &str = "Running,Jumping,Freefall,Turning,Sprinting,Crouching,\
    Slipping,Climbing,Swimming,Sitting,Falling Down,Getting Up,Dead";

choices!(FaceMode);

// The class is declared in a macro, so that it can have a property for each row of the core's table.
macro_rules! declare_profile {(
    above_abilities {
        $($(#$attribute:tt)* $name:ident: $type:ident = $default:expr $(, $range:expr)?;)*
    }
    below_abilities {
        $($(#$attribute2:tt)* $name2:ident: $type2:ident = $default2:expr $(, $range2:expr)?;)*
    }
) => {
    /// The speeds, jumps and abilities of a GravityCharacterBody3D.
    ///
    /// Many bodies can share one profile. A change acts on their next tick.
    #[derive(GodotClass)]
    #[class(tool, init, base = Resource)]
    pub struct GravityMovementProfile {
        $(
            $(#$attribute)*
            #[init(val = TuningValue(Profile::default().$name.to_property()))]
            $name: TuningValue<Property<$type>>,
        )*
        /// More abilities: your own, or a dash, double jump, glide or wall jump from the Abilities menu
        /// at the top of a body's inspector. Those of equal priority are tried in this order.
        #[export]
        pub(super) abilities: RuleCollection<Abilities>,
        /// Labels that your scripts set with `set_ability_label()`. Listing one here stops the warning
        /// that nothing sets it.
        #[export]
        pub(super) script_labels: RuleValue<PackedStringArray>,
        $(
            $(#$attribute2)*
            #[init(val = TuningValue(Profile::default().$name2.to_property()))]
            $name2: TuningValue<Property<$type2>>,
        )*

        log_once: LogOnce,
        base: Base<Resource>,
    }
}}
gravity_core::profile_settings!(declare_profile);

#[godot_api]
impl GravityMovementProfile {
    /// The body faces the way that it is steered.
    #[constant]
    const FACE_MOVEMENT: i32 = 0;
    /// The body faces along `look_intent`, and strafes.
    #[constant]
    const FACE_LOOK: i32 = 1;
    /// The body's facing is left to scripts.
    #[constant]
    const FACE_NONE: i32 = 2;
    /// Walks and stops on the floor.
    #[constant]
    const ABILITY_RUNNING: i32 = 1;
    /// Jumps, on the action `jump` or `request_jump()`.
    #[constant]
    const ABILITY_JUMPING: i32 = 2;
    /// Steers in the air and in zero gravity.
    #[constant]
    const ABILITY_FREEFALL: i32 = 4;
    /// Turns as `face_mode` says.
    #[constant]
    const ABILITY_TURNING: i32 = 8;
    /// Runs faster, on the action `sprint`.
    #[constant]
    const ABILITY_SPRINTING: i32 = 16;
    /// Shrinks and slows, on the action `crouch`.
    #[constant]
    const ABILITY_CROUCHING: i32 = 32;
    /// Slips on floors steeper than `floor_slide_angle`.
    #[constant]
    const ABILITY_SLIPPING: i32 = 64;
    /// Climbs in an Area3D of the group `gravity_ladder`.
    #[constant]
    const ABILITY_CLIMBING: i32 = 128;
    /// Swims in an Area3D of the group `gravity_water`.
    #[constant]
    const ABILITY_SWIMMING: i32 = 256;
    /// Sits at an Area3D of the group `gravity_seat`.
    #[constant]
    const ABILITY_SITTING: i32 = 512;
    /// Is helpless after a hard knock, or when a script starts it.
    #[constant]
    const ABILITY_FALLING_DOWN: i32 = 1024;
    /// Ends `falling_down`.
    #[constant]
    const ABILITY_GETTING_UP: i32 = 2048;
    /// Is helpless from `start_ability(&"dead")` until it is stopped.
    #[constant]
    const ABILITY_DEAD: i32 = 4096;

    #[func]
    fn set_standard_abilities(&mut self, flags: u32) {
        self.standard_abilities.0 = flags;
        Edits::note_tuning();
        let mut resource = self.base_mut();
        between_turns(|| {
            resource.notify_property_list_changed();
            resource.emit_changed();
        });
    }
}

impl GravityMovementProfile {
    /// Whether the property has any effect. The tuning of an ability that is switched off has none.
    pub fn uses(&self, property: &str) -> bool {
        let user = match property.split('_').next().unwrap_or_default() {
            "face" | "turn" => Self::ABILITY_TURNING,
            "sprint" => Self::ABILITY_SPRINTING,
            "crouch" => Self::ABILITY_CROUCHING,
            "climb" => Self::ABILITY_CLIMBING,
            "swim" => Self::ABILITY_SWIMMING,
            "knockdown" => Self::ABILITY_FALLING_DOWN,
            "get" => Self::ABILITY_GETTING_UP,
            _ if ["jump_height", "min_jump_speed", "jump_release_factor"].contains(&property) => {
                Self::ABILITY_JUMPING
            }
            _ => return true,
        };
        *self.standard_abilities & user as u32 != 0
    }

    /// `abilities`, without its empty entries.
    pub fn listed(&self) -> Vec<Gd<GravityAbility>> {
        self.abilities.0.iter_shared().flatten().collect()
    }

    /// `duplicate()` hands a copy the original's own array of abilities.
    pub fn unshare_abilities(&mut self) {
        self.abilities.0 = self.abilities.0.duplicate_shallow();
        Edits::note_rules();
    }
}

macro_rules! copy_values {
    ($($section:ident {
        $($(#$attribute:tt)* $name:ident: $type:ident = $default:expr $(, $range:expr)?;)*
    })*) => {
        impl GravityMovementProfile {
            /// The values, each brought into its range. One that was out of it is reported once.
            pub fn values(&self) -> Profile {
                let (mut values, mut faults) = (Profile::default(), Vec::new());
                $($(match Setting::from_property(*self.$name) {
                    Some(value) => values.$name = value,
                    None => faults.push(unknown_constant(stringify!($name))),
                })*)*
                for fault in values.repair().into_iter().chain(faults) {
                    let property = fault.split(' ').next().unwrap_or_default();
                    self.log_once.error(&self.to_gd().upcast(), property, &fault);
                }
                values
            }

            pub fn set_values(&mut self, values: &Profile) {
                $($(self.$name.0 = values.$name.to_property();)*)*
                Edits::note_tuning();
            }
        }
    };
}
gravity_core::profile_settings!(copy_values);

/// The names of an enum's constants begin with the first word of its property.
fn unknown_constant(property: &str) -> String {
    let prefix = property.split('_').next().unwrap_or_default().to_uppercase();
    format!("{property} is unknown; use one of the {prefix}_ constants.")
}

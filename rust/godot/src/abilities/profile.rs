//! `GravityMovementProfile`.

use godot::prelude::*;
use gravity_core::abilities::{Label, standard};
use gravity_core::settings::*;

use super::ability::GravityAbility;
use super::edits::{Abilities, Edits, RuleCollection, RuleValue, TuningValue};
use super::turns::between_turns;
use crate::log_once::LogOnce;
use crate::setting::{Property, Setting, choices};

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

macro_rules! declare_flags {
    ($($(#$doc:tt)* $ability:ident $module:ident)*) => { pastey::paste! {
        #[godot_api(secondary)]
        impl GravityMovementProfile {$(
            $(#$doc)*
            #[constant]
            const [<ABILITY_ $ability>]: u32 = Label::$ability.flag();
        )*}
    }};
}
gravity_core::standard_abilities!(declare_flags);

/// The names of the tick boxes of `standard_abilities`, such as "Falling Down".
fn standard_ability_titles() -> String {
    let titles = standard::NAMES.iter().map(|&name| GString::from(name).capitalize().to_string());
    titles.collect::<Vec<_>>().join(",")
}

impl GravityMovementProfile {
    /// Whether the property has any effect. The tuning of an ability that is switched off has none.
    pub fn uses(&self, property: &str) -> bool {
        standard::flag_needed_by(property).is_none_or(|flag| *self.standard_abilities & flag != 0)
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

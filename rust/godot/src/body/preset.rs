//! Copies settings between a body's properties and a `Preset`.

use godot::prelude::*;
use gravity_core::saving::Preset;
use gravity_core::settings::{Profile, Settings};

use crate::abilities::{GravityMovementProfile, Shared};
use crate::body::GravityCharacterBody3D;
use crate::setting::Setting;

macro_rules! copy_by_name {
    ($($section:ident {
        $($(#$attribute:tt)* $name:ident: $type:ident = $default:expr $(, $range:expr)?;)*
    })*) => {
        fn read_body(body: &Gd<GravityCharacterBody3D>) -> Settings {
            let mut settings = Settings::default();
            $($(
                let value = body.get(stringify!($name)).try_to().ok();
                settings.$name = value.and_then(Setting::from_property).unwrap_or(settings.$name);
            )*)*
            settings
        }

        fn as_properties(settings: &Settings) -> Vec<(&'static str, Variant)> {
            vec![$($((stringify!($name), settings.$name.to_property().to_variant()),)*)*]
        }
    };
}
gravity_core::body_settings!(copy_by_name);

pub fn read(body: &Gd<GravityCharacterBody3D>) -> Preset {
    Preset { body: read_body(body), profile: read_profile(body) }
}

fn read_profile(body: &Gd<GravityCharacterBody3D>) -> Profile {
    let profile = body.bind().get_movement_profile();
    profile.map_or_else(Profile::default, |profile| profile.read().values())
}

pub fn write(body: &mut Gd<GravityCharacterBody3D>, preset: &Preset) {
    if read_profile(body) != preset.profile {
        // Other bodies may share the one that it has.
        let shared = body.bind().get_movement_profile();
        let mut own =
            shared.map_or_else(GravityMovementProfile::new_gd, |it| it.duplicate_resource());
        own.write().set_values(&preset.profile);
        body.bind_mut().set_movement_profile(Some(own));
    }
    let mut properties = as_properties(&preset.body);
    // Switching alignment off turns the body as the other settings say, so it is set last.
    properties.sort_by_key(|(name, _)| *name == "alignment_enabled");
    for (name, value) in properties {
        body.set(name, &value);
    }
}

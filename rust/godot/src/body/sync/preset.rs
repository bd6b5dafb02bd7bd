//! Copies settings between a body's properties and a `Preset`.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::Profile;
use gravity_core::saving::{BodySettings, FlipAxis, MotionMode, OnLeave, OutsideZones, Preset};

use crate::abilities::{GravityMovementProfile, Shared};
use crate::body::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine};

/// A value of `BodySettings`, as the property of the same name has it.
trait Setting: Sized {
    fn from_property(value: &Variant) -> Option<Self>;
    fn to_property(&self) -> Variant;
}

macro_rules! plain {
    ($($type:ty)*) => {$(
        impl Setting for $type {
            fn from_property(value: &Variant) -> Option<Self> {
                value.try_to().ok()
            }
            fn to_property(&self) -> Variant {
                self.to_variant()
            }
        }
    )*};
}
plain!(bool f32 u32);

macro_rules! choices {
    ($($type:ty)*) => {$(
        impl Setting for $type {
            fn from_property(value: &Variant) -> Option<Self> {
                Self::ALL.get(usize::from(value.try_to::<u8>().ok()?)).copied()
            }
            fn to_property(&self) -> Variant {
                (*self as i32).to_variant()
            }
        }
    )*};
}
choices!(FlipAxis OutsideZones MotionMode OnLeave);

impl Setting for Vec3 {
    fn from_property(value: &Variant) -> Option<Self> {
        value.try_to::<Vector3>().ok().map(ToCore::core)
    }
    fn to_property(&self) -> Variant {
        self.engine().to_variant()
    }
}

macro_rules! properties {
    ($($name:ident)*) => {
        fn read_body(body: &Gd<GravityCharacterBody3D>) -> BodySettings {
            let usual = BodySettings::default();
            BodySettings {
                $($name: Setting::from_property(&body.get(stringify!($name))).unwrap_or(usual.$name)),*
            }
        }

        fn write_body(body: &mut Gd<GravityCharacterBody3D>, settings: &BodySettings) {
            $(body.set(stringify!($name), &settings.$name.to_property());)*
        }
    };
}

properties! {
    align_to_zones align_to_surface align_to_engine_gravity align_gravity_direction align_smoothing
    align_flip_axis stop_direction surface_smoothing surface_mask surface_reach gravity_scale
    gravity_outside_zones floor_max_angle floor_slide_angle floor_snap_length floor_constant_speed
    floor_step_height floor_step_min_width floor_step_on_rigid_bodies floor_relative_lengths
    push_rigid_bodies push_mass push_max_force safe_margin platform_on_leave platform_floor_layers
    motion_mode axis_lock_linear_x axis_lock_linear_y axis_lock_linear_z
    surface_min_speed surface_max_turn floor_launch_speed
    // Last, since switching it off turns the body as the others say.
    alignment_enabled
}

pub fn read(body: &Gd<GravityCharacterBody3D>) -> Preset {
    let profile = body.bind().get_movement_profile();
    let profile = profile.map_or(Profile::DEFAULT, |profile| profile.read().values());
    Preset { body: read_body(body), profile }
}

pub fn write(body: &mut Gd<GravityCharacterBody3D>, preset: &Preset) {
    if read(body).profile != preset.profile {
        // Other bodies may share the one that it has.
        let shared = body.bind().get_movement_profile();
        let mut own =
            shared.map_or_else(GravityMovementProfile::new_gd, |it| it.duplicate_resource());
        own.write().set_values(&preset.profile);
        body.bind_mut().set_movement_profile(Some(own));
    }
    write_body(body, &preset.body);
}

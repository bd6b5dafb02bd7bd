//! A body's settings and its profile's, as JSON. Each key is the name of a property.

use std::f32::consts::PI;

use glam::Vec3;
use serde::{Deserialize, Serialize};

use super::json::{self, Object};
use super::{MAX_BYTES, check_size};
use crate::abilities::Profile;
use crate::settings::Settings;

const FORMAT: &str = "gravity_controller_settings";
const VERSION: u32 = 1;

/// What a settings file holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preset {
    pub body: BodySettings,
    pub profile: Profile,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Document {
    format: String,
    version: u32,
    body: Object<BodySettings>,
    profile: Object<Profile>,
}

/// An enum property, whose values are in the order of its constants.
macro_rules! choice {
    ($name:ident: $($value:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($value),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$value),*];
        }
    };
}

choice!(FlipAxis: Right Forward);
choice!(OutsideZones: Keep Default None);
choice!(MotionMode: Grounded Floating);
choice!(OnLeave: AddVelocity AddUpwardVelocity DoNothing);

/// The properties that say how a body moves. Where it is, what it collides with and who ticks it
/// belong to the scene.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct BodySettings {
    pub alignment_enabled: bool,
    pub align_to_zones: bool,
    pub align_to_surface: bool,
    pub align_to_engine_gravity: bool,
    pub align_gravity_direction: bool,
    pub align_smoothing: f32,
    pub align_flip_axis: FlipAxis,
    pub stop_direction: Vec3,
    pub surface_smoothing: f32,
    pub surface_mask: u32,
    pub surface_reach: f32,
    pub surface_min_speed: f32,
    pub surface_max_turn: f32,
    pub gravity_scale: f32,
    pub gravity_outside_zones: OutsideZones,
    pub floor_max_angle: f32,
    pub floor_slide_angle: f32,
    pub floor_snap_length: f32,
    pub floor_launch_speed: f32,
    pub floor_constant_speed: bool,
    pub floor_step_height: f32,
    pub floor_step_min_width: f32,
    pub floor_step_on_rigid_bodies: bool,
    pub floor_relative_lengths: bool,
    pub push_rigid_bodies: bool,
    pub push_mass: f32,
    pub push_max_force: f32,
    pub safe_margin: f32,
    pub platform_on_leave: OnLeave,
    pub platform_floor_layers: u32,
    pub motion_mode: MotionMode,
    pub axis_lock_linear_x: bool,
    pub axis_lock_linear_y: bool,
    pub axis_lock_linear_z: bool,
}

impl Default for BodySettings {
    fn default() -> Self {
        let defaults = Settings::default();
        Self {
            alignment_enabled: defaults.alignment_enabled,
            align_to_zones: defaults.align_to_zones,
            align_to_surface: defaults.align_to_surface,
            align_to_engine_gravity: defaults.align_to_engine_gravity,
            align_gravity_direction: defaults.align_gravity_direction,
            align_smoothing: defaults.align_smoothing,
            align_flip_axis: FlipAxis::Right,
            stop_direction: defaults.stop_direction,
            surface_smoothing: defaults.surface_smoothing,
            surface_mask: defaults.surface_mask,
            surface_reach: defaults.surface_reach,
            surface_min_speed: defaults.surface_min_speed,
            surface_max_turn: defaults.surface_max_turn,
            gravity_scale: defaults.gravity_scale,
            gravity_outside_zones: OutsideZones::Keep,
            floor_max_angle: defaults.floor_max_angle.angle(),
            floor_slide_angle: defaults.floor_slide_angle.angle(),
            floor_snap_length: defaults.floor_snap_length,
            floor_launch_speed: defaults.floor_launch_speed,
            floor_constant_speed: defaults.floor_constant_speed,
            floor_step_height: defaults.floor_step_height,
            floor_step_min_width: defaults.floor_step_min_width,
            floor_step_on_rigid_bodies: defaults.floor_step_on_rigid_bodies,
            floor_relative_lengths: defaults.floor_relative_lengths,
            push_rigid_bodies: defaults.push_rigid_bodies,
            push_mass: defaults.push_mass,
            push_max_force: defaults.push_max_force,
            safe_margin: defaults.safe_margin,
            platform_on_leave: OnLeave::AddVelocity,
            platform_floor_layers: u32::MAX,
            motion_mode: MotionMode::Grounded,
            axis_lock_linear_x: false,
            axis_lock_linear_y: false,
            axis_lock_linear_z: false,
        }
    }
}

impl BodySettings {
    fn check(&self) -> Result<(), String> {
        macro_rules! within {
            ($max:expr, $wanted:literal; $($field:ident)*) => {$(
                if !(0.0..=$max).contains(&self.$field) {
                    let (key, value) = (stringify!($field), self.$field);
                    return Err(format!("body.{key} is {value}; make it {}", $wanted));
                }
            )*};
        }
        within!(f32::MAX, "0 or more"; align_smoothing surface_smoothing surface_reach
            gravity_scale floor_snap_length floor_step_height floor_step_min_width push_mass
            push_max_force safe_margin surface_min_speed floor_launch_speed);
        within!(PI, "from 0 to 3.14, in radians"; floor_max_angle floor_slide_angle surface_max_turn);
        if !self.stop_direction.length_squared().is_finite() {
            return Err("body.stop_direction is too long; make it a direction".into());
        }
        Ok(())
    }
}

impl Preset {
    /// Gives the reason in place of text that `from_json` would refuse.
    pub fn to_json(&self) -> Result<String, String> {
        let mut preset = self.clone();
        let BodySettings { floor_max_angle, floor_slide_angle, surface_max_turn, .. } =
            &mut preset.body;
        // The body takes any greater angle, and does the same with it.
        for angle in [floor_max_angle, floor_slide_angle, surface_max_turn] {
            *angle = angle.clamp(f32::NEG_INFINITY, PI);
        }
        let Self { body, profile } = preset.checked()?;
        let (body, profile) = (Object(body), Object(profile));
        Ok(json::write(&Document { format: FORMAT.into(), version: VERSION, body, profile }))
    }

    /// Takes UTF-8, or UTF-16 with its mark. A key that is left out has its default, so that a
    /// file means the same whatever was loaded before it.
    pub fn from_json(text: &[u8]) -> Result<Self, String> {
        check_size(text, MAX_BYTES)?;
        let Document { body: Object(body), profile: Object(profile), .. } =
            json::read(text, FORMAT, VERSION)?;
        Self { body, profile }.checked()
    }

    fn checked(mut self) -> Result<Self, String> {
        self.body.check()?;
        match self.profile.repair().first() {
            Some(fault) => Err(format!("profile.{}", fault.trim_end_matches('.'))),
            None => Ok(self),
        }
    }
}

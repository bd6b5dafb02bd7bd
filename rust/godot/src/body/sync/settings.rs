//! Gathers the node's properties into the core's `Settings`.
//!
//! Nothing tells the body that an inherited property was set, so a tick asks the engine for each.
//! That is a large share of what a body at rest costs. So there are two steps, and a body that
//! stands still takes only the first.

use glam::Vec3;
use godot::classes::physics_server_3d::BodyAxis;
use godot::prelude::*;
use gravity_core::math::direction;
use gravity_core::settings::{MotionMode, OnLeave, Settings, Slope};

use crate::body::Body;
use crate::inherited_enum::{MOTION_MODE, PLATFORM_ON_LEAVE};
use crate::setting::Setting;

macro_rules! copy_own_settings {(
    own { $($(#$attribute:tt)* $name:ident: $type:ident = $default:expr $(, $range:expr)?;)* }
    inherited $inherited:tt
) => {
    fn copy_own_settings(body: &Body, settings: &mut Settings) {
        $(settings.$name = Setting::from_property(body.$name).unwrap_or(settings.$name);)*
    }
}}
gravity_core::body_settings!(copy_own_settings);

impl Body {
    /// `gravity_scale`, times the running abilities' `modify_gravity`.
    #[inline]
    pub(in crate::body) fn modified_gravity_scale(&self) -> f32 {
        self.gravity_scale * self.abilities.core().running_modifiers().gravity
    }

    /// Reads the body's own settings, and the inherited ones that can disturb a body that stands
    /// still. A change to any of them ends its rest.
    pub(in crate::body) fn read_settings_for_standing(&mut self) {
        let (node, mut settings) = (self.base(), self.settings);
        copy_own_settings(self, &mut settings);
        settings.gravity_scale = self.modified_gravity_scale();
        settings.stop_direction = direction(settings.stop_direction).unwrap_or(Vec3::ZERO);
        settings.motion_mode = MOTION_MODE.get(&node).unwrap_or(MotionMode::Grounded);
        if let Some(angle) = self.log.non_negative("floor_max_angle", node.get_floor_max_angle()) {
            settings.floor_max_angle = Slope::new(angle);
        }
        if let Some(margin) = self.log.non_negative("safe_margin", node.get_safe_margin()) {
            settings.safe_margin = margin;
        }
        if settings != self.settings {
            self.rest = None;
            self.settings = settings;
        }
    }

    /// Reads the inherited settings that matter only to a body that moves.
    pub(in crate::body) fn read_settings_for_moving(&mut self) {
        let (node, old) = (self.base(), self.settings);
        let snap_length = self.log.non_negative("floor_snap_length", node.get_floor_snap_length());
        self.settings = Settings {
            floor_snap_length: snap_length.unwrap_or(old.floor_snap_length),
            floor_constant_speed: node.is_floor_constant_speed_enabled(),
            platform_on_leave: PLATFORM_ON_LEAVE.get(&node).unwrap_or(OnLeave::AddVelocity),
            axis_lock_linear_x: node.get_axis_lock(BodyAxis::LINEAR_X),
            axis_lock_linear_y: node.get_axis_lock(BodyAxis::LINEAR_Y),
            axis_lock_linear_z: node.get_axis_lock(BodyAxis::LINEAR_Z),
            ..old
        };
    }
}

//! Gathers the node's properties into the core's `Settings`.
//!
//! The inherited ones have setters that we never hear of. Each costs a call into the engine, so it
//! is read only by a tick that can use it.

use glam::BVec3;
use godot::classes::character_body_3d::{MotionMode, PlatformOnLeave};
use godot::classes::physics_server_3d::BodyAxis;
use godot::prelude::*;
use gravity_core::math::direction;
use gravity_core::settings::{FlipAxis, OnLeave, OutsideZones, Settings, Slope};

use crate::body::Body;
use crate::convert::ToCore;
use crate::inherited_enum::{MOTION_MODE, PLATFORM_ON_LEAVE};

impl Body {
    pub(in crate::body) fn read_settings_for_standing(&mut self) {
        let node = self.base();
        let old = &self.settings;
        // A cosine is worth keeping.
        let slope =
            |angle: f32, old: Slope| if angle == old.angle() { old } else { Slope::new(angle) };
        let max_angle = self.log.non_negative("floor_max_angle", node.get_floor_max_angle());
        let safe_margin = self.log.non_negative("safe_margin", node.get_safe_margin());
        let settings = Settings {
            floating_mode: MOTION_MODE.get(&node) == Some(MotionMode::FLOATING),
            floor_max_angle: max_angle
                .map_or(old.floor_max_angle, |angle| slope(angle, old.floor_max_angle)),
            safe_margin: safe_margin.unwrap_or(old.safe_margin),
            alignment_enabled: self.alignment_enabled,
            align_to_zones: self.align_to_zones,
            align_to_surface: self.align_to_surface,
            align_to_engine_gravity: self.align_to_engine_gravity,
            align_gravity_direction: self.align_gravity_direction,
            align_smoothing: self.align_smoothing,
            align_flip_axis: match self.align_flip_axis {
                Self::FLIP_AXIS_FORWARD => FlipAxis::Forward,
                _ => FlipAxis::Right,
            },
            stop_direction: direction(self.stop_direction.core()).unwrap_or_default(),
            surface_smoothing: self.surface_smoothing,
            surface_mask: self.surface_mask,
            surface_reach: self.surface_reach,
            surface_min_speed: self.surface_min_speed,
            surface_max_turn: self.surface_max_turn,
            floor_launch_speed: self.floor_launch_speed,
            gravity_scale: self.gravity_scale,
            gravity_outside_zones: match self.gravity_outside_zones {
                Self::OUTSIDE_ZONES_DEFAULT => OutsideZones::Default,
                Self::OUTSIDE_ZONES_NONE => OutsideZones::None,
                _ => OutsideZones::Keep,
            },
            floor_slide_angle: slope(self.floor_slide_angle, old.floor_slide_angle),
            floor_step_height: self.floor_step_height,
            floor_step_min_width: self.floor_step_min_width,
            floor_step_on_rigid_bodies: self.floor_step_on_rigid_bodies,
            floor_relative_lengths: self.floor_relative_lengths,
            push_rigid_bodies: self.push_rigid_bodies,
            push_mass: self.push_mass,
            push_max_force: self.push_max_force,
            floor_snap_length: old.floor_snap_length,
            floor_constant_speed: old.floor_constant_speed,
            locked_axes: old.locked_axes,
            platform_on_leave: old.platform_on_leave,
        };
        if self.rest.is_some() && settings != *old {
            self.rest = None;
        }
        self.settings = settings;
    }

    pub(in crate::body) fn read_settings_for_moving(&mut self) {
        let node = self.base();
        let snap_length = self.log.non_negative("floor_snap_length", node.get_floor_snap_length());
        let constant_speed = node.is_floor_constant_speed_enabled();
        let axes = [BodyAxis::LINEAR_X, BodyAxis::LINEAR_Y, BodyAxis::LINEAR_Z];
        self.settings.locked_axes = BVec3::from(axes.map(|axis| node.get_axis_lock(axis)));
        self.settings.floor_constant_speed = constant_speed;
        self.settings.floor_snap_length = snap_length.unwrap_or(self.settings.floor_snap_length);
    }

    pub(in crate::body) fn read_platform_on_leave(&mut self) {
        self.settings.platform_on_leave = match PLATFORM_ON_LEAVE.get(&self.base()) {
            Some(PlatformOnLeave::ADD_UPWARD_VELOCITY) => OnLeave::AddUpwardVelocity,
            Some(PlatformOnLeave::DO_NOTHING) => OnLeave::Nothing,
            _ => OnLeave::AddVelocity,
        };
    }
}

//! What scripts call on the camera. The setters refuse what is not a usable number or node.

use godot::prelude::*;
use gravity_core::camera::Orbit;

use super::level::RADII;
use super::{__godot_GravityCamera3D_Funcs, ANY_ANGLE, GravityCamera3D, MAX_LENGTH};
use crate::player::check_main_thread;

/// A camera that trailed by longer would never be seen to move.
const MAX_SECONDS: f32 = 1000.0;

#[godot_api]
impl GravityCamera3D {
    /// Adds `by.x` to `yaw` and `by.y` to `pitch`, in radians: left and up are positive.
    #[func]
    pub(super) fn orbit(&mut self, by: Vector2) {
        if by.to_array().iter().all(|&it| self.log.within("orbit()", it, ANY_ANGLE).is_some()) {
            let orbit = self.angles().turned(by.to_array().into());
            self.look.looked += orbit.since(self.angles());
            self.set_angles(orbit);
        }
    }

    /// Puts the camera behind the character at once, with a `yaw` of 0.
    #[func]
    fn recenter(&mut self) {
        if check_main_thread(&self.log) {
            self.cut(true);
        }
    }

    /// The camera's `global_transform`, as if a portal between it and the character were a door. Aim
    /// and steer by this, since the camera itself goes through a portal a moment after the character.
    #[func]
    fn get_unfolded_transform(&self) -> Transform3D {
        let unfolded = self.follow.as_ref().and_then(|follow| follow.unfolded);
        let own = || {
            if self.base().is_inside_tree() {
                self.base().get_global_transform()
            } else {
                self.base().get_transform()
            }
        };
        unfolded.unwrap_or_else(own)
    }

    #[func]
    pub(super) fn set_target(&mut self, target: Variant) {
        self.target.assign("target", &target, &self.log);
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    pub(super) fn set_distance(&mut self, distance: f32) {
        if let Some(distance) = self.log.within("distance", distance, 0.0..=MAX_LENGTH) {
            self.distance = distance;
            self.look.zoom_lag = 0.0;
        }
    }

    #[func]
    pub(super) fn set_yaw(&mut self, yaw: f32) {
        if let Some(yaw) = self.log.within("yaw", yaw, ANY_ANGLE) {
            self.look.set += Orbit::new(yaw, self.pitch).since(self.angles());
            self.yaw = yaw;
        }
    }

    #[func]
    pub(super) fn set_pitch(&mut self, pitch: f32) {
        if let Some(pitch) = self.log.within("pitch", pitch, ANY_ANGLE) {
            let orbit = Orbit::new(self.yaw, pitch);
            self.look.set += orbit.since(self.angles());
            (self.pitch, self.rest_pitch) = (orbit.pitch(), orbit.pitch());
        }
    }

    #[func]
    pub(super) fn set_shoulder_offset(&mut self, offset: Vector2) {
        if offset
            .to_array()
            .iter()
            .all(|&it| self.log.within("shoulder_offset", it, -MAX_LENGTH..=MAX_LENGTH).is_some())
        {
            self.shoulder_offset = offset;
        }
    }

    #[func]
    pub(super) fn set_pivot_height(&mut self, share: f32) {
        if let Some(share) = self.log.within("pivot_height", share, 0.0..=MAX_LENGTH) {
            self.pivot_height = share;
        }
    }

    #[func]
    pub(super) fn set_step_smoothing(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.non_negative("step_smoothing", seconds) {
            self.step_smoothing = seconds;
        }
    }

    #[func]
    pub(super) fn set_collision_radius(&mut self, radius: f32) {
        if let Some(radius) = self.log.within("collision_radius", radius, RADII) {
            self.collision_radius = radius;
        }
    }

    #[func]
    pub(super) fn set_look_mouse_sensitivity(&mut self, angle: f32) {
        if let Some(angle) = self.log.non_negative("look_mouse_sensitivity", angle) {
            self.look_mouse_sensitivity = angle;
        }
    }

    #[func]
    pub(super) fn set_look_stick_speed(&mut self, angle: f32) {
        if let Some(angle) = self.log.non_negative("look_stick_speed", angle) {
            self.look_stick_speed = angle;
        }
    }

    #[func]
    pub(super) fn set_look_touch_sensitivity(&mut self, angle: f32) {
        if let Some(angle) = self.log.non_negative("look_touch_sensitivity", angle) {
            self.look_touch_sensitivity = angle;
        }
    }

    #[func]
    pub(super) fn set_zoom_min(&mut self, distance: f32) {
        if let Some(distance) = self.log.within("zoom_min", distance, 0.0..=MAX_LENGTH) {
            self.zoom_min = distance;
        }
    }

    #[func]
    pub(super) fn set_zoom_max(&mut self, distance: f32) {
        if let Some(distance) = self.log.within("zoom_max", distance, 0.0..=MAX_LENGTH) {
            self.zoom_max = distance;
        }
    }

    #[func]
    pub(super) fn set_lock_target(&mut self, target: Variant) {
        let before = self.lock_target.get();
        self.lock_target.assign("lock_target", &target, &self.log);
        if let Some(follow) = &mut self.follow
            && self.lock_target.get().is_some_and(|lock| Some(lock) != before)
        {
            follow.rig.forget_look();
        }
    }

    #[func]
    pub(super) fn set_up_smoothing(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.non_negative("up_smoothing", seconds) {
            self.up_smoothing = seconds;
        }
    }

    #[func]
    pub(super) fn set_follow_smoothing(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.within("follow_smoothing", seconds, 0.0..=MAX_SECONDS) {
            self.follow_smoothing = seconds;
        }
    }

    #[func]
    pub(super) fn set_follow_heading(&mut self, rate: f32) {
        if let Some(rate) = self.log.non_negative("follow_heading", rate) {
            self.follow_heading = rate;
        }
    }

    #[func]
    pub(super) fn set_fade_distance(&mut self, distance: f32) {
        if let Some(distance) = self.log.within("fade_distance", distance, 0.0..=MAX_LENGTH) {
            self.fade_distance = distance;
        }
    }
}

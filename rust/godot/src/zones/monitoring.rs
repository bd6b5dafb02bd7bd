//! Turns a zone's `monitoring` on once something needs the engine's own overlap tracking.

use std::cell::Cell;

use godot::classes::Area3D;
use godot::classes::area_3d::SpaceOverride;
use godot::prelude::*;

const OVERLAP_SIGNALS: [&str; 8] = [
    "body_entered",
    "body_exited",
    "body_shape_entered",
    "body_shape_exited",
    "area_entered",
    "area_exited",
    "area_shape_entered",
    "area_shape_exited",
];

#[derive(Default)]
pub struct Monitoring {
    /// It has been on, so if it is off now a script means that.
    decided: Cell<bool>,
}

impl Monitoring {
    pub fn review(&self, area: &Gd<Area3D>) {
        if self.decided.get() {
            return;
        }
        if area.is_monitoring() || is_needed(area) {
            self.decided.set(true);
            if !area.is_monitoring() {
                area.clone().set_monitoring(true);
            }
        }
    }
}

fn is_needed(area: &Gd<Area3D>) -> bool {
    OVERLAP_SIGNALS.into_iter().any(|signal| area.has_connections(signal))
        || area.get_linear_damp_space_override_mode() != SpaceOverride::DISABLED
        || area.get_angular_damp_space_override_mode() != SpaceOverride::DISABLED
        || area.get_wind_force_magnitude() != 0.0
}

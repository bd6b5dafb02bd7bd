//! The body that abilities act on, as they see it during one tick.

use glam::Vec3;

use super::sensors::inherited;
use super::steering::Intent;
use super::volumes::NearbyVolumes;
use crate::motion::Motion;
use crate::settings::Settings;

pub struct Actor<'a> {
    pub motion: &'a mut Motion,
    pub settings: &'a Settings,
    /// The shape's standing height, and its lowest point in the body's axes.
    pub height: f32,
    pub feet: Vec3,
    pub intent: &'a Intent,
    pub volumes: &'a NearbyVolumes,
    /// The up of the gravity that the body would have if it did not align to surfaces.
    pub ambient_up: Vec3,
    /// The length of the tick, which is more than zero.
    pub delta: f32,
}

impl Actor<'_> {
    pub(super) fn gravity(&self) -> f32 {
        self.settings.gravity(self.motion.pull)
    }

    /// The upward speed, without what a platform handed over.
    pub(super) fn own_rise(&self) -> f32 {
        (self.motion.velocity - inherited(self.motion)).dot(self.motion.gravity_up())
    }

    /// The upward speed that peaks at `height`.
    pub(super) fn speed_to_reach(&self, height: f32) -> f32 {
        (2.0 * self.gravity().max(0.0) * height).sqrt()
    }

    /// Sets the velocity of a body that a ladder, a seat or water supports. `own` is relative to that
    /// support, and the body keeps the support's velocity when it lets go.
    pub(super) fn move_with(&mut self, own: Vec3, support: Vec3) {
        self.motion.velocity = own + support;
        if self.motion.floor().is_none() {
            self.motion.inherited_velocity = support;
        }
    }
}

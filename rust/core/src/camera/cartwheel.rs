//! Keeps the view's bearing through a flip that a body makes about its forward axis.
//!
//! The trail takes each tilt by the shortest arc. Through a flip that is a little short of exact,
//! those arcs add up to a turn about up, of any size if the flip takes one tick.

use glam::Vec3;

use super::TrailPoint;
use crate::math::planar;

/// A turn of up by more than 150° is a flip.
const FLIP_COS: f32 = -0.866;
/// Once up leans 17° toward the axis, the body is not turning about it.
const MAX_PITCH_SIN: f32 = 0.3;
/// Within 0.6° of its target, the flip is over.
const ARRIVED: f32 = 0.01;

/// The axis of the flip, while there is one.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cartwheel(Option<Vec3>);

impl Cartwheel {
    /// Returns the yaw that takes out what the tick from `before` to `now` added to the bearing.
    pub fn correction(&mut self, before: &TrailPoint, now: &TrailPoint, target_up: Vec3) -> f32 {
        let starts = before.pose.up().dot(target_up) < FLIP_COS;
        let axis = self.0.take().or_else(|| starts.then(|| before.pose.forward()));
        let is_level = |axis: &Vec3| {
            axis.dot(target_up).abs().max(axis.dot(now.pose.up()).abs()) < MAX_PITCH_SIN
        };
        let Some(axis) = axis.filter(is_level) else { return 0.0 };
        self.0 = (now.pose.up().distance(target_up) > ARRIVED).then_some(axis);
        let [from, to] = [before, now].map(|it| planar(it.heading.conjugate() * axis, Vec3::Y));
        libm::atan2f(from.cross(to).y, from.dot(to))
    }
}

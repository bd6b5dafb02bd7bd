//! Leans a model to the slope of its floor.

use glam::{Quat, Vec3};

use crate::math::{Pose, arc, ease, turn_by};
use crate::motion::{Footing, Motion};
use crate::shape::CompoundShape;

/// In seconds: enough to hide the corner where two faces meet.
const SMOOTHING: f32 = 0.08;
/// In radians and in metres. A lean this close to its goal is there, so a still model is left alone.
const SETTLED: f32 = 1e-4;

/// How the model is moved, in the body's axes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lean {
    /// As a scaled axis, about the body's lowest point.
    tilt: Vec3,
    /// A shape rests on a slope with its lowest point in the air, so the model comes down by this much.
    sink: f32,
    pivot: Vec3,
}

impl Lean {
    /// `share` is the part of the slope to lean by.
    pub fn update(&mut self, motion: &Motion, shape: &CompoundShape, share: f32, delta: f32) {
        let floor = motion.floor().filter(|floor| floor.footing != Footing::Wedge);
        let normal = floor.map(|floor| motion.pose.rotation.conjugate() * floor.normal);
        // A body that is still turning to a new floor has no slope to speak of.
        let normal = normal.filter(|normal| normal.y > 0.2).unwrap_or(Vec3::Y);
        let tilt = arc(Vec3::Y, normal, Vec3::X).to_scaled_axis() * share;
        let gap = shape.extent(Quat::IDENTITY, -normal) / normal.y - 0.5 * shape.height;
        let sink = gap.max(0.0) * share.min(1.0);
        let is_settled = self.tilt.distance(tilt).max((self.sink - sink).abs()) < SETTLED;
        let weight = if is_settled { 1.0 } else { ease(delta, SMOOTHING) };
        self.tilt = tilt + (self.tilt - tilt) * (1.0 - weight);
        self.sink = sink + (self.sink - sink) * (1.0 - weight);
        self.pivot = shape.centre - Vec3::Y * 0.5 * shape.height;
    }

    /// Returns `None` if the model is upright.
    pub fn offset(&self) -> Option<Pose> {
        (self.tilt != Vec3::ZERO).then(|| {
            let rotation = turn_by(self.tilt);
            Pose { origin: self.pivot - rotation * self.pivot - Vec3::Y * self.sink, rotation }
        })
    }
}

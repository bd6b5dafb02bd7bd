//! Which contacts of a one-way collider hold a body, and which let it through.
//!
//! A contact holds if it is level enough to stand on, and if the body began its move above it. Nothing
//! is remembered, and each contact is judged by itself. So a body can stand on one shelf of a mesh
//! with its head in the next.

use glam::Vec3;

use super::contacts::{PlacedPart, contact_from_pair};
use crate::math::{Displacement, Pose};
use crate::motion::Motion;
use crate::settings::{Settings, Slope};
use crate::shape::{CompoundShape, SubShape};
use crate::world::ContactPair;

/// A body is caught by a floor that is this share of its radius above its feet. A lift may have risen
/// by as much since the last tick.
const CATCH: f32 = 0.25;
/// A body that rises at this many of its radii a second is not caught. It is jumping through, and
/// would be seen to skip.
const PASSING_SPEED: f32 = 7.5;

/// The body as its move begins, which is all that decides.
#[derive(Clone)]
pub struct OneWayRule {
    parts: smallvec::SmallVec<[SubShape; 1]>,
    centre: Pose,
    up: Vec3,
    max_slope: Slope,
    /// How far under a floor the body may be, and still be held by it.
    allowance: f32,
}

impl OneWayRule {
    /// `lag` is how far the body's frame is ahead of where queries see it.
    pub fn new(
        motion: &Motion,
        settings: &Settings,
        shape: &CompoundShape,
        lag: Option<Displacement>,
    ) -> Self {
        let (centre, up) =
            (Pose { origin: motion.centre(shape), ..motion.pose }, motion.gravity_up());
        let rise = (motion.velocity - motion.frames.platform_drift).dot(up);
        let slowness = (1.0 - rise / (PASSING_SPEED * shape.radius)).clamp(0.0, 1.0);
        let back = lag.map(|lag| lag.inverse());
        Self {
            parts: shape.parts.clone(),
            centre: back.map_or(centre, |back| back.pose(centre)),
            up: back.map_or(up, |back| back.direction(up)),
            max_slope: settings.floor_max_angle,
            allowance: CATCH * shape.radius * slowness,
        }
    }

    /// Whether the face through `point` holds the body.
    pub fn holds(&self, point: Vec3, normal: Vec3) -> bool {
        let is_above = |part| {
            let part = PlacedPart::new(part, self.centre.origin, self.centre.rotation);
            part.distance_to_plane(point, normal) >= -self.allowance
        };
        self.max_slope.admits(normal, self.up) && self.parts.iter().all(is_above)
    }

    /// The same for an answer to an overlap query, which was made with one of the parts at `pose`.
    pub fn holds_pair(&self, part: usize, pose: Pose, pair: ContactPair) -> bool {
        let placed = PlacedPart { shape: &self.parts[part].shape, pose };
        contact_from_pair(&placed, part, pair).is_some_and(|it| self.holds(it.point, it.normal))
    }
}

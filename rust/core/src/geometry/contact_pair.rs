//! A contact as an overlap query reports it, whether an engine answers or the narrow phase does.

use glam::Vec3;

use crate::math::{Pose, square};

/// How much a shape is grown for a contact query, and so how far around itself the body sees in
/// one. More finds needless triangles, and less needs more queries.
pub const CONTACT_RANGE: f32 = 0.1;
/// The engines place a contact to about this. It is also the smallest margin.
pub const CONTACT_TOLERANCE: f32 = 0.001;

/// Two points where a grown shape overlaps a collider, each the deepest inside the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPair {
    pub on_body: Vec3,
    pub on_collider: Vec3,
}

impl ContactPair {
    /// Returns whether a round part is further inside than a substep can take it. Its spine may
    /// then be through a mesh, where an engine cannot tell which side it belongs on.
    pub fn is_deep(&self, radius: f32) -> bool {
        self.on_body.distance_squared(self.on_collider) > square(CONTACT_RANGE + 0.75 * radius)
    }

    /// Returns whether it has no length, and lies beside a capsule's spine. Where the spine is through
    /// a mesh near one of its edges, Jolt gives a few such pairs and no others.
    pub fn is_empty_at_side(&self, pose: &Pose, half_spine: f32) -> bool {
        self.on_body.distance_squared(self.on_collider) < square(0.5 * CONTACT_TOLERANCE)
            && (self.on_collider - pose.origin).dot(pose.up()).abs() < half_spine
    }

    /// Returns whether the collider's point is nearer to a capsule's spine than a substep can bring
    /// it. Where the spine is through a two-sided mesh, Jolt may give a pair that is too short to
    /// count as deep, and that points out of the far side.
    pub fn is_at_spine(&self, pose: &Pose, radius: f32, half_spine: f32) -> bool {
        let (axis, offset) = (pose.up(), self.on_collider - pose.origin);
        let on_spine = axis * offset.dot(axis).clamp(-half_spine, half_spine);
        offset.distance_squared(on_spine) < square(0.45 * radius)
    }
}

//! All that the core asks of a physics engine.

use glam::Vec3;

use crate::math::Pose;
use crate::motion::{Frame, NodeId};

/// How much a shape is grown for a contact query, and so how far around itself the body sees in
/// one. More finds needless triangles, and less needs more queries.
pub const CONTACT_RANGE: f32 = 0.1;

/// Two points where a grown shape overlaps a collider, each the deepest inside the other.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ContactPair {
    pub on_body: Vec3,
    pub on_collider: Vec3,
}

/// What moves a collider.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ColliderKind {
    /// Level geometry and platforms, which cannot be pushed.
    Solid,
    Rigid,
    Character,
}

/// A physics body. Its handle is valid for one tick and is never stored in a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Collider {
    pub handle: u64,
    pub kind: ColliderKind,
}

/// Where a ray met a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RayHit {
    pub point: Vec3,
    pub normal: Vec3,
    pub collider: Collider,
}

/// A node that a body stands on, as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Platform {
    pub pose: Pose,
    /// Unknown for a node such as CSG, until a query has met it.
    pub collider: Option<Collider>,
    /// The velocity of a conveyor's surface.
    pub linear_velocity: Vec3,
    pub angular_velocity: Vec3,
}

impl Platform {
    /// Returns whether it has the pose of `frame`, and is not a conveyor.
    pub fn is_still_at(&self, frame: &Frame) -> bool {
        self.pose == frame.pose
            && self.linear_velocity == Vec3::ZERO
            && self.angular_velocity == Vec3::ZERO
    }
}

/// A rigid body, at one of its points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidState {
    pub mass: f32,
    pub velocity: Vec3,
}

/// The physics space as one body sees it: never itself, and only what it collides with.
pub trait World {
    /// Calls `each` for every overlap of `CompoundShape::parts[part]`, grown and placed at `pose`.
    fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair));

    /// As `overlaps`, for a sphere with the part's `ball_radius`.
    fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(ContactPair));

    /// Returns the fraction of `motion` that the part can travel before it touches anything.
    fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32;

    /// Returns the first face hit from `from` to `from + along`.
    fn ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit>;

    /// Returns a collider within about 2 cm of the point, for edges that a ray slips past.
    fn collider_at(&mut self, point: Vec3) -> Option<Collider>;

    /// The collider's physics layers.
    fn layers(&mut self, collider: Collider) -> u32;

    /// The collider's node, if that may carry the body.
    fn frame(&mut self, collider: Collider) -> Option<Frame>;

    /// The node of an earlier `frame`, if it is still there.
    fn platform(&mut self, node: NodeId) -> Option<Platform>;

    /// How far a point of the collider is ahead of where queries see it. The engine learns of a
    /// node that a script moved only at its next step.
    fn server_lag_offset(&mut self, collider: Collider, point: Vec3) -> Vec3;

    /// Whether the collider is at rest and no part of the platform `node`, so that it sweeps a
    /// rider off.
    fn stands_apart(&mut self, collider: Collider, node: NodeId) -> bool;

    /// Returns a rigid body's mass, and its velocity at `point`.
    fn rigid(&mut self, collider: Collider, point: Vec3) -> Option<RigidState>;

    /// Whether a collision filter may reject a floor while the body stands on it, so that its
    /// collider has to be identified on every tick.
    fn filters(&self) -> bool;
}

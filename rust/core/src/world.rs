//! What the mover asks of a physics engine. Riding asks a little more: see `frames::FrameWorld`.

use glam::{Mat3, Vec3};

pub use crate::geometry::{CONTACT_RANGE, ContactPair};
use crate::math::Pose;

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

/// A rigid body, at one of its points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RigidState {
    pub mass: f32,
    pub velocity: Vec3,
    /// From its centre of mass to the point.
    pub arm: Vec3,
    /// In world space.
    pub inverse_inertia: Mat3,
}

impl RigidState {
    /// The mass that a push at the point, along the unit vector `along`, seems to move. It is less than
    /// `mass` where the push also turns the body, as at the end of a plank.
    pub fn effective_mass(&self, along: Vec3) -> f32 {
        let axis = self.arm.cross(along);
        1.0 / (1.0 / self.mass + axis.dot(self.inverse_inertia * axis))
    }
}

/// The physics space as one body sees it: never itself, and only what it collides with.
pub trait SpaceQueries {
    /// Calls `each` for every overlap of `CompoundShape::parts[part]`, grown and placed at `pose`.
    /// The pairs are those of `Shape::collide` if the part is flat, or if any `is_deep`,
    /// `is_at_spine` or `is_empty_at_side`.
    fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair));

    /// As `overlaps`, for a sphere with the part's `ball_radius`.
    fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(ContactPair));

    /// Returns the fraction of `motion` that the part can travel before it touches anything.
    fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32;

    /// Returns the first face hit from `from` to `from + along`.
    fn ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit>;

    /// As `ray`, for one that is aimed at a contact from within the grown shape. It can find nothing
    /// new while the overlaps stay the same.
    fn probe(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        self.ray(from, along)
    }

    /// Returns a collider within about 2 cm of the point, for edges that a ray slips past.
    fn collider_at(&mut self, point: Vec3) -> Option<Collider>;

    /// Returns at least the rigid bodies within `radius` of `centre`, each with its bounce.
    fn rigid_bodies_near(&mut self, _centre: Vec3, _radius: f32) -> Vec<(Collider, f32)> {
        Vec::new()
    }
}

/// What is known of the colliders that queries name.
pub trait Colliders {
    /// Returns the character whose surface is at a contact, if that is known without a query.
    fn character_at(&mut self, _point: Vec3, _normal: Vec3) -> Option<Collider> {
        None
    }

    /// The collider's physics layers.
    fn layers(&mut self, collider: Collider) -> u32;

    /// Where the collider's node is.
    fn pose(&mut self, collider: Collider) -> Option<Pose>;

    /// Returns a rigid body's mass, and its velocity at `point`. A frozen one has neither.
    fn rigid(&mut self, collider: Collider, point: Vec3) -> Option<RigidState>;

    /// How far a point of the collider is ahead of where queries see it. The engine learns of a
    /// node that a script moved only at its next step.
    fn server_lag_offset(&mut self, collider: Collider, point: Vec3) -> Vec3;

    /// Whether a collision filter may reject a floor while the body stands on it, so that its
    /// collider has to be identified on every tick.
    fn filters(&self) -> bool;
}

/// All that the mover needs.
pub trait World: SpaceQueries + Colliders {}

impl<W: SpaceQueries + Colliders> World for W {}

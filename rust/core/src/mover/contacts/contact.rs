//! A contact plane, and the part of the character's shape that it is measured from.

use glam::{Quat, Vec3};

use crate::geometry::ConvexShape;
use crate::math::Pose;
use crate::shape::SubShape;
use crate::world::Collider;

/// What a contact does to a walking body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    /// It blocks, unless it is flat enough to stand on or turns out to be a step.
    Unclassified,
    /// It blocks, however flat it is.
    Wall,
    /// The edge of a step. It supports the body and never blocks.
    StepEdge { tread_normal: Vec3 },
    /// A steep face so low that it is a step: a bevel or a rock. It supports the body, no higher
    /// than `top`.
    Bump { top: Vec3 },
    /// A step that a flat foot has not quite reached. It neither supports nor blocks.
    StepAhead,
    /// A character on the body's head, which is carried along. It neither supports nor blocks.
    Rider,
}

/// A contact's `normal` and `distance`, as the world gave them.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ReportedPlane {
    pub normal: Vec3,
    pub distance: f32,
}

#[derive(Clone, Copy, Debug)]
pub struct Contact {
    /// On the collider.
    pub point: Vec3,
    /// From the collider to the body.
    pub normal: Vec3,
    /// From the part's surface to the plane. Negative is inside.
    pub distance: f32,
    /// The plane as the world reported it, before a face or a step took its place.
    pub reported: ReportedPlane,
    /// An index into `CompoundShape::parts`.
    pub part: usize,
    pub role: Role,
    /// A nearer contact's plane keeps the body away from it.
    pub is_internal_edge: bool,
    /// `identify_collider` has run and set the fields below, whether or not it found a collider.
    pub is_identified: bool,
    /// A ray hit a collider at `point`.
    pub is_point_confirmed: bool,
    /// The normal of a face that a ray found in the contact's plane.
    pub face_normal: Option<Vec3>,
    pub collider: Option<Collider>,
    /// The collider's speed along the normal if it is moving away, and otherwise zero.
    pub normal_speed: f32,
    /// Where a rigid body has run into the character, the share of the overlap that the character
    /// gives way by. The engine pushes the rigid body out of the rest.
    pub give: f32,
}

/// One part of the character's shape, in world space.
#[derive(Clone, Copy)]
pub struct PlacedPart<'a> {
    pub shape: &'a ConvexShape,
    pub pose: Pose,
}

impl<'a> PlacedPart<'a> {
    pub fn new(part: &'a SubShape, centre: Vec3, rotation: Quat) -> Self {
        // The usual body has one upright part, and every substep comes through here.
        if part.offset == Vec3::ZERO && part.rotation == Quat::IDENTITY {
            return Self { shape: &part.shape, pose: Pose { origin: centre, rotation } };
        }
        let origin = centre + rotation * part.offset;
        Self { shape: &part.shape, pose: Pose { origin, rotation: rotation * part.rotation } }
    }

    /// Returns the signed distance from the part's surface to a plane.
    pub fn distance_to_plane(&self, point: Vec3, normal: Vec3) -> f32 {
        let extent = match *self.shape {
            // A capsule needs only its axis, which is cheaper than the whole rotation.
            ConvexShape::Capsule { radius, half_spine } => {
                radius + half_spine * self.pose.up().dot(normal).abs()
            }
            ref shape => shape.extent(self.pose.rotation.conjugate() * -normal),
        };
        (self.pose.origin - point).dot(normal) - extent
    }

    /// Returns the vector from `point` to the nearest point of a capsule's spine, and the
    /// capsule's radius. Returns `None` for a flat part.
    pub fn to_spine(self, point: Vec3) -> Option<(Vec3, f32)> {
        let ConvexShape::Capsule { radius, half_spine } = *self.shape else { return None };
        let (axis, to_centre) = (self.pose.up(), self.pose.origin - point);
        Some((to_centre - axis * to_centre.dot(axis).clamp(-half_spine, half_spine), radius))
    }

    /// Returns the contact of this part, whose index is `part`, with a plane.
    pub(super) fn contact(&self, part: usize, point: Vec3, normal: Vec3) -> Contact {
        Contact::new(part, point, normal, self.distance_to_plane(point, normal))
    }
}

impl Contact {
    pub(super) fn new(part: usize, point: Vec3, normal: Vec3, distance: f32) -> Self {
        Self {
            point,
            normal,
            distance,
            reported: ReportedPlane { normal, distance },
            part,
            role: Role::Unclassified,
            is_internal_edge: false,
            is_identified: false,
            is_point_confirmed: false,
            face_normal: None,
            collider: None,
            normal_speed: 0.0,
            give: 1.0,
        }
    }
}

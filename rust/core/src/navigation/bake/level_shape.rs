//! The collision shapes that a bake reads, and which space each fills.

use glam::{Affine3A, Vec3};

use crate::geometry::Shape;

/// One collision shape of a level, in the space of the bake.
#[derive(Clone, Debug)]
pub struct LevelShape {
    pub shape: Shape<'static>,
    pub transform: Affine3A,
}

/// Which space counts as the inside of a collider.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Interior {
    None,
    Enclosed,
    /// Everything beneath a terrain that has this up.
    Beneath(Vec3),
}

impl LevelShape {
    pub(super) fn interior(&self) -> Interior {
        match &self.shape {
            Shape::Convex(_) => Interior::Enclosed,
            Shape::Mesh(mesh) if mesh.is_solid() => Interior::Enclosed,
            // Holes are there to be walked through, into caves.
            Shape::HeightMap(map) if !map.has_holes() => {
                Interior::Beneath(self.transform.transform_vector3(Vec3::Y).normalize_or_zero())
            }
            _ => Interior::None,
        }
    }

    /// Returns how far a convex shape reaches along `direction`, or `None` for any other shape.
    pub fn extent(&self, direction: Vec3) -> Option<f32> {
        let Shape::Convex(convex) = &self.shape else { return None };
        let local = self.transform.matrix3.transpose() * direction;
        let own = convex.rounding() * local.length() + convex.core_extent(local);
        Some(own + direction.dot(self.transform.translation.into()))
    }
}

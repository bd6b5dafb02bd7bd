//! A convex shape or a triangle at a transform, as GJK and EPA see it.

use glam::{DAffine3, DVec3, Vec3};

use crate::geometry::convex::Support;
use crate::geometry::{Bounds, ConvexShape};

/// All points within `radius` of `core`.
pub struct Placed<'a, S: ?Sized = ConvexShape> {
    pub core: &'a S,
    pub place: DAffine3,
    pub radius: f64,
}

impl<'a> Placed<'a> {
    pub fn new(core: &'a ConvexShape, place: DAffine3) -> Self {
        Self { core, place, radius: f64::from(core.rounding()) * place.matrix3.x_axis.length() }
    }
}

impl<S: Support + ?Sized> Placed<'_, S> {
    pub fn shifted(&self, shift: DVec3) -> Self {
        let place = DAffine3 { translation: self.place.translation + shift, ..self.place };
        Self { place, ..*self }
    }

    /// Returns the core's furthest point along a direction.
    pub fn support(&self, along: DVec3) -> DVec3 {
        self.place.transform_point3(self.core.support(self.place.matrix3.transpose() * along))
    }

    /// Calls `each` for every vertex of the core.
    pub fn vertices(&self, along: DVec3, mut each: impl FnMut(DVec3)) {
        let along = self.place.matrix3.transpose() * along;
        self.core.vertices(along, |vertex| each(self.place.transform_point3(vertex)));
    }

    /// Returns the box that holds all within `range` of the shape, in the space that `to` leads to.
    pub fn bounds(&self, to: DAffine3, range: f64) -> Bounds {
        let [min, max] = [-1.0, 1.0].map(|sign| {
            Vec3::from([0, 1, 2].map(|axis| {
                let along = to.matrix3.row(axis).normalize() * sign;
                to.transform_point3(self.support(along) + along * (self.radius + range))[axis]
                    as f32
            }))
        });
        Bounds { min, max }
    }
}

//! A placed convex shape, as its support function.

use glam::{DAffine3, DVec2, DVec3, Vec3};
use parry3d::bounding_volume::Aabb;

use crate::shape::ConvexShape;

/// A shape without its rounding. Segments and cylinders lie along Y.
#[derive(Clone, Copy)]
pub enum Core<'a> {
    /// A segment is a box with no width.
    Box(DVec3),
    Cylinder {
        radius: f64,
        half_height: f64,
    },
    Hull(&'a [Vec3]),
}

/// All points within `radius` of `core`.
#[derive(Clone, Copy)]
pub struct Convex<'a> {
    pub core: Core<'a>,
    pub place: DAffine3,
    pub radius: f64,
}

impl<'a> Convex<'a> {
    pub fn new(shape: &'a ConvexShape, place: DAffine3) -> Self {
        let (core, radius) = match *shape {
            ConvexShape::Capsule { radius, half_spine } => {
                let radius = f64::from(radius) * place.matrix3.x_axis.length();
                (Core::Box(DVec3::Y * f64::from(half_spine)), radius)
            }
            ConvexShape::Cylinder { radius, half_height } => {
                (Core::Cylinder { radius: radius.into(), half_height: half_height.into() }, 0.0)
            }
            ConvexShape::Box { half_size } => (Core::Box(half_size.as_dvec3()), 0.0),
            ConvexShape::Convex { ref points } => (Core::Hull(points), 0.0),
        };
        Self { core, place, radius }
    }

    pub fn shifted(&self, shift: DVec3) -> Self {
        let place = DAffine3 { translation: self.place.translation + shift, ..self.place };
        Self { place, ..*self }
    }

    /// Returns the core's furthest point along a direction.
    pub fn support(&self, along: DVec3) -> DVec3 {
        let along = self.place.matrix3.transpose() * along;
        self.place.transform_point3(match self.core {
            Core::Box(half_size) => half_size.copysign(along),
            Core::Cylinder { radius, half_height } => {
                let rim = radial(along) * radius;
                DVec3::new(rim.x, half_height.copysign(along.y), rim.y)
            }
            Core::Hull(points) => (points.iter().map(|point| point.as_dvec3()))
                .max_by(|a, b| a.dot(along).total_cmp(&b.dot(along)))
                .unwrap_or_default(),
        })
    }

    /// Calls `each` for every vertex of the core. A cylinder counts as an eight-sided prism, with an
    /// edge toward `along`.
    pub fn vertices(&self, along: DVec3, mut each: impl FnMut(DVec3)) {
        let mut each = |point: DVec3| each(self.place.transform_point3(point));
        match self.core {
            Core::Box(half_size) => (0..8).for_each(|corner| {
                let signs = [1, 2, 4].map(|bit| if corner & bit == 0 { -1.0 } else { 1.0 });
                each(half_size * DVec3::from(signs));
            }),
            Core::Cylinder { radius, half_height } => {
                let mut rim = radial(self.place.matrix3.transpose() * along) * radius;
                for _ in 0..8 {
                    each(DVec3::new(rim.x, half_height, rim.y));
                    each(DVec3::new(rim.x, -half_height, rim.y));
                    rim = rim.rotate(DVec2::splat(std::f64::consts::FRAC_1_SQRT_2));
                }
            }
            Core::Hull(points) => points.iter().for_each(|point| each(point.as_dvec3())),
        }
    }

    /// Returns the box that holds all within `range` of the shape, in the space that `to` leads to.
    pub fn bounds(&self, to: DAffine3, range: f64) -> Aabb {
        let [low, high] = [-1.0, 1.0].map(|sign| {
            Vec3::from([0, 1, 2].map(|axis| {
                let along = to.matrix3.row(axis).normalize() * sign;
                to.transform_point3(self.support(along) + along * (self.radius + range))[axis]
                    as f32
            }))
        });
        Aabb::new(low, high)
    }
}

/// Returns the unit direction of a vector's X and Z.
fn radial(along: DVec3) -> DVec2 {
    DVec2::new(along.x, along.z).normalize_or(DVec2::X)
}

//! The convex shapes, and their support function.
//!
//! A convex shape is a core and a rounding: it holds every point within `rounding` of its core. A
//! capsule's core is its spine. Any other shape is its own core, with no rounding.

use std::sync::Arc;

use glam::{BVec3, DVec2, DVec3, Vec2, Vec3};

use super::Bounds;
use super::hull::Hull;

/// A convex shape about its own origin. Capsules and cylinders lie along Y.
#[derive(Clone, Debug, PartialEq)]
pub enum ConvexShape {
    /// A sphere is a capsule with no spine.
    Capsule {
        radius: f32,
        half_spine: f32,
    },
    Cylinder {
        radius: f32,
        half_height: f32,
    },
    Box {
        half_size: Vec3,
    },
    Hull(Arc<Hull>),
}

impl ConvexShape {
    pub const fn sphere(radius: f32) -> Self {
        Self::Capsule { radius, half_spine: 0.0 }
    }

    /// `height` is from end to end, as Godot gives it.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self::Capsule { radius, half_spine: 0.5 * height - radius }
    }

    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self::Cylinder { radius, half_height: 0.5 * height }
    }

    pub fn cuboid(size: Vec3) -> Self {
        Self::Box { half_size: 0.5 * size }
    }

    pub fn hull(points: impl IntoIterator<Item = Vec3>) -> Self {
        Self::Hull(Arc::new(Hull::new(points.into_iter().collect())))
    }

    /// Spheres and capsules are round. Every other shape is called flat.
    pub fn is_round(&self) -> bool {
        matches!(self, Self::Capsule { .. })
    }

    /// How far the surface is from the core.
    pub fn rounding(&self) -> f32 {
        if let Self::Capsule { radius, .. } = *self { radius } else { 0.0 }
    }

    /// How far the core reaches along a direction, times that direction's length.
    ///
    /// It equals `support(along) · along`. Every substep asks for it, so it skips finding the
    /// point.
    pub fn core_extent(&self, along: Vec3) -> f32 {
        match self {
            Self::Capsule { half_spine, .. } => half_spine * along.y.abs(),
            Self::Cylinder { radius, half_height } => {
                radius * (along.x * along.x + along.z * along.z).sqrt()
                    + half_height * along.y.abs()
            }
            Self::Box { half_size } => half_size.dot(along.abs()),
            Self::Hull(hull) => {
                hull.points().iter().fold(f32::NEG_INFINITY, |max, p| max.max(p.dot(along)))
            }
        }
    }

    /// How far the shape reaches along a unit direction.
    pub fn extent(&self, along: Vec3) -> f32 {
        self.rounding() + self.core_extent(along)
    }

    /// Half of the shape's least thickness along its own axes.
    pub fn half_thickness(&self) -> f32 {
        let Bounds { min, max } = Bounds::from_extent(|axis| self.extent(axis));
        0.5 * (max - min).min_element()
    }

    /// The radius of the least sphere about the shape's origin that holds it.
    pub fn bounding_radius(&self) -> f32 {
        match self {
            Self::Capsule { radius, half_spine } => radius + half_spine,
            Self::Cylinder { radius, half_height } => Vec2::new(*radius, *half_height).length(),
            Self::Box { half_size } => half_size.length(),
            Self::Hull(hull) => hull.points().iter().map(|it| it.length()).fold(0.0, f32::max),
        }
    }
}

/// The core of a convex shape, or the convex hull of some points, such as a triangle's corners.
pub trait Support {
    /// Returns the furthest point along a direction.
    fn support(&self, along: DVec3) -> DVec3;

    /// Calls `each` for every vertex. A cylinder counts as an eight-sided prism, with an edge
    /// toward `along`.
    fn vertices(&self, along: DVec3, each: impl FnMut(DVec3));
}

impl Support for ConvexShape {
    fn support(&self, along: DVec3) -> DVec3 {
        match *self {
            Self::Capsule { half_spine, .. } => (DVec3::Y * f64::from(half_spine)).copysign(along),
            Self::Cylinder { radius, half_height } => {
                let rim = rim(radius, along);
                DVec3::new(rim.x, f64::from(half_height).copysign(along.y), rim.y)
            }
            Self::Box { half_size } => half_size.as_dvec3().copysign(along),
            Self::Hull(ref hull) => hull.points().support(along),
        }
    }

    fn vertices(&self, along: DVec3, mut each: impl FnMut(DVec3)) {
        match *self {
            Self::Capsule { half_spine, .. } => {
                [-half_spine, half_spine].map(|y| Vec3::Y * y).vertices(along, each);
            }
            Self::Cylinder { radius, half_height } => {
                let (mut rim, top) = (rim(radius, along), f64::from(half_height));
                for _ in 0..8 {
                    each(DVec3::new(rim.x, top, rim.y));
                    each(DVec3::new(rim.x, -top, rim.y));
                    rim = rim.rotate(DVec2::splat(std::f64::consts::FRAC_1_SQRT_2));
                }
            }
            Self::Box { half_size } => box_corners(half_size).vertices(along, each),
            Self::Hull(ref hull) => hull.points().vertices(along, each),
        }
    }
}

impl Support for [Vec3] {
    fn support(&self, along: DVec3) -> DVec3 {
        let points = self.iter().map(|point| point.as_dvec3());
        points.max_by(|a, b| a.dot(along).total_cmp(&b.dot(along))).unwrap_or_default()
    }

    fn vertices(&self, _: DVec3, each: impl FnMut(DVec3)) {
        self.iter().map(|point| point.as_dvec3()).for_each(each);
    }
}

pub fn box_corners(half_size: Vec3) -> [Vec3; 8] {
    std::array::from_fn(|i| {
        Vec3::select(BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0), half_size, -half_size)
    })
}

/// Returns the X and Z of the point on a cylinder's rim that is furthest along a direction.
fn rim(radius: f32, along: DVec3) -> DVec2 {
    DVec2::new(along.x, along.z).normalize_or(DVec2::X) * f64::from(radius)
}

//! The shapes that make a zone's volume, or that a field pulls toward.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use super::bounds::Bounds;
use super::field::{Separation, from_box, from_outline, from_segment};
use super::mesh::Mesh;
use super::placement::Placement;
use super::polyline::Polyline;

/// A shape in its own space, with Y as its axis. Heights are overall.
#[derive(Clone, Debug, PartialEq)]
pub enum ZoneShape {
    Sphere {
        radius: f32,
    },
    Box {
        size: Vec3,
    },
    Capsule {
        radius: f32,
        height: f32,
    },
    Cylinder {
        radius: f32,
        height: f32,
    },
    /// Everything behind a plane that lies `distance` along the unit vector `normal`.
    HalfSpace {
        normal: Vec3,
        distance: f32,
    },
    Mesh(Arc<Mesh>),
    Polyline(Arc<Polyline>),
}

impl ZoneShape {
    /// The convex hull of `points`.
    pub fn hull(points: &[Vec3]) -> Option<Self> {
        Mesh::hull(points).map(Arc::new).map(Self::Mesh)
    }

    /// Triangles, three corners each. It contains what they enclose.
    pub fn triangles(corners: &[Vec3]) -> Option<Self> {
        Mesh::triangles(corners).map(Arc::new).map(Self::Mesh)
    }

    /// Ground with rows of `width` heights, a metre apart. It contains what lies under it, down to
    /// its lowest point.
    pub fn height_map(width: usize, heights: &[f32]) -> Option<Self> {
        Mesh::height_map(width, heights).map(Arc::new).map(Self::Mesh)
    }

    /// A line through `points`. It contains no point.
    pub fn polyline(points: &[Vec3]) -> Option<Self> {
        Polyline::new(points).map(Arc::new).map(Self::Polyline)
    }

    fn contains(&self, point: Vec3) -> bool {
        match self {
            Self::Sphere { radius } => point.length_squared() <= radius * radius,
            Self::Box { size } => point.abs().cmple(size * 0.5).all(),
            Self::Mesh(mesh) => mesh.contains(point),
            Self::Polyline(_) => false,
            _ => self.separation(point).distance <= 0.0,
        }
    }

    fn separation(&self, point: Vec3) -> Separation {
        match *self {
            Self::Sphere { radius } => Separation::along(point).inflated(radius),
            Self::Box { size } => from_box(point, size * 0.5),
            Self::Capsule { radius, height } => {
                from_segment(point, half_segment(radius, height)).inflated(radius)
            }
            Self::Cylinder { radius, height } => {
                let half = height * 0.5;
                from_outline(point, &[(0.0, -half), (radius, -half), (radius, half), (0.0, half)])
            }
            Self::HalfSpace { normal, distance } => {
                Separation { direction: normal, distance: point.dot(normal) - distance }
            }
            Self::Mesh(ref mesh) => mesh.separation(point),
            Self::Polyline(ref polyline) => polyline.separation(point),
        }
    }

    /// Returns the farthest point along `toward`, or `None` if the shape has no finite volume.
    fn support(&self, toward: Vec3) -> Option<Vec3> {
        let axial = |half: f32| Vec3::Y * half.copysign(toward.y);
        Some(match *self {
            Self::Sphere { radius } => toward.normalize_or_zero() * radius,
            Self::Box { size } => (size * 0.5).copysign(toward),
            Self::Capsule { radius, height } => {
                axial(half_segment(radius, height)) + toward.normalize_or_zero() * radius
            }
            Self::Cylinder { radius, height } => {
                let rim = toward.xz().normalize_or_zero() * radius;
                axial(height * 0.5) + Vec3::new(rim.x, 0.0, rim.y)
            }
            Self::Mesh(ref mesh) => mesh.support(toward),
            Self::HalfSpace { .. } | Self::Polyline(_) => return None,
        })
    }

    fn bounds(&self) -> Bounds {
        let half = match *self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Box { size } => size * 0.5,
            Self::Capsule { radius, height } => Vec3::Y * half_segment(radius, height) + radius,
            Self::Cylinder { radius, height } => Vec3::new(radius, height * 0.5, radius),
            Self::HalfSpace { .. } => return Bounds::INFINITE,
            Self::Mesh(ref mesh) => return mesh.bounds(),
            Self::Polyline(_) => return Bounds::EMPTY,
        };
        Bounds::around(Vec3::ZERO, half)
    }
}

/// Half the length of a capsule's straight part.
fn half_segment(radius: f32, height: f32) -> f32 {
    (height * 0.5 - radius).max(0.0)
}

/// A shape with its transform in a zone's local space.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedShape {
    pub shape: ZoneShape,
    pub placement: Placement,
}

impl PlacedShape {
    pub fn bounds(&self) -> Bounds {
        self.placement.bounds_to_parent(self.shape.bounds())
    }

    /// Zero or less inside a solid shape.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.separation(point).distance
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.shape.contains(self.placement.point_to_local(point))
    }

    pub(super) fn separation(&self, point: Vec3) -> Separation {
        let local = self.shape.separation(self.placement.point_to_local(point));
        let stretch = self.placement.vector_to_parent(local.direction).length();
        let direction = self.placement.normal_to_parent(local.direction);
        Separation { direction, distance: local.distance * stretch }
    }

    pub(super) fn support(&self, toward: Vec3) -> Option<Vec3> {
        let local = self.shape.support(self.placement.normal_to_local(toward))?;
        Some(self.placement.point_to_parent(local))
    }
}

//! The shapes that make a zone's volume, or that a field pulls toward.

use std::sync::Arc;

use glam::{Vec3, Vec3Swizzles};

use super::field::{Away, from_box, from_outline, from_segment};
use super::mesh::{Mesh, Wire};
use super::placement::{Bounds, Placement};

/// A shape in its own space, with Y as its axis. Heights are overall.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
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
    Wire(Arc<Wire>),
}

impl Shape {
    /// The convex hull of `points`.
    pub fn hull(points: &[Vec3]) -> Option<Self> {
        Mesh::hull(points).map(Arc::new).map(Self::Mesh)
    }

    /// Triangles, three corners each. It holds what they enclose.
    pub fn triangles(corners: &[Vec3]) -> Option<Self> {
        Mesh::triangles(corners).map(Arc::new).map(Self::Mesh)
    }

    /// Ground with rows of `width` heights, a metre apart. It holds what lies under it, down to
    /// its lowest point.
    pub fn terrain(width: usize, heights: &[f32]) -> Option<Self> {
        Mesh::terrain(width, heights).map(Arc::new).map(Self::Mesh)
    }

    /// A line through `points`. It holds nothing.
    pub fn wire(points: &[Vec3]) -> Option<Self> {
        Wire::new(points).map(Arc::new).map(Self::Wire)
    }

    fn contains(&self, point: Vec3) -> bool {
        match self {
            Self::Sphere { radius } => point.length_squared() <= radius * radius,
            Self::Box { size } => point.abs().cmple(size * 0.5).all(),
            Self::Mesh(mesh) => mesh.contains(point),
            Self::Wire(_) => false,
            _ => self.away(point).distance <= 0.0,
        }
    }

    fn away(&self, point: Vec3) -> Away {
        match *self {
            Self::Sphere { radius } => Away::along(point).padded(radius),
            Self::Box { size } => from_box(point, size * 0.5),
            Self::Capsule { radius, height } => {
                from_segment(point, spine(radius, height)).padded(radius)
            }
            Self::Cylinder { radius, height } => {
                let half = height * 0.5;
                from_outline(point, &[(0.0, -half), (radius, -half), (radius, half), (0.0, half)])
            }
            Self::HalfSpace { normal, distance } => {
                Away { direction: normal, distance: point.dot(normal) - distance }
            }
            Self::Mesh(ref mesh) => mesh.away(point),
            Self::Wire(ref wire) => wire.away(point),
        }
    }

    /// The shape's farthest point along `toward`, if it has a volume that ends.
    fn support(&self, toward: Vec3) -> Option<Vec3> {
        let axial = |half: f32| Vec3::Y * half.copysign(toward.y);
        Some(match *self {
            Self::Sphere { radius } => toward.normalize_or_zero() * radius,
            Self::Box { size } => (size * 0.5).copysign(toward),
            Self::Capsule { radius, height } => {
                axial(spine(radius, height)) + toward.normalize_or_zero() * radius
            }
            Self::Cylinder { radius, height } => {
                let rim = toward.xz().normalize_or_zero() * radius;
                axial(height * 0.5) + Vec3::new(rim.x, 0.0, rim.y)
            }
            Self::Mesh(ref mesh) => mesh.support(toward),
            Self::HalfSpace { .. } | Self::Wire(_) => return None,
        })
    }

    fn bounds(&self) -> Bounds {
        let half = match *self {
            Self::Sphere { radius } => Vec3::splat(radius),
            Self::Box { size } => size * 0.5,
            Self::Capsule { radius, height } => Vec3::Y * spine(radius, height) + radius,
            Self::Cylinder { radius, height } => Vec3::new(radius, height * 0.5, radius),
            Self::HalfSpace { .. } => return Bounds::ENDLESS,
            Self::Mesh(ref mesh) => return mesh.bounds(),
            Self::Wire(_) => return Bounds::EMPTY,
        };
        Bounds::around(Vec3::ZERO, half)
    }
}

/// Half the length of a capsule's straight part.
fn spine(radius: f32, height: f32) -> f32 {
    (height * 0.5 - radius).max(0.0)
}

/// A shape where it stands in a zone.
#[derive(Clone, Debug, PartialEq)]
pub struct Part {
    pub shape: Shape,
    pub placement: Placement,
}

impl Part {
    pub fn bounds(&self) -> Bounds {
        self.placement.outer_bounds(self.shape.bounds())
    }

    /// Zero or less inside a solid shape.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.away(point).distance
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.shape.contains(self.placement.inner_point(point))
    }

    pub(super) fn away(&self, point: Vec3) -> Away {
        let inner = self.shape.away(self.placement.inner_point(point));
        let stretch = self.placement.outer_vector(inner.direction).length();
        let direction = self.placement.outer_normal(inner.direction);
        Away { direction, distance: inner.distance * stretch }
    }

    pub(super) fn support(&self, toward: Vec3) -> Option<Vec3> {
        let inner = self.shape.support(self.placement.inner_normal(toward))?;
        Some(self.placement.outer_point(inner))
    }
}

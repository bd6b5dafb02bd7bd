//! The one shape type.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;
use parry3d::shape::Polyline;

use super::height_map::HeightMap;
use super::{ConvexShape, Mesh};

/// A shape in its own space. It is cheap to clone.
///
/// The lifetime is for a height map, which can borrow an engine's heights for one query.
#[derive(Clone, Debug)]
pub enum Shape<'a> {
    Convex(ConvexShape),
    /// It is solid where `normal · x < offset`. The normal may have any length.
    HalfSpace {
        normal: Vec3,
        offset: f32,
    },
    Mesh(Arc<Mesh>),
    HeightMap(Arc<HeightMap<'a>>),
    /// A line for a field to pull toward. It has no inside and no faces.
    Polyline(Arc<Polyline>),
}

impl<'a> Shape<'a> {
    /// Each triangle is clockwise, seen from the front.
    pub fn mesh(triangles: impl IntoIterator<Item = [Vec3; 3]>, is_two_sided: bool) -> Self {
        Self::Mesh(Arc::new(Mesh::new(triangles.into_iter().collect(), is_two_sided)))
    }

    /// Takes rows of `width` heights.
    pub fn height_map(width: usize, heights: impl Into<Cow<'a, [f32]>>) -> Self {
        Self::HeightMap(Arc::new(HeightMap::new(width, heights.into())))
    }

    /// Returns `None` unless the points are finite, and two of them differ.
    pub fn polyline(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        let mut points: Vec<_> = points.into_iter().collect();
        points.dedup();
        let is_line = points.len() > 1 && points.iter().all(|point| point.is_finite());
        is_line.then(|| Self::Polyline(Arc::new(Polyline::new(points, None))))
    }
}

/// Meshes, height maps and lines are big and never changed, so each is equal only to its clones.
impl PartialEq for Shape<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Convex(a), Self::Convex(b)) => a == b,
            (Self::HalfSpace { normal, offset }, Self::HalfSpace { normal: n, offset: o }) => {
                (normal, offset) == (n, o)
            }
            (Self::Mesh(a), Self::Mesh(b)) => Arc::ptr_eq(a, b),
            (Self::HeightMap(a), Self::HeightMap(b)) => Arc::ptr_eq(a, b),
            (Self::Polyline(a), Self::Polyline(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }
}

impl From<ConvexShape> for Shape<'_> {
    fn from(convex: ConvexShape) -> Self {
        Self::Convex(convex)
    }
}

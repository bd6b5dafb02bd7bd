//! The one shape type.

use std::borrow::Cow;
use std::sync::Arc;

use glam::Vec3;

use super::height_map::HeightMap;
use super::polyline::Polyline;
use super::{ConvexShape, Mesh};

/// A shape in its own space. It is cheap to clone.
///
/// The lifetime is for a height map, which can borrow an engine's heights for one query.
#[derive(Clone, Debug, PartialEq)]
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
        Some(Self::Polyline(Arc::new(Polyline::new(points.into_iter().collect())?)))
    }
}

impl From<ConvexShape> for Shape<'_> {
    fn from(convex: ConvexShape) -> Self {
        Self::Convex(convex)
    }
}

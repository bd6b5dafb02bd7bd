//! Lists the triangles of a mesh or a height field that are in a box.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

pub struct Triangle {
    /// Clockwise, seen from the front.
    pub corners: [Vec3; 3],
    pub is_two_sided: bool,
}

pub struct TriangleMesh {
    triangles: Vec<[Vec3; 3]>,
    is_two_sided: bool,
    tree: Bvh,
}

impl TriangleMesh {
    /// Leaves out triangles that are not finite.
    pub fn new(triangles: impl Iterator<Item = [Vec3; 3]>, is_two_sided: bool) -> Self {
        let triangles: Vec<_> =
            triangles.filter(|corners| corners.iter().all(|it| it.is_finite())).collect();
        let boxes = triangles.iter().map(|&[a, b, c]| Aabb::new(a.min(b).min(c), a.max(b).max(c)));
        let tree = Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate());
        Self { triangles, is_two_sided, tree }
    }

    pub(super) fn triangles_in(&self, bounds: Aabb, each: &mut dyn FnMut(Triangle)) {
        for index in self.tree.intersect_aabb(&bounds) {
            let corners = self.triangles[index as usize];
            each(Triangle { corners, is_two_sided: self.is_two_sided });
        }
    }
}

/// A grid of heights one unit apart, centred on the origin, as in a `HeightMapShape3D`.
pub struct HeightField<'a> {
    pub width: usize,
    pub depth: usize,
    /// Row by row. A NaN is a hole.
    pub heights: &'a [f32],
}

impl HeightField<'_> {
    pub(super) fn triangles_in(&self, bounds: Aabb, each: &mut dyn FnMut(Triangle)) {
        let start = Vec3::new(1.0 - self.width as f32, 0.0, 1.0 - self.depth as f32) * 0.5;
        let (low, high) = (bounds.mins - start, bounds.maxs - start);
        let cells = |low: f32, high: f32, points: usize| {
            low as usize..(high.ceil() as usize).min(points.saturating_sub(1))
        };
        let vertex = |x: usize, z: usize| {
            let height = self.heights.get(z * self.width + x).copied().unwrap_or(f32::NAN);
            start + Vec3::new(x as f32, height, z as f32)
        };
        for z in cells(low.z, high.z, self.depth) {
            for x in cells(low.x, high.x, self.width) {
                let (right, back) = (vertex(x + 1, z), vertex(x, z + 1));
                for corners in [[vertex(x, z), right, back], [right, vertex(x + 1, z + 1), back]] {
                    // Jolt also takes the largest number for a hole.
                    if corners.iter().all(|corner| corner.y.abs() < f32::MAX) {
                        each(Triangle { corners, is_two_sided: true });
                    }
                }
            }
        }
    }
}

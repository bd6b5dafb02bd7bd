//! Point queries on convex hulls, triangle meshes and height maps, through parry.

use glam::Vec3;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;

use super::bounds::Bounds;
use super::field::Separation;
use crate::convex_hull::convex_hull;

pub(super) fn finite_points(points: &[Vec3]) -> Option<Vec<Vec3>> {
    points.iter().all(|point| point.is_finite()).then(|| points.to_vec())
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum MeshType {
    /// Solid: from inside, the way out is up.
    ConvexHull,
    /// Hollow: up is away from it on both sides, so a room works as well as a rock.
    Concave,
    /// Solid underneath.
    HeightMap,
}

#[derive(Debug)]
pub struct Mesh {
    triangles: TriMesh,
    mesh_type: MeshType,
}

/// Meshes are big and never changed, so one is equal only to itself.
impl PartialEq for Mesh {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Mesh {
    pub fn hull(points: &[Vec3]) -> Option<Self> {
        let (vertices, faces) = convex_hull(points)?;
        Self::new(vertices, faces, MeshType::ConvexHull)
    }

    pub fn triangles(corners: &[Vec3]) -> Option<Self> {
        let faces = (0..corners.len() as u32 / 3).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
        Self::new(finite_points(corners)?, faces.collect(), MeshType::Concave)
    }

    /// A height that is not a number is a hole.
    pub fn height_map(width: usize, heights: &[f32]) -> Option<Self> {
        let depth = heights.len().checked_div(width)?;
        let ground = heights.iter().copied().find(|height| height.is_finite())?;
        let corner = Vec3::new(1.0 - width as f32, 0.0, 1.0 - depth as f32) * 0.5;
        let vertices = heights.iter().enumerate().map(|(i, &height)| {
            let height = if height.is_finite() { height } else { ground };
            corner + Vec3::new((i % width) as f32, height, (i / width) as f32)
        });
        let faces = (0..width * depth.checked_sub(1)?)
            .filter(|i| i % width + 1 < width)
            .flat_map(|i| [[i, i + 1, i + width], [i + 1, i + width + 1, i + width]])
            .filter(|face| face.iter().all(|&i| heights[i].is_finite()))
            .map(|face| face.map(|i| i as u32));
        Self::new(vertices.collect(), faces.collect(), MeshType::HeightMap)
    }

    /// Leaves out faces with no area, such as those at the poles of a ball.
    fn new(vertices: Vec<Vec3>, mut faces: Vec<[u32; 3]>, mesh_type: MeshType) -> Option<Self> {
        faces.retain(|face| {
            let [a, b, c] = face.map(|i| vertices[i as usize]);
            (b - a).cross(c - a) != Vec3::ZERO
        });
        Some(Self { triangles: TriMesh::new(vertices, faces).ok()?, mesh_type })
    }

    pub fn bounds(&self) -> Bounds {
        let aabb = self.triangles.local_aabb();
        Bounds { min: aabb.mins, max: aabb.maxs }
    }

    /// Counts the faces that a ray crosses on its way out, which needs no consistent winding.
    pub fn contains(&self, point: Vec3) -> bool {
        /// No edge of a hand-made mesh lies along this, to be counted twice.
        const ASKEW: Vec3 = Vec3::new(0.531_27, 0.721_93, 0.443_41);
        if !self.bounds().contains(point) {
            return false;
        }
        let height_map = self.mesh_type == MeshType::HeightMap;
        let ray = Ray::new(point, if height_map { Vec3::Y } else { ASKEW });
        let near = self.triangles.bvh().leaves(|node| node.cast_ray(&ray, f32::MAX) < f32::MAX);
        let crossed = near
            .filter(|&face| self.triangles.triangle(face).intersects_local_ray(&ray, f32::MAX))
            .count();
        if height_map { crossed > 0 } else { crossed % 2 == 1 }
    }

    pub fn separation(&self, point: Vec3) -> Separation {
        let nearest = self.triangles.project_local_point(point, false).point;
        let separation = Separation::along(point - nearest);
        if self.mesh_type != MeshType::Concave && self.contains(point) {
            return Separation { direction: -separation.direction, distance: -separation.distance };
        }
        separation
    }

    pub fn support(&self, toward: Vec3) -> Vec3 {
        let vertices = self.triangles.vertices().iter().copied();
        vertices.max_by(|a, b| a.dot(toward).total_cmp(&b.dot(toward))).unwrap_or_default()
    }
}

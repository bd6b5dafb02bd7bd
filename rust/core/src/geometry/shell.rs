//! Point queries on the faces of a hull, a mesh or a height map, through parry.

use glam::Vec3;
use parry3d::query::{PointQuery, Ray, RayCast};
use parry3d::shape::TriMesh;

use super::Bounds;
use super::distance::Separation;

/// What is behind a shell's faces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Inside {
    /// A point that the faces enclose has a negative distance, and its direction is the way out.
    Solid,
    /// The direction is away from the faces on both sides, so a room works as well as a rock.
    Hollow,
    /// Solid under the faces, down to the lowest of them.
    Beneath,
}

#[derive(Debug)]
pub struct Shell {
    /// Boxed, since most shapes never need a shell, and each has room for one.
    triangles: Box<TriMesh>,
    inside: Inside,
}

impl Shell {
    /// Leaves out faces with no area, such as those at the poles of a ball. Returns `None` if that
    /// leaves none.
    pub fn new(vertices: Vec<Vec3>, mut faces: Vec<[u32; 3]>, inside: Inside) -> Option<Self> {
        faces.retain(|face| {
            let [a, b, c] = face.map(|i| vertices[i as usize]);
            (b - a).cross(c - a) != Vec3::ZERO
        });
        Some(Self { triangles: Box::new(TriMesh::new(vertices, faces).ok()?), inside })
    }

    pub fn bounds(&self) -> Bounds {
        let aabb = self.triangles.local_aabb();
        Bounds { min: aabb.mins, max: aabb.maxs }
    }

    /// Counts the faces that a ray crosses on its way out, which needs no consistent winding.
    pub fn contains(&self, point: Vec3) -> bool {
        /// A ray through an edge would cross two faces at once. Edges in a level tend to lie on
        /// round coordinates, which a ray in this direction misses.
        const ASKEW: Vec3 = Vec3::new(0.531_27, 0.721_93, 0.443_41);
        if !self.bounds().contains(point) {
            return false;
        }
        let height_map = self.inside == Inside::Beneath;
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
        if self.inside != Inside::Hollow && self.contains(point) {
            return Separation { direction: -separation.direction, distance: -separation.distance };
        }
        separation
    }

    pub fn vertices(&self) -> &[Vec3] {
        self.triangles.vertices()
    }
}

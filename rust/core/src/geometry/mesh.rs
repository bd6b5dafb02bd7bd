//! A mesh of triangles, which need not be closed or convex.

use std::sync::OnceLock;

use glam::{DVec3, Vec3};
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::Bounds;
use super::shell::{Inside, Shell};

#[derive(Debug)]
pub struct Mesh {
    /// Clockwise, seen from the front, as Godot has them.
    pub(super) triangles: Vec<[Vec3; 3]>,
    pub(super) is_two_sided: bool,
    /// Some triangles were not finite, and are left out.
    is_damaged: bool,
    tree: OnceLock<Bvh>,
    shell: OnceLock<Option<Shell>>,
}

impl Mesh {
    pub(super) fn new(mut triangles: Vec<[Vec3; 3]>, is_two_sided: bool) -> Self {
        let count = triangles.len();
        triangles.retain(|corners| corners.iter().all(|corner| corner.is_finite()));
        let is_damaged = triangles.len() < count;
        Self { triangles, is_two_sided, is_damaged, tree: OnceLock::new(), shell: OnceLock::new() }
    }

    /// Whether it has an outside and an inside, as a rock has and a sheet has not.
    ///
    /// The area vectors of a closed mesh cancel. Unlike matching edges, that test allows
    /// T-junctions.
    pub fn is_solid(&self) -> bool {
        const MAX_OPENING: f64 = 1e-3;
        let (mut sum, mut total) = (DVec3::ZERO, 0.0);
        for &[a, b, c] in &self.triangles {
            let area = (b - a).cross(c - a).as_dvec3();
            sum += area;
            total += area.length();
        }
        !self.is_two_sided && !self.is_damaged && sum.length() < MAX_OPENING * total
    }

    /// Calls `each` with every triangle that may reach into `bounds`.
    pub(super) fn triangles_in(&self, bounds: Bounds, mut each: impl FnMut([Vec3; 3])) {
        let tree = self.tree.get_or_init(|| {
            let boxes = self.triangles.iter().map(|&corners| Aabb::from_points(corners));
            Bvh::from_iter(BvhBuildStrategy::Binned, boxes.enumerate())
        });
        for index in tree.intersect_aabb(&Aabb::new(bounds.min, bounds.max)) {
            each(self.triangles[index as usize]);
        }
    }

    /// Returns `None` for a damaged mesh, since nobody can tell what that was meant to enclose.
    pub(super) fn shell(&self) -> Option<&Shell> {
        if self.is_damaged {
            return None;
        }
        let build = || {
            let faces = (0..self.triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
            Shell::new(self.triangles.concat(), faces.collect(), Inside::Hollow)
        };
        self.shell.get_or_init(build).as_ref()
    }
}

//! Lists the colliders along a path.

use glam::{Quat, Vec3};
use godot::classes::{
    CapsuleShape3D, PhysicsDirectSpaceState3D, PhysicsServer3D, PhysicsShapeQueryParameters3D,
};
use godot::meta::ref_to_arg;
use godot::prelude::*;
use gravity_core::math::{Pose, direction};

use super::queries::{QueryFilter, count_query, field};
use crate::convert::ToEngine;

/// Jolt lists a mesh once for each triangle, and every entry is a Dictionary. So few are asked for,
/// and the query is made again without the colliders that are known.
const MAX_RESULTS: usize = 8;
const MAX_ROUNDS: usize = 16;
/// A longer path is cut short, in metres. It is a tick's travel at far over any speed that is ridden.
const MAX_LENGTH: f32 = 256.0;

pub type Found = (Rid, Option<Gd<Node3D>>);

/// A capsule round a path.
pub struct Path {
    pub from: Vec3,
    pub along: Vec3,
    pub radius: f32,
}

pub struct BroadPhase {
    query: Gd<PhysicsShapeQueryParameters3D>,
    /// `query` again, in the form that a call can borrow with no count of references.
    argument: Option<Gd<PhysicsShapeQueryParameters3D>>,
    /// What `query` leaves out. The riders of one ship all leave out the same.
    excluded: Vec<Rid>,
    /// Resizing a shape is costly, so there is one for each of a few sizes: radius and length.
    capsules: Vec<([u32; 2], Gd<CapsuleShape3D>)>,
}

impl Default for BroadPhase {
    fn default() -> Self {
        let query = PhysicsShapeQueryParameters3D::new_gd();
        Self { argument: Some(query.clone()), query, excluded: Vec::new(), capsules: Vec::new() }
    }
}

impl BroadPhase {
    /// Returns every collider that `filter` lets through, but `skip`, in a capsule that holds `path`.
    pub fn find(
        &mut self,
        state: &mut PhysicsDirectSpaceState3D,
        filter: &QueryFilter,
        skip: Rid,
        path: &Path,
    ) -> Vec<Found> {
        self.place(path);
        self.query.set_collision_mask(filter.mask());
        let mut found = Vec::<Found>::new();
        for _ in 0..MAX_ROUNDS {
            count_query();
            let known = found.iter().map(|(rid, _)| *rid);
            self.exclude(filter.excluded().iter().copied().chain([skip]).chain(known));
            let results = state
                .intersect_shape_ex(ref_to_arg(&self.argument))
                .max_results(MAX_RESULTS as i32)
                .done();
            for result in results.iter_shared() {
                let rid = field(&result, "rid").unwrap_or(Rid::Invalid);
                if !found.iter().any(|(known, _)| *known == rid) {
                    found.push((rid, field(&result, "collider")));
                }
            }
            if results.len() < MAX_RESULTS {
                break;
            }
        }
        found
    }

    fn exclude(&mut self, bodies: impl Iterator<Item = Rid> + Clone) {
        if !bodies.clone().eq(self.excluded.iter().copied()) {
            self.excluded = bodies.collect();
            self.query.set_exclude(&self.excluded.iter().copied().collect());
        }
    }

    fn place(&mut self, path: &Path) {
        /// Sizes are whole powers of two of this, in metres.
        const UNIT: f32 = 0.3;
        let size = [path.radius, path.along.length()]
            .map(|it| ((it.min(MAX_LENGTH) / UNIT).ceil() as u32).next_power_of_two());
        let [radius, length] = size.map(|units| units as f32 * UNIT);
        let index =
            self.capsules.iter().position(|(known, _)| *known == size).unwrap_or_else(|| {
                let mut capsule = CapsuleShape3D::new_gd();
                capsule.set_radius(radius);
                capsule.set_height(length + 2.0 * radius);
                // With physics on its own thread, this waits until the shape has reached the engine.
                PhysicsServer3D::singleton().shape_get_data(capsule.get_rid());
                self.capsules.push((size, capsule));
                self.capsules.len() - 1
            });
        let axis = direction(path.along).unwrap_or(Vec3::Y);
        let pose = Pose {
            origin: path.from + axis * 0.5 * length,
            rotation: Quat::from_rotation_arc(Vec3::Y, axis),
        };
        self.query.set_shape_rid(self.capsules[index].1.get_rid());
        self.query.set_transform(pose.engine());
    }
}

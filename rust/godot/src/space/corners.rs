//! Finds the contacts between a capsule and a box or a convex hull that Godot Physics leaves out.
//!
//! If a face is within 1° of parallel to the capsule's axis, the engine clips the contact to that
//! face. Beside a corner nothing is left of it, however deep the capsule is. So near such a shape the
//! core works the contacts out too. `overlaps_test.gd` has the cases.

use glam::Vec3;
use godot::classes::physics_server_3d::ShapeType;
use gravity_core::world::ContactPair;
use thin_vec::ThinVec;

use super::exact::{self, ExactQuery};
use super::geometry;

/// How far beyond its shape a body looks out, in metres.
pub const LOOKOUT: f32 = 3.0;
/// It looks again after going this far, or after this many queries. That leaves a metre for a shape
/// to come nearer by.
const MAX_TRAVEL: f32 = 2.0;
const MAX_QUERIES: u8 = 30;
/// The engine's 1°, with room for a box to turn between looks.
const PARALLEL_SIN: f32 = 0.05;

/// The boxes and hulls that were near at the last look.
#[derive(Default)]
pub struct Lookout {
    from: Vec3,
    queries_left: u8,
    sees_hull: bool,
    /// The normals of a box's faces, once for all the boxes that are turned alike.
    boxes: ThinVec<[Vec3; 3]>,
}

impl Lookout {
    /// Adds to the engine's `pairs` for a capsule.
    pub fn add_missed(&mut self, mut query: ExactQuery, pairs: &mut Vec<ContactPair>) {
        if self.queries_left == 0 || query.pose.origin.distance(self.from) > MAX_TRAVEL {
            self.look(&mut query);
        }
        self.queries_left -= 1;
        let axis = query.pose.up();
        if !self.sees_hull && !self.boxes.iter().any(|normals| may_be_missed(normals, axis)) {
            return;
        }
        let mut shapes = query.find_shapes(query.part.shape);
        if shapes.len() == 1 && !pairs.is_empty() {
            return;
        }
        shapes.retain(|shape| match shape.kind(query.server) {
            Some(ShapeType::BOX) => {
                geometry::axes(shape, query.server).is_some_and(|it| may_be_missed(&it, axis))
            }
            kind => kind == Some(ShapeType::CONVEX_POLYGON),
        });
        let mut missed = Vec::new();
        shapes.iter().for_each(|shape| _ = query.collide(shape, &mut missed));
        missed.retain(|pair| !pairs.iter().any(|reported| covers(reported, pair)));
        exact::sort(&mut missed);
        pairs.append(&mut missed);
    }

    fn look(&mut self, query: &mut ExactQuery) {
        (self.from, self.queries_left, self.sees_hull) = (query.pose.origin, MAX_QUERIES, false);
        self.boxes.clear();
        for shape in query.find_shapes(query.part.lookout_ball) {
            let kind = shape.kind(query.server);
            self.sees_hull |= kind == Some(ShapeType::CONVEX_POLYGON);
            if kind == Some(ShapeType::BOX)
                && let Some(normals) = geometry::axes(&shape, query.server)
                && !self.boxes.contains(&normals)
            {
                self.boxes.push(normals);
            }
        }
    }
}

/// The engine is right about a box that stands exactly as the capsule does, as in a level with
/// ordinary gravity. A rounding error is lean enough.
fn may_be_missed(normals: &[Vec3; 3], axis: Vec3) -> bool {
    let leans = normals.map(|normal| normal.dot(axis).abs());
    leans.iter().any(|&lean| lean < PARALLEL_SIN)
        && leans.iter().filter(|&&it| it == 0.0).count() < 2
}

/// Whether the engine's pair pushes the capsule at least as far out of the shape as the exact one.
fn covers(reported: &ContactPair, exact: &ContactPair) -> bool {
    /// In metres.
    const TOLERANCE: f32 = 0.005;
    let [reported, exact] = [reported, exact].map(|pair| pair.on_collider - pair.on_body);
    reported.dot(exact.normalize_or_zero()) > exact.length() - TOLERANCE
}

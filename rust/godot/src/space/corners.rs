//! Finds the contacts between a capsule and a convex hull that Godot Physics leaves out.
//!
//! If a face of the hull is within 1° of parallel to the capsule's axis, the engine clips the contact
//! to that face. Beside a corner nothing is left of it, however deep the capsule is. So near a hull the
//! core works the contacts out too. `overlaps_test.gd` has the cases.

use glam::Vec3;
use gravity_core::world::ContactPair;

use super::exact::ExactQuery;

/// How far beyond its shape a body looks for hulls, in metres.
pub const LOOKOUT: f32 = 3.0;
/// It looks again after going this far, or after this many queries. That leaves a metre for a hull
/// to come nearer by.
const MAX_TRAVEL: f32 = 2.0;
const MAX_QUERIES: u8 = 30;

/// Whether any hull is near, as of the last look.
#[derive(Default)]
pub struct HullWatch {
    looked_from: Vec3,
    queries_left: u8,
    is_hull_near: bool,
}

impl HullWatch {
    /// Adds to the engine's `pairs` for a capsule.
    pub fn add_missed(&mut self, mut query: ExactQuery, pairs: &mut Vec<ContactPair>) {
        let centre = query.pose.origin;
        if self.queries_left == 0 || centre.distance(self.looked_from) > MAX_TRAVEL {
            let near = query.find_shapes(query.part.lookout_ball);
            let is_hull_near = near.iter().any(|shape| shape.is_hull(query.server));
            *self = Self { looked_from: centre, queries_left: MAX_QUERIES, is_hull_near };
        }
        self.queries_left -= 1;
        if !self.is_hull_near {
            return;
        }
        let mut shapes = query.find_shapes(query.part.shape);
        if shapes.len() == 1 && !pairs.is_empty() {
            return;
        }
        shapes.retain(|shape| shape.is_hull(query.server));
        let mut exact = Vec::new();
        shapes.iter().for_each(|shape| _ = query.collide(shape, &mut exact));
        exact.retain(|pair| !pairs.iter().any(|reported| covers(reported, pair)));
        super::exact::sort(&mut exact);
        pairs.append(&mut exact);
    }
}

/// Whether the engine's pair pushes the capsule at least as far out of the hull as the exact one.
fn covers(reported: &ContactPair, exact: &ContactPair) -> bool {
    /// In metres.
    const TOLERANCE: f32 = 0.005;
    let [reported, exact] = [reported, exact].map(|pair| pair.on_collider - pair.on_body);
    reported.dot(exact.normalize_or_zero()) > exact.length() - TOLERANCE
}

//! Finds the contacts between a capsule and a box or a convex hull that Godot Physics leaves out.
//!
//! If a face is within 1° of parallel to the capsule's axis, the engine clips the contact to that
//! face. Beside a corner nothing is left of it, however deep the capsule is. So near such a shape the
//! core works the contacts out too. `overlaps_test.gd` has the cases.

use glam::{Affine3A, Vec3};
use godot::classes::physics_server_3d::ShapeType;
use gravity_core::world::ContactPair;

use super::exact::{self, ExactQuery};

/// The sine of the engine's 1°, with room for its rounding.
const PARALLEL_SIN: f32 = 0.05;

/// Adds to the engine's `pairs` for a capsule.
pub fn add_missed(mut query: ExactQuery, pairs: &mut Vec<ContactPair>) {
    let (shape, pose) = (query.part.shape, query.pose);
    // If the engine has given contacts for the only shape that there is, it has missed none.
    let explained = usize::from(!pairs.is_empty());
    let mut shapes = query.find_shapes(shape, explained + 1);
    shapes.retain(|shape| match shape.kind(query.server) {
        Some(ShapeType::BOX) => shape
            .global_transform(query.server)
            .is_some_and(|it| leans_slightly(&normals(&it), pose.up())),
        kind => kind == Some(ShapeType::CONVEX_POLYGON),
    });
    let mut missed = Vec::new();
    shapes.iter().for_each(|shape| _ = query.collide(shape, &mut missed));
    missed.retain(|pair| !pairs.iter().any(|reported| covers(reported, pair)));
    exact::sort(&mut missed);
    pairs.append(&mut missed);
}

fn normals(transform: &Affine3A) -> [Vec3; 3] {
    Vec3::AXES.map(|axis| transform.transform_vector3(axis).normalize_or_zero())
}

/// The engine is right about a box that stands exactly as the capsule does, as in a level with
/// ordinary gravity. Any tilt can make it wrong, even that of a rounding error.
fn leans_slightly(normals: &[Vec3; 3], axis: Vec3) -> bool {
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

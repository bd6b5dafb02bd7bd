//! Finds the contacts between a capsule and a box or a convex hull that Godot Physics leaves out.
//!
//! If a face is within 1° of parallel to the capsule's axis, the engine clips the contact to that
//! face. Beside a corner nothing is left of it, however deep the capsule is. So near such a shape the
//! core works the contacts out too. `overlaps_test.gd` has the cases.

use glam::{Affine3A, Vec3};
use godot::builtin::math::ApproxEq;
use godot::classes::physics_server_3d::ShapeType;
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::mover::Geometry;
use gravity_core::shape::ConvexShape;
use gravity_core::world::{CONTACT_RANGE, ContactPair};
use thin_vec::ThinVec;

use super::exact::{self, ExactQuery, NearbyShape};
use super::geometry;
use crate::convert::is_same;

/// How far beyond its shape a body looks out, in metres.
pub const LOOKOUT: f32 = 3.0;
/// It looks again after going this far, or after this many fresh ticks. That leaves a metre for a shape
/// to come nearer by.
const MAX_TRAVEL: f32 = 2.0;
const MAX_TICKS: u8 = 30;
/// The engine's 1°, with room for a box to turn between looks.
const PARALLEL_SIN: f32 = 0.05;
/// How far a box may be moved or resized within its body between looks, in metres.
const EDIT_SLACK: f32 = 0.2;

/// The boxes and hulls that were near at the last look.
#[derive(Default)]
pub struct Lookout {
    from: Vec3,
    ticks_left: u8,
    sees_hull: bool,
    /// How many shapes the last look found. The next makes room for as many.
    count: u16,
    boxes: ThinVec<NearBox>,
}

struct NearBox {
    normals: [Vec3; 3],
    /// Without this it stands for all the boxes that are turned alike, wherever they are.
    place: Option<Box<BoxPlace>>,
}

/// Where a box is, for as long as its node stays where it was.
struct BoxPlace {
    node: Gd<Node3D>,
    node_transform: Transform3D,
    centre: Vec3,
    half_size: Vec3,
}

impl Lookout {
    /// Counts a fresh tick.
    pub fn age(&mut self) {
        self.ticks_left = self.ticks_left.saturating_sub(1);
    }

    /// Adds to the engine's `pairs` for a capsule.
    pub fn add_missed(&mut self, mut query: ExactQuery, pairs: &mut Vec<ContactPair>) {
        if self.ticks_left == 0 || query.pose.origin.distance(self.from) > MAX_TRAVEL {
            self.look(&mut query);
        }
        let (capsule, pose) = (&query.part.of, query.pose);
        if !self.sees_hull && !self.boxes.iter().any(|it| it.may_be_missed(capsule, &pose)) {
            return;
        }
        let mut shapes = query.find_shapes(query.part.shape, 0);
        // The engine has given contacts for the only shape that there is.
        if shapes.len() == 1 && !pairs.is_empty() {
            return;
        }
        shapes.retain(|shape| match shape.kind(query.server) {
            Some(ShapeType::BOX) => geometry::global_transform(shape, query.server)
                .is_some_and(|it| leans_slightly(&normals(&it), pose.up())),
            kind => kind == Some(ShapeType::CONVEX_POLYGON),
        });
        let mut missed = Vec::new();
        shapes.iter().for_each(|shape| _ = query.collide(shape, &mut missed));
        missed.retain(|pair| !pairs.iter().any(|reported| covers(reported, pair)));
        exact::sort(&mut missed);
        pairs.append(&mut missed);
    }

    fn look(&mut self, query: &mut ExactQuery) {
        (self.from, self.ticks_left, self.sees_hull) = (query.pose.origin, MAX_TICKS, false);
        self.boxes.clear();
        let shapes = query.find_shapes(query.part.lookout_ball, self.count.into());
        self.count = shapes.len() as u16;
        for shape in shapes {
            match shape.kind(query.server) {
                Some(ShapeType::CONVEX_POLYGON) => self.sees_hull = true,
                Some(ShapeType::BOX) => _ = self.add_box(&shape, query),
                _ => {}
            }
        }
    }

    fn add_box(&mut self, shape: &NearbyShape, query: &mut ExactQuery) -> Option<()> {
        let normals = normals(&geometry::global_transform(shape, query.server)?);
        if !self.boxes.iter().any(|it| it.normals == normals && it.place.is_none()) {
            let is_suspect = leans_slightly(&normals, query.pose.up());
            let place = is_suspect.then(|| BoxPlace::of(shape, query)).flatten();
            self.boxes.push(NearBox { normals, place: place.map(Box::new) });
        }
        Some(())
    }
}

impl NearBox {
    fn may_be_missed(&self, capsule: &ConvexShape, pose: &Pose) -> bool {
        leans_slightly(&self.normals, pose.up())
            && self.place.as_ref().is_none_or(|place| {
                place.is_near_edge(&self.normals, capsule, pose) || place.has_moved()
            })
    }
}

impl BoxPlace {
    /// Returns `None` unless the box is on a node that queries see where it is.
    fn of(shape: &NearbyShape, query: &mut ExactQuery) -> Option<Self> {
        let node = shape.owner.clone()?.try_cast::<Node3D>().ok()?;
        let node_transform = node.is_inside_tree().then(|| node.get_global_transform())?;
        let seen_at = geometry::body_transform(shape, query.server)?;
        seen_at.approx_eq(&node_transform).then_some(())?;
        let mut place = None;
        geometry::read(shape, query.server, &mut query.queries.meshes, |geometry, transform| {
            if let Geometry::Convex(ConvexShape::Box { half_size }) = geometry {
                let scale = Vec3::AXES.map(|axis| transform.transform_vector3(axis).length());
                place = Some((transform.translation.into(), half_size * Vec3::from(scale)));
            }
        });
        place.map(|(centre, half_size)| Self { node, node_transform, centre, half_size })
    }

    fn has_moved(&self) -> bool {
        let node = &self.node;
        !(node.is_instance_valid()
            && node.is_inside_tree()
            && is_same(&node.get_global_transform(), &self.node_transform))
    }

    /// Whether a capsule is within reach of the box, and its spine is not all over one face.
    fn is_near_edge(&self, normals: &[Vec3; 3], capsule: &ConvexShape, pose: &Pose) -> bool {
        let ConvexShape::Capsule { radius, half_spine } = *capsule else { return true };
        let along = |vector: Vec3| Vec3::from(normals.map(|normal| normal.dot(vector).abs()));
        let outside = along(pose.origin - self.centre) - self.half_size;
        let spread = along(pose.up() * half_spine) + EDIT_SLACK;
        let is_in_reach = (outside - spread).max_element() < radius + CONTACT_RANGE;
        is_in_reach && (outside + spread).cmpgt(Vec3::ZERO).bitmask().count_ones() > 1
    }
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

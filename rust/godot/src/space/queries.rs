//! The engine's space queries, with their objects kept from tick to tick.

use glam::Vec3;
use godot::classes::{
    PhysicsDirectSpaceState3D, PhysicsShapeQueryParameters3D, RayCast3D, Shape3D, SphereShape3D,
};
use godot::prelude::*;
use gravity_core::math::{Pose, direction};
use gravity_core::world::Pair;

use super::{Shapes, count_query};
use crate::convert::{ToCore, ToEngine};

/// The engine allocates and clears room for every pair asked for, so start small.
const FEWEST_PAIRS: i32 = 16;
/// A hull among more triangles than this cannot be moved in a frame's time anyway.
const MOST_PAIRS: i32 = 4096;
/// From this many points on, one bulk copy is quicker than reading each Variant.
const BULK_POINTS: usize = 8;
/// Enough to reach a collider from a contact point, which the engines place to about 1 cm.
const TOUCH_RADIUS: f32 = 0.02;

pub struct Queries {
    state: Gd<PhysicsDirectSpaceState3D>,
    ray: Gd<RayCast3D>,
    query: Gd<PhysicsShapeQueryParameters3D>,
    /// The grown shape of each part of the hull, and a ball of its radius.
    grown: Vec<(Rid, Rid)>,
    /// The shape that `query` holds.
    loaded: Rid,
    touch: Option<Gd<Shape3D>>,
    own: Rid,
    mask: u32,
    excluded: Vec<Rid>,
    room: i32,
}

impl Queries {
    pub fn new(state: Gd<PhysicsDirectSpaceState3D>, ray: Gd<RayCast3D>, own: Rid) -> Self {
        let mut queries = Self {
            state,
            ray,
            query: PhysicsShapeQueryParameters3D::new_gd(),
            grown: Vec::new(),
            loaded: Rid::Invalid,
            touch: None,
            own,
            mask: 0,
            excluded: Vec::new(),
            room: FEWEST_PAIRS,
        };
        queries.apply_mask();
        queries.apply_excluded();
        queries
    }

    pub fn see(&mut self, mask: u32, excluded: &[Rid]) {
        if mask != self.mask {
            self.mask = mask;
            self.apply_mask();
        }
        if excluded != self.excluded {
            excluded.clone_into(&mut self.excluded);
            self.apply_excluded();
        }
    }

    fn apply_mask(&mut self) {
        self.query.set_collision_mask(self.mask);
        self.ray.set_collision_mask(self.mask);
    }

    fn apply_excluded(&mut self) {
        let all: Array<Rid> = self.excluded.iter().copied().chain([self.own]).collect();
        self.query.set_exclude(&all);
        self.ray.clear_exceptions();
        for rid in all.iter_shared() {
            self.ray.add_exception_rid(rid);
        }
    }

    pub fn use_shapes(&mut self, shapes: &Shapes) {
        self.grown.clear();
        self.grown.extend(shapes.grown());
    }

    fn place(&mut self, shape: Rid, pose: Pose) {
        count_query();
        if shape != self.loaded {
            self.loaded = shape;
            self.query.set_shape_rid(shape);
        }
        self.query.set_transform(pose.engine());
    }

    /// The query's own margin is left at zero: it is wrong on Jolt's meshes and on Godot Physics'
    /// world boundaries, which is why the shapes are grown.
    pub fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(Pair)) {
        self.place(self.grown[part].0, pose);
        self.collide(each);
    }

    pub fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(Pair)) {
        self.place(self.grown[part].1, Pose { origin: centre, ..Pose::default() });
        self.collide(each);
    }

    fn collide(&mut self, each: &mut dyn FnMut(Pair)) {
        // A full answer has dropped contacts, and not the furthest ones.
        let (points, count) = loop {
            let points = self.state.collide_shape_ex(&self.query).max_results(self.room).done();
            let count = points.len();
            if count < 2 * self.room as usize || self.room >= MOST_PAIRS {
                break (points, count);
            }
            count_query();
            self.room *= 2;
        };
        if count < self.room as usize / 4 {
            self.room = FEWEST_PAIRS.max(self.room / 2);
        }
        let mut pair =
            |a: Vector3, b: Vector3| each(Pair { on_body: a.core(), on_collider: b.core() });
        if count >= BULK_POINTS {
            let packed = points.to_packed_array();
            packed.as_slice().chunks_exact(2).for_each(|two| pair(two[0], two[1]));
        } else {
            (0..count / 2).for_each(|i| pair(points.at(2 * i), points.at(2 * i + 1)));
        }
    }

    pub fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32 {
        self.place(self.grown[part].0, pose);
        self.query.set_motion(motion.engine());
        let shares = self.state.cast_motion(&self.query);
        self.query.set_motion(Vector3::ZERO);
        shares.get(0).unwrap_or(0.0)
    }

    pub fn ray(&mut self, from: Vec3, along: Vec3) -> Option<(Vec3, Vec3, Rid)> {
        count_query();
        self.ray.set_position(from.engine());
        self.ray.set_target_position(along.engine());
        self.ray.force_raycast_update();
        if !self.ray.is_colliding() {
            return None;
        }
        let normal = direction(self.ray.get_collision_normal().core())?;
        // A two-sided face may give its front's normal when it is met from behind.
        let normal = if normal.dot(along) > 0.0 { -normal } else { normal };
        Some((self.ray.get_collision_point().core(), normal, self.ray.get_collider_rid()))
    }

    /// What the last ray hit.
    pub fn ray_collider(&self) -> Option<Gd<Object>> {
        self.ray.get_collider()
    }

    pub fn collider_at(&mut self, point: Vec3) -> Option<(Rid, Option<Gd<Object>>)> {
        let touch = self.touch.get_or_insert_with(|| {
            let mut sphere = SphereShape3D::new_gd();
            sphere.set_radius(TOUCH_RADIUS);
            sphere.upcast()
        });
        let shape = touch.get_rid();
        self.place(shape, Pose { origin: point, ..Pose::default() });
        let found = self.state.intersect_shape_ex(&self.query).max_results(1).done().front()?;
        let rid = found.get("rid")?.try_to().ok()?;
        Some((rid, found.get("collider").and_then(|object| object.try_to().ok())))
    }
}

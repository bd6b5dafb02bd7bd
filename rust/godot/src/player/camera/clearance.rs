//! Asks the physics space how far the camera can go.

use glam::Vec3;
use godot::classes::{
    CollisionObject3D, Engine, PhysicsDirectSpaceState3D, PhysicsRayQueryParameters3D,
    PhysicsServer3D, PhysicsShapeQueryParameters3D, SphereShape3D,
};
use godot::prelude::*;

use crate::convert::{ToCore, ToEngine};
use crate::space::has_physics_thread;

/// In metres: the engines cannot cast a smaller or a larger sphere reliably.
pub const RADII: std::ops::RangeInclusive<f32> = 0.01..=1000.0;
/// A cast ignores whatever it starts in, so it has to start clear. The first segment starts inside
/// the body, and the second where the first ended. So each sphere's radius is this share of the
/// shape before it.
const SHRINK: f32 = 0.9;
/// In metres. A coarser answer is cast again, as it would make the view judder along a wall.
const PRECISION: f32 = 0.002;

pub struct Clearance {
    spheres: [Gd<SphereShape3D>; 2],
    cast: Gd<PhysicsShapeQueryParameters3D>,
    ray: Gd<PhysicsRayQueryParameters3D>,
    space: Option<Gd<PhysicsDirectSpaceState3D>>,
    threaded: bool,
    /// The last answer for each segment.
    free_lengths: [Option<f32>; 2],
}

impl Clearance {
    pub fn new() -> Self {
        Self {
            spheres: [SphereShape3D::new_gd(), SphereShape3D::new_gd()],
            cast: PhysicsShapeQueryParameters3D::new_gd(),
            ray: PhysicsRayQueryParameters3D::new_gd(),
            space: None,
            threaded: has_physics_thread(),
            free_lengths: [None; 2],
        }
    }

    /// Physics on its own thread answers only during a tick, so frames reuse that answer.
    pub fn only_in_ticks(&self) -> bool {
        self.threaded
    }

    /// Readies the queries. Call it in each frame, before `free_length`.
    pub fn prepare(
        &mut self,
        target: &Gd<Node3D>,
        mask: u32,
        radius: f32,
        body_radius: Option<f32>,
    ) {
        self.space = None;
        if self.threaded && !Engine::singleton().is_in_physics_frame() {
            return;
        }
        self.space = target.get_world_3d().and_then(|world| world.get_direct_space_state());
        let first = (radius / SHRINK).min(body_radius.map_or(f32::MAX, |max| max * SHRINK));
        for (sphere, radius) in self.spheres.iter_mut().zip([first, first * SHRINK]) {
            if sphere.get_radius() != radius {
                sphere.set_radius(radius);
                // A physics thread only queues the change. Reading it back waits for the queue.
                PhysicsServer3D::singleton().shape_get_data(sphere.get_rid());
            }
        }
        // A target that is only a marker sits inside the collider that it belongs to.
        let own = std::iter::successors(Some(target.clone().upcast::<Node>()), |n| n.get_parent())
            .find_map(|node| node.try_cast::<CollisionObject3D>().ok());
        let own: Array<Rid> = own.map(|own| own.get_rid()).into_iter().collect();
        self.cast.set_exclude(&own);
        self.cast.set_collision_mask(mask);
        self.ray.set_exclude(&own);
        self.ray.set_collision_mask(mask);
    }

    /// How far along `path` the camera can go, if something is in the way.
    pub fn free_length(&mut self, segment: usize, from: Vec3, path: Vec3) -> Option<f32> {
        if let Some(mut space) = self.space.clone() {
            self.free_lengths[segment] = self.measure(&mut space, segment, from, path);
        }
        self.free_lengths[segment]
    }

    fn measure(
        &mut self,
        space: &mut PhysicsDirectSpaceState3D,
        segment: usize,
        from: Vec3,
        path: Vec3,
    ) -> Option<f32> {
        let length = path.length();
        if length < PRECISION || !(from + path).length_squared().is_finite() {
            return None;
        }
        let along = path / length;
        self.cast.set_shape(&self.spheres[segment]);
        let mut free_length = self.sweep(space, from, along, length).map(|(clear, blocked)| {
            let finer = (blocked - clear > PRECISION)
                .then(|| self.sweep(space, from + along * clear, along, blocked - clear));
            clear + finer.flatten().map_or(0.0, |(more, _)| more)
        });
        // A cast is inexact on huge shapes, and misses those that it starts against. A ray along
        // the same path catches both.
        self.ray.set_from(from.engine());
        self.ray.set_to((from + along * free_length.unwrap_or(length)).engine());
        let hit = space.intersect_ray(&self.ray).get("position");
        if let Some(Ok(point)) = hit.map(|point| point.try_to::<Vector3>()) {
            free_length = Some(point.core().distance(from) - self.spheres[segment].get_radius());
        }
        free_length
    }

    /// The last distance at which the sphere is clear, and the first at which it is not.
    fn sweep(
        &mut self,
        space: &mut PhysicsDirectSpaceState3D,
        from: Vec3,
        along: Vec3,
        length: f32,
    ) -> Option<(f32, f32)> {
        self.cast.set_transform(Transform3D::new(Basis::IDENTITY, from.engine()));
        self.cast.set_motion((along * length).engine());
        match *space.cast_motion(&self.cast).as_slice() {
            [clear, blocked] if clear < 1.0 => Some((clear * length, blocked * length)),
            _ => None,
        }
    }
}

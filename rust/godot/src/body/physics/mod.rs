//! The body's shapes and its view of the physics space.
//!
//! The space is private to this module, so every query goes through the collision `filter`.

mod filter;
mod portals;
mod sparing;

use std::rc::Rc;

use glam::Vec3;
use godot::classes::node::{InternalMode, PhysicsInterpolationMode};
use godot::classes::{CharacterBody3D, RayCast3D};
use godot::prelude::*;
use gravity_core::frames::{self, Ride};
use gravity_core::motion::{Frame, Motion, NodeId};
use gravity_core::mover::{Collision, Push};
use gravity_core::portal::Passage;
use gravity_core::shape::CompoundShape;
use gravity_core::world::Collider;

pub use self::filter::{query_with_filter, update_with_filter};
use super::api::GravityContact3D;
use crate::convert::ToEngine;
use crate::space::{Exceptions, Shapes, Space, Surroundings};
use crate::zones::ZoneQuery;

#[derive(Default)]
pub struct Physics {
    shapes: Shapes,
    /// There is one from the body's first query until it leaves its world.
    space: Option<Space>,
    /// `collision_layer`, as it was when the tick began.
    layers: u32,
    /// Kept outside a world too, so that an exception with a body that is freed can be removed.
    exceptions: Option<Rc<Exceptions>>,
    /// A child that this body lends to its world, if no other has.
    ray: Option<Gd<RayCast3D>>,
    /// The server has the body ahead of its node.
    leads: bool,
    passages: Vec<Passage>,
    /// Those of the last fresh tick's report.
    heavy_bodies: Vec<Collider>,
}

impl Physics {
    pub fn is_open(&self) -> bool {
        self.space.is_some()
    }

    /// Opens the space if it is not open. Returns a ray node if the world needs one, which the caller
    /// adds to the body and passes to `host_ray`.
    #[inline]
    pub fn open(&mut self, node: &Gd<CharacterBody3D>) -> Option<Gd<RayCast3D>> {
        if self.space.is_none() {
            self.exceptions(node);
            self.space = Space::new(node.clone());
            self.space.as_mut()?.use_shapes(&self.shapes);
        }
        self.space.as_ref()?.needs_ray().then(|| {
            let own = self.ray.take().filter(|ray| ray.is_instance_valid());
            Gd::clone(self.ray.insert(own.unwrap_or_else(new_ray)))
        })
    }

    pub fn host_ray(&mut self, ray: Gd<RayCast3D>) {
        if let Some(space) = self.space.as_mut().filter(|_| ray.is_inside_tree()) {
            space.host_ray(ray);
        }
    }

    pub fn close(&mut self) {
        self.space = None;
    }

    /// Reads the layers, the exceptions and the shapes. Returns whether a shape has changed.
    /// `scripted` is whether the body's script chooses its colliders.
    pub fn refresh(&mut self, node: &Gd<CharacterBody3D>, scripted: bool) -> bool {
        self.reset_filter(node, scripted);
        self.space.as_mut().is_some_and(|space| space.refresh_shapes(&mut self.shapes))
    }

    /// Reads the layers and the exceptions.
    pub fn reset_filter(&mut self, node: &Gd<CharacterBody3D>, scripted: bool) {
        if let Some(space) = &mut self.space {
            self.layers = node.get_collision_layer();
            space.reset_filter(self.layers, node.get_collision_mask(), scripted);
        }
    }

    /// A new `CollisionShape3D` may bring the same resource to the same place as the one it replaces.
    pub fn note_children_changed(&mut self) {
        self.shapes.invalidate();
    }

    /// The body's own collision exceptions.
    pub fn exceptions(&mut self, node: &Gd<CharacterBody3D>) -> &Exceptions {
        self.exceptions.get_or_insert_with(|| Exceptions::of(node.clone().upcast()))
    }

    /// The body's shapes as of the last `refresh`, crouched or not.
    pub fn shape(&self) -> Option<&CompoundShape> {
        self.shapes.shape()
    }

    /// The centre of the body's shapes, in its own axes. It may be asked before the first tick.
    pub fn centre(&self, node: &CharacterBody3D) -> Vec3 {
        let centre = |shapes: &Shapes| shapes.shape().map(|shape| shape.centre);
        centre(&self.shapes).or_else(|| centre(&Shapes::read(node))).unwrap_or_default()
    }

    /// What is wrong with the shapes, and how to mend it.
    pub fn shape_fault(&self) -> Option<String> {
        self.shapes.fault()
    }

    /// The share of its full height that the body has.
    pub fn height_share(&self) -> f32 {
        self.shapes.share()
    }

    /// Sets the body's height, with or without room for it, and keeps its feet in place.
    pub fn set_height_share(&mut self, share: f32) {
        if let Some(space) = self.space.as_mut().filter(|_| share != self.shapes.share()) {
            space.crouch(&mut self.shapes, share);
        }
    }

    pub fn space_rid(&self) -> Option<Rid> {
        self.space.as_ref().map(Space::rid)
    }

    /// `collision_layer`, as of the last `refresh`.
    pub fn layers(&self) -> u32 {
        self.layers
    }

    /// Asks for the zones at the body. There is no answer without a shape and a world.
    pub fn zone_query(&self, motion: &Motion, layers: u32) -> Option<ZoneQuery> {
        Some(ZoneQuery {
            space: self.space_rid()?,
            centre: motion.centre(self.shape()?),
            layers,
            on_floor: motion.floor().is_some(),
            dominant: motion.dominant_zone,
        })
    }

    pub fn node_of(&mut self, collider: Collider) -> Option<Gd<Node3D>> {
        self.space.as_mut()?.collider_info(collider)?.node().cloned()
    }

    pub fn frame_node(&mut self, id: NodeId) -> Option<Gd<Node3D>> {
        self.space.as_mut()?.frame_info(id)?.node().cloned()
    }

    /// Where the node of this id is now.
    pub fn frame(&mut self, id: NodeId) -> Option<Frame> {
        self.space.as_mut()?.frame_info(id)?.frame()
    }

    /// The character that a frame is, or is a part of.
    pub fn mount_of(&mut self, frame: NodeId) -> Option<InstanceId> {
        self.space.as_mut()?.frame_info(frame)?.mount()
    }

    pub fn contact(&mut self, collision: &Collision) -> Gd<GravityContact3D> {
        GravityContact3D::new(collision, collision.collider.and_then(|it| self.node_of(it)))
    }

    /// Whether the frame's node is somewhere else now.
    pub fn has_moved(&self, frame: &Frame) -> bool {
        self.space.as_ref().is_some_and(|space| space.has_moved(frame))
    }

    /// Has the coming physics step take the body `lead` beyond `transform`, where its node stands.
    pub fn lead_in_server(&mut self, transform: Transform3D, lead: Vec3) {
        self.leads = lead != Vec3::ZERO;
        if let Some(space) = &mut self.space {
            space.set_server_transform(transform.translated(lead.engine()));
        }
    }

    pub fn leads_in_server(&self) -> bool {
        self.leads
    }

    /// `source` is the rigid body whose own gravity pulls the character, and so takes the reaction.
    pub fn apply_pushes(&mut self, pushes: &[Push], ride: &Ride, source: impl Fn() -> Option<Rid>) {
        let Some(space) = &mut self.space else { return };
        for &Push { collider, point, impulse, is_weight } in pushes {
            let point = ride.lag.map_or(point, |lag| lag.inverse().point(point)).engine();
            let (target, source) = (Rid::new(collider.handle), is_weight.then(&source).flatten());
            if source != Some(target) {
                space.push(target, point, impulse.engine());
                source.inspect(|&source| space.push(source, point, -impulse.engine()));
            }
        }
    }

    /// Whether what the body collides with depends on more than layers.
    pub fn has_filter(&self) -> bool {
        self.space.as_ref().is_none_or(|space| space.has_filter) || !self.passages.is_empty()
    }

    /// Begins, or gives up, a record of what the body's queries ask.
    #[inline]
    pub fn set_recording(&mut self, is_on: bool) {
        match &mut self.space {
            Some(space) if is_on => space.begin_recording(),
            Some(space) => space.cancel_recording(),
            None => {}
        }
    }

    pub fn end_recording(&mut self, floor: Collider) -> Option<Surroundings> {
        self.space.as_mut()?.end_recording(floor)
    }

    /// Whether a body that stands on `floor`, with no filter, would find its frames and its
    /// surroundings as they were.
    pub fn is_unchanged(&mut self, then: &Surroundings, motion: &Motion, floor: Collider) -> bool {
        self.space.as_mut().is_some_and(|space| {
            frames::ride_in_place(motion, space)
                .is_some_and(|it| it.platform_collider == Some(floor))
                && space.is_unchanged(then)
        })
    }
}

fn new_ray() -> Gd<RayCast3D> {
    let mut ray = RayCast3D::new_alloc();
    ray.set_name("GravityRay");
    ray.set_enabled(false);
    ray.set_as_top_level(true);
    ray.set_visible(false);
    // Every body casts with it, and its parent has to be as solid to them as any other body.
    ray.set_exclude_parent_body(false);
    ray.set_physics_interpolation_mode(PhysicsInterpolationMode::OFF);
    ray
}

/// Adds the ray from `Physics::open` to the body, unless it is there already.
pub fn add_ray(node: &mut Node, ray: &Gd<RayCast3D>) {
    if ray.get_parent().is_none() {
        node.add_child_ex(ray).internal(InternalMode::FRONT).done();
    }
}

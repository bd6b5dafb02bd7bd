//! Godot's physics space behind the core's `World` trait.

mod colliders;
mod contact_hash;
mod desync;
mod grown;
mod queries;
mod shapes;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::LazyLock;

use glam::Vec3;
use godot::classes::physics_server_3d::BodyState;
use godot::classes::{CharacterBody3D, PhysicsServer3D, ProjectSettings, RayCast3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::{Frame, NodeId};
use gravity_core::world::{
    Collider, ColliderKind, ContactPair, Platform, RayHit, RigidState, World,
};
use smallvec::SmallVec;

use colliders::ColliderCache;
pub use colliders::ColliderInfo;
pub use contact_hash::ContactHash;
use grown::Grown;
pub use queries::query_count;
use queries::{Queries, QueryFilter, RawHit};
pub use shapes::Shapes;

/// Whether physics runs on a thread of its own, so that the space is locked outside physics frames.
pub fn has_physics_thread() -> bool {
    // Godot reads the setting once, as it starts.
    static THREADED: LazyLock<bool> = LazyLock::new(|| {
        ProjectSettings::singleton().get_setting("physics/3d/run_on_separate_thread").booleanize()
    });
    *THREADED
}

/// One body's view of its world. It lasts while the body is in that world, and is only a cache.
pub struct Space {
    rid: Rid,
    server: Gd<PhysicsServer3D>,
    /// The body's own RID.
    own: Rid,
    body: Gd<CharacterBody3D>,
    queries: Rc<RefCell<Queries>>,
    filter: QueryFilter,
    /// One for each part of the shape.
    grown: SmallVec<[Rc<Grown>; 1]>,
    /// This body's child is the ray node that the whole world uses.
    hosts_ray: bool,
    colliders: ColliderCache,
    /// The colliders that queries have named since `take_met`.
    met: SmallVec<[Collider; 2]>,
    /// What `overlaps` has found since `begin_contact_hash`, unless any other query has been made.
    contact_hash: Option<ContactHash>,
    /// The body has exceptions or a script that chooses its colliders.
    pub has_filter: bool,
}

impl Space {
    pub fn new(body: Gd<CharacterBody3D>) -> Option<Self> {
        let world = body.get_world_3d()?;
        Some(Self {
            rid: world.get_space(),
            server: PhysicsServer3D::singleton(),
            own: body.get_rid(),
            body,
            queries: Queries::of(&world)?,
            filter: QueryFilter::default(),
            grown: SmallVec::new(),
            hosts_ray: false,
            colliders: ColliderCache::default(),
            met: SmallVec::new(),
            contact_hash: None,
            has_filter: false,
        })
    }

    pub fn rid(&self) -> Rid {
        self.rid
    }

    pub fn body(&self) -> &Gd<CharacterBody3D> {
        &self.body
    }

    pub fn needs_ray(&self) -> bool {
        !self.queries.borrow().has_ray()
    }

    /// Lends the world a child of this body to cast rays with, for as long as the body is in it.
    pub fn host_ray(&mut self, ray: Gd<RayCast3D>) {
        self.queries.borrow_mut().set_ray(Some(ray));
        self.hosts_ray = true;
    }

    /// Sets what the queries of a body on `layers` see: the `mask`, less the bodies in `excluded`.
    pub fn set_filter(&mut self, layers: u32, mask: u32, excluded: &[Rid]) {
        let own = (layers & mask != 0).then_some(self.own);
        self.filter.set(mask, excluded.iter().copied().chain(own));
    }

    /// Takes the shapes that queries use, one for each part of the shape.
    pub fn use_shapes(&mut self, shapes: &Shapes) {
        let parts = shapes.shape().into_iter().flat_map(|shape| &shape.parts);
        self.grown = parts.map(|part| Grown::of(&part.shape)).collect();
    }

    /// Reads the body's shapes again if they have changed, and returns whether they had.
    pub fn refresh_shapes(&mut self, shapes: &mut Shapes) -> bool {
        let changed = shapes.refresh(&self.body, self.own, &mut self.server);
        if changed {
            self.use_shapes(shapes);
        }
        changed
    }

    pub fn crouch(&mut self, shapes: &mut Shapes, share: f32) {
        shapes.crouch(share, self.own, &mut self.server);
        self.use_shapes(shapes);
    }

    /// Tells the physics server where the body is to be after its next step.
    pub fn set_server_transform(&mut self, transform: Transform3D) {
        self.server.body_set_state(self.own, BodyState::TRANSFORM, &transform.to_variant());
    }

    /// Gives a rigid body an impulse at a point in world space.
    pub fn push(&mut self, collider: Collider, point: Vector3, impulse: Vector3) {
        let rid = Rid::new(collider.handle);
        if let Some(mut state) = self.server.body_get_direct_state(rid) {
            let arm = point - state.get_transform().origin;
            state.set_sleep_state(false);
            state.apply_impulse_ex(impulse).position(arm).done();
        }
    }

    /// Offers the nodes that may have this id, which spares a search of the tree for it.
    pub fn introduce(&mut self, id: NodeId, candidates: impl FnOnce() -> Vec<Gd<Node3D>>) {
        self.colliders.introduce(id, candidates);
    }

    /// Has the nodes that a restored snapshot names looked for afresh.
    pub fn forget_freed(&mut self) {
        self.colliders.forget_freed();
    }

    pub fn begin_contact_hash(&mut self) {
        self.contact_hash = Some(ContactHash::default());
    }

    /// What `overlaps` has found since `begin_contact_hash`. `None` if the world was asked anything more.
    pub fn take_contact_hash(&mut self) -> Option<ContactHash> {
        self.contact_hash.take()
    }

    /// One of the colliders that queries have named, until none is left.
    pub fn take_met(&mut self) -> Option<Collider> {
        self.met.pop()
    }

    /// What is known of a collider, if its node still exists.
    pub fn collider_info(&mut self, collider: Collider) -> Option<&mut ColliderInfo> {
        self.colliders.by_rid(Rid::new(collider.handle))
    }

    /// The node of a frame, if it still exists.
    pub fn frame_info(&mut self, id: NodeId) -> Option<&mut ColliderInfo> {
        self.colliders.by_id(id, self.body.upcast_ref())
    }

    /// Whether the frame's node is somewhere else now.
    pub fn has_moved(&self, frame: &Frame) -> bool {
        self.colliders.has_moved(frame)
    }

    fn meet(
        &mut self,
        rid: Rid,
        object: impl FnOnce(&mut Queries) -> Option<Gd<Object>>,
    ) -> Collider {
        let kind = match self.colliders.by_rid(rid) {
            Some(info) => info.kind(),
            None => self
                .colliders
                .learn(rid, object(&mut self.queries.borrow_mut()))
                .unwrap_or(ColliderKind::Solid),
        };
        let collider = Collider { handle: rid.to_u64(), kind };
        if !self.met.contains(&collider) {
            self.met.push(collider);
        }
        collider
    }
}

impl Drop for Space {
    fn drop(&mut self) {
        if self.hosts_ray {
            self.queries.borrow_mut().set_ray(None);
        }
    }
}

impl World for Space {
    fn overlaps(&mut self, part: usize, pose: Pose, each: &mut dyn FnMut(ContactPair)) {
        let shape = self.grown[part].shape;
        self.queries.borrow_mut().overlaps(&mut self.filter, shape, pose, |pair| {
            if let Some(hash) = &mut self.contact_hash {
                hash.add(pair);
            }
            each(pair);
        });
    }

    fn ball_overlaps(&mut self, part: usize, centre: Vec3, each: &mut dyn FnMut(ContactPair)) {
        self.contact_hash = None;
        let pose = Pose { origin: centre, ..Pose::default() };
        self.queries.borrow_mut().overlaps(&mut self.filter, self.grown[part].ball, pose, each);
    }

    fn cast(&mut self, part: usize, pose: Pose, motion: Vec3) -> f32 {
        self.contact_hash = None;
        self.queries.borrow_mut().cast(&mut self.filter, self.grown[part].shape, pose, motion)
    }

    fn ray(&mut self, from: Vec3, along: Vec3) -> Option<RayHit> {
        self.contact_hash = None;
        let RawHit { point, normal, rid } =
            self.queries.borrow_mut().ray(&mut self.filter, from, along)?;
        Some(RayHit { point, normal, collider: self.meet(rid, Queries::ray_collider) })
    }

    fn collider_at(&mut self, point: Vec3) -> Option<Collider> {
        self.contact_hash = None;
        let (rid, object) = self.queries.borrow_mut().collider_at(&mut self.filter, point)?;
        Some(self.meet(rid, |_| object))
    }

    fn layers(&mut self, collider: Collider) -> u32 {
        self.server.body_get_collision_layer(Rid::new(collider.handle))
    }

    fn frame(&mut self, collider: Collider) -> Option<Frame> {
        let carrying = self.body.get_platform_floor_layers();
        if carrying != u32::MAX && self.layers(collider) & carrying == 0 {
            return None;
        }
        self.collider_info(collider)?.frame()
    }

    fn platform(&mut self, node: NodeId) -> Option<Platform> {
        self.frame_info(node)?.platform()
    }

    fn server_lag_offset(&mut self, collider: Collider, point: Vec3) -> Vec3 {
        let info = self.colliders.by_rid(Rid::new(collider.handle));
        info.map_or(Vec3::ZERO, |info| info.server_lag_offset(&self.server, point))
    }

    fn stands_apart(&mut self, collider: Collider, node: NodeId) -> bool {
        let platform = self.frame_info(node).map(|info| info.node.clone());
        let info = self.colliders.by_rid(Rid::new(collider.handle));
        info.zip(platform)
            .is_some_and(|(info, platform)| info.stands_apart(&self.server, &platform))
    }

    fn rigid(&mut self, collider: Collider, point: Vec3) -> Option<RigidState> {
        self.colliders.by_rid(Rid::new(collider.handle))?.rigid(&mut self.server, point)
    }

    fn filters(&self) -> bool {
        self.has_filter
    }
}

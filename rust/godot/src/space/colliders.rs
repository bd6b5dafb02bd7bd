//! What a body has learnt about the colliders that it lately met.

use glam::{Quat, Vec3};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{
    CharacterBody3D, PhysicalBone3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D, StaticBody3D,
};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::{Frame, NodeId};
use gravity_core::world::{Collider, ColliderKind, Platform, RigidState};
use smallvec::SmallVec;

use super::desync::ColliderDesync;
use crate::convert::{ToCore, ToEngine, is_same};
use crate::identity;

/// More than one move meets, and few enough to search in a line.
const MAX_CACHED: usize = 16;
/// The engine's copy of a transform differs from the node's by rounding, relative to its size.
const ROUNDING: f32 = 1e-6;

enum Class {
    Static(Gd<StaticBody3D>),
    Rigid,
    Character,
    /// CSG, a `GridMap`, or another node that keeps bodies of its own in the physics server.
    Owner,
}

pub struct ColliderInfo {
    pub node: Gd<Node3D>,
    /// Invalid for an `Owner` that no query has met.
    rid: Rid,
    class: Class,
    id: Option<NodeId>,
    /// The node's last transform, and the same as a pose.
    placed: (Transform3D, Pose),
    desync: Option<Box<ColliderDesync>>,
    /// Its list of exceptions holds a freed body, which makes the engine log an error when asked.
    pub exceptions_unreadable: bool,
}

impl ColliderInfo {
    fn new(rid: Rid, node: Gd<Node3D>) -> Self {
        let class = if let Ok(body) = node.clone().try_cast::<StaticBody3D>() {
            Class::Static(body)
        } else if is::<RigidBody3D>(&node) || is::<PhysicalBone3D>(&node) {
            Class::Rigid
        } else if is::<CharacterBody3D>(&node) {
            Class::Character
        } else {
            Class::Owner
        };
        let placed = (Transform3D::IDENTITY, Pose::default());
        let desync = ColliderDesync::of(&node).map(Box::new);
        Self { node, rid, class, id: None, placed, desync, exceptions_unreadable: false }
    }

    pub fn kind(&self) -> ColliderKind {
        match self.class {
            Class::Static(_) | Class::Owner => ColliderKind::Solid,
            Class::Rigid => ColliderKind::Rigid,
            Class::Character => ColliderKind::Character,
        }
    }

    fn pose(&mut self) -> Pose {
        let transform = self.node.get_global_transform();
        if !is_same(&transform, &self.placed.0) {
            self.placed = (transform, transform.core());
            if let Some(desync) = &mut self.desync {
                desync.moved();
            }
            if matches!(self.class, Class::Owner) {
                // Such a node moves its bodies when it hears of its transform, and that is late.
                self.node.force_update_transform();
            }
        }
        match self.class {
            // A character turns on the spot all the time, and must not swing one that is on it.
            Class::Character => Pose { rotation: Quat::IDENTITY, ..self.placed.1 },
            _ => self.placed.1,
        }
    }

    pub fn frame(&mut self) -> Option<Frame> {
        if !self.node.is_inside_tree() {
            return None;
        }
        let node = *self.id.get_or_insert_with(|| identity::id_of(&self.node));
        Some(Frame { node, pose: self.pose() })
    }

    pub fn platform(&mut self) -> Option<Platform> {
        let pose = self.frame()?.pose;
        let (linear_velocity, angular_velocity) = match &self.class {
            Class::Static(body) => (
                body.get_constant_linear_velocity().core(),
                body.get_constant_angular_velocity().core(),
            ),
            _ => (Vec3::ZERO, Vec3::ZERO),
        };
        let collider = Collider { handle: self.rid.to_u64(), kind: self.kind() };
        let collider = self.rid.is_valid().then_some(collider);
        Some(Platform { pose, collider, linear_velocity, angular_velocity })
    }

    pub fn server_lag_offset(&mut self, server: &PhysicsServer3D, point: Vec3) -> Vec3 {
        if matches!(self.class, Class::Owner) || !self.node.is_inside_tree() {
            return Vec3::ZERO;
        }
        let seen = server.body_get_state(self.rid, BodyState::TRANSFORM).try_to::<Transform3D>();
        let shown = self.node.get_global_transform();
        let Some(seen) = seen.ok().filter(|seen| *seen != shown) else {
            return Vec3::ZERO;
        };
        let server_lag_offset = seen.core().carry(&shown.core(), point);
        let size = 1.0 + point.length() + shown.origin.length();
        if server_lag_offset.length() > ROUNDING * size { server_lag_offset } else { Vec3::ZERO }
    }

    /// Whether it is level geometry at rest, and not a part of `platform`.
    pub fn stands_apart(&mut self, server: &PhysicsServer3D, platform: &Gd<Node3D>) -> bool {
        if self.node == *platform || platform.is_ancestor_of(&self.node) {
            return false;
        }
        match self.class {
            Class::Static(_) => {
                let velocity = server.body_get_state(self.rid, BodyState::LINEAR_VELOCITY);
                velocity.try_to::<Vector3>().is_ok_and(|velocity| velocity.is_zero_approx())
                    && self.server_lag_offset(server, self.node.get_global_position().core())
                        == Vec3::ZERO
            }
            // Its speed cannot be asked, so it is taken to move if the platform is of its kind.
            Class::Owner => is::<PhysicsBody3D>(platform),
            Class::Rigid | Class::Character => false,
        }
    }

    /// Returns `None` for a frozen body, which no push moves.
    pub fn rigid(&self, server: &mut PhysicsServer3D, point: Vec3) -> Option<RigidState> {
        let mode = server.body_get_mode(self.rid);
        if mode != BodyMode::RIGID && mode != BodyMode::RIGID_LINEAR {
            return None;
        }
        let mass = server.body_get_param(self.rid, BodyParameter::MASS).try_to().ok()?;
        let state = server.body_get_direct_state(self.rid)?;
        let arm = point.engine() - state.get_transform().origin;
        Some(RigidState { mass, velocity: state.get_velocity_at_local_position(arm).core() })
    }
}

fn is<T: Inherits<Node3D>>(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<T>().is_ok()
}

/// The latest is last.
#[derive(Default)]
pub struct ColliderCache(SmallVec<[ColliderInfo; 1]>);

impl ColliderCache {
    pub fn by_rid(&mut self, rid: Rid) -> Option<&mut ColliderInfo> {
        let index = self.0.iter().rposition(|info| info.rid == rid)?;
        self.alive(index)
    }

    /// Searches `body`'s tree for a node that it has not met, as after a restored snapshot.
    pub fn by_id(&mut self, id: NodeId, body: &Node) -> Option<&mut ColliderInfo> {
        if let Some(index) = self.0.iter().rposition(|info| info.id == Some(id)) {
            return self.alive(index);
        }
        self.add_named(id, identity::find(body.get_tree_or_null()?.get_root()?.upcast(), id)?)
    }

    pub fn introduce(&mut self, id: NodeId, candidates: impl FnOnce() -> Vec<Gd<Node3D>>) {
        self.0.retain(|info| info.id != Some(id) || info.node.is_instance_valid());
        if !self.0.iter().any(|info| info.id == Some(id))
            && let Some(node) = candidates().into_iter().find(|node| identity::id_of(node) == id)
        {
            self.add_named(id, node);
        }
    }

    fn add_named(&mut self, id: NodeId, node: Gd<Node3D>) -> Option<&mut ColliderInfo> {
        let physics = node.clone().try_cast::<PhysicsBody3D>();
        let rid = physics.map_or(Rid::Invalid, |body| body.get_rid());
        self.add(ColliderInfo { id: Some(id), ..ColliderInfo::new(rid, node) })
    }

    /// Another node may since have taken the id of one that was freed.
    pub fn forget_freed(&mut self) {
        self.0.retain(|info| info.node.is_instance_valid());
    }

    pub fn has_moved(&self, frame: &Frame) -> bool {
        self.0.iter().any(|info| {
            info.id == Some(frame.node)
                && info.node.is_instance_valid()
                && info.node.is_inside_tree()
                && info.node.get_global_transform().core() != frame.pose
        })
    }

    pub fn learn(&mut self, rid: Rid, object: Option<Gd<Object>>) -> Option<ColliderKind> {
        let node = object?.try_cast().ok()?;
        self.add(ColliderInfo::new(rid, node)).map(|info| info.kind())
    }

    fn add(&mut self, info: ColliderInfo) -> Option<&mut ColliderInfo> {
        if self.0.len() == MAX_CACHED {
            self.0.remove(0);
        }
        self.0.push(info);
        self.0.last_mut()
    }

    /// Makes an entry the latest. That of a freed node is kept, so that the answer stays the same
    /// and the tree is not searched for it.
    fn alive(&mut self, index: usize) -> Option<&mut ColliderInfo> {
        if !self.0[index].node.is_instance_valid() {
            return None;
        }
        if index + 1 < self.0.len() {
            self.0[index..].rotate_left(1);
        }
        self.0.last_mut()
    }
}

//! What a body has learnt about a collider or a frame that it has met.

use std::cell::OnceCell;
use std::rc::Rc;

use glam::{Mat3, Quat, Vec3};
use godot::classes::physics_server_3d::{BodyMode, BodyParameter, BodyState};
use godot::classes::{
    AnimatableBody3D, Area3D, CharacterBody3D, PhysicalBone3D, PhysicsBody3D, PhysicsServer3D,
    RigidBody3D, SoftBody3D, StaticBody3D,
};
use godot::prelude::*;
use gravity_core::frames::FrameState;
use gravity_core::math::{Displacement, Pose};
use gravity_core::motion::{Frame, NodeId};
use gravity_core::world::{Collider, ColliderKind, RigidState};

use super::desync::ColliderDesync;
use super::exceptions::Exceptions;
use super::peers::Peer;
use super::ship;
use crate::convert::{ToCore, ToEngine, is_same, pose_like};
use crate::{identity, mounts, zones};

/// The engine's copy of a transform differs from the node's by rounding, relative to its size.
const ROUNDING: f32 = 1e-6;

#[derive(Clone, Copy, PartialEq)]
enum Class {
    Static,
    Rigid,
    Character,
    /// The server's functions for bodies log an error when asked about one.
    Soft,
    /// A carrying zone, which is a frame and no collider.
    Zone,
    /// CSG, a `GridMap`, or another node that keeps bodies of its own in the physics server.
    Owner,
    /// A body that was made through `PhysicsServer3D`, and has no node.
    Server(ColliderKind),
}

pub struct ColliderInfo {
    node: Option<Gd<Node3D>>,
    /// `node` again, if it can be a conveyor.
    static_body: Option<Gd<StaticBody3D>>,
    /// Invalid for a zone, and for an `Owner` that no query has met.
    rid: Rid,
    class: Class,
    id: Option<NodeId>,
    /// Its last transform, and the same as a pose.
    placed: (Transform3D, Pose),
    desync: Option<Box<ColliderDesync>>,
    /// There is one for a character.
    peer: Option<Rc<Peer>>,
    /// There is a list for a `PhysicsBody3D`.
    exceptions: OnceCell<Option<Rc<Exceptions>>>,
    mount: OnceCell<Option<InstanceId>>,
}

impl ColliderInfo {
    pub fn new(rid: Rid, node: Option<Gd<Node3D>>) -> Self {
        let class = match &node {
            Some(node) if is::<StaticBody3D>(node) => Class::Static,
            Some(node) if is::<RigidBody3D>(node) || is::<PhysicalBone3D>(node) => Class::Rigid,
            Some(node) if is::<CharacterBody3D>(node) => Class::Character,
            Some(node) if is::<SoftBody3D>(node) => Class::Soft,
            Some(node) if is::<Area3D>(node) => Class::Zone,
            Some(_) => Class::Owner,
            None if is_dynamic(rid) => Class::Server(ColliderKind::Rigid),
            None => Class::Server(ColliderKind::Solid),
        };
        // A cast is a call into the engine.
        let node_if = |wanted: Class| node.clone().filter(|_| class == wanted);
        Self {
            static_body: node_if(Class::Static).and_then(|node| node.try_cast().ok()),
            desync: node_if(Class::Static).as_ref().and_then(ColliderDesync::of).map(Box::new),
            peer: node_if(Class::Character).and_then(|node| Some(Peer::of(&node.try_cast().ok()?))),
            node,
            rid,
            class,
            id: None,
            placed: (Transform3D::IDENTITY, Pose::default()),
            exceptions: OnceCell::new(),
            mount: OnceCell::new(),
        }
    }

    /// For a node that was found by its id, and that no query may have met.
    pub fn of_frame(id: NodeId, node: Gd<Node3D>) -> Self {
        let physics = node.clone().try_cast::<PhysicsBody3D>();
        let rid = physics.map_or(Rid::Invalid, |body| body.get_rid());
        Self { id: Some(id), ..Self::new(rid, Some(node)) }
    }

    /// Whether the physics server puts it where its node goes, and does not move it there in a step.
    pub fn is_put_in_place(&self) -> bool {
        self.class == Class::Owner
            || self.static_body.is_some() && body_mode(self.rid) == BodyMode::STATIC
    }

    /// There is one once it has been a frame.
    pub fn id(&self) -> Option<NodeId> {
        self.id
    }

    pub fn node(&self) -> Option<&Gd<Node3D>> {
        self.node.as_ref()
    }

    pub fn rid(&self) -> Rid {
        self.rid
    }

    pub fn peer(&self) -> Option<&Peer> {
        self.peer.as_deref()
    }

    /// Whether it lists `other` as a collision exception.
    pub fn has_exception(&self, other: Rid) -> bool {
        let find = || Some(Exceptions::of(self.node.clone()?.try_cast().ok()?));
        self.exceptions.get_or_init(find).as_ref().is_some_and(|it| it.contains(other))
    }

    /// The character that it is, or is a part of.
    pub fn mount(&self) -> Option<InstanceId> {
        *self.mount.get_or_init(|| mounts::character_of(self.node.as_ref()?))
    }

    /// The rigid body that a zone or a portal is on.
    pub fn rigid_ship(&self) -> Option<Gd<PhysicsBody3D>> {
        mounts::lineage::<RigidBody3D>(self.node.as_ref()?).next().map(Gd::upcast)
    }

    pub fn kind(&self) -> ColliderKind {
        match self.class {
            Class::Rigid => ColliderKind::Rigid,
            Class::Character => ColliderKind::Character,
            Class::Server(kind) => kind,
            _ => ColliderKind::Solid,
        }
    }

    pub fn layers(&self, server: &PhysicsServer3D) -> u32 {
        match self.class {
            Class::Soft => server.soft_body_get_collision_layer(self.rid),
            _ => server.body_get_collision_layer(self.rid),
        }
    }

    /// Returns `None` for a node that is outside the tree.
    pub fn transform(&self) -> Option<Transform3D> {
        match &self.node {
            Some(node) => node.is_inside_tree().then(|| node.get_global_transform()),
            None => body_state(self.rid, BodyState::TRANSFORM),
        }
    }

    pub fn frame(&mut self) -> Option<Frame> {
        let transform = self.transform().filter(|_| self.class != Class::Soft)?;
        if !is_same(&transform, &self.placed.0) {
            if !transform.is_finite() {
                return None;
            }
            self.placed = (transform, pose_like(transform, &self.placed));
            if let Some(desync) = &mut self.desync {
                desync.moved();
            }
            // Such a node moves its bodies when it hears of its transform, and that is late. A part of
            // a ship is left to lag with the rest of that ship.
            if self.class == Class::Owner
                && self.ship_lag(self.placed.1.origin).is_none()
                && let Some(node) = &mut self.node
            {
                node.force_update_transform();
            }
        }
        Some(Frame { node: self.identify(), pose: self.frame_pose(self.placed.1) })
    }

    /// Its id. A node has to be in the tree.
    pub fn identify(&mut self) -> NodeId {
        *self.id.get_or_insert_with(|| match &self.node {
            Some(node) => identity::remember(node),
            None => NodeId::of_path(&self.rid.to_string()),
        })
    }

    /// A character turns on the spot all the time, and must not swing one that is on it.
    fn frame_pose(&self, pose: Pose) -> Pose {
        match self.class {
            Class::Character => Pose { rotation: Quat::IDENTITY, ..pose },
            Class::Rigid => self.pose_as_cargo().unwrap_or(pose),
            _ => pose,
        }
    }

    /// Cargo follows a ship that a script moves only at the end of the physics frame. As a frame, it is
    /// where it is about to be put.
    fn pose_as_cargo(&self) -> Option<Pose> {
        let lag = self.ship_lag(self.placed.1.origin)?;
        Some(lag.pose(body_state::<Transform3D>(self.rid, BodyState::TRANSFORM)?.core()))
    }

    /// The lag of the ship that it is aboard, for the kinds of collider whose own node does not show it.
    fn ship_lag(&self, pivot: Vec3) -> Option<Displacement> {
        let node = self.node.as_ref()?;
        let zone = match self.class {
            Class::Rigid => zones::carrier_of(node.instance_id_unchecked())?,
            Class::Owner => zones::carrier_around(node)?,
            _ => return None,
        };
        Self::new(Rid::Invalid, Some(zone)).node_lag(pivot)
    }

    /// Whether its node is no longer where it was as `frame`.
    pub fn has_left(&self, frame: &Frame) -> bool {
        self.transform().is_some_and(|now| self.frame_pose(now.core()) != frame.pose)
    }

    pub fn frame_state(&mut self) -> Option<FrameState> {
        let pose = self.frame()?.pose;
        let (linear, angular) = match &self.static_body {
            Some(body) => {
                (body.get_constant_linear_velocity(), body.get_constant_angular_velocity())
            }
            None if self.node.is_none() && body_mode(self.rid) == BodyMode::STATIC => {
                self.surface_velocities().unwrap_or_default()
            }
            None => (Vector3::ZERO, Vector3::ZERO),
        };
        let collider = Collider { handle: self.rid.to_u64(), kind: self.kind() };
        let collider = self.rid.is_valid().then_some(collider);
        Some(FrameState {
            pose,
            collider,
            conveyor_velocity: linear.core(),
            conveyor_spin: angular.core(),
        })
    }

    /// A static body's linear and angular velocity. Jolt tells only the velocity at a point.
    fn surface_velocities(&self) -> Option<(Vector3, Vector3)> {
        let state = PhysicsServer3D::singleton().body_get_direct_state(self.rid)?;
        let [at_origin, at_x, at_y] = [Vector3::ZERO, Vector3::RIGHT, Vector3::UP]
            .map(|at| state.get_velocity_at_local_position(at));
        let (along_x, along_y) = (at_x - at_origin, at_y - at_origin);
        Some((at_origin, Vector3::new(along_y.z, -along_x.z, along_x.y)))
    }

    fn server_velocities(&self) -> (Vector3, Vector3) {
        let velocity = |state| body_state(self.rid, state).unwrap_or_default();
        (velocity(BodyState::LINEAR_VELOCITY), velocity(BodyState::ANGULAR_VELOCITY))
    }

    /// Whether the physics server has no sign that it is moving.
    pub fn seems_still(&self, near: Vec3) -> bool {
        let is_body = matches!(self.class, Class::Static | Class::Server(_));
        let is_moved = is_body && body_mode(self.rid) != BodyMode::STATIC && {
            let (linear, angular) = self.server_velocities();
            !(linear.is_zero_approx() && angular.is_zero_approx())
        };
        !is_moved && self.server_lag(near).is_none()
    }

    /// How far it is ahead of where queries see it. A zone answers for its ship's hull.
    pub fn server_lag(&self, pivot: Vec3) -> Option<Displacement> {
        self.ship_lag(pivot).or_else(|| self.node_lag(pivot))
    }

    fn node_lag(&self, pivot: Vec3) -> Option<Displacement> {
        let node = self.node.as_ref().filter(|node| node.is_inside_tree())?;
        if let Some(peer) = &self.peer {
            // As a frame, a character does not turn.
            let [seen, shown] = [peer.seen_at().origin, node.get_global_position()]
                .map(|origin| Pose { origin: origin.core(), rotation: Quat::IDENTITY });
            return lag_between(&seen, &shown, pivot);
        }
        let (seen, shown) = match self.class {
            Class::Soft | Class::Owner | Class::Server(_) => return None,
            Class::Zone => match ship::body_above(node) {
                Some(hull) => {
                    (body_state(hull.get_rid(), BodyState::TRANSFORM)?, hull.get_global_transform())
                }
                None => {
                    let area = node.clone().try_cast::<Area3D>().ok()?.get_rid();
                    (
                        PhysicsServer3D::singleton().area_get_transform(area),
                        node.get_global_transform(),
                    )
                }
            },
            _ => (body_state(self.rid, BodyState::TRANSFORM)?, node.get_global_transform()),
        };
        if seen == shown || !shown.is_finite() || !seen.is_finite() {
            return None;
        }
        // Jolt cannot shear a shape, so its copy of a sheared basis is turned for good.
        let to = pose_like(shown, &self.placed);
        let from = if seen.basis == shown.basis || is_sheared(&shown.basis) {
            Pose { origin: seen.origin.core(), ..to }
        } else {
            seen.core()
        };
        lag_between(&from, &to, pivot)
    }

    /// With `sync_to_physics`, a node is put back until the server has made its move.
    pub fn defers_moves(&self) -> bool {
        let mut platforms = self.node.iter().flat_map(mounts::lineage::<AnimatableBody3D>);
        platforms.any(|platform| platform.is_sync_to_physics_enabled())
    }

    /// The bounce of a rigid body that is awake. Returns `None` for any other collider.
    pub fn bounce_in_motion(rid: Rid, node: Option<&Gd<Node3D>>) -> Option<f32> {
        let is_rigid = node.is_none_or(|it| is::<RigidBody3D>(it) || is::<PhysicalBone3D>(it));
        if !is_rigid || !is_dynamic(rid) || body_state(rid, BodyState::SLEEPING)? {
            return None;
        }
        let bounce = PhysicsServer3D::singleton().body_get_param(rid, BodyParameter::BOUNCE);
        // An absorbent material has a negative one.
        Some(bounce.try_to::<f32>().ok()?.clamp(0.0, 1.0))
    }

    /// Returns `None` for a frozen body, which no push moves.
    pub fn rigid(&self, server: &mut PhysicsServer3D, point: Vec3) -> Option<RigidState> {
        if !is_dynamic(self.rid) {
            return None;
        }
        let mass = server.body_get_param(self.rid, BodyParameter::MASS).try_to().ok()?;
        let state = server.body_get_direct_state(self.rid)?;
        let from_origin = point.engine() - state.get_transform().origin;
        let [x, y, z] = state.get_inverse_inertia_tensor().to_cols().map(ToCore::core);
        Some(RigidState {
            mass,
            velocity: state.get_velocity_at_local_position(from_origin).core(),
            arm: (from_origin - state.get_center_of_mass()).core(),
            inverse_inertia: Mat3::from_cols(x, y, z),
        })
    }
}

/// Returns `None` if the two poses differ only by rounding, or if one is not finite.
fn lag_between(seen: &Pose, shown: &Pose, pivot: Vec3) -> Option<Displacement> {
    if seen == shown || !(seen.origin + shown.origin).is_finite() {
        return None;
    }
    let lag = Displacement::between(shown, seen, pivot).inverse();
    let size = 1.0 + pivot.length() + shown.origin.length();
    (lag.shift.length() > ROUNDING * size || lag.turn.xyz().length() > 10.0 * ROUNDING)
        .then_some(lag)
}

fn is<T: Inherits<Node3D>>(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<T>().is_ok()
}

fn body_mode(body: Rid) -> BodyMode {
    PhysicsServer3D::singleton().body_get_mode(body)
}

fn is_dynamic(body: Rid) -> bool {
    [BodyMode::RIGID, BodyMode::RIGID_LINEAR].contains(&body_mode(body))
}

fn body_state<T: FromGodot>(body: Rid, state: BodyState) -> Option<T> {
    PhysicsServer3D::singleton().body_get_state(body, state).try_to().ok()
}

fn is_sheared(basis: &Basis) -> bool {
    /// The cosine between two axes, past which they are not perpendicular but for rounding.
    const MAX_COS: f32 = 1e-4;
    let [x, y, z] = basis.to_cols().map(|axis| axis.core().normalize_or_zero());
    [x.dot(y), y.dot(z), z.dot(x)].iter().any(|cos| cos.abs() > MAX_COS)
}

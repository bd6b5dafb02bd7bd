//! One interface to a `RigidBody3D` and a `PhysicalBone3D`, through the physics server.

use glam::{Quat, Vec3};
use godot::classes::physics_server_3d::{
    AreaParameter, BodyDampMode, BodyMode, BodyParameter, BodyState,
};
use godot::classes::{
    PhysicalBone3D, PhysicsBody3D, PhysicsDirectBodyState3D, PhysicsServer3D, RigidBody3D,
};
use godot::prelude::*;
use gravity_core::frames::cargo::{CargoState, Velocity};
use gravity_core::math::{Displacement, Pose};

use crate::convert::{ToCore, ToEngine};

enum Class {
    Rigid(Gd<RigidBody3D>),
    Bone(Gd<PhysicalBone3D>),
}

pub struct PropBody {
    pub node: Gd<PhysicsBody3D>,
    pub rid: Rid,
    class: Class,
}

/// A body that the server simulates, as it is before a step.
pub struct Simulated {
    pub space: Rid,
    pub state: CargoState,
    pub transform: Transform3D,
    pub direct: Gd<PhysicsDirectBodyState3D>,
}

impl PropBody {
    /// Returns the node as the error if it is of neither class.
    pub fn of(node: Gd<Node>) -> Result<Self, Gd<Node>> {
        let node = node.try_cast::<PhysicsBody3D>()?;
        let class = match node.clone().try_cast() {
            Ok(rigid) => Class::Rigid(rigid),
            Err(other) => Class::Bone(other.try_cast().map_err(Gd::upcast::<Node>)?),
        };
        Ok(Self { rid: node.get_rid(), node, class })
    }

    pub fn is_bone(&self) -> bool {
        matches!(self.class, Class::Bone(_))
    }

    /// Returns `None` for a body that is frozen or in no space.
    pub fn read(&self) -> Option<Simulated> {
        let mut server = PhysicsServer3D::singleton();
        if !is_dynamic(self.rid) {
            return None;
        }
        let space = Some(server.body_get_space(self.rid)).filter(Rid::is_valid)?;
        let direct = server.body_get_direct_state(self.rid)?;
        let transform = direct.get_transform();
        let centre = (transform * direct.get_center_of_mass_local()).core();
        let pose = Pose { origin: centre, rotation: transform.basis.core() };
        let (linear, angular) = (direct.get_linear_velocity(), direct.get_angular_velocity());
        let velocity = Velocity { linear: linear.core(), angular: angular.core() };
        Some(Simulated { space, state: CargoState { pose, velocity }, transform, direct })
    }

    pub fn is_in_space(&self) -> bool {
        PhysicsServer3D::singleton().body_get_space(self.rid).is_valid()
    }

    pub fn has_custom_integrator(&self) -> bool {
        PhysicsServer3D::singleton().body_is_omitting_force_integration(self.rid)
    }

    /// Jolt calls a body asleep until its first step, and a node learns only after a step that it
    /// has been woken, so both are asked.
    pub fn is_asleep(&self, is_new: bool) -> bool {
        let node_agrees = match &self.class {
            Class::Rigid(rigid) => rigid.is_sleeping(),
            Class::Bone(_) => !is_new,
        };
        node_agrees && get(self.rid, BodyState::SLEEPING)
    }

    pub fn gravity_scale(&self) -> f32 {
        match &self.class {
            Class::Rigid(rigid) => rigid.get_gravity_scale(),
            Class::Bone(bone) => bone.get_gravity_scale(),
        }
    }

    pub fn mass(&self) -> f32 {
        match &self.class {
            Class::Rigid(rigid) => rigid.get_mass(),
            Class::Bone(bone) => bone.get_mass(),
        }
    }

    /// Sets the scale in the server only. Setting the node's property undoes it.
    pub fn set_engine_gravity_scale(&self, scale: f32) {
        if self.parameter(BodyParameter::GRAVITY_SCALE) != scale {
            let mut server = PhysicsServer3D::singleton();
            server.body_set_param(self.rid, BodyParameter::GRAVITY_SCALE, &scale.to_variant());
        }
    }

    /// Returns the linear and the angular damping, in 1/s. Godot Physics knows neither before a
    /// body's first step, so for a new body they are worked out, without those of areas.
    pub fn damping(&self, simulated: &Simulated, is_new: bool) -> [f32; 2] {
        use BodyParameter as P;
        if !is_new {
            let direct = &simulated.direct;
            return [direct.get_total_linear_damp(), direct.get_total_angular_damp()];
        }
        [
            (P::LINEAR_DAMP, P::LINEAR_DAMP_MODE, AreaParameter::LINEAR_DAMP),
            (P::ANGULAR_DAMP, P::ANGULAR_DAMP_MODE, AreaParameter::ANGULAR_DAMP),
        ]
        .map(|(own, mode, default)| {
            let server = PhysicsServer3D::singleton();
            let mode = server.body_get_param(self.rid, mode).try_to::<i32>().ok();
            let default = server.area_get_param(simulated.space, default).try_to::<f32>().ok();
            let combines = mode == Some(BodyDampMode::COMBINE.ord());
            self.parameter(own) + default.filter(|_| combines).unwrap_or_default()
        })
    }

    fn parameter(&self, parameter: BodyParameter) -> f32 {
        let value = PhysicsServer3D::singleton().body_get_param(self.rid, parameter);
        value.try_to().unwrap_or_default()
    }

    /// Sets the node's properties too, which would otherwise be stale until after the next step.
    pub fn set_velocity(&mut self, velocity: Velocity) {
        let (linear, angular) = (velocity.linear.engine(), velocity.angular.engine());
        match &mut self.class {
            Class::Rigid(rigid) => {
                rigid.set_linear_velocity(linear);
                rigid.set_angular_velocity(angular);
            }
            Class::Bone(bone) => {
                bone.set_linear_velocity(linear);
                bone.set_angular_velocity(angular);
            }
        }
    }

    /// Moves it in the server and as a node, with its velocity as it is.
    pub fn displace(&mut self, by: &Displacement) {
        let from: Transform3D = get(self.rid, BodyState::TRANSFORM);
        let to =
            Transform3D::new(by.turn.engine() * from.basis, by.point(from.origin.core()).engine());
        set(self.rid, BodyState::TRANSFORM, to);
        self.show_at(to);
    }

    /// Moves the node alone.
    fn show_at(&mut self, transform: Transform3D) {
        self.node.set_ignore_transform_notification(true);
        self.node.set_global_transform(transform);
        self.node.set_ignore_transform_notification(false);
    }

    /// Puts the centre of mass at `in_engine` in the server, and at `in_tree` for the node.
    pub fn set_pose(&mut self, from: &Simulated, in_engine: &Pose, in_tree: &Pose) {
        if *in_engine != from.state.pose {
            set(self.rid, BodyState::TRANSFORM, from.transform_at(in_engine));
        }
        if *in_tree != from.state.pose {
            self.show_at(from.transform_at(in_tree));
        }
    }
}

impl Simulated {
    /// Worked in differences, so that it stays exact far from the world's origin.
    pub fn transform_at(&self, pose: &Pose) -> Transform3D {
        let origin = self.transform.origin.core();
        let origin = (origin + self.state.pose.shift_to(pose, origin)).engine();
        if pose.rotation == self.state.pose.rotation {
            return Transform3D { origin, ..self.transform };
        }
        let turn: Quat = (pose.rotation * self.state.pose.rotation.conjugate()).normalize();
        Transform3D::new(turn.engine() * self.transform.basis, origin)
    }
}

pub fn get<T: FromGodot + Default>(body: Rid, state: BodyState) -> T {
    PhysicsServer3D::singleton().body_get_state(body, state).try_to().unwrap_or_default()
}

pub fn set(body: Rid, state: BodyState, value: impl ToGodot) {
    PhysicsServer3D::singleton().body_set_state(body, state, &value.to_variant());
}

pub fn velocity(body: Rid) -> Velocity {
    let read = |state| -> Vec3 { get::<Vector3>(body, state).core() };
    Velocity {
        linear: read(BodyState::LINEAR_VELOCITY),
        angular: read(BodyState::ANGULAR_VELOCITY),
    }
}

/// Whether forces move the body: it is not static, kinematic or frozen.
pub fn is_dynamic(body: Rid) -> bool {
    let mode = PhysicsServer3D::singleton().body_get_mode(body);
    mode == BodyMode::RIGID || mode == BodyMode::RIGID_LINEAR
}

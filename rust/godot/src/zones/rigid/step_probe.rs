//! Tells whether the physics server has stepped.
//!
//! After `PhysicsServer3D.set_active(false)` physics frames go on, and forces pile up until the next
//! step. The server has no getter for that, so a shapeless body is given a velocity, which the next
//! step's damping takes away.

use godot::classes::physics_server_3d::{BodyParameter, BodyState};
use godot::classes::{PhysicsServer3D, Window, World3D};
use godot::prelude::*;

const MARK: Vector3 = Vector3::RIGHT;

/// Enough to stop the body in one step at any time scale, in 1/s.
const DAMPING: f32 = 1e9;

#[derive(Default)]
pub struct StepProbe {
    /// With its world, whose space must outlive the body.
    body: Option<(Rid, Gd<World3D>)>,
}

impl StepProbe {
    /// Whether there has been no step since `arm`.
    pub fn is_pending(&self) -> bool {
        self.body.as_ref().is_some_and(|(body, _)| {
            let server = PhysicsServer3D::singleton();
            server.body_get_state(*body, BodyState::LINEAR_VELOCITY).try_to().ok() == Some(MARK)
        })
    }

    /// Whether the probe's own space is active, without which it is never pending.
    pub fn can_tell(&self) -> bool {
        let is_active =
            |world: &Gd<World3D>| PhysicsServer3D::singleton().space_is_active(world.get_space());
        self.body.as_ref().is_some_and(|(_, world)| is_active(world))
    }

    pub fn arm(&mut self, root: &Gd<Window>) {
        let mut server = PhysicsServer3D::singleton();
        if self.body.is_none() {
            self.body = root.find_world_3d().map(|world| {
                let body = server.body_create();
                server.body_set_collision_layer(body, 0);
                server.body_set_collision_mask(body, 0);
                server.body_set_param(body, BodyParameter::GRAVITY_SCALE, &0.0.to_variant());
                server.body_set_param(body, BodyParameter::LINEAR_DAMP, &DAMPING.to_variant());
                server.body_set_space(body, world.get_space());
                (body, world)
            });
        }
        // A game may stop one space and go on with another.
        if let Some((body, _)) = &self.body {
            let mark = if self.can_tell() { MARK } else { Vector3::ZERO };
            server.body_set_state(*body, BodyState::LINEAR_VELOCITY, &mark.to_variant());
        }
    }
}

impl Drop for StepProbe {
    fn drop(&mut self) {
        if let Some((body, _)) = &self.body {
            PhysicsServer3D::singleton().free_rid(*body);
        }
    }
}

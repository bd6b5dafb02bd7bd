//! Puts a body somewhere, or turns it, at once.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::motion::Motion;
use gravity_core::up;

use super::Body;
use super::sync::{SCALED, is_unscaled};
use crate::convert::ToCore;
use crate::space::Shapes;

const NOT_A_POSE: &str = "teleport_to() was given a transform with NAN, INF or a zero axis, which \
    is ignored. Give it a position and a rotation.";

pub fn teleport_to(this: &mut Gd<Body>, to: Transform3D, keep_velocity: bool) {
    let mut body = this.bind_mut();
    if !to.is_finite() || to.basis.determinant() == 0.0 {
        return body.log.error("teleport_to()", NOT_A_POSE);
    }
    if !is_unscaled(&to.basis) {
        body.log.error("scale", SCALED);
    }
    body.adopt();
    let old = *body.motion;
    *body.motion = Motion {
        velocity: if keep_velocity { old.velocity } else { Vec3::ZERO },
        own_gravity_up: old.own_gravity_up.map(|_| to.core().up()),
        ..Motion::new(to.core(), old.pull)
    };
    body.last_move.forget();
    body.abilities.teleported();
    body.write_node();
    let in_tick = body.life.is_ticking();
    body.sent.defer_teleported(in_tick);
    drop(body);
    if this.is_inside_tree() {
        this.reset_physics_interpolation();
    }
    if !in_tick && this.is_instance_valid() {
        this.signals().teleported().emit();
    }
}

impl Body {
    /// Makes `to` the body's up and gravity's, turning about the centre of its shape.
    pub(super) fn reset_up(&mut self, to: Vec3) {
        self.adopt();
        self.read_settings_for_standing();
        // Its shapes may not have been read yet, and it may be too early to open the space.
        let unread = self.physics.shape().is_none().then(|| Shapes::read(&self.base()));
        let shape = unread.as_ref().map_or(self.physics.shape(), Shapes::shape);
        up::reset(&mut self.motion, &self.settings, shape, to);
        self.write_node();
    }
}

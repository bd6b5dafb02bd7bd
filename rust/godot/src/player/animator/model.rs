//! Draws the model a little away from its body: eased over steps, and between ticks.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::math::Pose;

use crate::convert::{ToCore, ToEngine};
use crate::weak::WeakGd;

/// A model that has been moved from where its scene puts it. Dropping this puts it back.
pub struct ModelOffset {
    model: WeakGd<Node3D>,
    rest: Transform3D,
    written: Transform3D,
}

impl ModelOffset {
    pub fn new(model: &Gd<Node3D>) -> Self {
        let rest = model.get_transform();
        Self { model: WeakGd::to(Some(model)), rest, written: rest }
    }

    pub fn is(&self, model: &Gd<Node3D>) -> bool {
        self.model.get().as_ref() == Some(model)
    }

    /// Draws the model as if `body` were at `interpolated`, moved by `shift`.
    pub fn draw(&mut self, body: &Gd<Node3D>, interpolated: Pose, shift: Vec3) {
        let Some(parent) = self.model.get().and_then(|model| model.get_parent_node_3d()) else {
            return;
        };
        let real: Pose = body.get_global_transform().core();
        if interpolated == real && shift == Vec3::ZERO {
            return self.write(Transform3D::IDENTITY);
        }
        let back = real.rotation.conjugate();
        let origin = back * (interpolated.origin - real.origin + shift);
        let offset = Pose { origin, rotation: back * interpolated.rotation }.engine();
        if parent == *body {
            return self.write(offset);
        }
        let between = real.engine().affine_inverse() * parent.get_global_transform();
        if between.basis.determinant() != 0.0 {
            self.write(between.affine_inverse() * offset * between);
        }
    }

    /// Moves the model by `offset`. If a script has written its position or rotation since the last
    /// call, the offset is applied to that.
    fn write(&mut self, offset: Transform3D) {
        let Some(mut model) = self.model.get() else { return };
        let found = model.get_transform();
        if found.origin != self.written.origin {
            self.rest.origin = found.origin;
        }
        if found.basis != self.written.basis {
            self.rest.basis = found.basis;
        }
        self.written = Some(offset * self.rest).filter(|it| it.is_finite()).unwrap_or(found);
        if self.written != found && self.written.is_finite() {
            model.set_transform(self.written);
        }
    }
}

impl Drop for ModelOffset {
    fn drop(&mut self) {
        self.write(Transform3D::IDENTITY);
    }
}

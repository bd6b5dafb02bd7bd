//! The measures of a camera's target that its framing goes by.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::shape::CompoundShape;

use crate::convert::ToEngine;
use crate::player::tracked_target::{DEFAULT_SIZE, as_body};
use crate::space::Shapes;

/// The camera's ball is at most this share of the body's radius, so that it fits wherever the body
/// does.
const BALL_SHARE: f32 = 0.9;

/// The target's shape, in its own axes. Anything but a body is a point.
pub struct TargetShape {
    pub centre: Vec3,
    /// Above the target's origin.
    pub pivot_height: Option<f32>,
    pub height: f32,
    pub width: f32,
    /// Its height when it stands.
    pub size: f32,
    pub max_ball_radius: f32,
}

impl TargetShape {
    fn new(shape: Option<&CompoundShape>, pivot_share: f32) -> Self {
        Self {
            centre: shape.map_or(Vec3::ZERO, |it| it.centre),
            pivot_height: shape.map(|it| it.centre.y + (pivot_share - 0.5) * it.height),
            height: shape.map_or(0.0, |it| it.height),
            width: shape.map_or(0.0, |it| it.width),
            size: shape.map_or(DEFAULT_SIZE, |it| it.height),
            max_ball_radius: shape.map_or(f32::MAX, |it| BALL_SHARE * it.radius),
        }
    }

    /// As the target's last tick left it, or else as its shape nodes are.
    pub fn of(target: &Gd<Node3D>, pivot_share: f32) -> Self {
        let Some(body) = as_body(target) else { return Self::new(None, pivot_share) };
        let bound = body.bind();
        let view = bound.view();
        let unticked = view.shape.is_none().then(|| Shapes::read(&body));
        let unticked =
            unticked.as_ref().and_then(Shapes::shape).map(|it| it.crouched(view.crouch_share));
        let shape = Self::new(view.shape.or(unticked.as_ref()), pivot_share);
        Self { size: shape.size / view.crouch_share, ..shape }
    }

    /// Whether a camera this far from the head is as good as inside the character.
    pub fn is_inside_at(&self, distance: f32) -> bool {
        distance < self.width
    }
}

/// The middle of a body's shape, or the origin of any other node.
pub fn centre_of(node: &Gd<Node3D>) -> Vector3 {
    node.get_global_transform() * TargetShape::of(node, 0.0).centre.engine()
}

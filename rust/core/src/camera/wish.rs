//! Where the camera would be if nothing were in the way, and the ways in which it may give way.

use glam::{Quat, Vec2, Vec3};

use super::sight::Leeway;

/// What is asked of the boom in one frame. Its points are offsets from the centre of the body.
#[derive(Clone, Copy, Debug)]
pub struct Wish {
    /// The point that is kept in sight.
    pub head: Vec3,
    /// The body's velocity through its frame.
    pub velocity: Vec3,
    pub up: Vec3,
    pub view: Quat,
    /// The view's pitch, which is negative when it looks down.
    pub pitch: f32,
    pub distance: f32,
    /// Added to the camera's place: the shoulder offset, and how far it trails.
    pub offset: Vec3,
    /// The height of the body, which all other lengths go by.
    pub size: f32,
    /// The radius of the camera's ball, and of the part of that which holds the near plane.
    pub radius: f32,
    pub lens_radius: f32,
    /// Whether the camera may change the pitch to keep its distance.
    pub may_duck: bool,
}

/// How the camera gives way without coming closer.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dodge {
    /// The angle by which the boom is lowered, or raised if it is negative.
    pub duck: f32,
    /// How far the camera is moved to the right and up, as a share of its distance. The view does
    /// not turn with that, so the stick goes on steering by the screen.
    pub slide: Vec2,
}

impl Wish {
    /// From the head to the camera.
    pub fn line(&self, dodge: Dodge) -> Vec3 {
        let line = dodge.slide.extend(1.0).normalize() * self.distance;
        self.view * (Quat::from_rotation_x(dodge.duck) * line) + self.offset
    }

    /// How far the ball may be in a solid with the lens still clear.
    pub fn slack(&self) -> f32 {
        self.radius - self.lens_radius
    }

    /// Lets fixed things up to `width` pass, and loose ones that are no bigger than the body.
    pub fn leeway(&self, width: f32) -> Leeway {
        let loose_width = if width > 0.0 { self.size } else { 0.0 };
        Leeway { width, loose_width, gap: self.radius, right: self.view * Vec3::X }
    }
}

//! Draws the camera between two ticks, for physics that has its own thread and answers only in ticks.
//!
//! The rig then runs once a tick, and each frame blends its last two results. The player's look since
//! those is added at once, so that aiming is no slower.

use glam::{Quat, Vec2, Vec3};

use crate::math::Pose;

/// One result of the rig. Its points are offsets from the centre of the body.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    pub pose: Pose,
    pub head: Vec3,
    pub up: Vec3,
    /// The odometer's axes then, and the player's look since the result before.
    pub axes: Quat,
    pub looked: Vec2,
}

impl Shown {
    /// The same pose after a further look, when the odometer has these `axes`.
    fn later(&self, looked: Vec2, axes: Quat) -> Pose {
        let look = Quat::from_axis_angle(self.up.normalize(), looked.x)
            * Quat::from_axis_angle(self.pose.right().normalize(), looked.y);
        let turn = (axes * self.axes.conjugate()).normalize();
        Pose {
            origin: turn * (self.head + look * (self.pose.origin - self.head)),
            rotation: (turn * look * self.pose.rotation).normalize(),
        }
    }
}

/// The pose at `fraction` of the way from one result to the next, with `looked` added.
pub fn between([before, now]: &[Shown; 2], fraction: f32, looked: Vec2, axes: Quat) -> Pose {
    before.later(now.looked + looked, axes).lerp(now.later(looked, axes), fraction)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_look_shows_at_once_and_the_cameras_own_move_is_blended() {
        let shown = |yaw: f32, distance: f32| {
            let rotation = Quat::from_rotation_y(yaw);
            let pose = Pose { origin: rotation * Vec3::Z * distance, rotation };
            Shown {
                pose,
                head: Vec3::ZERO,
                up: Vec3::Y,
                axes: Quat::IDENTITY,
                looked: Vec2::X * yaw,
            }
        };
        let pose =
            between(&[shown(0.0, 5.0), shown(0.2, 4.0)], 0.25, Vec2::X * 0.1, Quat::IDENTITY);
        assert!(pose.origin.abs_diff_eq(shown(0.3, 4.75).pose.origin, 1e-5));
        assert!(pose.rotation.abs_diff_eq(Quat::from_rotation_y(0.3), 1e-5));
    }
}

//! The angles that the player has turned the view by.

use std::f32::consts::{PI, TAU};

use glam::{Quat, Vec2, Vec3};

/// Yaw and pitch, measured from a heading whose +Y is up.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Orbit {
    yaw: f32,
    pitch: f32,
}

impl Orbit {
    /// Short of straight along up, where the view would have no forward to walk in.
    pub const PITCH_LIMIT: f32 = 80f32.to_radians();

    /// Wraps yaw to a half turn each way, and stops pitch at its limit.
    pub fn new(yaw: f32, pitch: f32) -> Self {
        Self { yaw: wrapped(yaw), pitch: pitch.clamp(-Self::PITCH_LIMIT, Self::PITCH_LIMIT) }
    }

    /// The angles from the heading `to` that look where these do from the heading `from`.
    pub fn rebased(self, from: Quat, to: Quat) -> Self {
        if from == to {
            return self;
        }
        Self::toward(self.view(from) * Vec3::NEG_Z, to)
    }

    /// The angles from `heading` that look along `way`.
    pub fn toward(way: Vec3, heading: Quat) -> Self {
        let ahead = heading.conjugate() * way;
        let level = libm::hypotf(ahead.x, ahead.z);
        Self::new(libm::atan2f(-ahead.x, -ahead.z), libm::atan2f(ahead.y, level))
    }

    /// Adds `by.x` to the yaw and `by.y` to the pitch.
    pub fn turned(self, by: Vec2) -> Self {
        Self::new(self.yaw + by.x, self.pitch + by.y)
    }

    /// The shortest turn from `other` to these angles.
    pub fn since(self, other: Self) -> Vec2 {
        Vec2::new(wrapped(self.yaw - other.yaw), self.pitch - other.pitch)
    }

    pub fn yaw(self) -> f32 {
        self.yaw
    }

    pub fn pitch(self) -> f32 {
        self.pitch
    }

    /// The view's rotation. Its right is perpendicular to up, so it never rolls.
    pub fn view(self, heading: Quat) -> Quat {
        heading * Quat::from_rotation_y(self.yaw) * Quat::from_rotation_x(self.pitch)
    }
}

fn wrapped(angle: f32) -> f32 {
    if angle.abs() > PI { (angle + PI).rem_euclid(TAU) - PI } else { angle }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn view_never_rolls_or_looks_along_up() {
        let mut random = fastrand::Rng::with_seed(6);
        let mut signed = || random.f32() * 2.0 - 1.0;
        for _ in 0..1000 {
            let heading = Quat::from_scaled_axis(Vec3::new(signed(), signed(), signed()) * PI);
            let view = Orbit::new(signed() * 50.0, signed() * 5.0).view(heading);
            let up = heading * Vec3::Y;
            assert!((view * Vec3::X).dot(up).abs() < 1e-5);
            assert!((view * Vec3::Y).dot(up) > libm::cosf(Orbit::PITCH_LIMIT) - 1e-5);
        }
    }

    #[test]
    fn rebased_angles_look_the_same_way() {
        let (from, to) = (Quat::from_rotation_z(0.3), Quat::from_rotation_x(-0.5));
        let orbit = Orbit::new(2.0, 0.4);
        let ahead = orbit.rebased(from, to).view(to) * Vec3::NEG_Z;
        assert!(ahead.abs_diff_eq(orbit.view(from) * Vec3::NEG_Z, 1e-5));
    }

    #[test]
    fn yaw_wraps_to_the_same_direction() {
        assert!((Orbit::new(1.5 * PI, 0.0).yaw() + 0.5 * PI).abs() < 1e-6);
    }
}

//! Vector helpers that stay finite and exact at tiny angles and at half turns.

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

/// Below this squared length a direction is rounding noise.
const NOISE_SQUARED: f32 = 1e-12;

/// A position and a rotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Pose {
    pub origin: Vec3,
    pub rotation: Quat,
}

impl Pose {
    /// This axis and the next two are columns of the rotation's matrix, which cost a third as much
    /// as turning a vector.
    pub fn right(&self) -> Vec3 {
        let [x, y, z, w] = self.rotation.to_array();
        Vec3::new(1.0 - 2.0 * (y * y + z * z), 2.0 * (x * y + w * z), 2.0 * (x * z - w * y))
    }

    pub fn up(&self) -> Vec3 {
        let [x, y, z, w] = self.rotation.to_array();
        Vec3::new(2.0 * (x * y - w * z), 1.0 - 2.0 * (x * x + z * z), 2.0 * (y * z + w * x))
    }

    pub fn forward(&self) -> Vec3 {
        let [x, y, z, w] = self.rotation.to_array();
        -Vec3::new(2.0 * (x * z + w * y), 2.0 * (y * z - w * x), 1.0 - 2.0 * (x * x + y * y))
    }

    /// Transforms a point from this pose's own axes to world space.
    pub fn place(&self, point: Vec3) -> Vec3 {
        if point == Vec3::ZERO { self.origin } else { self.origin + self.rotation * point }
    }

    /// The pose at `fraction` of the way to `to`.
    pub fn lerp(self, to: Pose, fraction: f32) -> Pose {
        if self == to {
            return to;
        }
        Pose {
            origin: self.origin + (to.origin - self.origin) * fraction,
            rotation: self.rotation.slerp(to.rotation, fraction).normalize(),
        }
    }

    /// The inverse of `place`.
    pub fn local_point(&self, point: Vec3) -> Vec3 {
        self.rotation.conjugate() * (point - self.origin)
    }

    /// Transforms a pose from this pose's own axes to world space.
    pub fn to_world(&self, pose: &Pose) -> Pose {
        let rotation = (self.rotation * pose.rotation).normalize();
        Pose { origin: self.place(pose.origin), rotation }
    }

    /// The inverse of `to_world`.
    pub fn to_local(&self, pose: &Pose) -> Pose {
        let rotation = (self.rotation.conjugate() * pose.rotation).normalize();
        Pose { origin: self.local_point(pose.origin), rotation }
    }

    /// How far `point` goes if it is fixed to something that moves from this pose to `to`.
    /// Computed from differences, so that it stays exact far from the world's origin.
    pub fn shift_to(&self, to: &Pose, point: Vec3) -> Vec3 {
        let shift = to.origin - self.origin;
        if to.rotation == self.rotation {
            return shift;
        }
        let arm = (point - self.origin).as_dvec3();
        let turn = (to.rotation.as_dquat() * self.rotation.as_dquat().conjugate()).normalize();
        shift + (turn * arm - arm).as_vec3()
    }
}

/// A rigid motion: `pivot` moves by `shift`, and all else turns about it. With the pivot near the
/// points that it is applied to, it stays exact far from the world's origin.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Displacement {
    pub pivot: Vec3,
    pub shift: Vec3,
    pub turn: Quat,
}

impl Displacement {
    /// The motion of whatever is fixed to something that goes from one pose to another.
    pub fn between(from: &Pose, to: &Pose, pivot: Vec3) -> Self {
        let turned = from.rotation != to.rotation;
        let turn = if turned {
            (to.rotation * from.rotation.conjugate()).normalize()
        } else {
            Quat::IDENTITY
        };
        Self { pivot, shift: from.shift_to(to, pivot), turn }
    }

    pub fn inverse(&self) -> Self {
        Self { pivot: self.pivot + self.shift, shift: -self.shift, turn: self.turn.conjugate() }
    }

    /// This motion, and then `next`.
    pub fn then(&self, next: &Self) -> Self {
        let shift = self.shift + next.shift_at(self.pivot + self.shift);
        Self { pivot: self.pivot, shift, turn: (next.turn * self.turn).normalize() }
    }

    pub fn shift_at(&self, point: Vec3) -> Vec3 {
        let arm = point - self.pivot;
        if self.turn == Quat::IDENTITY { self.shift } else { self.shift + (self.turn * arm - arm) }
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        point + self.shift_at(point)
    }

    /// Turns a unit vector.
    pub fn direction(&self, direction: Vec3) -> Vec3 {
        if self.turn == Quat::IDENTITY { direction } else { (self.turn * direction).normalize() }
    }

    pub fn pose(&self, Pose { origin, rotation }: Pose) -> Pose {
        let turned = self.turn != Quat::IDENTITY;
        let rotation = if turned { (self.turn * rotation).normalize() } else { rotation };
        Pose { origin: self.point(origin), rotation }
    }
}

/// `powi` is not guaranteed to return the same bits on every platform.
pub fn square(x: f32) -> f32 {
    x * x
}

/// Returns `v` normalised, or `None` if it is zero, tiny or not finite.
pub fn direction(v: Vec3) -> Option<Vec3> {
    if v.length_squared() > NOISE_SQUARED { v.try_normalize() } else { None }
}

/// Returns the part of `v` that is perpendicular to the unit vector `up`.
pub fn planar(v: Vec3, up: Vec3) -> Vec3 {
    v - up * v.dot(up)
}

/// The angle between two vectors. Unlike an arc cosine, it resolves tiny angles.
pub fn angle(a: Vec3, b: Vec3) -> f32 {
    libm::atan2f(a.cross(b).length(), a.dot(b))
}

/// The shortest rotation from one unit vector to another. A half turn goes about `flip_axis`.
pub fn arc(from: Vec3, to: Vec3, flip_axis: Vec3) -> Quat {
    /// Within about 0.06° of a half turn, rounding would choose the axis.
    const HALF_TURN_SQUARED: f32 = 1e-6;
    if from == to {
        return Quat::IDENTITY;
    }
    let between = from + to;
    if between.length_squared() < HALF_TURN_SQUARED {
        let axis = direction(planar(flip_axis, from));
        let axis = axis.unwrap_or_else(|| from.any_orthonormal_vector());
        return Quat::from_xyzw(axis.x, axis.y, axis.z, 0.0);
    }
    let axis = from.cross(between);
    Quat::from_xyzw(axis.x, axis.y, axis.z, 0.5 * between.length_squared()).normalize()
}

/// The part of `turn` that is about the unit vector `axis`.
pub fn twist(turn: Quat, axis: Vec3) -> Quat {
    let along = axis * turn.xyz().dot(axis);
    let twist = Quat::from_xyzw(along.x, along.y, along.z, turn.w);
    if twist.length_squared() > NOISE_SQUARED { twist.normalize() } else { Quat::IDENTITY }
}

/// The angle of a rotation, from zero to a half turn.
pub fn turn_angle(turn: Quat) -> f32 {
    2.0 * libm::atan2f(turn.xyz().length(), turn.w.abs())
}

/// The rotation about `v` by its length. A tiny one is none, since its axis would be rounding noise.
pub fn turn_by(v: Vec3) -> Quat {
    direction(v).map_or(Quat::IDENTITY, |axis| Quat::from_axis_angle(axis, v.length()))
}

/// The lerp weight for `delta` seconds of exponential smoothing with the time constant `smoothing`.
pub fn ease(delta: f32, smoothing: f32) -> f32 {
    if smoothing > 0.0 { 1.0 - libm::expf(-delta / smoothing) } else { 1.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_axes_of_a_pose_are_those_that_its_rotation_gives() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..1000 {
            let rotation = Quat::from_array([(); 4].map(|()| rng.f32() - 0.5)).normalize();
            let pose = Pose { origin: Vec3::ONE, rotation };
            for (axis, own) in
                [(Vec3::X, pose.right()), (Vec3::Y, pose.up()), (Vec3::NEG_Z, pose.forward())]
            {
                assert!(own.abs_diff_eq(rotation * axis, 1e-6), "{axis} of {rotation}");
            }
        }
    }
}

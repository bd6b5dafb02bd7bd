//! The velocity of a rigid frame.

use std::ops::{Add, Sub};

use glam::{Quat, Vec3};

use crate::frames::teleport_rule::FrameMove;
use crate::math::Pose;

/// The teleport rule judges one point of a frame, but all of a carrier's cargo needs the same
/// verdict. So a carrier's turn is judged at a point this many metres from its axis.
const TURN_ARM: f32 = 2.0;

/// A linear and an angular velocity, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Velocity {
    pub linear: Vec3,
    pub angular: Vec3,
}

impl Velocity {
    pub const ZERO: Self = Self { linear: Vec3::ZERO, angular: Vec3::ZERO };

    /// Returns the velocity of a frame that goes from one pose to the other in `delta` seconds, at
    /// the point `pivot` of its own space.
    pub fn between(from: &Pose, to: &Pose, pivot: Vec3, delta: f32) -> Self {
        Self {
            linear: from.shift_to(to, from.place(pivot)) / delta,
            angular: turn_between(from, to).to_scaled_axis() / delta,
        }
    }

    pub fn rotated(self, turn: Quat) -> Self {
        Self { linear: turn * self.linear, angular: turn * self.angular }
    }

    /// Returns `pose` after `delta` seconds at this velocity, about the point `pivot` of its space.
    pub fn advance(self, pose: &Pose, pivot: Vec3, delta: f32) -> Pose {
        if self.angular == Vec3::ZERO {
            return Pose { origin: pose.origin + self.linear * delta, ..*pose };
        }
        let rotation = (Quat::from_scaled_axis(self.angular * delta) * pose.rotation).normalize();
        let swing = pose.rotation * pivot - rotation * pivot;
        Pose { origin: pose.origin + (self.linear * delta + swing), rotation }
    }

    /// Whether a tick at this velocity, after one at `last`, is a teleport and not travel.
    pub(super) fn is_teleport_after(self, last: Self, delta: f32) -> bool {
        let shift =
            FrameMove { distance: self.linear.length() * delta, swing: 0.0, turn: Quat::IDENTITY };
        let swing = TURN_ARM * self.angular.length() * delta;
        let turn = FrameMove {
            distance: swing,
            swing,
            turn: Quat::from_scaled_axis(self.angular * delta),
        };
        shift.is_teleport(last.linear.length(), delta)
            || turn.is_teleport(TURN_ARM * last.angular.length(), delta)
    }
}

impl Add for Velocity {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { linear: self.linear + other.linear, angular: self.angular + other.angular }
    }
}

impl Sub for Velocity {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self { linear: self.linear - other.linear, angular: self.angular - other.angular }
    }
}

/// The velocity of every point of a frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Twist {
    /// In world space.
    pub pivot: Vec3,
    /// At the pivot.
    pub velocity: Velocity,
}

impl Twist {
    pub fn at(&self, point: Vec3) -> Velocity {
        let Velocity { linear, angular } = self.velocity;
        Velocity { linear: linear + angular.cross(point - self.pivot), angular }
    }
}

/// Returns the shorter turn from one pose to the other. It is exactly the identity if there is none.
pub(super) fn turn_between(from: &Pose, to: &Pose) -> Quat {
    if from.rotation == to.rotation {
        return Quat::IDENTITY;
    }
    let turn = (to.rotation * from.rotation.conjugate()).normalize();
    if turn.w < 0.0 { -turn } else { turn }
}

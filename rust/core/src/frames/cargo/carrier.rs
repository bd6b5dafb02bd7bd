//! Works out how a carrying zone will move during the coming physics step.

use glam::Vec3;

use super::twist::{Twist, Velocity, turn_between};
use crate::math::Pose;

/// Jolt's default limit on a body's speed, in m/s. A known move of up to this can be followed by
/// velocity, however sudden it is.
const MAX_SPEED: f32 = 500.0;

/// A hull that misses its predicted velocity by more than this, in m/s, shakes a pile of cargo.
const MIN_JOLT: f32 = 0.5;

/// A slow frame jolts a hull that a tween moves three times: it stops, catches up and goes on.
const JOLTS_IN_A_ROW: u8 = 3;

/// Beyond those, one step in this many may count as a jolt. A hull that always moves unevenly must
/// not have all its steps taken back.
const STEPS_PER_JOLT: u8 = 10;

/// Jolt Physics starts each step from the last one's impulses, so a jolt goes on for this many more steps.
const ECHO_STEPS: u8 = 2;

/// How the physics engine moves the hull: the solid body that the zone is fixed to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum HullMotion {
    /// A static body. It is put at its node's pose before the step, and has no velocity in it.
    Teleported,
    /// A kinematic body, or none. The step takes it to where its node already is.
    Driven,
    /// A kinematic body whose node follows the step, so that its move has to be predicted.
    Synced,
    /// A rigid body, which may itself be carried.
    Dynamic {
        velocity: Velocity,
        /// The part of `velocity` that its own carrier keeps out of the step.
        by_teleport: Velocity,
        /// Its velocity right after the last step, before any script could change it.
        stepped: Option<Velocity>,
        /// The change of its velocity in that step that its own cargo caused.
        recoil: Velocity,
    },
}

/// A carrying zone's motion, as of the start of one physics step.
#[derive(Clone, Copy, Debug)]
pub struct Carrier {
    /// The zone's pose as the physics engine has its hull, at the start of the step.
    pub(super) start: Pose,
    /// The pose of the zone's node, which may be a step ahead of `start`.
    pub(super) node: Pose,
    /// Its expected velocity during the step.
    pub(super) twist: Twist,
    /// The part of `twist` that contacts do not see. Bodies are teleported by that much instead.
    pub(super) by_teleport: Twist,
    /// Its true velocity during the last step, if contacts saw it.
    pub(super) last_twist: Option<Twist>,
    /// The part of that which its own cargo caused. Cargo is not carried by it, or a ship and its
    /// cargo would push each other along.
    pub(super) recoil: Twist,
    /// It has teleported since the last step began.
    pub(super) has_teleported: bool,
    /// By how many m/s a `Synced` hull missed its predicted velocity, if that was a jolt or its echo.
    pub(super) jolt: Option<f32>,
    /// Steps that have passed, less `STEPS_PER_JOLT` for each jolt.
    calm_steps: u8,
    /// The steps that the last jolt has yet to go on for.
    echo_steps: u8,
    pub(super) hull: HullMotion,
    pub(super) delta: f32,
    /// The last step's velocity by its poses alone, even if that was a teleport.
    measured: Velocity,
    /// `twist` without the predicted acceleration.
    base: Velocity,
    /// By how much the last step's velocity exceeded its `base`, recoil aside.
    gain: Velocity,
}

impl Carrier {
    /// Returns the state one step ago of a zone that has come to `node` at a steady `twist`.
    pub fn new(node: Pose, twist: Twist, pivot: Vec3, delta: f32) -> Self {
        let velocity = twist.at(node.place(pivot));
        let start = velocity.advance(&node, pivot, -delta);
        Self {
            start,
            node: start,
            twist: Twist { pivot: start.place(pivot), velocity },
            by_teleport: Twist::default(),
            last_twist: None,
            recoil: Twist::default(),
            has_teleported: false,
            jolt: None,
            echo_steps: 0,
            calm_steps: JOLTS_IN_A_ROW * STEPS_PER_JOLT,
            hull: HullMotion::Driven,
            delta,
            measured: velocity,
            base: velocity,
            gain: Velocity::ZERO,
        }
    }

    /// Moves on to a step of `delta` seconds. `pivot` is the hull's centre of mass, in the zone's
    /// own axes.
    pub fn advance(&mut self, node: Pose, pivot: Vec3, hull: HullMotion, delta: f32) {
        let mut start = if hull == HullMotion::Driven { self.node } else { node };
        let (expected, last_pivot) = (self.twist.velocity, self.start.place(pivot));
        let measured = Velocity::between(&self.start, &start, pivot, self.delta);
        let mut has_teleported = [expected, self.measured]
            .iter()
            .all(|&last| measured.is_teleport_after(last, self.delta));
        let last = if has_teleported {
            expected.rotated(turn_between(&self.start, &start))
        } else {
            measured
        };
        let (last, recoil) = match hull {
            HullMotion::Dynamic { stepped: Some(stepped), recoil, .. } if !has_teleported => {
                (stepped, share_of(recoil, stepped - self.base))
            }
            _ => (last, Velocity::ZERO),
        };
        let gain = if has_teleported { self.gain } else { last - recoil - self.base };
        let trend = Velocity {
            linear: minmod(gain.linear, self.gain.linear),
            angular: minmod(gain.angular, self.gain.angular),
        };

        let (base, trend, by_teleport) = match hull {
            HullMotion::Teleported => (last, Velocity::ZERO, last),
            HullMotion::Synced => (last, trend, Velocity::ZERO),
            HullMotion::Dynamic { velocity, by_teleport, .. } => (velocity, trend, by_teleport),
            HullMotion::Driven => {
                let mut planned = Velocity::between(&start, &node, pivot, delta);
                if planned.linear.length() > 2.0 * expected.linear.length() + MAX_SPEED {
                    planned = expected.rotated(turn_between(&start, &node));
                    (start, has_teleported) = (planned.advance(&node, pivot, -delta), true);
                }
                (planned, Velocity::ZERO, Velocity::ZERO)
            }
        };
        let pivot = start.place(pivot);
        let miss = measured.linear.distance(expected.linear);
        let is_jolt =
            hull == HullMotion::Synced && miss > MIN_JOLT && self.calm_steps >= STEPS_PER_JOLT;
        let calm_steps = self.calm_steps + 1 - if is_jolt { STEPS_PER_JOLT } else { 0 };
        let contacts_saw_it = !has_teleported && hull != HullMotion::Teleported;
        *self = Self {
            start,
            node,
            twist: Twist { pivot, velocity: base + trend },
            by_teleport: Twist { pivot, velocity: by_teleport },
            last_twist: contacts_saw_it.then_some(Twist { pivot: last_pivot, velocity: last }),
            recoil: Twist { pivot: last_pivot, velocity: recoil },
            has_teleported,
            jolt: (is_jolt || self.echo_steps > 0).then_some(miss),
            echo_steps: if is_jolt { ECHO_STEPS } else { self.echo_steps.saturating_sub(1) },
            calm_steps: calm_steps.min(JOLTS_IN_A_ROW * STEPS_PER_JOLT),
            hull,
            delta,
            measured,
            base,
            gain,
        };
    }

    /// Whether the hull is a rigid body.
    pub fn is_dynamic(&self) -> bool {
        matches!(self.hull, HullMotion::Dynamic { .. })
    }

    /// Whether the hull is a kinematic body whose move has to be predicted.
    pub fn is_synced(&self) -> bool {
        self.hull == HullMotion::Synced
    }

    /// Whether the hull is a static body.
    pub fn is_teleported(&self) -> bool {
        self.hull == HullMotion::Teleported
    }

    /// Returns where a body at `pose` in the physics engine belongs among the nodes.
    pub fn to_node_space(&self, pose: &Pose) -> Pose {
        transfer(pose, &self.start, &self.node)
    }

    /// The inverse of [`Self::to_node_space`].
    pub fn to_engine_space(&self, pose: &Pose) -> Pose {
        transfer(pose, &self.node, &self.start)
    }

    /// As [`Self::to_engine_space`], for a direction.
    pub fn vector_to_engine_space(&self, vector: Vec3) -> Vec3 {
        turn_between(&self.node, &self.start) * vector
    }

    /// Returns the zone's velocity at `point` during the step.
    pub fn velocity_at(&self, point: Vec3) -> Velocity {
        self.twist.at(point)
    }

    /// Returns the part of [`Self::velocity_at`] that a body must be without during the step.
    pub fn velocity_by_teleport_at(&self, point: Vec3) -> Velocity {
        self.by_teleport.at(point)
    }
}

/// Returns `pose` as it is after the frame that it is fixed to has gone `from` one pose `to` another.
pub(super) fn transfer(pose: &Pose, from: &Pose, to: &Pose) -> Pose {
    let origin = pose.origin + from.shift_to(to, pose.origin);
    Pose { origin, rotation: turn_between(from, to) * pose.rotation }
}

/// Returns as much of `recoil` as is part of the whole `change`. Cargo that only resists a push from
/// outside, as when a ship lands, is no part of it.
fn share_of(recoil: Velocity, change: Velocity) -> Velocity {
    Velocity {
        linear: clamp_to_ball(recoil.linear, change.linear),
        angular: clamp_to_ball(recoil.angular, change.angular),
    }
}

/// Returns the nearest point to `point` of the ball whose diameter runs from zero to `diameter`.
pub(super) fn clamp_to_ball(point: Vec3, diameter: Vec3) -> Vec3 {
    let centre = diameter * 0.5;
    let (offset, radius) = (point - centre, centre.length());
    if offset.length() <= radius { point } else { centre + offset.normalize_or_zero() * radius }
}

/// Returns the shorter of two accelerations if they agree, so that one jolt predicts no second.
fn minmod(a: Vec3, b: Vec3) -> Vec3 {
    match a.dot(b) > 0.0 {
        true if a.length_squared() < b.length_squared() => a,
        true => b,
        false => Vec3::ZERO,
    }
}

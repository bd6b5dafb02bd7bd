//! The body that an agent steers, and how the way to go becomes its `move_intent`.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::{NavigationAgent3D, NavigationServer3D};
use godot::prelude::*;
use gravity_core::math::{direction, planar};
use gravity_core::navigation::Steering;

use super::path::Path;
use crate::body::GravityCharacterBody3D;
use crate::convert::{ToCore, ToEngine};
use crate::navigation::colliders::Colliders;

/// The `walk_speed` of a body that has no movement profile.
const DEFAULT_SPEED: f32 = 5.0;
/// It slows down over the last of this many seconds of its path, but to no less than `CREEP` m/s.
const BRAKING_TIME: f32 = 0.15;
const CREEP: f32 = 0.5;
/// The share of the speed that avoidance takes away which is spent on stepping to the right. Two
/// agents that meet head on would otherwise wait for each other, or try to pass overhead.
const KEEP_RIGHT: f32 = 0.6;
/// Slower than this share of its speed, it stands still and does not shuffle.
const MIN_INTENT: f32 = 0.05;
/// A swerve is checked against the mesh this far ahead, in metres.
const SWERVE_PROBE: f32 = 0.4;
/// Making less than `MIN_HEADWAY` metres in `STUCK_TIME` seconds is being stuck.
const MIN_HEADWAY: f32 = 0.1;
const STUCK_TIME: f32 = 0.35;

/// Where the body is in this tick.
#[derive(Clone, Copy)]
pub struct Stance {
    pub origin: Vec3,
    pub feet: Vec3,
    pub up: Vec3,
}

#[derive(Default)]
pub struct Walker {
    /// How far the body's shapes reach below its origin.
    depth: f32,
    walk_speed: f32,
    /// The velocity that was last asked of avoidance, and its answer.
    wanted: Vec3,
    pub safe_velocity: Rc<Cell<Option<Vec3>>>,
    /// Where it last made headway, in the path's space, and the seconds since.
    headway: (Vec3, f32),
    /// The seconds that are left of a step to the side, and which side.
    sidestep: (f32, f32),
    is_walking: bool,
}

impl Walker {
    /// Reads what seldom changes.
    pub fn measure(&mut self, body: &Gd<GravityCharacterBody3D>) {
        let mut shapes = Colliders::default();
        shapes.add_body(body, Transform3D::IDENTITY);
        let depths = shapes.list.iter().filter_map(|shape| shape.extent(Vec3::NEG_Y));
        self.depth = depths.reduce(f32::max).filter(|depth| depth.is_finite()).unwrap_or(0.0);
        let profile = body.get("movement_profile").try_to::<Gd<Resource>>().ok();
        let speed = profile.and_then(|profile| profile.get("walk_speed").try_to().ok());
        self.walk_speed = speed.filter(|speed| *speed > 0.0).unwrap_or(DEFAULT_SPEED);
    }

    /// Returns `None` for a body whose transform is not finite.
    pub fn stance(&self, body: &Gd<GravityCharacterBody3D>) -> Option<Stance> {
        let transform = body.get_global_transform();
        let (origin, own_up) =
            (transform.origin.core(), direction(transform.basis.col_b().core())?);
        let up = direction(body.bind().get_gravity_up().core());
        let stance =
            Stance { origin, feet: origin - own_up * self.depth, up: up.unwrap_or(own_up) };
        origin.is_finite().then_some(stance)
    }

    /// Returns the `move_intent` that follows `steering`, which is in the world, round the others.
    pub fn walk(
        &mut self,
        agent: &NavigationAgent3D,
        path: &Path,
        stance: Stance,
        steering: Steering,
    ) -> Vec3 {
        let top_speed = self.walk_speed.min(agent.get_max_speed());
        let speed =
            top_speed.min(((steering.remaining + steering.deviation) / BRAKING_TIME).max(CREEP));
        let (ahead, right) = (steering.direction, steering.direction.cross(stance.up));
        let mut velocity = ahead * speed;
        if agent.get_avoidance_enabled() {
            // Avoidance answers a tick late, with a safe form of the velocity that was wanted then.
            // So only the difference that it made is applied to the velocity that is wanted now.
            let answer = self.safe_velocity.take().filter(|it| it.is_finite() && self.is_walking);
            let correction = answer.map_or(Vec3::ZERO, |safe| safe - self.wanted);
            let slowed = (-correction.dot(ahead)).clamp(0.0, speed);
            let side = if correction.dot(right) < -0.1 * slowed { -1.0 } else { 1.0 };
            self.wanted = (velocity + right * (side * slowed * KEEP_RIGHT)).clamp_length_max(speed);
            NavigationServer3D::singleton()
                .agent_set_velocity(agent.get_rid(), self.wanted.engine());
            velocity = planar(self.wanted + correction, stance.up).clamp_length_max(top_speed);
        }
        if self.sidestep.0 > 0.0 {
            velocity = (right * self.sidestep.1 + ahead * 0.3).normalize_or_zero() * speed;
        }
        self.is_walking = true;
        let velocity = keep_on_mesh(path, stance, ahead, velocity);
        if agent.get_avoidance_enabled() {
            // Avoidance would otherwise assume that its answer was followed, even up into the air.
            let mut server = NavigationServer3D::singleton();
            server.agent_set_velocity_forced(agent.get_rid(), velocity.engine());
            server.agent_set_max_speed(agent.get_rid(), top_speed);
        }
        let intent = velocity / self.walk_speed;
        if intent.length() < MIN_INTENT * speed / self.walk_speed { Vec3::ZERO } else { intent }
    }

    /// Returns true once each time that the body has stopped making headway, and steps aside.
    pub fn is_stuck(&mut self, local_feet: Vec3, delta: f32, top_speed: f32) -> bool {
        self.sidestep.0 -= delta;
        self.headway.1 += delta;
        let needed = MIN_HEADWAY.min(0.25 * STUCK_TIME * self.walk_speed.min(top_speed));
        if !self.is_walking || local_feet.distance(self.headway.0) >= needed {
            self.headway = (local_feet, 0.0);
        }
        let is_stuck = self.headway.1 > STUCK_TIME;
        if is_stuck {
            self.headway.1 = 0.0;
            self.sidestep = (0.5 * STUCK_TIME, if self.sidestep.1 > 0.0 { -1.0 } else { 1.0 });
        }
        is_stuck
    }

    /// Returns whether it was walking. Avoidance is told that it will not give way, so that those
    /// who come near do all of the avoiding.
    pub fn stand(&mut self, agent: &NavigationAgent3D) -> bool {
        let was_walking = std::mem::take(&mut self.is_walking);
        let was_nudged = self.safe_velocity.take().is_some_and(|velocity| velocity != Vec3::ZERO);
        if was_walking || was_nudged {
            let mut server = NavigationServer3D::singleton();
            server.agent_set_velocity(agent.get_rid(), Vector3::ZERO);
            server.agent_set_velocity_forced(agent.get_rid(), Vector3::ZERO);
        }
        self.sidestep.0 = 0.0;
        was_walking
    }
}

/// Godot's avoidance knows nothing of the mesh, and would swerve off a ledge.
fn keep_on_mesh(path: &Path, stance: Stance, ahead: Vec3, velocity: Vec3) -> Vec3 {
    let Some(way) = direction(velocity).filter(|way| way.dot(ahead) < 0.995) else {
        return velocity;
    };
    let probe = stance.feet + way * SWERVE_PROBE;
    // The probe is mostly on the mesh, where a short search is much quicker.
    let closest =
        [0.5, 3.0].into_iter().find_map(|it| path.closest_point(probe, it * SWERVE_PROBE));
    match closest {
        Some(closest) => {
            let allowed = planar(closest - stance.feet, stance.up) / SWERVE_PROBE;
            // Where the path goes over an outer edge, such as a cube's, the mesh seems to end. So
            // the part of the velocity that is along the path is never cut.
            let allowed = allowed + ahead * (way.dot(ahead).max(0.0) - allowed.dot(ahead)).max(0.0);
            allowed.clamp_length_max(1.0) * velocity.length()
        }
        None => ahead * velocity.length(),
    }
}

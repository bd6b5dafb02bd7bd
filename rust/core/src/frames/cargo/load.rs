//! Keeps one rigid body's motion relative to its carrier from one physics step to the next.

use glam::Vec3;

use super::carrier::{Carrier, HullMotion, clamp_to_ball, transfer};
use super::twist::{Velocity, turn_between};
use crate::math::{Displacement, Pose};

/// A body this far from where its velocity took it, in metres, was put there by a script. The
/// engines correct a penetration by at most 0.2 m in a step.
const MAX_SOLVER_SHIFT: f32 = 0.25;

/// A change of velocity this many radii from the centre of what contacts can cause is not theirs.
const MAX_MISFIT: f32 = 5.0;

/// Falling and resting explain a step equally well unless one is better by this share of a step's
/// gravity, which is more than rounding can be.
const RESTING_MARGIN: f32 = 0.02;

/// A body that is slower than this in its carrier, in m/s, loses nothing if a step is taken back.
const RESTING_SPEED: f32 = 0.1;

/// A rigid body, in world space.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct CargoState {
    /// The origin is its centre of mass.
    pub pose: Pose,
    pub velocity: Velocity,
}

/// What [`Load::follow`] makes of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Followed {
    /// The state to start the coming step with.
    pub state: CargoState,
    /// A script has put it somewhere else, which may be outside the zone.
    pub teleported: bool,
}

/// One piece of cargo: a body and its carrier at the start of a step.
#[derive(Clone, Copy, Debug)]
pub struct Load {
    body: CargoState,
    start: Pose,
    node: Pose,
    /// The carrier's velocity at the body.
    carried: Velocity,
    by_teleport: Velocity,
    /// Of gravity and damping: all that acts on the body unless it touches something.
    acceleration: Vec3,
    /// Its velocity right after the step, before any script could change it.
    stepped: Option<Velocity>,
    /// The pose of the zone's node that the body has been taken along to since the step.
    dragged_to: Option<Pose>,
    delta: f32,
}

impl Load {
    pub fn new(body: CargoState, carrier: &Carrier, acceleration: Vec3) -> Self {
        let Carrier { start, node, delta, .. } = *carrier;
        let centre = body.pose.origin;
        let (carried, by_teleport) =
            (carrier.velocity_at(centre), carrier.velocity_by_teleport_at(centre));
        Self {
            body,
            start,
            node,
            carried,
            by_teleport,
            acceleration,
            stepped: None,
            dragged_to: None,
            delta,
        }
    }

    /// Records the velocity that the step has left the body with, so that a script's change to it
    /// lasts even if the step is taken back.
    pub fn set_stepped(&mut self, velocity: Velocity) {
        self.stepped = Some(velocity);
    }

    /// Returns the move that takes the body along with a zone whose node is now at `node`, unless that
    /// is where it was. The caller makes the move, and `follow` allows for it.
    pub fn drag_to(&mut self, node: Pose) -> Option<Displacement> {
        let from = self.dragged_to.unwrap_or(self.node);
        if from == node {
            return None;
        }
        self.dragged_to = Some(node);
        Some(Displacement::between(&from, &node, self.body.pose.origin))
    }

    /// Whether the carrier is just as it was, so that a sleeping body needs no attention.
    pub fn is_unchanged(&self, carrier: &Carrier) -> bool {
        (self.start, self.node) == (carrier.start, carrier.node)
            && self.carried == carrier.velocity_at(self.body.pose.origin)
    }

    /// The body sleeps through this step. The carrier's velocity is not renewed, so that a gentle
    /// acceleration adds up until it wakes the body.
    pub fn skip(&mut self, body: CargoState, carrier: &Carrier) {
        (self.body, self.start, self.node) = (body, carrier.start, carrier.node);
        self.dragged_to = None;
    }

    /// Takes the body as the last step and scripts have left it, and `carrier` one step on.
    pub fn follow(&self, mut now: CargoState, carrier: &Carrier) -> Followed {
        // The carrier has not moved, as a planet does not. The body is then where the step left it.
        if carrier.hull == HullMotion::Teleported
            && self.carried == Velocity::ZERO
            && (self.start, self.node) == (carrier.start, carrier.node)
            && carrier.twist.velocity == Velocity::ZERO
        {
            let error = self.unexplained_distance(now.pose.origin, now.velocity.linear);
            return Followed { state: now, teleported: error > MAX_SOLVER_SHIFT };
        }
        // A body that is a child of the hull has been dragged along by its parent's move.
        let undragged = transfer(&now.pose, &carrier.node, &self.node);
        let error = |pose: &Pose| self.unexplained_distance(pose.origin, now.velocity.linear);
        let before_drag = self.dragged_to.map(|node| transfer(&now.pose, &node, &self.node));
        if let Some(pose) = before_drag.filter(|pose| error(pose) <= MAX_SOLVER_SHIFT) {
            now.pose = pose;
        } else if !carrier.has_teleported && error(&undragged) < 0.25 * error(&now.pose) {
            now.pose = undragged;
        }
        let teleported = error(&now.pose) > MAX_SOLVER_SHIFT;

        // The step is taken back if an origin shift has moved the body too, if it has swept the hull
        // through the body, or if a jolt of the hull has shaken a body at rest.
        let relative = self.body.velocity - self.carried;
        let jolt = carrier.jolt.filter(|_| relative.linear.length() < RESTING_SPEED);
        if jolt.is_some() || carrier.has_teleported && (teleported || carrier.is_synced()) {
            let is_resting = relative.linear.length() < RESTING_SPEED;
            let fall = if is_resting { Vec3::ZERO } else { self.acceleration * self.delta };
            let relative = Velocity { linear: relative.linear + fall, ..relative };
            let pose = relative.advance(&self.body.pose, Vec3::ZERO, self.delta);
            let kick = self.stepped.map_or(Velocity::ZERO, |stepped| now.velocity - stepped);
            let state = self.rebase(&pose, relative + kick, carrier);
            let shaken = jolt.filter(|_| !carrier.has_teleported).unwrap_or_default();
            let slack =
                MAX_SOLVER_SHIFT + (2.0 * self.carried.linear.length() + shaken) * self.delta;
            if !teleported || state.pose.origin.distance(now.pose.origin) < slack {
                return Followed { state, teleported: false };
            }
        }
        if teleported {
            let pose = carrier.to_engine_space(&now.pose);
            // A velocity that the script has set is through the world. Any other was relative to the
            // carrier at the old place, and stays so at the new one.
            let explained = RESTING_SPEED + 2.0 * self.acceleration.length() * self.delta;
            let velocity = match now.velocity.linear.distance(self.body.velocity.linear) > explained
            {
                true => now.velocity,
                false => now.velocity - self.carried + carrier.velocity_at(pose.origin),
            };
            return Followed { state: CargoState { pose, velocity }, teleported };
        }
        let carried = self.carried + self.received_by_contact(now.velocity, carrier);
        let pose = (carried - self.by_teleport).advance(&now.pose, Vec3::ZERO, -self.delta);
        Followed { state: self.rebase(&pose, now.velocity - carried, carrier), teleported }
    }

    /// Moves a pose and a relative velocity from the carrier as it was to the carrier as it is.
    fn rebase(&self, pose: &Pose, relative: Velocity, carrier: &Carrier) -> CargoState {
        let pose = transfer(pose, &self.start, &carrier.start);
        let relative = relative.rotated(turn_between(&self.start, &carrier.start));
        CargoState { pose, velocity: relative + carrier.velocity_at(pose.origin) }
    }

    /// Returns how far `centre` is from where the step can have taken the body. A script may have
    /// changed `velocity` since the step, so the velocity before it is tried too.
    fn unexplained_distance(&self, centre: Vec3, velocity: Vec3) -> f32 {
        let moved = centre - self.body.pose.origin;
        let error =
            |velocity: Vec3| moved.distance((velocity - self.by_teleport.linear) * self.delta);
        error(velocity).min(error(self.body.velocity.linear))
    }

    /// Where the hull did not move as predicted, contacts have passed some of the difference on to
    /// the body already. Returns that part, which must not be added again: it would throw the cargo
    /// off the deck of a ship that hits the ground.
    fn received_by_contact(&self, now: Velocity, carrier: &Carrier) -> Velocity {
        let Some(last_twist) = carrier.last_twist else { return Velocity::ZERO };
        let recoil = carrier.recoil.at(self.body.pose.origin);
        let surprise = last_twist.at(self.body.pose.origin) - recoil - self.carried;
        let change = now - self.body.velocity;
        // Gravity is part of the change, unless a floor has cancelled it and stopped the body's fall.
        let (pull, down) = (self.acceleration * self.delta, self.acceleration.normalize_or_zero());
        let fall = down * down.dot(self.body.velocity.linear - self.carried.linear).max(0.0);
        let [falling, resting] = [change.linear - pull, change.linear + fall]
            .map(|change| (change, clamp_to_contact(change, surprise.linear)));
        let misfit = |(change, received): (Vec3, Vec3)| change.distance(received);
        // A large surprise can explain either. The floor's push must not be taken for a part of it,
        // or a body would sink through the deck of a ship that moves unevenly.
        let is_held_up = -down.dot(falling.0) > 0.5 * pull.length();
        let doubt = RESTING_MARGIN * pull.length() * if is_held_up { -1.0 } else { 1.0 };
        recoil
            + Velocity {
                linear: if misfit(resting) + doubt < misfit(falling) {
                    resting.1
                } else {
                    falling.1
                },
                angular: clamp_to_contact(change.angular, surprise.angular),
            }
    }
}

/// Returns the nearest to `change` of the changes of velocity that a surface can cause by changing
/// its own by `surprise`. Whatever the normal and the friction, they lie in the ball that has
/// `surprise` as its diameter.
fn clamp_to_contact(change: Vec3, surprise: Vec3) -> Vec3 {
    // A change far outside that ball was mostly caused by something else, such as a script's impulse
    // or another body. The surface's share of it cannot be told, and is taken to be none.
    let has_other_cause = change.distance(surprise * 0.5) > MAX_MISFIT * 0.5 * surprise.length();
    if has_other_cause { Vec3::ZERO } else { clamp_to_ball(change, surprise) }
}

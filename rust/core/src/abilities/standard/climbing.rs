//! Climbing a ladder: towards it is up, and away from it is down.

use std::f32::consts::FRAC_1_SQRT_2;

use glam::Vec3;

use super::{Standard, excluding, locomotion, names};
use crate::abilities::sensors::is_rising;
use crate::abilities::steering::{face, on_walking_plane};
use crate::abilities::{Abilities, Actor, Definition, Grip, Label, Side};
use crate::forces::Forces;
use crate::math::{direction, planar};
use crate::motion::{Frame, Motion};
use crate::mover::{MoveMode, MoveOutcome};
use crate::settings::Profile;

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition {
        consumes: names("coyote"),
        timed_on_stop: vec![("climb_cooldown".into(), COOLDOWN)],
        reported_state: "climbing".into(),
        ..excluding(
            "sprinting crouching slipping turning",
            locomotion(40, "climb and not (climb_cooldown or control_lock)", "climb"),
        )
    },
    tuning: &["climb_speed"],
    grips: true,
    ends_on_launch: true,
    sense,
    on_stop: let_go,
    update: climb,
    shape_move: |_, _, request| request.mode = MoveMode::Free,
    after_move,
    ..Standard::INERT
};

/// Long enough to get clear of a ladder after letting go, in seconds.
const COOLDOWN: f32 = 0.35;
/// Steering within 60° of straight at a ladder takes hold of it.
const AIMED: f32 = 0.5;
/// Steering within 20° of straight at it, or away, does not move the body sideways.
const STRAIGHT: f32 = 0.35;
/// The hop at the top, as a share of the body's height: enough to put the feet over the lip.
const TOP_HOP: f32 = 0.08;
/// A descent that makes less than this share of its speed has reached the ground.
const STALLED: f32 = 0.25;
/// A shorter descent than this, in metres, could be lost in rounding.
const MEASURABLE: f32 = 1e-3;

/// The side that faces the wall being touched, or else the ladder's forward.
fn side(ladder: &Frame, motion: &Motion) -> Side {
    let facing = |side: &Side| {
        motion.wall.is_some_and(|normal| -normal.dot(side.axis(ladder)) > FRAC_1_SQRT_2)
    };
    [Side::Back, Side::Left, Side::Right].into_iter().find(facing).unwrap_or_default()
}

fn towards(ladder: &Frame, side: Side, up: Vec3) -> Vec3 {
    direction(planar(side.axis(ladder), up)).unwrap_or_default()
}

fn anchor(ladder: &Frame, motion: &Motion) -> Vec3 {
    ladder.pose.local_point(motion.pose.origin)
}

fn sense(abilities: &mut Abilities, actor: &Actor) {
    let is_climbing = abilities.state.active.has(Label::CLIMBING);
    let holds =
        actor.volumes.ladder.is_some_and(|ladder| is_climbing || takes_hold(actor, &ladder));
    abilities.state.labels.put(Label::CLIMB, holds);
}

/// Whether a body within reach takes hold: it steers at the ladder, or drops onto it.
fn takes_hold(actor: &Actor, ladder: &Frame) -> bool {
    let motion = &*actor.motion;
    let ahead = towards(ladder, side(ladder, motion), motion.gravity_up());
    let way = direction(on_walking_plane(actor.intent.movement, motion)).unwrap_or_default();
    let dropping = motion.floor().is_none() && !is_rising(motion) && actor.gravity() > 0.0;
    way.dot(ahead) > AIMED || dropping && way.dot(ahead) < -AIMED
}

fn climb(abilities: &mut Abilities, actor: &mut Actor) {
    let Some(ladder) = &actor.volumes.ladder else { return };
    let speed = abilities.profile.climb_speed * abilities.running_modifiers().speed;
    let Abilities { state, profile, scratch, .. } = abilities;
    // In a side-on game the ladder faces along the locked axis, so steering that way has to count.
    let intent = if scratch.controls.is_steerable { actor.intent.movement } else { Vec3::ZERO };
    let steering = on_walking_plane(intent, actor.motion);
    actor.motion.forces = Forces::NONE;
    let grip = state.memory.grip.filter(|grip| grip.node == ladder.node).unwrap_or_else(|| Grip {
        node: ladder.node,
        anchor: anchor(ladder, actor.motion),
        side: side(ladder, actor.motion),
    });
    let up = actor.motion.gravity_up();
    let ahead = towards(ladder, grip.side, up);
    let rungs = direction(planar(up, grip.side.axis(ladder))).unwrap_or(up);
    let across = ahead.cross(up);
    let aside = steering.dot(across);
    let aside = aside.signum() * (aside.abs() - STRAIGHT).max(0.0) / (1.0 - STRAIGHT);
    // Steering that would take hold of the ladder does not take the body off its side.
    let is_aimed = steering.dot(ahead).abs() > AIMED * steering.length();
    let is_at_edge =
        Side::ALL.into_iter().zip(actor.volumes.ladder_edges).any(|(side, is_edge)| {
            is_edge && side.axis(ladder).dot(across) * aside.signum() > FRAC_1_SQRT_2
        });
    let aside = if is_aimed && is_at_edge { 0.0 } else { aside };
    let own = (rungs * steering.dot(ahead) + across * aside) * speed;
    let carried = ladder.pose.rotation * (grip.anchor - anchor(ladder, actor.motion));
    actor.move_with(own, carried / actor.delta + actor.motion.frames.platform_drift);
    let rotation = &mut actor.motion.pose.rotation;
    *rotation = face(*rotation, ahead, profile.turn_speed * actor.delta);
    state.memory.grip = Some(grip);
    scratch.climb = Some((*ladder, own * actor.delta));
}

/// Moves the grip to where the body now is, and lets go if the ground has stopped a descent.
fn after_move(abilities: &mut Abilities, motion: &Motion, _: &MoveOutcome) {
    let Abilities { state, scratch, .. } = abilities;
    let (Some((ladder, asked)), Some(grip)) = (&scratch.climb, &mut state.memory.grip) else {
        return;
    };
    let before = std::mem::replace(&mut grip.anchor, anchor(ladder, motion));
    let up = motion.gravity_up();
    let made = (ladder.pose.rotation * (grip.anchor - before)).dot(up);
    if asked.dot(up) < -MEASURABLE && made > asked.dot(up) * STALLED {
        abilities.stop(Label::CLIMBING);
    }
}

fn let_go(abilities: &mut Abilities, actor: &mut Actor) {
    abilities.state.memory.grip = abilities.state.grip();
    if actor.volumes.ladder.is_none() && !abilities.state.memory.launched {
        hop_off_top(actor, abilities.profile.climb_speed * abilities.running_modifiers().speed);
    }
}

/// Lifts a body over the lip, if it was going up when the ladder ended.
fn hop_off_top(actor: &mut Actor, climb_speed: f32) {
    let up = actor.motion.gravity_up();
    let rise = actor.own_rise();
    let steering = on_walking_plane(actor.intent.movement, actor.motion);
    if rise > steering.length() * climb_speed * AIMED && steering != Vec3::ZERO {
        let hop = actor.speed_to_reach(TOP_HOP * actor.height);
        actor.motion.velocity += up * (hop - rise) + steering * climb_speed * 0.5;
    }
}

/// Jumping off pushes away from the ladder, which the body faces.
pub fn push_off(actor: &mut Actor, profile: &Profile) {
    let away = -planar(actor.motion.pose.forward(), actor.motion.gravity_up());
    actor.motion.velocity += away * profile.climb_speed;
}

//! Climbing a ladder: towards it is up, and away from it is down.

use glam::Vec3;

use super::on_foot::speed_to_reach;
use crate::abilities::sensors::{inherited, is_rising};
use crate::abilities::state::{Grip, Side};
use crate::abilities::steering::{face, on_walking_plane};
use crate::abilities::tick::Tick;
use crate::math::{direction, planar};
use crate::motion::{Frame, Motion};
use crate::settings::Profile;

/// Steering within 60° of straight at a ladder takes hold of it.
const AIMED: f32 = 0.5;
/// Steering within 20° of straight at it, or away, does not drift off its side.
const STRAIGHT: f32 = 0.35;
/// The hop at the top, as a share of the body's height: enough to put the feet over the lip.
const TOP_HOP: f32 = 0.08;
/// A descent that makes less than this share of its speed has reached the ground.
const STALLED: f32 = 0.25;
/// A shorter descent than this, in metres, could be lost in rounding.
const MEASURABLE: f32 = 1e-3;

fn axis(ladder: &Frame, side: Side) -> Vec3 {
    ladder.pose.rotation
        * match side {
            Side::Forward => Vec3::NEG_Z,
            Side::Back => Vec3::Z,
            Side::Left => Vec3::NEG_X,
            Side::Right => Vec3::X,
        }
}

/// The side that faces the wall being touched, or else the ladder's forward.
fn side(ladder: &Frame, motion: &Motion) -> Side {
    let facing = |side: &Side| {
        motion.wall.is_some_and(|normal| {
            -normal.dot(axis(ladder, *side)) > std::f32::consts::FRAC_1_SQRT_2
        })
    };
    [Side::Back, Side::Left, Side::Right].into_iter().find(facing).unwrap_or_default()
}

fn towards(ladder: &Frame, side: Side, up: Vec3) -> Vec3 {
    direction(planar(axis(ladder, side), up)).unwrap_or_default()
}

fn anchor(ladder: &Frame, motion: &Motion) -> Vec3 {
    ladder.pose.rotation.conjugate() * (motion.pose.origin - ladder.pose.origin)
}

/// Whether a body within reach takes hold: it steers at the ladder, or drops onto it.
pub fn takes_hold(tick: &Tick, ladder: &Frame) -> bool {
    let motion = &*tick.motion;
    let ahead = towards(ladder, side(ladder, motion), motion.gravity_up());
    let way = direction(on_walking_plane(tick.intent.movement, motion)).unwrap_or_default();
    let dropping = motion.floor().is_none() && !is_rising(motion) && tick.gravity() > 0.0;
    way.dot(ahead) > AIMED || dropping && way.dot(ahead) < -AIMED
}

/// Gives the grip, and the velocity of the climb without the ladder's own.
pub fn climb(
    tick: &mut Tick,
    profile: &Profile,
    ladder: &Frame,
    grip: Option<Grip>,
    steering: Vec3,
) -> (Grip, Vec3) {
    let grip = grip.filter(|grip| grip.node == ladder.node).unwrap_or_else(|| Grip {
        node: ladder.node,
        anchor: anchor(ladder, tick.motion),
        side: side(ladder, tick.motion),
    });
    let up = tick.motion.gravity_up();
    let ahead = towards(ladder, grip.side, up);
    let rungs = direction(planar(up, axis(ladder, grip.side))).unwrap_or(up);
    let across = ahead.cross(up);
    let aside = steering.dot(across);
    let aside = aside.signum() * (aside.abs() - STRAIGHT).max(0.0) / (1.0 - STRAIGHT);
    let own = (rungs * steering.dot(ahead) + across * aside) * profile.climb_speed;
    let carried = ladder.pose.rotation * (grip.anchor - anchor(ladder, tick.motion));
    tick.carry(own, carried / tick.delta + tick.motion.frames.drift);
    let rotation = &mut tick.motion.pose.rotation;
    *rotation = face(*rotation, ahead, profile.turn_speed * tick.delta);
    (grip, own)
}

/// Follows the move, and says whether a descent was stopped by the ground.
pub fn follow(grip: &mut Grip, ladder: &Frame, motion: &Motion, asked: Vec3) -> bool {
    let before = std::mem::replace(&mut grip.anchor, anchor(ladder, motion));
    let up = motion.gravity_up();
    let made = (ladder.pose.rotation * (grip.anchor - before)).dot(up);
    asked.dot(up) < -MEASURABLE && made > asked.dot(up) * STALLED
}

/// The ladder has ended under a body that was going up it.
pub fn top_out(tick: &mut Tick, profile: &Profile) {
    let up = tick.motion.gravity_up();
    let rise = (tick.motion.velocity - inherited(tick.motion)).dot(up);
    let steering = on_walking_plane(tick.intent.movement, tick.motion);
    if rise > steering.length() * profile.climb_speed * AIMED && steering != Vec3::ZERO {
        let hop = speed_to_reach(tick, TOP_HOP * tick.height);
        tick.motion.velocity += up * (hop - rise) + steering * profile.climb_speed * 0.5;
    }
}

/// Jumping off pushes away from the ladder, which the body faces.
pub fn push_off(tick: &mut Tick, profile: &Profile) {
    let away = -planar(tick.motion.pose.forward(), tick.motion.gravity_up());
    tick.motion.velocity += away * profile.climb_speed;
}

//! Turning: faces the body as the profile's `face_mode` says.

use super::{Standard, rule};
use crate::abilities::steering::face;
use crate::abilities::{Abilities, Actor};
use crate::settings::FaceMode;

pub(super) const ABILITY: Standard = Standard {
    rule: |_| rule("true", ""),
    tuning: &["face_mode", "turn_speed"],
    turn,
    ..Standard::INERT
};

fn turn(abilities: &Abilities, actor: &mut Actor) {
    let (profile, controls) = (&abilities.profile, &abilities.scratch.controls);
    let step = profile.turn_speed * actor.delta;
    let (way, limit) = match profile.face_mode {
        _ if actor.intent.face_look => (actor.intent.look, f32::INFINITY),
        FaceMode::Movement if controls.is_steerable => (controls.intent, step),
        FaceMode::Look => (actor.intent.look, step),
        _ => return,
    };
    actor.motion.pose.rotation = face(actor.motion.pose.rotation, way, limit);
}

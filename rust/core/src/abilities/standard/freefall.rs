//! Freefall: steers in the air and in zero gravity.

use super::running::top_speed;
use super::{Standard, locomotion, names};
use crate::abilities::sensors::inherited;
use crate::abilities::steering::steer_keeping_momentum;
use crate::abilities::{Abilities, Actor, Definition, Label};
use crate::math::planar;

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition { labels: names("on_foot"), ..locomotion(10, "not ground", "not ground") },
    update: steer,
    ..Standard::INERT
};

/// Steers relative to the platform that the body left. With no gravity it steers up and down too.
pub fn steer(abilities: &mut Abilities, actor: &mut Actor) {
    let (profile, controls) = (&abilities.profile, &abilities.scratch.controls);
    if controls.is_coasting {
        return;
    }
    let own = actor.motion.velocity - inherited(actor.motion);
    let (own, steering, speed, deceleration) = if abilities.scratch.sensors.has(Label::FLOATING) {
        let steering = controls.in_space(actor.motion.pose.up());
        (
            own,
            steering,
            profile.float_speed * abilities.running_modifiers().speed,
            profile.float_deceleration,
        )
    } else {
        let own = planar(own, actor.motion.gravity_up());
        (own, controls.on_plane, top_speed(abilities), profile.air_deceleration)
    };
    let (gain, loss) = (profile.air_acceleration * actor.delta, deceleration * actor.delta);
    actor.motion.velocity += steer_keeping_momentum(own, steering, speed, gain, loss) - own;
}

//! Slipping down a floor that is steeper than `floor_slide_angle`. The mover does the sliding.

use super::{Standard, rule};
use crate::abilities::{Abilities, Actor, Label, sensors};

pub(super) const ABILITY: Standard = Standard {
    rule: |_| rule("steep_ground and not rising", "steep_ground and not jumping"),
    sense,
    shape_move: |_, _, request| request.slips = true,
    ..Standard::INERT
};

/// A body that lands on a steep floor starts slipping a tick later. This notes what is steep, so that
/// its `movement_state` can say so in the tick of the landing.
fn sense(abilities: &mut Abilities, actor: &Actor) {
    let Abilities { rules, scratch, .. } = abilities;
    if rules.standard.has(Label::SLIPPING) && !scratch.sensors.has(Label::GROUND) {
        scratch.landing_slide_angle = sensors::slide_angle(actor.motion, actor.settings);
    }
}

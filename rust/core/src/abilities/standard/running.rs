//! Running: walks and stops on the floor.

use glam::Vec3;

use super::{Standard, locomotion, names};
use crate::abilities::steering::{steer_keeping_momentum, with_rise};
use crate::abilities::{Abilities, Actor, Definition, Label, Rules};
use crate::math::{direction, planar};
use crate::motion::Footing;

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition { labels: names("on_foot"), ..locomotion(10, "ground", "ground") },
    warning,
    update: run,
    ..Standard::INERT
};

/// A floor within 0.6° of level is level: the rest is rounding, or the facets of a planet.
const MIN_SLOPE_SIN: f32 = 0.01;

fn warning(rules: &Rules) -> Option<&'static str> {
    rules.get(Label::RUNNING).is_none().then_some(
        "The running ability is off, so the body cannot walk. Tick it in the profile's \
         standard_abilities, or add an ability named \"running\".",
    )
}

/// The speed that steering reaches on foot, whether on the floor or in the air.
pub fn top_speed(abilities: &Abilities) -> f32 {
    let speed = if abilities.state.memory.crouched {
        abilities.profile.crouch_speed
    } else if abilities.running_standard().has(Label::SPRINTING) {
        abilities.profile.sprint_speed
    } else {
        abilities.profile.walk_speed
    };
    speed * abilities.modifiers().speed
}

/// Steers the velocity along the floor, and leaves what a script put along up.
pub fn run(abilities: &mut Abilities, actor: &mut Actor) {
    let (profile, controls) = (&abilities.profile, &abilities.scratch.controls);
    if controls.is_coasting {
        return;
    }
    let (steering, speed) = (controls.on_plane, top_speed(abilities));
    let up = actor.motion.gravity_up();
    let now = planar(actor.motion.velocity, up);
    let grip = abilities.modifiers().grip;
    let (acceleration, deceleration) = (profile.acceleration * grip, profile.deceleration * grip);
    let sliding = if grip < 1.0 { sliding_share(actor, grip) } else { 0.0 };
    let flat = if profile.slope_acceleration > 0.0 || sliding > 0.0 {
        let pull = downhill_pull(actor) * profile.slope_acceleration.max(sliding);
        let (gain, loss) = (acceleration * actor.delta, deceleration * actor.delta);
        let pulled = now + pull * actor.delta;
        // Nothing brakes the speed that the slope adds to a body that slides, or that runs downhill.
        if sliding > 0.0 && steering == Vec3::ZERO {
            let downhill = pull.normalize_or_zero();
            let free = downhill * pulled.dot(downhill).max(0.0);
            pulled.move_towards(free, loss)
        } else {
            let runs_free = sliding > 0.0 || pull.dot(steering) > 0.0;
            steer_keeping_momentum(
                pulled,
                steering,
                speed,
                gain,
                if runs_free { 0.0 } else { loss },
            )
        }
    } else {
        let wanted = steering * speed;
        let slowing = steering == Vec3::ZERO || now.dot(wanted) > wanted.length_squared();
        let rate = if slowing { deceleration } else { acceleration };
        now.move_towards(wanted, rate * actor.delta)
    };
    actor.motion.velocity = with_rise(flat, actor.motion.velocity.dot(up), up);
}

/// The share of the pull down the floor that friction does not hold. With full grip, friction just
/// holds the body on the steepest floor that it can stand still on.
fn sliding_share(actor: &Actor, grip: f32) -> f32 {
    let Actor { motion, settings, .. } = actor;
    let Some(floor) = motion.floor() else { return 0.0 };
    let tangent = |cos: f32| (1.0 - cos * cos).max(0.0).sqrt() / cos;
    let steepest = tangent(settings.floor_slide_angle.cos().max(settings.floor_max_angle.cos()));
    let slope = tangent(floor.normal.dot(motion.gravity_up()));
    let slides = slope > MIN_SLOPE_SIN && floor.footing != Footing::Wedge && floor.slip == 0.0;
    if slides { (1.0 - grip * steepest / slope).max(0.0) } else { 0.0 }
}

/// The part of gravity that acts along the floor, laid level as a velocity on a floor is. A body
/// that slips gets it from the mover.
fn downhill_pull(actor: &Actor) -> Vec3 {
    let (motion, up) = (&*actor.motion, actor.motion.gravity_up());
    let floor = motion.floor().filter(|floor| floor.slip == 0.0 && floor.footing != Footing::Wedge);
    let along = floor.map_or(Vec3::ZERO, |floor| planar(-actor.ambient_up, floor.normal));
    let downhill = direction(planar(along, up)).filter(|_| along.length() > MIN_SLOPE_SIN);
    downhill.map_or(Vec3::ZERO, |downhill| downhill * along.length() * actor.gravity())
}

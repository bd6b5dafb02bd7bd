//! Swimming, and floating at the surface.

use glam::Vec3;

use super::{Standard, excluding, locomotion, names};
use crate::abilities::{Abilities, Actor, Definition, Label};
use crate::math::{ease, planar};
use crate::mover::{MoveMode, MoveRequest};
use crate::settings::Profile;

pub(super) const ABILITY: Standard = Standard {
    rule: |_| Definition {
        consumes: names("coyote"),
        reported_state: "swimming".into(),
        ..excluding(
            "sprinting crouching slipping",
            locomotion(30, "water and not jumping", "water"),
        )
    },
    tuning: &["swim_speed"],
    sense,
    on_stop: wade_out,
    update: swim,
    shape_move,
    ..Standard::INERT
};

/// Depths of the feet, as shares of the body's height. It swims in water up to its chest, floats
/// with its head out, and wades again at the waist: the gaps keep it from flickering.
const SWIMS: f32 = 0.65;
const FLOATS: f32 = 0.72;
const WADES: f32 = 0.55;
/// The time constant with which water takes the body's speed, in seconds.
const DRAG: f32 = 0.15;
/// Rise in m/s for each metre too deep. With `DRAG` it is critically damped.
const BUOYANCY: f32 = 0.25 / DRAG;
/// The fastest that a body drifts up by itself, in m/s.
const DRIFT: f32 = 1.0;

fn sense(abilities: &mut Abilities, actor: &Actor) {
    let state = &mut abilities.state;
    let share = actor.volumes.water_depth / actor.height;
    let is_in_water = share >= if state.active.has(Label::SWIMMING) { WADES } else { SWIMS };
    state.labels.put(Label::WATER, is_in_water);
    state.labels.put(Label::WATER_SURFACE, is_in_water && share < 1.0);
}

pub fn swim(abilities: &mut Abilities, actor: &mut Actor) {
    let (profile, controls) = (&abilities.profile, &abilities.scratch.controls);
    if controls.is_coasting {
        return;
    }
    let up = actor.motion.gravity_up();
    let steering = controls.in_space(up);
    let too_deep = actor.volumes.water_depth - FLOATS * actor.height;
    let speed = profile.swim_speed * abilities.running_modifiers().speed;
    let stroke = steering.dot(up) * speed;
    let lift = if actor.gravity() == 0.0 { 0.0 } else { (too_deep * BUOYANCY).min(DRIFT) };
    let submerged = actor.volumes.water_depth >= actor.height;
    let rise = if stroke < 0.0 {
        // A slight downward part of the intent only slows the drift up.
        stroke + lift * (1.0 + 2.0 * steering.dot(up)).max(0.0)
    } else if submerged || actor.gravity() == 0.0 {
        stroke.max(lift)
    } else {
        lift
    };
    let wanted = planar(steering, up) * speed + up * rise;
    actor.move_with(actor.motion.velocity.lerp(wanted, ease(actor.delta, DRAG)), Vec3::ZERO);
}

pub fn shape_move(_: &Abilities, actor: &Actor, request: &mut MoveRequest) {
    (request.mode, request.current) = (MoveMode::Free, Some(actor.volumes.current));
}

/// A jump from the water lifts the feet half a jump above the surface, to reach a bank.
pub fn leap_height(actor: &Actor, profile: &Profile) -> f32 {
    actor.volumes.water_depth + 0.5 * profile.jump_height
}

/// Swimming up a beach gives a rise, which would become a hop as the water gets too shallow.
fn wade_out(abilities: &mut Abilities, actor: &mut Actor) {
    let up = actor.motion.gravity_up();
    let rise = actor.motion.velocity.dot(up);
    let is_wading = actor.volumes.water_depth > 0.0 && !abilities.state.memory.launched;
    let speed = abilities.profile.swim_speed * abilities.running_modifiers().speed;
    if is_wading && (0.0..speed).contains(&rise) {
        actor.motion.velocity -= up * rise;
    }
}

//! Swimming, and floating at the surface.

use glam::Vec3;

use crate::abilities::tick::Tick;
use crate::math::{ease, planar};
use crate::settings::Profile;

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

/// The `water` and `water_surface` sensors.
pub fn sense(tick: &Tick, swimming: bool) -> (bool, bool) {
    let share = tick.volumes.water_depth / tick.height;
    let water = share >= if swimming { WADES } else { SWIMS };
    (water, water && share < 1.0)
}

/// `steering` is three-dimensional.
pub fn swim(tick: &mut Tick, profile: &Profile, steering: Vec3) {
    let up = tick.motion.gravity_up();
    let too_deep = tick.volumes.water_depth - FLOATS * tick.height;
    let stroke = steering.dot(up) * profile.swim_speed;
    let lift = if tick.gravity() == 0.0 { 0.0 } else { (too_deep * BUOYANCY).min(DRIFT) };
    let submerged = tick.volumes.water_depth >= tick.height;
    let rise = if stroke < 0.0 {
        // A slight downward part of the intent only slows the drift up.
        stroke + lift * (1.0 + 2.0 * steering.dot(up)).max(0.0)
    } else if submerged || tick.gravity() == 0.0 {
        stroke.max(lift)
    } else {
        lift
    };
    let wanted = planar(steering, up) * profile.swim_speed + up * rise;
    tick.carry(tick.motion.velocity.lerp(wanted, ease(tick.delta, DRAG)), Vec3::ZERO);
}

/// A jump from the water lifts the feet half a jump above the surface, to reach a bank.
pub fn leap_height(tick: &Tick, profile: &Profile) -> f32 {
    tick.volumes.water_depth + 0.5 * profile.jump_height
}

/// Swimming up a beach gives a rise, which would become a hop as the water gets too shallow.
pub fn wade_out(tick: &mut Tick, profile: &Profile) {
    let up = tick.motion.gravity_up();
    let rise = tick.motion.velocity.dot(up);
    if tick.volumes.water_depth > 0.0 && (0.0..profile.swim_speed).contains(&rise) {
        tick.motion.velocity -= up * rise;
    }
}

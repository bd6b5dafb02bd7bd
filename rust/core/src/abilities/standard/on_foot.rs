//! Running, jumping, falling, floating and turning.

use glam::Vec3;

use crate::abilities::sensors::inherited;
use crate::abilities::steering::{drift, face};
use crate::abilities::tick::Tick;
use crate::math::{direction, planar};
use crate::motion::Footing;
use crate::settings::{FaceMode, Profile};

/// A floor within 0.6° of level is level: the rest is rounding, or the facets of a planet.
const MIN_SLOPE_SIN: f32 = 0.01;

/// Steers the velocity along the floor, and leaves what a script put along up.
pub fn run(tick: &mut Tick, profile: &Profile, steering: Vec3, speed: f32) {
    let up = tick.motion.gravity_up();
    let now = planar(tick.motion.velocity, up);
    let flat = if profile.slope_acceleration > 0.0 {
        let pull = downhill_pull(tick) * profile.slope_acceleration;
        // Running downhill, nothing brakes the speed that the slope adds.
        let loss = if pull.dot(steering) > 0.0 { 0.0 } else { profile.deceleration * tick.delta };
        drift(now + pull * tick.delta, steering, speed, profile.acceleration * tick.delta, loss)
    } else {
        let wanted = steering * speed;
        let slowing = steering == Vec3::ZERO || now.dot(wanted) > wanted.length_squared();
        let rate = if slowing { profile.deceleration } else { profile.acceleration };
        now.move_towards(wanted, rate * tick.delta)
    };
    tick.motion.velocity = with_rise(flat, tick.motion.velocity.dot(up), up);
}

/// The part of gravity that acts along the floor, laid level as a velocity on a floor is. A body
/// that slips gets it from the mover.
fn downhill_pull(tick: &Tick) -> Vec3 {
    let (motion, up) = (&*tick.motion, tick.motion.gravity_up());
    let floor = motion.floor().filter(|floor| floor.slip == 0.0 && floor.footing != Footing::Wedge);
    let along = floor.map_or(Vec3::ZERO, |floor| planar(-tick.ambient_up, floor.normal));
    let downhill = direction(planar(along, up)).filter(|_| along.length() > MIN_SLOPE_SIN);
    downhill.map_or(Vec3::ZERO, |downhill| downhill * along.length() * tick.gravity())
}

/// Drops a rise that is only rounding, so that an idle body's velocity is exactly zero.
pub fn with_rise(flat: Vec3, rise: f32, up: Vec3) -> Vec3 {
    /// In m/s.
    const ROUNDING: f32 = 1e-4;
    if rise.abs() > ROUNDING { flat + up * rise } else { flat }
}

/// Steers in the air, relative to the platform that the body left.
pub fn fall(tick: &mut Tick, profile: &Profile, steering: Vec3, speed: f32) {
    let own = planar(tick.motion.velocity - inherited(tick.motion), tick.motion.gravity_up());
    let (gain, loss) = (profile.air_acceleration, profile.air_deceleration);
    tick.motion.velocity += drift(own, steering, speed, gain * tick.delta, loss * tick.delta) - own;
}

pub fn float(tick: &mut Tick, profile: &Profile, steering: Vec3) {
    let own = tick.motion.velocity - inherited(tick.motion);
    let (gain, loss) = (profile.air_acceleration, profile.float_deceleration);
    let speed = profile.float_speed;
    tick.motion.velocity += drift(own, steering, speed, gain * tick.delta, loss * tick.delta) - own;
}

/// The upward speed that peaks at `height`.
pub fn speed_to_reach(tick: &Tick, height: f32) -> f32 {
    (2.0 * tick.gravity().max(0.0) * height).sqrt()
}

/// Never slows a body that is going up faster already.
pub fn jump(tick: &mut Tick, profile: &Profile, height: f32) {
    let speed = speed_to_reach(tick, height).max(profile.min_jump_speed);
    tick.motion.velocity += tick.motion.gravity_up() * (speed - own_rise(tick)).max(0.0);
}

pub fn cut_jump(tick: &mut Tick, profile: &Profile) {
    let lost = own_rise(tick).max(0.0) * (1.0 - profile.jump_release_factor);
    tick.motion.velocity -= tick.motion.gravity_up() * lost;
}

fn own_rise(tick: &Tick) -> f32 {
    (tick.motion.velocity - inherited(tick.motion)).dot(tick.motion.gravity_up())
}

pub fn turn(tick: &mut Tick, profile: &Profile, steered: bool) {
    let step = profile.turn_speed * tick.delta;
    let (way, limit) = match profile.face_mode {
        _ if tick.intent.face_look => (tick.intent.look, f32::INFINITY),
        FaceMode::Movement if steered => (tick.intent.movement, step),
        FaceMode::Look => (tick.intent.look, step),
        _ => return,
    };
    tick.motion.pose.rotation = face(tick.motion.pose.rotation, way, limit);
}

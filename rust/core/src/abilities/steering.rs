//! From a stick or an intent to a direction, a velocity and a facing.

use glam::{Quat, Vec2, Vec3};

use crate::math::{arc, direction, planar, square};
use crate::motion::{Motion, UpSource};
use crate::settings::Settings;

/// What a body is asked to do, in world space. It is input, so no snapshot holds it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Intent {
    pub movement: Vec3,
    pub look: Vec3,
    /// Face `look` at once, whatever the profile says, as a first-person view needs.
    pub face_look: bool,
    /// From root motion, in the body's own axes. It replaces the velocity along the floor.
    pub root_velocity: Option<Vec3>,
}

/// A stick, with +Y towards the viewer, as a direction on the plane perpendicular to `up`.
pub fn from_view(stick: Vec2, view: Quat, up: Vec3) -> Vec3 {
    /// Keeps the switch to an upside-down view clear of views that are exactly sideways.
    const SIDEWAYS_MARGIN: f32 = 0.02;
    let (right, top, back) = (view * Vec3::X, view * Vec3::Y, view * Vec3::Z);
    // A view along up counts as upright well past the pole, so that it is steady there.
    let upright = top.dot(up) + 0.5 * libm::powf(back.dot(up).abs(), 3.0) > -SIDEWAYS_MARGIN;
    let hand = if upright { 1.0 } else { -1.0 };
    // The screen's right is no guide when it lies along up: then the line of sight decides.
    let ahead = hand * up.cross(right) - planar(back, up) * square(square(right.dot(up)));
    let ahead = direction(ahead).unwrap_or_else(|| up.any_orthonormal_vector());
    (hand * ahead.cross(up) * stick.x - ahead * stick.y).clamp_length_max(1.0)
}

/// `intent` turned onto the plane perpendicular to `up`, with its length kept up to 1.
pub fn project_intent(intent: Vec3, up: Vec3) -> Vec3 {
    /// Within 0.06° of up, rounding would choose the direction.
    const ALONG_UP_SQUARED: f32 = 1e-6;
    let flat = planar(intent, up);
    let (whole, part) = (intent.length_squared(), flat.length_squared());
    if part > whole * ALONG_UP_SQUARED { flat * (whole.min(1.0) / part).sqrt() } else { Vec3::ZERO }
}

/// The up that intent is perpendicular to.
pub fn steering_up(motion: &Motion) -> Vec3 {
    if motion.up_source == UpSource::Surface { motion.pose.up() } else { motion.gravity_up() }
}

/// `intent` on the plane that the body walks on.
pub fn on_walking_plane(intent: Vec3, motion: &Motion) -> Vec3 {
    let up = motion.gravity_up();
    if intent == Vec3::ZERO || motion.up_source != UpSource::Surface {
        return project_intent(intent, up);
    }
    // As a wall walker rounds a corner, gravity's up turns before the body does. Projecting onto
    // gravity's plane would lose the way ahead, so the intent is projected onto the body's own
    // plane and then turned.
    let own = motion.pose.up();
    arc(own, up, motion.pose.right()) * project_intent(intent, own)
}

/// Steering as it acts on a body with a locked axis. A diagonal stick steers fully along the axes that
/// are free, and one that points along the locked axis does not steer.
#[inline]
pub fn within_locks(steering: Vec3, settings: &Settings) -> Vec3 {
    /// The share of the steering that is free, from which it begins to count, and from which it counts in
    /// full. They are 9° from the locked axis, which is as straight as a thumb is, and just under 45°.
    const SHARES: [f32; 2] = [0.15, 0.7];
    let free = settings.unlocked(steering);
    if free == steering {
        return steering;
    }
    let (way, length) = free.normalize_and_length();
    let [least, full] = SHARES.map(|share| share * steering.length());
    if length <= least {
        return Vec3::ZERO;
    }
    way * steering.length().min(1.0) * ((length - least) / (full - least)).min(1.0)
}

/// One tick of steering that keeps momentum. It turns a velocity above `speed`, and slows it
/// only when steered against it.
pub fn steer_keeping_momentum(
    velocity: Vec3,
    steering: Vec3,
    speed: f32,
    gain: f32,
    loss: f32,
) -> Vec3 {
    let Some(way) = direction(steering) else { return velocity.move_towards(Vec3::ZERO, loss) };
    let (push, now) = (steering.length(), velocity.length());
    // The allowance keeps rounding from choosing the branch at full speed.
    if now > speed * 1.001 {
        (velocity + steering * gain).clamp_length_max((now - loss).max(speed))
    } else {
        velocity.move_towards(way * (speed * push).max(velocity.dot(way) - loss), gain * push)
    }
}

/// Adds `rise` along up to a level velocity. A rise that is only rounding is dropped, so
/// that an idle body's velocity is exactly zero.
pub fn with_rise(flat: Vec3, rise: f32, up: Vec3) -> Vec3 {
    /// In m/s.
    const ROUNDING: f32 = 1e-4;
    if rise.abs() > ROUNDING { flat + up * rise } else { flat }
}

/// Turns about the body's own up towards `way`, by at most `limit` radians.
pub fn face(rotation: Quat, way: Vec3, limit: f32) -> Quat {
    /// Nearer than this, in radians, it faces there already, and an idle body is left untouched.
    const FACING: f32 = 1e-4;
    /// A way within 3° of the body's own up, as after a portal, gives it nothing to face.
    const ALONG_UP_COS: f32 = 0.9986;
    let way = rotation.conjugate() * way;
    let local = project_intent(way, Vec3::Y);
    if square(way.y) > square(ALONG_UP_COS) * way.length_squared()
        || local == Vec3::ZERO
        || local.x.abs() <= -local.z * FACING
    {
        return rotation;
    }
    let angle = libm::atan2f(-local.x, -local.z).clamp(-limit, limit);
    (rotation * Quat::from_rotation_y(angle)).normalize()
}

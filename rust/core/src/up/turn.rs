//! Turns the body toward its target up, and adopts the rotations that scripts make.

use glam::{Quat, Vec3};

use crate::math::{Pose, angle, arc, ease, planar};
use crate::motion::{Motion, UpSource};
use crate::settings::{FlipAxis, Settings};
use crate::shape::CompoundShape;

/// Ups nearer than this (0.006°) are the same: it is what a basis loses when a script turns it.
const SAME_UP: f32 = 1e-4;
/// Smoothing never quite arrives, so the last 0.06° is closed at once and the body comes to rest.
const ARRIVED: f32 = 1e-3;

/// How fast the body turns to a new target.
#[derive(Clone, Copy, Debug)]
pub struct TurnRate {
    /// The angle of the change that is due to travel, and is not smoothed.
    pub travel: f32,
    /// The time constant for the rest of the change, in seconds.
    pub smoothing: f32,
    /// Velocity turns with the body on the floor, however far the target jumps.
    pub surface_aligned: bool,
}

/// Takes `target` as the up to turn to, and turns for `delta`.
pub fn turn_toward(
    motion: &mut Motion,
    settings: &Settings,
    shape: &CompoundShape,
    target: Vec3,
    rate: TurnRate,
    delta: f32,
) {
    let flip_axis = flip_axis(motion, settings);
    let mut rotation = motion.pose.rotation;
    if target != motion.target_up {
        let change = arc(motion.target_up, target, flip_axis);
        let is_gentle = settings.floor_max_angle.admits(motion.target_up, target);
        if motion.floor().is_some()
            && motion.own_gravity_up.is_none()
            && (is_gentle || rate.surface_aligned)
        {
            motion.velocity = change * motion.velocity;
            motion.forces.turn(change);
        }
        if rate.travel > 0.0 {
            // Twice the sine of half the angle is near enough to the angle, and far cheaper.
            let share = rate.travel / motion.target_up.distance(target);
            rotation =
                if share < 1.0 { Quat::IDENTITY.slerp(change, share) } else { change } * rotation;
        }
        motion.target_up = target;
    }
    let up = Pose { rotation, ..motion.pose }.up();
    let error = up.distance(target);
    if error > SAME_UP {
        let share = if error < ARRIVED { 1.0 } else { ease(delta, rate.smoothing) };
        let turn = match settings.align_flip_axis {
            FlipAxis::Forward => cartwheel(up, target, flip_axis, share),
            FlipAxis::Right => scale_rotation(arc(up, target, flip_axis), share),
        };
        rotation = turn * rotation;
    }
    if rotation != motion.pose.rotation {
        turn_about_centre(&mut motion.pose, shape.centre, rotation.normalize());
    }
}

/// A share of `arc`, but a turn that is nearly a roll about `forward` is made as one. The shortest
/// way through nearly half a turn may go about any axis, and would lose the heading.
fn cartwheel(up: Vec3, target: Vec3, forward: Vec3, share: f32) -> Quat {
    /// The target is within 15° of perpendicular to forward.
    const MAX_PITCH_SIN: f32 = 0.26;
    /// Under 25°, the shortest way keeps the heading too.
    const SMALL_TURN_COS: f32 = 0.9;
    if up.dot(target) > SMALL_TURN_COS || target.dot(forward).abs() > MAX_PITCH_SIN {
        return scale_rotation(arc(up, target, forward), share);
    }
    // Each is scaled by itself, so that forward goes straight to where it ends.
    let pitch = arc(forward, planar(forward, target).normalize(), up);
    let roll = arc(up, pitch.conjugate() * target, forward);
    scale_rotation(pitch, share) * scale_rotation(roll, share)
}

/// Returns a share of a rotation, about the same axis even when it is a half turn.
fn scale_rotation(turn: Quat, share: f32) -> Quat {
    let sine = turn.xyz().length();
    if sine == 0.0 || share >= 1.0 {
        return turn;
    }
    Quat::from_axis_angle(turn.xyz() / sine, 2.0 * libm::atan2f(sine, turn.w) * share)
}

fn flip_axis(motion: &Motion, settings: &Settings) -> Vec3 {
    match settings.align_flip_axis {
        FlipAxis::Right => motion.pose.right(),
        FlipAxis::Forward => motion.pose.forward(),
    }
}

/// Sets a pose's rotation while the point `centre`, in the body's axes, stays where it is.
pub fn turn_about_centre(pose: &mut Pose, centre: Vec3, rotation: Quat) {
    if centre != Vec3::ZERO {
        pose.origin += pose.rotation * centre - rotation * centre;
    }
    pose.rotation = rotation;
}

/// Makes `up` the body's up and gravity's at once, and restarts the fall. The body turns about
/// `centre`, which is in its own axes.
pub fn reset(motion: &mut Motion, settings: &Settings, centre: Vec3, up: Vec3) {
    let turn = arc(motion.pose.up(), up, flip_axis(motion, settings));
    let rotation = (turn * motion.pose.rotation).normalize();
    turn_about_centre(&mut motion.pose, centre, rotation);
    adopt_up(motion, up);
    motion.own_gravity_up = motion.own_gravity_up.map(|_| up);
    motion.fall_height = 0.0;
}

/// A script has written `up_direction`.
pub fn adopt_up(motion: &mut Motion, up: Vec3) {
    motion.target_up = up;
    motion.up_source = UpSource::Kept;
}

/// Whether a script that has written `pose` is aiming the body, as `look_at()` does, and not turning
/// it over.
///
/// An aim is made on the spot. It pitches the body by less than a right angle, and gives it no roll,
/// as seen from the up that `look_at()` was given. That may be gravity's, the body's own, or +Y.
pub fn is_aim(motion: &Motion, pose: &Pose) -> bool {
    /// A longer move, in metres, is a respawn. A script that walks its body moves it by less.
    const ON_THE_SPOT: f32 = 0.5;
    /// The sine of 0.06°.
    const EXACT: f32 = 1e-3;
    let (up, gravity_up) = (pose.up(), motion.target_up);
    if angle(up, motion.pose.up()) <= SAME_UP
        || pose.origin.distance(motion.pose.origin) > ON_THE_SPOT
    {
        return false;
    }
    // A tween that turns the body over passes through aims, and ends on one of these.
    let is_square = up.dot(gravity_up).abs() < EXACT || up.distance(-gravity_up) < EXACT;
    let is_pitch_from = |hint: Vec3| pose.right().dot(hint).abs() < EXACT && up.dot(hint) > EXACT;
    !is_square
        && (is_pitch_from(gravity_up)
            || is_pitch_from(motion.pose.up())
            || (is_pitch_from(Vec3::Y) && up.distance(Vec3::Y) > EXACT))
}

/// Takes a pose that `is_aim`. The body eases upright about its `centre`, so it is tilted about that
/// too. Otherwise a body that is aimed on every tick would creep backward.
pub fn adopt_aim(motion: &mut Motion, pose: Pose, centre: Vec3) {
    let swing = (motion.pose.up() - pose.up()) * centre.y;
    let shift = pose.origin - motion.pose.origin;
    adopt_pose(motion, pose, false);
    // The script may have turned it about its centre already.
    if shift.distance(swing) >= shift.length() {
        motion.pose.origin += swing;
    }
}

/// A script has written the transform. While the body aligns, a tilt becomes the target.
pub fn adopt_pose(motion: &mut Motion, pose: Pose, aligns: bool) {
    if aligns && angle(pose.up(), motion.pose.up()) > SAME_UP {
        adopt_up(motion, pose.up());
    }
    let shift = pose.origin - motion.pose.origin;
    motion.frames.script_shift += shift;
    if let Some(floor) = &mut motion.floor {
        floor.point += planar(shift, floor.normal);
        if shift != Vec3::ZERO {
            floor.footing = floor.footing.with_seams_unknown();
        }
    }
    motion.pose = pose;
}

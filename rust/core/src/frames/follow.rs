//! Takes the body along with its frames, and measures their velocities.

use glam::{Quat, Vec3};

use super::hand_over::{is_nearer, relative_velocity};
use super::ride::FramesNow;
use super::{FrameMover, FrameState, FrameWorld, Frames, Ride, Status, TrackedFrame};
use crate::math::{Displacement, Pose, planar, twist};
use crate::motion::{Motion, NodeId, UpSource};
use crate::mover::tolerances::CONTACT_TOLERANCE;
use crate::mover::{MoveFrame, MoveMode, MoveReport, MoveRequest};
use crate::up::turn_about_centre;
use crate::world::{CONTACT_RANGE, ColliderKind, Colliders, SpaceQueries};

/// The fastest that landing on a platform makes a body skid along it, in m/s. A body can then board
/// at any speed, and a platform that teleports just as it lands does not fling it.
const MAX_SKID: f32 = 30.0;
/// A body in the air stops tracking its platform once the platform's velocity differs from the
/// inherited one by more than this many times the inherited speed. The platform is then no longer the
/// frame that the body is nearest to rest in. The body keeps its velocity. A platform that stops or
/// jitters gives about 1, and one that reverses gives 2. With nothing inherited, any motion is enough.
const MAX_DRIFT_ERROR: f32 = 1.5;
/// The most that a light floor can speed a body up by rocking, as a multiple of gravity.
const MAX_GRIP: f32 = 2.0;

/// Moves the body with its floor, or else with its carrier, and writes that move to `ride`.
pub fn follow_frames(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    now: &mut FramesNow,
    parent: Option<Displacement>,
    delta: f32,
    ride: &mut Ride,
) {
    let floor = motion.floor.and(now.platform).and_then(|platform| platform.collider);
    if floor.is_some_and(|floor| !mover.world.frames().carries(floor)) {
        now.drop_platform(motion);
    }
    let guesses = motion.frames;
    let carrier = follow_carrier(motion, now, mover.shape.centre, delta);
    // A parent that moves carries the body in place of a zone that does not, as a train does on a
    // planet that stands still.
    let has_moved = |it: &Displacement| it.shift != Vec3::ZERO || it.turn != Quat::IDENTITY;
    let carrier = carrier.filter(has_moved).or(parent).or(carrier);
    ride.carrier_world_velocity = carrier.map_or(Vec3::ZERO, |carrier| carrier.shift / delta);
    match now.platform.filter(|_| motion.floor.is_some()) {
        Some(platform) => ride_floor(mover, motion, &platform, carrier, delta, ride),
        None => ride_in_air(mover, motion, now, carrier, delta, ride),
    }
    ride.travel = ride.shift;
    if ride.teleport_turn.is_some() {
        keep_guesses(&mut motion.frames, &guesses);
        let frame = motion.floor.and(motion.frames.platform).or(motion.frames.carrier);
        if let Some(frame) = frame.filter(|it| it.status == Status::Guessed) {
            ride.travel = frame.world_velocity * delta;
        }
    }
    let centre = motion.centre(mover.shape);
    if motion.frames.placed
        && motion.floor.is_none()
        && motion.frames.platform_then_carrier().next().is_none()
    {
        motion.frames.platform = find_platform_below(mover, motion);
    }
    ride.lag = nearest_frame(motion).and_then(|node| mover.world.frames().server_lag(node, centre));
}

/// The frame whose colliders the body is among.
fn nearest_frame(motion: &Motion) -> Option<NodeId> {
    motion.frames.platform_then_carrier().next().map(|reference| reference.frame.node)
}

/// A tick in which a frame teleported says nothing about its velocity.
fn keep_guesses(frames: &mut Frames, before: &Frames) {
    for (now, before) in
        [(&mut frames.platform, before.platform), (&mut frames.carrier, before.carrier)]
    {
        if let (Some(now), Some(before)) = (now, before.filter(|it| it.status == Status::Guessed)) {
            *now = TrackedFrame { frame: now.frame, ..before };
        }
    }
}

/// Measures the carrier, and returns its move.
fn follow_carrier(
    motion: &mut Motion,
    now: &FramesNow,
    shape_centre: Vec3,
    delta: f32,
) -> Option<Displacement> {
    let (carrier, now) = (motion.frames.carrier.as_mut()?, now.carrier?);
    let moved =
        Displacement::between(&carrier.frame.pose, &now.pose, motion.pose.place(shape_centre));
    let velocity = moved.shift / delta;
    if motion.floor.is_none() {
        motion.velocity += boarding_correction(carrier, velocity, motion.velocity);
    }
    carrier.frame.pose = now.pose;
    carrier.measure(velocity, delta);
    Some(moved)
}

/// What a body's velocity has to gain, now that the `measured` velocity of its new frame is known.
fn boarding_correction(frame: &TrackedFrame, measured: Vec3, velocity: Vec3) -> Vec3 {
    match frame.status {
        Status::Boarded => frame.world_velocity - measured,
        Status::Placed if is_nearer(velocity, measured) => -measured,
        _ => Vec3::ZERO,
    }
}

/// The pose that a conveyor would have if its body moved as its surface does.
fn surface_pose(platform: &FrameState, delta: f32) -> Pose {
    let FrameState { pose, conveyor_velocity, conveyor_spin, .. } = *platform;
    Pose {
        origin: pose.origin + conveyor_velocity * delta,
        rotation: Quat::from_scaled_axis(conveyor_spin * delta) * pose.rotation,
    }
}

fn ride_floor(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    now: &FrameState,
    carrier: Option<Displacement>,
    delta: f32,
    ride: &mut Ride,
) {
    let Some(mut platform) = motion.frames.platform else { return };
    let (shape, up, centre) = (mover.shape, motion.gravity_up(), motion.centre(mover.shape));
    // With a kept up, the body follows the floor's motion at its foot. Any other up may turn with
    // the floor, so the body follows the motion at its centre.
    let foot = centre - up * (shape.extent(motion.pose.rotation, -up) - shape.radius);
    let anchor = if motion.up_source == UpSource::Kept { foot } else { centre };
    let mut moved = Displacement::between(&platform.frame.pose, &surface_pose(now, delta), anchor);
    moved.shift = mover.settings.unlocked(moved.shift);
    if let Some(as_a_whole) = velocity_if_light(mover, now) {
        let believed = [platform.world_velocity, as_a_whole, ride.carrier_world_velocity];
        let slack = MAX_GRIP * mover.settings.gravity(motion.pull) * delta * delta;
        let level = planar(moved.shift, up);
        moved.shift += within_grip(level, believed.map(|it| planar(it * delta, up)), slack) - level;
    }

    let has_emerged = platform.status == Status::Emerged;
    let velocity = moved.shift / delta;
    let measured = match platform.status {
        Status::Boarded => relative_velocity(velocity, ride.carrier_world_velocity, centre, delta),
        _ => velocity,
    };
    let correction = planar(boarding_correction(&platform, measured, motion.velocity), up);
    if correction != Vec3::ZERO {
        motion.velocity =
            (motion.velocity + correction).clamp_length_max(MAX_SKID.max(motion.velocity.length()));
    }
    platform.frame.pose = now.pose;
    platform.measure(velocity, delta);
    motion.frames.platform = Some(platform);

    if is_fast(mover, moved.shift) {
        moved.shift = clip_to_obstacles(mover, motion, moved.shift, delta);
    }
    if let Some(floor) = &mut motion.floor {
        (floor.point, floor.normal) = (moved.point(floor.point), moved.direction(floor.normal));
    }
    motion.pose.origin += moved.shift;
    (ride.shift, ride.turn) = (moved.shift, moved.turn);
    if moved.turn == Quat::IDENTITY {
        return;
    }
    // The body tilts as its gravity does, and takes only the yaw of the rest.
    let tilt = match motion.up_source {
        UpSource::Surface => Some(moved.turn),
        UpSource::Zones(_) => carrier.map(|carrier| carrier.turn),
        // A portal has made it forget where its up came from.
        _ if has_emerged => carrier.map(|carrier| carrier.turn),
        _ => None,
    };
    let rest = tilt.map_or(moved.turn, |tilt| moved.turn * tilt.conjugate());
    if let Some(tilt) = tilt {
        tilt_body(motion, shape.centre, tilt);
    }
    turn_body(motion, shape.centre, twist(rest, motion.gravity_up()));
}

/// Returns the velocity of a floor's origin, if the floor is a loose body that is lighter than the
/// character.
fn velocity_if_light(mover: &mut FrameMover<impl FrameWorld>, floor: &FrameState) -> Option<Vec3> {
    let collider = floor.collider.filter(|collider| collider.kind == ColliderKind::Rigid)?;
    let rigid = mover.world.rigid(collider, floor.pose.origin)?;
    (rigid.mass < mover.settings.push_mass).then_some(rigid.velocity)
}

/// Returns the shift nearest to `wanted` that is within `slack` of one of the `believed` ones.
///
/// A light floor rocks under a character's weight, and jumps when the engine pushes it out of the
/// ground. It has too little mass to jerk the character about like that, so the character follows only
/// as fast as friction could make it. It still follows at once where the floor goes as a whole, or
/// where its carrier goes.
fn within_grip(wanted: Vec3, believed: [Vec3; 3], slack: f32) -> Vec3 {
    let by_distance = |a: &Vec3, b: &Vec3| a.distance(wanted).total_cmp(&b.distance(wanted));
    believed.into_iter().min_by(by_distance).map_or(wanted, |it| it.move_towards(wanted, slack))
}

/// For a body in the air, or on a floor that is no frame.
fn ride_in_air(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    now: &mut FramesNow,
    carrier: Option<Displacement>,
    delta: f32,
    ride: &mut Ride,
) {
    let (carried, turn) = carrier.map_or((Vec3::ZERO, Quat::IDENTITY), |it| (it.shift, it.turn));
    let mut drift = follow_platform(mover, motion, now, ride.carrier_world_velocity, delta);
    let mut shift = carried + drift * delta;
    if drift != Vec3::ZERO || is_fast(mover, shift) {
        let wanted = shift;
        shift = clip_to_obstacles(mover, motion, wanted, delta);
        if carrier.is_none() && shift != wanted {
            // It has met the world outside, which an ordinary move deals with best.
            now.drop_platform(motion);
            (shift, drift) = (Vec3::ZERO, Vec3::ZERO);
        }
    }
    motion.frames.platform_drift = drift;
    motion.pose.origin += shift;
    if let Some((floor, carrier)) = motion.floor.as_mut().zip(carrier) {
        floor.point = Displacement { shift, ..carrier }.point(floor.point);
        floor.normal = carrier.direction(floor.normal);
    }
    if turn != Quat::IDENTITY {
        tilt_body(motion, mover.shape.centre, turn);
    }
    (ride.shift, ride.turn) = (shift, turn);
}

/// Measures the platform that an airborne body has left, and returns its velocity relative to the
/// carrier. The body's flight is free, but it is worked out relative to the platform, so that the
/// platform's walls and floors meet it as if they stood still.
fn follow_platform(
    mover: &FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    now: &mut FramesNow,
    carrier_velocity: Vec3,
    delta: f32,
) -> Vec3 {
    let centre = motion.centre(mover.shape);
    let (Some(platform), Some(current)) = (&mut motion.frames.platform, now.platform) else {
        return Vec3::ZERO;
    };
    let velocity_to = |pose: Pose| platform.frame.pose.shift_to(&pose, centre) / delta;
    let drift = relative_velocity(velocity_to(current.pose), carrier_velocity, centre, delta);
    let (drift, surface) =
        (mover.settings.unlocked(drift), velocity_to(surface_pose(&current, delta)));
    if matches!(platform.status, Status::Placed | Status::Emerged) {
        motion.inherited_velocity = drift;
        if platform.status == Status::Emerged || !is_nearer(motion.velocity, drift) {
            motion.velocity += drift;
        }
    }
    platform.frame.pose = current.pose;
    platform.measure(surface, delta);
    let inherited = motion.inherited_velocity;
    if drift.distance(inherited) > MAX_DRIFT_ERROR * inherited.length() {
        now.drop_platform(motion);
        return Vec3::ZERO;
    }
    drift
}

/// A body that is put just above a floor is aboard it.
fn find_platform_below(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &Motion,
) -> Option<TrackedFrame> {
    let (shape, down) = (mover.shape, -motion.gravity_up());
    let reach = shape.extent(motion.pose.rotation, down) + mover.settings.snap_length(shape);
    let floor = mover.world.ray(motion.centre(shape), down * reach)?.collider;
    let frame =
        mover.world.frames().carries(floor).then(|| mover.world.frames().frame(floor))??;
    Some(TrackedFrame::new(frame, Vec3::ZERO, Status::Placed))
}

/// The move's own query finds whatever a shorter ride runs into.
fn is_fast(mover: &FrameMover<impl FrameWorld>, shift: Vec3) -> bool {
    shift.length() > 0.5 * mover.shape.radius
}

/// Returns as much of `shift` as the obstacles outside the frame allow, such as a beam over a train.
fn clip_to_obstacles(
    mover: &mut FrameMover<impl FrameWorld>,
    motion: &mut Motion,
    shift: Vec3,
    delta: f32,
) -> Vec3 {
    let (shape, centre) = (mover.shape, motion.centre(mover.shape));
    let radius = shape.bounding_radius() + CONTACT_RANGE;
    let Some(node) = nearest_frame(motion) else { return shift };
    let sightings = &mut motion.frames.sightings;
    if !mover.world.frames().isolate_obstacles(node, centre, shift, radius, sightings) {
        return shift;
    }
    let mut probe = Motion { velocity: shift / delta, ..Motion::new(motion.pose, 0.0) };
    let request = MoveRequest { mode: MoveMode::Free, ..MoveRequest::default() };
    let mut report = MoveReport::default();
    mover.advance(
        &mut probe,
        &request,
        MoveFrame::default(),
        motion.pose.rotation,
        delta,
        &mut report,
    );
    mover.world.frames().end_isolation();
    let made = probe.pose.origin - motion.pose.origin;
    let is_blocked = !report.collisions.is_empty() && made.distance(shift) > CONTACT_TOLERANCE;
    if is_blocked { made } else { shift }
}

/// Turns the body together with its up.
fn tilt_body(motion: &mut Motion, shape_centre: Vec3, turn: Quat) {
    motion.target_up = (turn * motion.target_up).normalize();
    motion.inherited_velocity = turn * motion.inherited_velocity;
    motion.wall = motion.wall.map(|normal| (turn * normal).normalize());
    turn_body(motion, shape_centre, turn);
}

fn turn_body(motion: &mut Motion, shape_centre: Vec3, turn: Quat) {
    let rotation = (turn * motion.pose.rotation).normalize();
    turn_about_centre(&mut motion.pose, shape_centre, rotation);
    motion.velocity = turn * motion.velocity;
    motion.forces.turn(turn);
}

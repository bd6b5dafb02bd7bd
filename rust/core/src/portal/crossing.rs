//! Takes a body whose move has crossed an opening to the exit.

use glam::{Quat, Vec3};

use super::Passage;
use crate::frames::{Frames, Status, TrackedFrame};
use crate::math::Displacement;
use crate::motion::{Frame, Motion};
use crate::settings::Settings;
use crate::shape::CompoundShape;
use crate::world::SpaceQueries;

/// Going in by the front is coming out of the front: half a turn about Y.
pub const HALF_TURN: Quat = Quat::from_xyzw(0.0, 1.0, 0.0, 0.0);
/// An exit that faces within 45° of up throws the body out.
const FACES_UP_COS: f32 = std::f32::consts::FRAC_1_SQRT_2;
/// It throws the body's centre this high at least, as a share of the body's height. The feet are then
/// clear for long enough to steer out from over the hole.
const THROW_HEIGHT: f32 = 0.9;
/// The body stays on its floor if the portal tips it by less than 10°.
const UPRIGHT_COS: f32 = 0.985;

pub struct Crossing {
    pub passage: Passage,
    /// Where the body's centre comes out of the exit.
    mouth: Vec3,
    /// The share of the move that lies before the opening.
    share: f32,
    /// It takes the body's centre from the end of its move to the same place beyond the exit.
    pub displacement: Displacement,
}

/// What acts on the body beyond the exit.
#[derive(Clone, Copy, Default)]
pub struct FarSide {
    pub carrier: Option<Frame>,
    /// The up and the pull of gravity, if a zone gives them.
    pub up: Option<Vec3>,
    pub pull: Option<f32>,
    /// How fast the body's frame has turned in this tick.
    pub spin: Vec3,
    /// The length of the tick if the body fell freely in it, and otherwise zero.
    pub fall_time: f32,
}

impl Crossing {
    /// The first opening that a body's centre has crossed on its way from `from` to `to`.
    pub fn find(passages: &[Passage], from: Vec3, to: Vec3) -> Option<Self> {
        let crossings = passages.iter().filter_map(|passage| Self::of(passage, from, to));
        crossings.min_by(|a, b| a.share.total_cmp(&b.share))
    }

    fn of(passage: &Passage, from: Vec3, to: Vec3) -> Option<Self> {
        let Passage { entry, exit, surface } = passage;
        let [start, end] = [from, to].map(|point| entry.frame.pose.local_point(point));
        if end.z >= 0.0 {
            return None;
        }
        let share = if start.z > 0.0 { start.z / (start.z - end.z) } else { 0.0 };
        // A body that has slid round the rim has not gone in a straight line.
        let candidates = [Some(start.lerp(end, share)), surface.map(|_| end)];
        let inside =
            candidates.into_iter().flatten().find(|it| entry.covers(*it, 0.0))?.with_z(0.0);
        let mouth = exit.frame.pose.place(HALF_TURN * inside * (exit.scale / entry.scale));
        let out = exit.frame.pose.rotation * HALF_TURN;
        let turn = (out * entry.frame.pose.rotation.conjugate()).normalize();
        let shift = mouth + out * (end - inside) - to;
        let displacement = Displacement { pivot: to, shift, turn };
        Some(Self { passage: *passage, mouth, share, displacement })
    }

    /// Shortens the part of the move that lies beyond the exit, if something there is in its way.
    /// `lag` is how far the exit is ahead of where queries see it.
    pub fn stop_at_obstacle(
        &mut self,
        world: &mut impl SpaceQueries,
        lag: Option<Displacement>,
        radius: f32,
    ) {
        let Displacement { pivot, shift, .. } = &mut self.displacement;
        let rest = *pivot + *shift - self.mouth;
        let length = rest.length();
        // The next move gets the body out of anything that a shorter one takes it into.
        if length < 0.5 * radius {
            return;
        }
        let start = self.mouth + self.passage.exit.normal() * (0.25 * radius);
        let (mut from, mut way) = (start, rest / length);
        if let Some(back) = lag.map(|lag| lag.inverse()) {
            (from, way) = (back.point(from), back.direction(way));
        }
        if let Some(hit) = world.ray(from, way * (length + radius)) {
            let free = (hit.point.distance(from) - radius).clamp(0.25 * radius, length);
            *shift -= rest * (1.0 - free / length);
        }
    }

    /// Moves the body to the exit. `is_aboard` says that the entry moves with the platform that an
    /// airborne body has left, so that the body's speed through the opening lacks that platform's.
    pub fn go_through(&self, motion: &mut Motion, is_aboard: bool) {
        if is_aboard {
            motion.velocity -= motion.inherited_velocity;
        }
        motion.inherited_velocity = Vec3::ZERO;
        motion.pass_through(&self.displacement);
    }

    /// Hands the body to the frames at the exit, and makes sure that it gets out. `before` is its
    /// motion at the entry.
    pub fn arrive(
        &self,
        motion: &mut Motion,
        before: &Motion,
        far_side: &FarSide,
        settings: &Settings,
        shape: &CompoundShape,
    ) {
        let exit = self.passage.exit;
        let carrier = far_side.carrier.map(|frame| {
            before.frames.carrier_after_portal(frame, far_side.spin.cross(self.displacement.shift))
        });
        let frame_velocity = carrier.map_or(Vec3::ZERO, |carrier| carrier.world_velocity);
        // The exit stands in for whatever it is on, until the body next finds a floor.
        let platform = Some(TrackedFrame::new(exit.frame, frame_velocity, Status::Emerged));
        motion.frames =
            Frames { platform, carrier, sightings: before.frames.sightings, ..Frames::default() };

        let is_outside_zones = far_side.up.is_none() && !before.in_zone;
        let stands_upright = settings.alignment_enabled && !settings.align_to_surface;
        if is_outside_zones && stands_upright && !settings.floats(motion.pull) {
            // Gravity is the same on both sides, so the body rights itself.
            (motion.target_up, motion.own_gravity_up) = (before.target_up, before.own_gravity_up);
        }
        let up = far_side.up.unwrap_or(motion.gravity_up());
        if up.dot(self.displacement.turn * before.gravity_up()) < UPRIGHT_COS {
            motion.floor = None;
        }
        let gravity = settings.gravity(far_side.pull.unwrap_or(motion.pull));
        if before.floor.is_none() && far_side.fall_time > 0.0 {
            // The whole tick's fall was by the entry's gravity. Left so, it would add speed at each
            // pass between two floor portals.
            let entry_pull =
                self.displacement.turn * before.gravity_up() * settings.gravity(before.pull);
            motion.velocity +=
                (entry_pull - up * gravity) * ((1.0 - self.share) * far_side.fall_time);
        }
        let normal = exit.normal();
        if normal.dot(up) > FACES_UP_COS {
            let height =
                THROW_HEIGHT * shape.height - (motion.centre(shape) - self.mouth).dot(normal);
            let least = (2.0 * gravity * height).max(0.0).sqrt();
            motion.velocity += normal * (least - motion.velocity.dot(normal)).max(0.0);
        }
        motion.world_velocity = motion.velocity + frame_velocity;
    }
}

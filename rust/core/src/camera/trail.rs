//! Where a body was at its last two ticks, and a heading that is carried along with it.

use glam::{Quat, Vec3};

use crate::math::{Displacement, Pose, arc, twist};
use crate::motion::Frame;

/// What is read from the camera's target at one time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct TargetSample {
    pub pose: Pose,
    /// The up that the heading keeps.
    pub up: Vec3,
    /// The running total of height gained by steps.
    pub step_offset: f32,
    /// The floor that it stands on, and the cabin that holds it.
    pub floor: Option<Frame>,
    pub carrier: Option<Frame>,
    pub cut: Cut,
}

/// The body's latest move by a portal, a shift of the origin or a ship's warp. The view goes
/// through such a move with it, so that nothing is seen to happen.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Cut {
    /// Differs from one cut to the next.
    pub count: u32,
    pub turn: Quat,
    /// How far the body has moved since, in the ordinary way.
    pub travel: Vec3,
}

/// A body at a tick, or between two.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TrailPoint {
    pub pose: Pose,
    pub step_offset: f32,
    /// Its +Y is up. It takes every tilt by the shortest arc, and none of the body's own turning.
    pub heading: Quat,
}

#[derive(Clone, Copy, Debug)]
pub struct Trail {
    before: TrailPoint,
    now: TrailPoint,
    last: TargetSample,
}

impl Trail {
    /// Starts with the heading that the body faces.
    pub fn new(sample: TargetSample) -> Self {
        Self::facing(sample, sample.pose.rotation)
    }

    /// Starts afresh after a teleport, with the heading turned as the body was.
    pub fn after_teleport(&self, sample: TargetSample) -> Self {
        let turn = sample.pose.rotation * self.now.pose.rotation.conjugate();
        Self::facing(sample, turn * self.now.heading)
    }

    fn facing(sample: TargetSample, heading: Quat) -> Self {
        let heading = tilted(heading, sample.up, heading * Vec3::X);
        let now = TrailPoint { pose: sample.pose, step_offset: sample.step_offset, heading };
        Self { before: now, now, last: sample }
    }

    /// A tick has passed.
    pub fn tick(&mut self, sample: TargetSample) {
        self.follow_cut(&sample);
        self.before = self.now;
        self.follow(sample);
    }

    /// Takes in what has changed outside a tick. It shows at once, as there is no next tick to
    /// ease toward.
    pub fn catch_up(&mut self, sample: TargetSample) {
        if sample == self.last {
            return;
        }
        self.follow_cut(&sample);
        let old = self.now;
        self.follow(sample);
        let (before, new) = (&mut self.before, &self.now);
        let turned = |q: Quat, from: Quat, to: Quat| (to * from.conjugate() * q).normalize();
        before.pose.origin += new.pose.origin - old.pose.origin;
        before.pose.rotation = turned(before.pose.rotation, old.pose.rotation, new.pose.rotation);
        before.heading = turned(before.heading, old.heading, new.heading);
        before.step_offset += new.step_offset - old.step_offset;
    }

    pub fn now(&self) -> TrailPoint {
        self.now
    }

    /// The body at `fraction` of the way through the last tick.
    pub fn at(&self, fraction: f32) -> TrailPoint {
        let (a, b) = (self.before, self.now);
        if a == b {
            return b;
        }
        TrailPoint {
            pose: Pose {
                origin: a.pose.origin + (b.pose.origin - a.pose.origin) * fraction,
                rotation: a.pose.rotation.slerp(b.pose.rotation, fraction).normalize(),
            },
            step_offset: a.step_offset + (b.step_offset - a.step_offset) * fraction,
            heading: a.heading.slerp(b.heading, fraction).normalize(),
        }
    }

    /// Whether `sample` shows a cut that the trail has yet to follow.
    pub fn has_cut(&self, sample: &TargetSample) -> bool {
        sample.cut.count != self.last.cut.count
    }

    /// Moves both points of the trail as the cut moved the body.
    fn follow_cut(&mut self, sample: &TargetSample) {
        if !self.has_cut(sample) {
            return;
        }
        let (Cut { turn, travel, .. }, pivot) = (sample.cut, self.now.pose.origin);
        let jump = Displacement { pivot, shift: sample.pose.origin - travel - pivot, turn };
        for point in [&mut self.before, &mut self.now] {
            (point.pose, point.heading) =
                (jump.pose(point.pose), (turn * point.heading).normalize());
        }
        let up = jump.direction(self.last.up);
        // `turn` already includes any turn of the floor or the carrier, so those are forgotten, or
        // `follow` would add it again.
        self.last = TargetSample { up, floor: None, carrier: None, cut: sample.cut, ..self.last };
    }

    fn follow(&mut self, sample: TargetSample) {
        let mut heading = self.now.heading;
        if sample.up != self.last.up {
            // An instant half turn has no shortest arc, so go round the way that the body went.
            let turn = sample.pose.rotation * self.now.pose.rotation.conjugate();
            heading = tilted(heading, sample.up, turn.xyz());
        }
        let frames = [self.last.floor.zip(sample.floor), self.last.carrier.zip(sample.carrier)];
        if let Some((from, to)) =
            frames.into_iter().flatten().find(|(from, to)| from.node == to.node)
            && from.pose.rotation != to.pose.rotation
        {
            let spin = twist(to.pose.rotation * from.pose.rotation.conjugate(), sample.up);
            heading = (spin * heading).normalize();
        }
        self.now = TrailPoint { pose: sample.pose, step_offset: sample.step_offset, heading };
        self.last = sample;
    }
}

fn tilted(heading: Quat, up: Vec3, flip_axis: Vec3) -> Quat {
    (arc(heading * Vec3::Y, up, flip_axis) * heading).normalize()
}

#[cfg(test)]
mod tests {
    use std::f32::consts::{PI, TAU};

    use super::*;
    use crate::math::angle;
    use crate::motion::NodeId;

    fn sample(origin: Vec3, rotation: Quat) -> TargetSample {
        TargetSample {
            pose: Pose { origin, rotation },
            up: rotation * Vec3::Y,
            ..TargetSample::default()
        }
    }

    fn forward(trail: &Trail) -> Vec3 {
        trail.now().heading * Vec3::NEG_Z
    }

    #[test]
    fn heading_goes_straight_round_any_great_circle_however_the_body_spins() {
        let mut random = fastrand::Rng::with_seed(8);
        for _ in 0..20 {
            let start = Quat::from_scaled_axis(Vec3::from([(); 3].map(|()| random.f32() * TAU)));
            let mut trail = Trail::new(sample(Vec3::ZERO, start));
            for tick in 1..=600 {
                let upright = start * Quat::from_rotation_x(-TAU * tick as f32 / 600.0);
                trail.tick(sample(Vec3::ZERO, upright * Quat::from_rotation_y(random.f32() * TAU)));
                assert!(angle(forward(&trail), upright * Vec3::NEG_Z) < 1e-3);
            }
        }
    }

    #[test]
    fn half_turn_goes_the_way_the_body_went() {
        for flip in [Quat::from_rotation_x(PI), Quat::from_rotation_z(PI)] {
            let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
            trail.tick(sample(Vec3::ZERO, flip));
            assert!(angle(forward(&trail), flip * Vec3::NEG_Z) < 1e-5);
        }
    }

    #[test]
    fn heading_takes_a_platforms_spin_but_not_a_change_of_platform() {
        let on = |node: u32, spin: f32| {
            let pose = Pose { origin: Vec3::ZERO, rotation: Quat::from_rotation_y(spin) };
            let carrier = Some(Frame { node: NodeId(node), pose });
            TargetSample { carrier, ..sample(Vec3::ZERO, Quat::IDENTITY) }
        };
        let mut trail = Trail::new(on(1, 1.0));
        trail.tick(on(1, 1.25));
        trail.tick(on(2, 3.0));
        assert!(angle(forward(&trail), Quat::from_rotation_y(0.25) * Vec3::NEG_Z) < 1e-5);
    }

    #[test]
    fn move_outside_a_tick_shows_at_once_and_keeps_interpolating() {
        let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
        trail.tick(sample(Vec3::X, Quat::IDENTITY));
        trail.catch_up(sample(Vec3::X + Vec3::Z, Quat::IDENTITY));
        assert_eq!(trail.at(0.25).pose.origin, Vec3::new(0.25, 0.0, 1.0));
    }

    #[test]
    fn teleport_can_carry_the_view_as_a_portal_does() {
        let mut trail = Trail::new(sample(Vec3::ZERO, Quat::IDENTITY));
        trail.tick(sample(Vec3::ZERO, Quat::from_rotation_y(1.0)));
        let portal = Quat::from_rotation_z(2.0);
        let trail = trail.after_teleport(sample(Vec3::ONE, portal * Quat::from_rotation_y(1.0)));
        assert!(angle(forward(&trail), portal * Vec3::NEG_Z) < 1e-5);
        assert_eq!(trail.at(0.0).pose.origin, Vec3::ONE);
    }

    #[test]
    fn a_cut_keeps_the_view_and_the_pace() {
        let at = |origin, rotation: Quat, cut| TargetSample {
            pose: Pose { origin, rotation },
            up: rotation * Vec3::Y,
            cut,
            ..TargetSample::default()
        };
        let mut trail = Trail::new(at(Vec3::ZERO, Quat::IDENTITY, Cut::default()));
        let (turn, travel) =
            (Quat::from_rotation_z(1.0) * Quat::from_rotation_y(2.0), Vec3::X * 0.1);
        trail.tick(at(Vec3::Z * 1000.0 + travel, turn, Cut { count: 1, turn, travel }));
        let halfway = trail.at(0.5);
        assert!(halfway.pose.origin.abs_diff_eq(Vec3::new(0.05, 0.0, 1000.0), 1e-4));
        assert!(halfway.heading.abs_diff_eq(turn, 1e-5));
    }
}

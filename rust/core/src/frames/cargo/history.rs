//! Where a zone was in the last few ticks, from which its velocity follows.

use glam::Vec3;

use super::twist::{Twist, Velocity, turn_between};
use crate::math::Pose;

/// The current tick, and the three that judging the last complete one takes.
const LENGTH: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct PoseHistory {
    /// At the end of `tick` and of each tick before it, newest first.
    poses: [Pose; LENGTH],
    tick: u64,
    first_tick: Option<u64>,
}

impl PoseHistory {
    /// Records a move. Ticks in which the zone keeps still need no call.
    pub fn record(&mut self, tick: u64, pose: Pose) {
        // Moves in its first tick only put the zone in place.
        if *self.first_tick.get_or_insert(tick) == tick {
            self.poses = [pose; LENGTH];
        }
        for _ in 0..tick.saturating_sub(self.tick).min(LENGTH as u64) {
            self.poses.copy_within(..LENGTH - 1, 1);
        }
        (self.poses[0], self.tick) = (pose, tick);
    }

    pub fn latest(&self) -> Pose {
        self.poses[0]
    }

    pub fn has_moved_in(&self, tick: u64) -> bool {
        self.tick == tick
    }

    /// Returns the velocity during `tick`, which lasted `delta` seconds. Through a teleport, the
    /// zone keeps the velocity that it had.
    pub fn twist(&self, tick: u64, delta: f32) -> Twist {
        let [end, start, earlier] = [0, 1, 2].map(|age| self.pose_at(tick.saturating_sub(age)));
        let mut velocity = Velocity::between(&start, &end, Vec3::ZERO, delta);
        let last = Velocity::between(&earlier, &start, Vec3::ZERO, delta);
        if velocity.is_teleport_after(last, delta) {
            velocity = last.rotated(turn_between(&start, &end));
        }
        Twist { pivot: self.poses[0].origin, velocity }
    }

    fn pose_at(&self, tick: u64) -> Pose {
        self.poses[self.tick.saturating_sub(tick).min(LENGTH as u64 - 1) as usize]
    }
}

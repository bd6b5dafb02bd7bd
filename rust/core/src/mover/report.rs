//! What a move touched and pushed.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::MoveOutcome;
use crate::world::Collider;

/// More than a shape can touch at once in any but a contrived level. The earliest are kept.
const MAX_TOUCHES: usize = 12;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SurfaceKind {
    Floor,
    Wall,
    Ceiling,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Collision {
    pub collider: Option<Collider>,
    pub point: Vec3,
    pub normal: Vec3,
    pub side: SurfaceKind,
    /// The share of its stride that the body had gone when it touched, plus the strides before.
    pub(super) time: f32,
}

/// An impulse that the body owes to a rigid body, at a point in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Push {
    pub collider: Collider,
    pub point: Vec3,
    pub impulse: Vec3,
}

/// It is large, so the mover fills one that the caller holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveReport {
    pub outcome: MoveOutcome,
    /// In the order in which they happened.
    pub collisions: ArrayVec<Collision, MAX_TOUCHES>,
    pub pushes: ArrayVec<Push, 4>,
    /// Height gained from steps and snaps, beyond what the slope explains.
    pub step_lift: f32,
    /// How far inside something the body was left, for want of room.
    pub overlap: f32,
}

impl MoveReport {
    pub(super) fn clear(&mut self) {
        let Self { outcome, collisions, pushes, step_lift, overlap } = self;
        (*outcome, *step_lift, *overlap) = Default::default();
        collisions.clear();
        pushes.clear();
    }
    pub(super) fn touch(&mut self, touch: Collision) {
        /// About 8°: a curved surface met on several strides is one contact.
        const SAME_NORMAL: f32 = 0.99;
        let same = |old: &&mut Collision| {
            old.collider == touch.collider
                && old.side == touch.side
                && old.normal.dot(touch.normal) > SAME_NORMAL
        };
        if let Some(old) = self.collisions.iter_mut().find(same) {
            *old = Collision { time: old.time, ..touch };
        } else if !self.collisions.is_full() {
            let place = self.collisions.partition_point(|old| old.time <= touch.time);
            self.collisions.insert(place, touch);
        }
    }
}

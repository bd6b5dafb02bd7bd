//! What a move touched and pushed.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::MoveOutcome;
use super::blows::Blows;
use super::tolerances::SAME_COLLISION_COS;
use crate::settings::Settings;
use crate::world::Collider;

/// More than a shape can touch at once in any but a contrived level. The earliest are kept.
const MAX_COLLISIONS: usize = 12;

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
    /// When the body touched, in substeps since the move began.
    pub(super) time: f32,
}

/// An impulse to apply to a rigid body, at a point in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Push {
    pub collider: Collider,
    pub point: Vec3,
    pub impulse: Vec3,
    /// It is the weight of the body, whose reaction is on whatever pulls it.
    pub is_weight: bool,
}

/// All that happened in one move. It is large, so the mover fills one that the caller holds.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MoveReport {
    pub outcome: MoveOutcome,
    /// In the order in which they happened.
    pub collisions: ArrayVec<Collision, MAX_COLLISIONS>,
    pub pushes: ArrayVec<Push, 4>,
    /// How far the body itself rose in this move, beyond what the slope explains. A camera smooths it.
    pub step_lift: f32,
    /// How far the body still penetrates something, because there was no room.
    pub overlap: f32,
    /// The body stands on a rigid body that is lighter than it is.
    pub has_light_floor: bool,
    /// The rigid bodies that it touches and may not simply shove aside. A wall that is coming at it is not
    /// among them.
    pub heavy_bodies: ArrayVec<Collider, 4>,
}

impl MoveReport {
    pub(super) fn clear(&mut self) {
        let Self { outcome, collisions, pushes, step_lift, overlap, has_light_floor, heavy_bodies } =
            self;
        (*outcome, *step_lift, *overlap, *has_light_floor) = Default::default();
        collisions.clear();
        pushes.clear();
        heavy_bodies.clear();
    }

    /// Adds a collision in order of time, or updates an earlier one with the same surface.
    pub(super) fn add_collision(&mut self, new: Collision) {
        let is_same = |old: &&mut Collision| {
            old.collider == new.collider
                && old.side == new.side
                && old.normal.dot(new.normal) > SAME_COLLISION_COS
        };
        if let Some(old) = self.collisions.iter_mut().find(is_same) {
            *old = Collision { time: old.time, ..new };
        } else if !self.collisions.is_full() {
            let index = self.collisions.partition_point(|old| old.time <= new.time);
            self.collisions.insert(index, new);
        }
    }

    /// A rigid body that has dealt a blow gets no other push in the same move.
    pub(crate) fn add_blows(&mut self, blows: &Blows) {
        self.outcome.speed_lost += blows.change.length();
        self.pushes.retain(|push| blows.pushes.iter().all(|it| it.collider != push.collider));
        blows.pushes.iter().for_each(|push| self.add_push(*push));
    }

    pub(super) fn note_if_heavy(&mut self, collider: Collider, mass: f32, settings: &Settings) {
        let is_heavy = mass > settings.push_mass || !settings.push_rigid_bodies;
        if is_heavy && !self.heavy_bodies.contains(&collider) {
            let _ = self.heavy_bodies.try_push(collider);
        }
    }

    /// Drops the push if the list is full.
    pub(super) fn add_push(&mut self, push: Push) {
        let _ = self.pushes.try_push(push);
    }
}

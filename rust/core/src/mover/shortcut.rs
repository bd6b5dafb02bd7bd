//! What the mover can tell from one query: that a body is on the same face, or may stay at rest.

use glam::Vec3;

use super::Ride;
use super::contacts::Placed;
use super::pass::{Pass, SAME_FACE, SAME_PLANE};
use super::steps::FLUSH;
use super::walk::Ground;
use crate::motion::{Floor, Footing, Motion};
use crate::shape::{CompoundShape, ConvexShape};
use crate::world::{CONTACT_RANGE, World};

impl<W: World> Pass<'_, W> {
    /// Ends a stride that meets only more of the face that it began on. No ray is needed to check
    /// or to name that face: to pass from one collider to the next, the body has to cross a seam.
    pub fn keep_to_face(&mut self, last: &Ground) -> Option<(Vec3, Ground)> {
        let &[contact] = self.contacts.shown() else { return None };
        let ConvexShape::Capsule { radius, .. } = self.shape.parts[contact.part].shape else {
            return None;
        };
        let back = last.floor.point - contact.point;
        let in_sight = back.length_squared() < 2.0 * radius * (CONTACT_RANGE - self.gap);
        if last.floor.footing != Footing::LoneFace
            || last.collider.is_none()
            || !in_sight
            || !self.contacts.is_clear_of_seams(back)
            || self.world.filters()
        {
            return None;
        }
        let upward = contact.normal.dot(self.up);
        // Up follows a small planet round. Any other normal that changes may be an edge's.
        let normal = if upward > SAME_FACE && !self.surface_aligned && self.contacts.is_lone() {
            contact.normal
        } else if contact.normal.dot(last.floor.normal) > SAME_PLANE {
            last.floor.normal
        } else {
            return None;
        };
        let lift = (self.gap - contact.distance) / upward;
        let shift = self.up * if lift.abs() > self.noise { lift } else { 0.0 };
        let free = self.settings.unlocked(shift).abs_diff_eq(shift, self.noise);
        if !(lift.abs() < FLUSH && free && self.is_walkable(contact.normal)) {
            return None;
        }
        let floor =
            Floor { footing: self.footing_on_face(), normal, point: contact.point, ..last.floor };
        let ground = Ground { floor, ..*last };
        self.note_floor(&ground);
        Some((self.at + shift, ground))
    }

    /// A seam has to be seen coming too, or a face that vanished as it was left would be kept.
    pub fn footing_on_face(&self) -> Footing {
        if self.contacts.is_clear_of_seams(self.stride) { Footing::LoneFace } else { Footing::Face }
    }
}

/// Whether riding the floor would give `last` again, and change nothing.
pub fn is_floor_still(motion: &Motion, last: &Ride, world: &mut impl World) -> bool {
    let Some(floor) = motion.floor() else { return false };
    floor.frame.is_some_and(|frame| {
        world
            .platform(frame.node)
            .is_some_and(|now| now.is_still_at(&frame) && now.collider == last.collider)
    })
}

/// Makes the queries that a body at rest begins its move with, for a world that notes the answers.
pub fn repeat_resting_query(motion: &Motion, shape: &CompoundShape, world: &mut impl World) {
    for (index, part) in shape.parts.iter().enumerate() {
        let placed = Placed::new(part, motion.centre(shape), motion.pose.rotation);
        world.overlaps(index, placed.pose, &mut |_| {});
    }
}

//! Asks the engine what the grown shape overlaps, and turns each answer into a contact plane.

use glam::Vec3;

use super::{Contact, ContactQuery, PlacedPart, Role, engine_quirks};
use crate::geometry::ConvexShape;
use crate::mover::tolerances::MIN_PAIR_LENGTH;
use crate::world::{CONTACT_RANGE, ContactPair, World};

impl<W: World> ContactQuery<'_, W> {
    /// Replaces the contacts with those of the shape at `centre`.
    pub fn gather(&mut self, centre: Vec3) {
        self.gather_unvalidated(centre);
        self.validate();
    }

    /// As `gather`, but takes the engine's word for each contact.
    pub fn gather_unvalidated(&mut self, centre: Vec3) {
        (self.centre, self.has_gathered, self.is_deep) = (centre, true, false);
        self.target.get_or_insert(centre);
        self.contacts.clear();
        for index in 0..self.character.shape().parts.len() {
            let part = self.part(index);
            let (contacts, is_deep) = (&mut *self.contacts, &mut self.is_deep);
            self.world.overlaps(index, part.pose, &mut |pair| {
                if let ConvexShape::Capsule { radius, .. } = *part.shape {
                    *is_deep |= pair.is_deep(radius);
                }
                if let Some(contact) = contact_from_pair(&part, index, pair) {
                    contacts.push(contact);
                }
            });
        }
        self.contacts.partition_internal_edges(self.character.noise());
    }

    /// Gathers again after the solver has asked for a long `shift`.
    ///
    /// A shift that is longer than the deepest penetration leads to where planes meet, and their
    /// colliders may end before that. So the query moves by at most that depth or one substep. The
    /// lift onto a step is made whole, since rays have found its tread.
    pub fn gather_after_correction(&mut self, shift: Vec3) {
        let (contacts, up) = (self.contacts(), self.up());
        let deepest =
            contacts.first().map_or(0.0, |nearest| self.character.margin() - nearest.distance);
        let on_step = contacts.iter().any(|contact| matches!(contact.role, Role::StepEdge { .. }));
        let lift = if on_step { up * shift.dot(up).max(0.0) } else { Vec3::ZERO };
        let limit = deepest.max(self.character.max_substep());
        self.gather(self.centre + lift + (shift - lift).clamp_length_max(limit));
    }
}

/// Returns the contact for a pair of points, or `None` if the pair cannot be believed.
pub fn contact_from_pair(part: &PlacedPart, index: usize, pair: ContactPair) -> Option<Contact> {
    let (point, across) = (pair.on_collider, pair.on_collider - pair.on_body);
    let length = across.length();
    if !(MIN_PAIR_LENGTH..f32::INFINITY).contains(&length) {
        return None;
    }
    let normal = across / length;
    if let ConvexShape::Capsule { radius, .. } = *part.shape
        && !pair.is_deep(radius)
    {
        let normal = engine_quirks::correct_reversed_normal(part, pair, normal)?;
        return Some(part.contact(index, point, normal));
    }
    // Far from the origin the pair's length is truer than a plane through its rounded points.
    Some(Contact::new(index, point, normal, CONTACT_RANGE - length))
}

//! Checks a solved position against every plane that the world reported for a flat part.
//!
//! The solver sees only some of them: internal edges are set aside, and steps and faces take the
//! place of others. Each of those is a guess. The reported planes are exact, so a position that
//! satisfies them all is surely free.

use glam::Vec3;

use super::contact::ReportedPlane;
use super::{Contact, ContactQuery, Role};
use crate::mover::tolerances::{CONTACT_TOLERANCE, MAX_TRUSTED_SHIFT};
use crate::world::{ColliderKind, World};

impl<W: World> ContactQuery<'_, W> {
    /// Returns whether the contacts have changed, and so have to be solved again.
    ///
    /// A plane that `shift` violates may have ended before that point, so the contacts are gathered
    /// there. One that is violated with no shift is real, and the guess about it is taken back.
    pub fn recheck(&mut self, shift: Vec3) -> bool {
        let tolerance = 2.0 * CONTACT_TOLERANCE + self.character.noise();
        let violated = self.contacts.all().iter().position(|contact| {
            let ReportedPlane { normal, distance } = contact.reported;
            !self.character.shape().parts[contact.part].shape.is_round()
                && is_guess(contact)
                && self.penetration(&Contact { normal, distance, ..*contact })
                    > normal.dot(shift) + tolerance
        });
        let Some(index) = violated else { return false };
        if shift.length() > tolerance {
            self.gather(self.centre + shift);
        } else if self.contacts.all()[index].is_internal_edge {
            let index = self.contacts.activate(index);
            self.identify_collider(index);
        } else {
            let contact = &mut self.contacts.active_mut()[index];
            ReportedPlane { normal: contact.normal, distance: contact.distance } = contact.reported;
            let is_floor = self.character.is_walkable(contact.normal);
            contact.role = if is_floor { Role::Unclassified } else { Role::Wall };
        }
        true
    }

    /// Returns how far the flat parts are inside level geometry with the shape at `centre`. It makes
    /// no query if the current contacts show that they are clear.
    pub fn flat_depth_at(&mut self, centre: Vec3) -> f32 {
        if self.character.shape().parts.iter().all(|part| part.shape.is_round()) {
            return 0.0;
        }
        let shift = centre - self.centre;
        let is_in_range = self.has_gathered && shift.length() <= MAX_TRUSTED_SHIFT;
        if is_in_range && self.flat_depth(self.contacts.all(), shift) == 0.0 {
            return 0.0;
        }
        self.gather(centre);
        self.flat_depth(self.contacts(), Vec3::ZERO)
    }

    fn flat_depth(&self, contacts: &[Contact], shift: Vec3) -> f32 {
        let is_flat_on_solid = |contact: &&Contact| {
            !self.character.shape().parts[contact.part].shape.is_round()
                && contact.collider.is_none_or(|collider| collider.kind == ColliderKind::Solid)
        };
        let depths = (contacts.iter().filter(is_flat_on_solid))
            .map(|contact| -contact.reported.distance - contact.reported.normal.dot(shift));
        depths
            .filter(|&depth| depth > CONTACT_TOLERANCE + self.character.noise())
            .fold(0.0, f32::max)
    }
}

/// Returns whether the solver has left out the contact's reported plane.
fn is_guess(contact: &Contact) -> bool {
    match contact.role {
        Role::Rider => false,
        Role::StepEdge { .. } | Role::Bump { .. } | Role::StepAhead => true,
        Role::Unclassified | Role::Wall => {
            contact.is_internal_edge || contact.normal != contact.reported.normal
        }
    }
}

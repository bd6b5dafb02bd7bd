//! Checks contacts with short rays, which also tell which collider each belongs to.

use super::{Contact, ContactQuery, PlacedPart, engine_quirks};
use crate::geometry::ConvexShape;
use crate::math::{direction, planar, square};
use crate::mover::tolerances::{
    CAPSULE_CAP_SIN, EDGE_ROUNDING, MIN_NOISE, ON_FACE_COS, ON_FACE_DISTANCE, PROBE_INSET,
    PROBE_REACH, SAME_FACE_COS,
};
use crate::world::{ColliderKind, RayHit, World};

impl<W: World> ContactQuery<'_, W> {
    /// Corrects the contacts that an engine may have got wrong.
    pub fn validate(&mut self) {
        if !self.needs_validation() {
            return;
        }
        for index in 0..self.character.shape().parts.len() {
            let part = self.part(index);
            match part.shape {
                // Both engines are exact for a sphere.
                ConvexShape::Capsule { half_spine: 0.0, .. } => {}
                ConvexShape::Capsule { .. } if self.is_deep => {}
                ConvexShape::Capsule { .. } => {
                    if !self.confirm_capsule_contacts(index, &part) {
                        engine_quirks::regather_capsule_as_spheres(self, index, &part);
                    }
                }
                _ => self.identify_all_colliders(index),
            }
        }
    }

    /// Finds a contact's collider with a ray, and moves the contact to where that collider really
    /// is. A second call for the same contact does nothing.
    pub fn identify_collider(&mut self, index: usize) {
        let reported = self.contact(index);
        if reported.is_identified {
            return;
        }
        let mut contact = self.recognise(&reported).unwrap_or_else(|| self.examine(&reported));
        contact.is_identified = true;
        contact.give = self.give(&contact);
        engine_quirks::compensate_server_lag(self, &reported, &mut contact);
        self.contacts.active_mut()[index] = contact;
    }

    /// The contacts, nearest first, each with its collider.
    pub fn identified(&mut self) -> impl Iterator<Item = Contact> {
        (0..self.contacts().len()).map(|index| {
            self.identify_collider(index);
            self.contact(index)
        })
    }

    /// See `Contact::give`. Two loose bodies share an overlap by their masses.
    fn give(&mut self, contact: &Contact) -> f32 {
        let other = contact.collider.filter(|it| it.kind == ColliderKind::Rigid);
        let Some(rigid) = other.and_then(|it| self.world.rigid(it, contact.point)) else {
            return 1.0;
        };
        let mass = rigid.effective_mass(contact.normal);
        // The floor takes what presses down on the body. Clearing that sideways, as a wedge is
        // cleared, would shoot the body out from under a crate that has fallen on it.
        let downward = if self.began_on_floor() { contact.normal.dot(self.up()) } else { 0.0 };
        mass / (mass + self.character.settings().push_mass) * (1.0 - square(downward.min(0.0)))
    }

    /// Returns the contact with what a ray tells of it.
    fn examine(&mut self, reported: &Contact) -> Contact {
        let hit = self.probe(reported);
        let mut contact = self.compare_with_hit(reported, hit);
        if let Some(on_face) = hit.and_then(|hit| use_face_plane(self, &contact, hit)) {
            contact = on_face;
        }
        contact.collider =
            hit.map(|hit| hit.collider).or_else(|| self.world.collider_at(reported.point));
        self.remember_edge(&contact);
        contact
    }

    /// Plain level ground needs no ray, nor does the very point that the body is resting on.
    fn needs_validation(&self) -> bool {
        match self.contacts() {
            [] => false,
            [only] => !self.is_only_contact_and_level(only) && !self.is_resting_on(only),
            _ => true,
        }
    }

    /// Returns whether each of a capsule's contacts lies on a face, or is an edge's nearest point
    /// to one of its caps. An edge beside the spine is never confirmed: every point there has a
    /// normal that leads straight to the spine, so a wrong point looks the same as the nearest one.
    fn confirm_capsule_contacts(&mut self, part_index: usize, part: &PlacedPart) -> bool {
        (0..self.contacts().len()).all(|index| {
            if self.contact(index).part != part_index {
                return true;
            }
            self.identify_collider(index);
            let Contact { face_normal, is_point_confirmed, point, normal, .. } =
                self.contact(index);
            let to_spine = part.to_spine(point).and_then(|(to_spine, _)| direction(to_spine));
            let is_nearest_to_cap = normal.dot(part.pose.up()).abs() > CAPSULE_CAP_SIN
                && to_spine.is_some_and(|to_spine| to_spine.dot(normal) > SAME_FACE_COS);
            face_normal.is_some() || (is_point_confirmed && is_nearest_to_cap)
        })
    }

    /// Identifying a flat part's contact may change its plane, and so which others are active.
    fn identify_all_colliders(&mut self, part: usize) {
        let is_pending = |contact: &Contact| contact.part == part && !contact.is_identified;
        while let Some(index) = self.contacts().iter().position(is_pending) {
            self.identify_collider(index);
            self.contacts.partition_internal_edges(self.character.noise());
        }
    }

    /// Casts a short ray at a contact, against its normal.
    ///
    /// A flat part's contacts may lie at the corners of things, where a ray may hit or miss, so it
    /// aims a little toward the part's centre.
    fn probe(&mut self, contact: &Contact) -> Option<RayHit> {
        let Contact { point, normal, .. } = *contact;
        let part = self.part(contact.part);
        let target = if part.shape.is_round() {
            point
        } else {
            let inward = planar(part.pose.origin - point, normal).normalize_or_zero();
            point + inward * (PROBE_INSET + self.character.noise())
        };
        self.world.probe(target + normal * PROBE_REACH, normal * (-2.0 * PROBE_REACH))
    }

    /// Returns the contact, marked with whether the ray found its point and a face in its plane.
    fn compare_with_hit(&self, contact: &Contact, hit: Option<RayHit>) -> Contact {
        let tolerance = ON_FACE_DISTANCE + self.character.noise();
        let height = |hit: &RayHit| (hit.point - contact.point).dot(contact.normal);
        let face = hit.filter(|hit| {
            hit.normal.dot(contact.normal) > ON_FACE_COS && height(hit).abs() < tolerance
        });
        Contact {
            is_point_confirmed: hit
                .is_some_and(|hit| (-tolerance..EDGE_ROUNDING).contains(&height(&hit))),
            face_normal: face.map(|face| face.normal),
            ..*contact
        }
    }
}

/// Returns a flat part's contact moved to the plane of the face that a ray hit, provided that the
/// part is as clear of that plane. Across a seam, the shortest way out of one piece is often sideways,
/// into the next.
fn use_face_plane(
    query: &mut ContactQuery<impl World>,
    contact: &Contact,
    face: RayHit,
) -> Option<Contact> {
    let part = query.part(contact.part);
    if part.shape.is_round() || (face.point - contact.point).dot(contact.normal) > EDGE_ROUNDING {
        return None;
    }
    let RayHit { point, normal, .. } = face;
    let distance = part.distance_to_plane(point, normal);
    let is_deeper = distance < contact.distance - query.character.margin();
    let was_clear = distance - query.displacement.dot(normal) > 0.0;
    let is_same_face = normal.dot(contact.normal) > SAME_FACE_COS;
    // If both are on the same face, the narrow phase's plane is more precise than the ray's. That
    // ends far from the world's origin, where rounding the contact's two points tilts its normal.
    let is_exact = is_same_face && query.character.noise() <= MIN_NOISE;
    if is_exact
        || (is_deeper && !was_clear)
        || (!is_same_face && has_exposed_face(query, &part, contact))
    {
        return None;
    }
    Some(Contact { point, normal, distance, face_normal: Some(normal), ..*contact })
}

/// Returns whether a face in the contact's plane can be seen from the part's centre, as a ramp's
/// can and one between two tiles cannot.
fn has_exposed_face(
    query: &mut ContactQuery<impl World>,
    part: &PlacedPart,
    contact: &Contact,
) -> bool {
    let reach = (part.pose.origin - contact.point).dot(contact.normal) + PROBE_REACH;
    let hit = query.world.probe(part.pose.origin, contact.normal * -reach);
    hit.is_some_and(|hit| hit.normal.dot(contact.normal) > SAME_FACE_COS)
}

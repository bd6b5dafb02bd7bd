//! The fast path for a round part's contacts that need no ray, since what they touch is known.
//!
//! Shapes and triangles are convex, so a seam between an earlier contact and this one shows as a
//! second contact. With no such seam, the two are on one collider. Two kinds of ray are spared:
//!
//! - `recognise` stands in for the ray that confirms a contact and names its collider. It knows the
//!   floor that the substep began on, the edges that this move has probed, and other characters.
//! - `known_step` and `tread_of_last_edge` stand in for the rays that find a step's tread.
//!
//! Other code skips these questions altogether, and takes the engine's contact as it is:
//! `ground::same_face` for a substep that stays on one face, `validate` on plain level ground, and
//! both `validate` and `ground::floor` for a body at rest. The first two accept a level normal that
//! has changed a little, as on a small planet, which `recognise` does not.

use arrayvec::ArrayVec;
use glam::Vec3;

use super::{Contact, ContactQuery};
use crate::geometry::ConvexShape;
use crate::math::{direction, planar};
use crate::motion::{Floor, Footing};
use crate::mover::tolerances::{
    CAPSULE_CAP_SIN, CONTACT_TOLERANCE, EDGE_CREEP, ON_FACE_COS, SAME_PLANE_COS,
};
use crate::world::{CONTACT_RANGE, Collider, RayHit, World};

/// A contact that stays put while the body goes this far across it is on an edge, and on no face.
const MIN_CROSSING: f32 = 5.0 * EDGE_CREEP;

/// What rays have found so far in one move. The world stands still during a move, so it stays true.
#[derive(Default)]
pub struct KnownContacts {
    floor: Option<(Floor, Collider)>,
    /// Points on edges that a ray has confirmed. When the body is pushed clear of an edge and
    /// queried again, it meets the same point.
    edges: ArrayVec<(Vec3, Collider), 4>,
    /// The last edge that proved to be a step's, and its tread.
    step: Option<(Vec3, RayHit)>,
}

impl<W: World> ContactQuery<'_, W> {
    /// Sets the floor that the coming substep begins on.
    pub fn set_last_floor(&mut self, floor: Floor, collider: Option<Collider>) {
        let known = &mut self.contacts.known;
        // Whether an edge is a step depends on the floor that it is met from.
        (known.floor, known.step) = (collider.map(|collider| (floor, collider)), None);
    }

    pub fn remember_step(&mut self, contact: &Contact, tread: RayHit) {
        self.contacts.known.step = Some((contact.point, tread));
    }

    /// Returns the tread behind a contact, if this substep has already found that it is a step.
    pub fn known_step(&mut self, contact: &Contact) -> Option<RayHit> {
        let (edge, tread) = self.contacts.known.step?;
        (contact.point.distance(edge) < EDGE_CREEP && self.may_skip_rays(contact)).then_some(tread)
    }

    /// Returns the tread behind a contact, if the substep began on that very edge.
    pub fn tread_of_last_edge(&mut self, contact: &Contact) -> Option<RayHit> {
        let (floor, _) = self.contacts.known.floor?;
        if floor.footing != Footing::Edge || !self.may_skip_rays(contact) {
            return None;
        }
        // A contact on an edge stays put as the body crosses it, and one on a bevel follows the
        // body. Only a substep that is long enough tells the two apart.
        let outward = direction(planar(contact.normal, floor.normal))?;
        if self.displacement.dot(outward).abs() <= MIN_CROSSING {
            return None;
        }
        let (collider, _) = self.as_last_floor(contact)?;
        Some(RayHit { point: contact.point, normal: floor.normal, collider })
    }

    pub(super) fn remember_edge(&mut self, contact: &Contact) {
        if let Some(collider) = contact.collider
            && contact.is_point_confirmed
            && contact.face_normal.is_none()
        {
            let _ = self.contacts.known.edges.try_push((contact.point, collider));
        }
    }

    /// Returns the contact as a ray would leave it, if that can be told without one.
    pub(super) fn recognise(&mut self, contact: &Contact) -> Option<Contact> {
        if !self.may_skip_rays(contact) {
            return None;
        }
        let (collider, face_normal) = (self.as_last_floor(contact))
            .or_else(|| self.as_probed_edge(contact))
            .or_else(|| self.as_character(contact))?;
        Some(Contact {
            collider: Some(collider),
            face_normal,
            is_point_confirmed: true,
            ..*contact
        })
    }

    /// A flat part's ray also corrects its plane, and a filter has to be told of every collider.
    fn may_skip_rays(&self, contact: &Contact) -> bool {
        self.character.shape().parts[contact.part].shape.is_round() && !self.world.filters()
    }

    /// This and the next two return the collider, and the face's normal unless it is on an edge.
    fn as_last_floor(&self, contact: &Contact) -> Option<(Collider, Option<Vec3>)> {
        let (floor, collider) = self.contacts.known.floor.as_ref()?;
        let back = floor.point - contact.point;
        let face_normal = match floor.footing {
            Footing::SeamlessFace => {
                let is_in_plane = back.dot(floor.normal).abs() < CONTACT_TOLERANCE;
                if !(is_in_plane && contact.normal.dot(floor.normal) > SAME_PLANE_COS) {
                    return None;
                }
                Some(floor.normal)
            }
            Footing::Edge => {
                let along = direction(contact.normal.cross(floor.normal))?;
                let is_on_line = planar(back, along).length() < EDGE_CREEP;
                if !(is_on_line && is_between_faces(contact, floor.normal)) {
                    return None;
                }
                None
            }
            Footing::Face | Footing::Wedge => return None,
        };
        self.is_on_same_collider_as(contact, floor.point).then_some((*collider, face_normal))
    }

    fn as_probed_edge(&self, contact: &Contact) -> Option<(Collider, Option<Vec3>)> {
        let mut edges = self.contacts.known.edges.iter();
        let (_, collider) = edges.find(|(point, _)| contact.point.distance(*point) < EDGE_CREEP)?;
        is_between_faces(contact, self.up()).then_some((*collider, None))
    }

    /// A character that could be stood on always gets its ray. Its normal would be saved as the
    /// floor's, and so must not depend on whether the world happens to know that character already.
    fn as_character(&mut self, contact: &Contact) -> Option<(Collider, Option<Vec3>)> {
        if self.character.is_walkable(contact.normal) {
            return None;
        }
        Some((self.world.character_at(contact.point, contact.normal)?, Some(contact.normal)))
    }

    /// Returns whether an earlier `point` of contact is within the query's range, with no seam
    /// between it and `contact`. The two are then on one collider.
    pub fn is_on_same_collider_as(&self, contact: &Contact, point: Vec3) -> bool {
        let part = &self.character.shape().parts[contact.part];
        let ConvexShape::Capsule { radius, .. } = part.shape else { return false };
        let back = point - contact.point;
        back.length_squared() < 2.0 * radius * (CONTACT_RANGE - self.character.margin())
            && self.is_seamless_along(contact, back)
    }
}

/// Returns whether a contact on an edge faces well away from both its tread and its riser.
fn is_between_faces(contact: &Contact, tread_normal: Vec3) -> bool {
    (CAPSULE_CAP_SIN..ON_FACE_COS).contains(&contact.normal.dot(tread_normal))
}

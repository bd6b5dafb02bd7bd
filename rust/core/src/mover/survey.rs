//! Gathers the contacts round a place, and checks with rays those that an engine may have wrong.

use glam::Vec3;

use super::contacts::{Contact, Placed, Role};
use super::pass::{NAMING_REACH, Pass, SAME_FACE, SAME_PLANE, TOUCHING};
use super::steps::FLUSH;
use crate::math::{direction, planar};
use crate::shape::ConvexShape;
use crate::world::{CONTACT_RANGE, RayHit, World};

/// Jolt's rounding puts a contact on an edge up to this far under the face.
const ROUNDED: f32 = 0.02;

impl<W: World> Pass<'_, W> {
    pub fn gather(&mut self, centre: Vec3) {
        self.gather_unchecked(centre);
        self.check_contacts();
    }

    /// Takes the contacts as the engine gives them.
    pub fn gather_unchecked(&mut self, centre: Vec3) {
        self.at = centre;
        self.contacts.gather(self.world, self.shape, centre, self.rotation, self.noise);
    }

    pub fn check_contacts(&mut self) {
        if self.is_plain() {
            return;
        }
        for part in 0..self.shape.parts.len() {
            let placed = Placed::new(&self.shape.parts[part], self.at, self.rotation);
            if !placed.shape.is_round() {
                self.name_all(part);
            } else if !matches!(placed.shape, ConvexShape::Capsule { half_spine: 0.0, .. })
                && !self.is_true(part, placed)
            {
                self.contacts.gather_by_balls(self.world, part, placed, self.noise);
            }
        }
    }

    /// Gathers again after a long correction. One that is longer than the overlap comes from
    /// planes that may not reach so far, and is made a stride at a time.
    pub fn gather_after(&mut self, shift: Vec3) {
        let deepest =
            self.contacts.shown().first().map_or(0.0, |nearest| self.gap - nearest.distance);
        let rise = self.up * shift.dot(self.up).max(0.0);
        let rise = if self.contacts.shown().iter().any(|c| matches!(c.role, Role::Edge(_))) {
            rise
        } else {
            Vec3::ZERO
        };
        self.gather(
            self.at + rise + (shift - rise).clamp_length_max(deepest.max(self.longest_stride())),
        );
    }

    /// Whether each of a capsule's contacts lies on a face, or is an edge's nearest point to one of
    /// its ends. Beside its spine, any point would seem to be the nearest.
    fn is_true(&mut self, part: usize, placed: Placed) -> bool {
        /// 15°.
        const ON_AN_END: f32 = 0.26;
        (0..self.contacts.shown().len()).all(|index| {
            self.contact(index).part != part || {
                self.name(index);
                let Contact { face, met, point, normal, .. } = self.contact(index);
                let to_spine = placed.to_spine(point).and_then(|(way, _)| direction(way));
                let nearest = normal.dot(placed.pose.up()).abs() > ON_AN_END
                    && to_spine.is_some_and(|way| way.dot(normal) > SAME_FACE);
                face.is_some() || (met && nearest)
            }
        })
    }

    /// Naming may give a flat part's contact another plane, which hides other contacts.
    fn name_all(&mut self, part: usize) {
        while let Some(index) =
            self.contacts.shown().iter().position(|c| c.part == part && !c.named)
        {
            self.name(index);
            self.contacts.sift(self.noise);
        }
    }

    /// Whether the contacts need no ray to vouch for them: there is just level ground, or the
    /// very point that the body is resting on.
    fn is_plain(&self) -> bool {
        match self.contacts.shown() {
            [] => true,
            [only] => {
                // The up of a surface-aligned body follows the contact, and would creep round a step's edge.
                let level = only.normal.dot(self.up)
                    > if self.surface_aligned { SAME_PLANE } else { SAME_FACE };
                let level = level && self.contacts.is_lone();
                level || self.is_resting_on(only)
            }
            _ => false,
        }
    }

    pub fn is_resting_on(&self, contact: &Contact) -> bool {
        self.stride == Vec3::ZERO
            && contact.point.distance_squared(self.last_support) < TOUCHING * TOUCHING
    }

    /// Finds a contact's collider, and moves the contact to where that collider really is.
    pub fn name(&mut self, index: usize) {
        /// 6°, and what a round foot gains or loses by such a tilt.
        const ON_FACE: (f32, f32) = (0.9945, 0.003);
        let contact = self.contact(index);
        if contact.named {
            return;
        }
        let Contact { point, normal, .. } = contact;
        let (aim, depth) = self.aim(&contact);
        let hit = self.world.ray(aim + normal * NAMING_REACH, normal * -(NAMING_REACH + depth));
        let face = hit.filter(|hit| {
            hit.normal.dot(normal) > ON_FACE.0
                && (hit.point - point).dot(normal).abs() < ON_FACE.1 + self.noise
        });
        let met = hit.is_some_and(|hit| {
            (-ON_FACE.1 - self.noise..ROUNDED).contains(&(hit.point - point).dot(normal))
        });
        let better = hit.and_then(|hit| self.better_plane(&contact, hit));
        let mut face = better.map(|better| better.normal).or(face.map(|face| face.normal));
        let mut checked = better.unwrap_or(contact);
        if let Some(beside) = self.beside(&checked, face.is_some()) {
            (checked, face) = (beside, None);
        }
        self.contacts.shown_mut()[index] = checked;
        let collider = hit.map(|hit| hit.collider).or_else(|| self.world.collider_at(point));
        let other = collider.filter(|&collider| Some(collider) != self.floor_collider);
        let closer = other.map_or(0.0, |c| {
            (self.world.server_lag_offset(c, point) - self.server_lag_offset).dot(normal)
        });
        let contact = &mut self.contacts.shown_mut()[index];
        (contact.named, contact.met, contact.face, contact.collider) = (true, met, face, collider);
        // A collider that has jumped further than this has teleported, and sweeps nothing along.
        if closer.abs() < self.shape.radius {
            contact.distance -= closer;
            contact.receding = closer.min(0.0) / self.delta;
        }
    }

    /// Where the ray that names a contact aims, and how far past that it goes.
    ///
    /// A flat part's contacts lie at the corners of things, where a ray may go either way, so it
    /// aims a little toward the part's middle. It also aims no lower than the part's foot, since
    /// the grown shape meets the toe of a bevel that the part is already above.
    fn aim(&self, contact: &Contact) -> (Vec3, f32) {
        const INSET: f32 = 0.002;
        let placed = self.placed(contact);
        if placed.shape.is_round() {
            return (contact.point, NAMING_REACH);
        }
        let inward = planar(placed.pose.origin - contact.point, contact.normal).normalize_or_zero();
        let below = placed.distance(contact.point, self.up) + self.gap;
        let raise = if self.is_walkable(contact.normal) {
            0.0
        } else {
            below.clamp(0.0, 2.0 * CONTACT_RANGE)
        };
        (
            contact.point + inward * (INSET + self.noise) + self.up * raise,
            NAMING_REACH + 2.0 * raise,
        )
    }

    /// The plane of the face that a flat part's contact lies on, if the part is as clear of that.
    /// The engines' own plane is a degree or so out, and at a seam it is that of the part's side.
    fn better_plane(&mut self, contact: &Contact, face: RayHit) -> Option<Contact> {
        let placed = self.placed(contact);
        if placed.shape.is_round() || (face.point - contact.point).dot(contact.normal) > ROUNDED {
            return None;
        }
        let distance = placed.distance(face.point, face.normal);
        let was_clear = distance - self.stride.dot(face.normal) > 0.0;
        let same = face.normal.dot(contact.normal) > SAME_FACE;
        if (distance < contact.distance - self.gap && !was_clear)
            || (!same && self.faces_middle(contact))
        {
            return None;
        }
        Some(Contact { point: face.point, normal: face.normal, distance, ..*contact })
    }

    /// A flat part may be given a deep contact with a triangle that only its grown shape reaches.
    /// Gives the contact with that triangle's edge, which is what the part would really meet.
    fn beside(&mut self, contact: &Contact, on_face: bool) -> Option<Contact> {
        let placed = self.placed(contact);
        // A turn may really have put the part a stride deep over an edge, where no ray finds a face.
        let believable = FLUSH + if on_face { 0.0 } else { self.longest_stride() };
        if placed.shape.is_round()
            || contact.distance - self.stride.dot(contact.normal) > -believable
        {
            return None;
        }
        let (normal, distance) = placed.apart(contact.point, contact.normal);
        // What is really that deep in the part goes on to where the part was before this stride.
        let mut within = contact.point;
        for _ in 0..3 {
            let (inward, outside) = placed.apart(within, contact.normal);
            within += inward * (outside + FLUSH).max(0.0);
        }
        within -= planar(self.stride, contact.normal);
        let (from, along) =
            (within + contact.normal * NAMING_REACH, contact.normal * (-2.0 * NAMING_REACH));
        let ghost =
            distance > -self.stride.length() - FLUSH && self.world.ray(from, along).is_none();
        ghost.then_some(Contact { normal, distance, ..*contact })
    }

    /// Whether a face in the contact's plane can be seen from the middle of the part, as a ramp's
    /// can and one between two tiles cannot.
    fn faces_middle(&mut self, contact: &Contact) -> bool {
        let middle = self.placed(contact).pose.origin;
        let reach = (middle - contact.point).dot(contact.normal) + NAMING_REACH;
        let hit = self.world.ray(middle, contact.normal * -reach);
        hit.is_some_and(|hit| hit.normal.dot(contact.normal) > SAME_FACE)
    }

    /// A flat foot's contact with the foot of a steep ramp lies in the floor's plane, just as a
    /// seam's does. It is real if the body is still inside it when clear of all the others.
    /// Says whether the contacts have to be gathered or solved again.
    pub fn doubts_hidden(&mut self, shift: Vec3) -> bool {
        let crossed = |c: &Contact| {
            !self.shape.parts[c.part].shape.is_round()
                && c.distance + c.normal.dot(shift) < self.gap - 2.0 * TOUCHING - self.noise
        };
        let Some(hidden) = self.contacts.hidden().iter().position(crossed) else { return false };
        if shift.length() < 2.0 * TOUCHING + self.noise {
            self.contacts.reveal(hidden);
            self.name(self.contacts.shown().len() - 1);
        } else {
            self.gather(self.at + shift);
        }
        true
    }
}

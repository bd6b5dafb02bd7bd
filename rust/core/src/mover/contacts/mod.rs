//! Finds the contact planes around the character.
//!
//! 1. `gather` asks the world what the grown shape overlaps, and makes a plane of each answer.
//! 2. `internal_edges` sets aside the planes that come from seams in a surface.
//! 3. `validate` checks the rest with short rays, which also name their colliders. A contact that
//!    is `known` needs no ray. What only an engine's faults make necessary is in `engine_quirks`.
//! 4. After a solve, `recheck` makes sure that nothing real was set aside for a box, cylinder or
//!    hull.
//!
//! Every contact's distance is measured with the shape at [`ContactQuery::centre`], so it holds
//! only until the next `gather`.

mod contact;
mod engine_quirks;
mod gather;
mod internal_edges;
mod known;
mod recheck;
mod validate;

use glam::Vec3;

pub use contact::{Contact, PlacedPart, Role};
pub use engine_quirks::safe_cast_fraction;
pub use gather::contact_from_pair;
pub use internal_edges::Contacts;

use super::character::Character;
use super::tolerances::{
    CONTACT_TOLERANCE, IMMOVABLE_GIVE, RIGID_SLOP, SAME_FACE_COS, SAME_MANIFOLD_COS,
    SAME_MANIFOLD_DISTANCE, SAME_PLANE_COS,
};
use crate::world::{Collider, ColliderKind, RayHit, World};

/// The floor that a move begins on.
#[derive(Clone, Copy)]
pub struct StartFloor {
    pub collider: Option<Collider>,
    /// Where the body touches it.
    pub point: Option<Vec3>,
}

impl StartFloor {
    pub const NONE: Self = Self { collider: None, point: None };
}

/// The contacts of a character at one position, and the means to find them at another.
pub struct ContactQuery<'a, W> {
    world: &'a mut W,
    contacts: &'a mut Contacts,
    character: Character<'a>,
    start_floor: StartFloor,
    displacement: Vec3,
    centre: Vec3,
    /// Where the substep's first query was made. A snap or a step then looks elsewhere.
    target: Option<Vec3>,
    has_gathered: bool,
    /// A round part is so far inside a collider that the narrow phase gave its contacts. Those are
    /// exact, and must not be replaced with the engine's contacts for spheres along its spine.
    is_deep: bool,
}

impl<'a, W: World> ContactQuery<'a, W> {
    /// Starts with no contacts.
    pub fn new(
        world: &'a mut W,
        contacts: &'a mut Contacts,
        character: Character<'a>,
        start_floor: StartFloor,
    ) -> Self {
        contacts.begin_move();
        let (displacement, centre) = (Vec3::ZERO, Vec3::ZERO);
        let (has_gathered, is_deep) = (false, false);
        Self {
            world,
            contacts,
            character,
            start_floor,
            displacement,
            centre,
            target: None,
            has_gathered,
            is_deep,
        }
    }

    pub fn world(&mut self) -> &mut W {
        self.world
    }

    pub fn character(&self) -> &Character<'a> {
        &self.character
    }

    pub fn character_mut(&mut self) -> &mut Character<'a> {
        &mut self.character
    }

    pub fn up(&self) -> Vec3 {
        self.character.up()
    }

    pub fn began_on_floor(&self) -> bool {
        self.start_floor.point.is_some()
    }

    /// The current substep: the motion that brought the shape from a free position to the query.
    pub fn displacement(&self) -> Vec3 {
        self.displacement
    }

    pub fn set_displacement(&mut self, displacement: Vec3) {
        (self.displacement, self.target) = (displacement, None);
    }

    /// Where the shape's centre was when the contacts were gathered.
    pub fn centre(&self) -> Vec3 {
        self.centre
    }

    /// Returns `centre` moved by `shift`, unless that is mere rounding error.
    pub fn shifted_centre(&self, shift: Vec3) -> Vec3 {
        if shift.length() > self.character.noise() { self.centre + shift } else { self.centre }
    }

    /// The contacts that are not internal edges, nearest first.
    pub fn contacts(&self) -> &[Contact] {
        self.contacts.active()
    }

    pub fn contact(&self, index: usize) -> Contact {
        self.contacts.active()[index]
    }

    pub fn set_role(&mut self, index: usize, role: Role) {
        self.contacts.active_mut()[index].role = role;
    }

    pub fn set_collider(&mut self, index: usize, collider: Collider) {
        self.contacts.active_mut()[index].collider = Some(collider);
    }

    /// Gives a contact another plane. Indices from before the call are no longer valid.
    pub fn replace_contact(&mut self, index: usize, contact: Contact) {
        self.contacts.active_mut()[index] = contact;
        self.contacts.partition_internal_edges(self.character.noise());
    }

    /// One part of the character's shape, at `centre`.
    pub fn part(&self, index: usize) -> PlacedPart<'a> {
        let part = &self.character.shape().parts[index];
        PlacedPart::new(part, self.centre, self.character.rotation())
    }

    /// Returns the first face under `point`, within `depth`.
    pub fn ray_down(&mut self, point: Vec3, depth: f32) -> Option<RayHit> {
        self.world.ray(point, self.character.up() * -depth)
    }

    /// How far the body has to move along the contact's normal to be a margin away from it.
    ///
    /// With a rigid body that is less. The character takes back what its own substep went in by.
    /// Beyond that, an overlap of `RIGID_SLOP` is allowed. Of the rest, it takes back what a snap
    /// or a step went in by, and only its `give` of what the rigid body came in by.
    pub fn penetration(&self, contact: &Contact) -> f32 {
        let penetration = self.character.margin() - contact.distance;
        let is_rigid =
            contact.collider.is_some_and(|collider| collider.kind == ColliderKind::Rigid);
        if is_rigid && contact.give < IMMOVABLE_GIVE {
            let into = |motion: Vec3| (-motion.dot(contact.normal)).max(0.0);
            let by_substep = penetration.min(into(self.displacement));
            let by_search = self.target.map_or(0.0, |target| into(self.centre - target));
            let rest = (penetration - RIGID_SLOP - by_substep).max(0.0);
            let by_collider = (rest - by_search).max(0.0);
            return by_substep + rest - by_collider * (1.0 - contact.give);
        }
        penetration
    }

    /// Returns whether the body touches the contact once it has moved by `shift`.
    pub fn touches(&self, contact: &Contact, shift: Vec3) -> bool {
        contact.distance + contact.normal.dot(shift)
            < self.character.margin() + CONTACT_TOLERANCE + self.character.noise()
    }

    /// The longest believable correction for a penetration of `depth`. Planes that are nearly
    /// opposite intersect far away, where they no longer describe their colliders.
    pub fn max_correction(&self, depth: f32) -> f32 {
        self.displacement.length() + 4.0 * depth + CONTACT_TOLERANCE
    }

    /// Returns whether the latest query was made at `centre`, and found nothing.
    pub fn found_nothing_at(&self, centre: Vec3) -> bool {
        self.has_gathered && self.centre == centre && self.contacts().is_empty()
    }

    /// Returns whether `contact` is level ground, and the only point that the engine reported.
    pub fn is_only_contact_and_level(&self, contact: &Contact) -> bool {
        // A surface-aligned body's up follows its contact. With the wider tolerance, a step's edge
        // would seem level on every tick, and the body would tilt round it a little at a time.
        let aligned = self.character.is_surface_aligned();
        contact.normal.dot(self.up()) > if aligned { SAME_PLANE_COS } else { SAME_FACE_COS }
            && self.contacts.all().len() == 1
    }

    /// Returns whether the body is standing still on the very point that it began the move on.
    pub fn is_resting_on(&self, contact: &Contact) -> bool {
        self.displacement == Vec3::ZERO
            && self.start_floor.point.is_some_and(|point| {
                contact.point.distance_squared(point) < CONTACT_TOLERANCE * CONTACT_TOLERANCE
            })
    }

    /// Returns the middle of the contact manifold that `corner` belongs to.
    pub fn manifold_centre(&self, corner: &Contact) -> Vec3 {
        let manifold = self.contacts.all().iter().filter(|other| {
            other.normal.dot(corner.normal) > SAME_MANIFOLD_COS
                && (other.point - corner.point).dot(corner.normal).abs() < SAME_MANIFOLD_DISTANCE
        });
        let (sum, count) = manifold.fold((Vec3::ZERO, 0f32), |(sum, count), other| {
            (sum + (other.point - corner.point), count + 1.0)
        });
        corner.point + sum / count.max(1.0)
    }
}

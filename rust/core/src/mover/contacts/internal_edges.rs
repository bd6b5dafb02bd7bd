//! Keeps the list of contacts, and sets aside those that come from internal edges.
//!
//! Where two shapes or triangles meet in one surface, each reports its own edge, with a tilted
//! plane that would trip the body. The point of such a contact lies in the true surface's plane,
//! which is nearer.

use glam::Vec3;

use super::known::KnownContacts;
use super::{Contact, ContactQuery};
use crate::mover::tolerances::{EDGE_POINT_SLACK, INTERNAL_EDGE_HEIGHT};
use crate::world::World;

/// Storage for a move's contacts. One can serve every body in turn, and keeps its allocation.
#[derive(Default)]
pub struct Contacts {
    /// The active contacts, nearest first, and then the internal edges.
    all: Vec<Contact>,
    active_count: usize,
    pub(super) known: KnownContacts,
}

impl Contacts {
    pub(super) fn all(&self) -> &[Contact] {
        &self.all
    }

    pub(super) fn active(&self) -> &[Contact] {
        &self.all[..self.active_count]
    }

    pub(super) fn active_mut(&mut self) -> &mut [Contact] {
        &mut self.all[..self.active_count]
    }

    pub(super) fn begin_move(&mut self) {
        self.clear();
        self.known = KnownContacts::default();
    }

    pub(super) fn clear(&mut self) {
        self.all.clear();
        self.active_count = 0;
    }

    /// The contact is not active until the next `partition_internal_edges`.
    pub(super) fn push(&mut self, contact: Contact) {
        self.all.push(contact);
    }

    /// No contact is active until the next `partition_internal_edges`.
    pub(super) fn discard(&mut self, is_unwanted: impl Fn(&Contact) -> bool) {
        self.all.retain(|contact| !is_unwanted(contact));
        self.active_count = 0;
    }

    /// Activates contacts from the nearest outward. Each marks those in or behind its plane as
    /// internal edges.
    pub(super) fn partition_internal_edges(&mut self, noise: f32) {
        self.all.iter_mut().for_each(|contact| contact.is_internal_edge = false);
        if self.all.len() < 2 {
            self.active_count = self.all.len();
            return;
        }
        self.active_count = 0;
        while let Some(nearest) = self.nearest_candidate() {
            let Contact { point, normal, part, .. } = self.all[nearest];
            self.activate(nearest);
            for other in &mut self.all[self.active_count..] {
                other.is_internal_edge |= other.part == part
                    && (other.point - point).dot(normal) < INTERNAL_EDGE_HEIGHT + noise;
            }
        }
    }

    fn nearest_candidate(&self) -> Option<usize> {
        (self.active_count..self.all.len())
            .filter(|&index| !self.all[index].is_internal_edge)
            .min_by(|&a, &b| self.all[a].distance.total_cmp(&self.all[b].distance))
    }

    /// Makes `all[index]` the last active contact, and returns its new index.
    pub(super) fn activate(&mut self, index: usize) -> usize {
        let last = self.active_count;
        self.all.swap(last, index);
        self.all[last].is_internal_edge = false;
        self.active_count += 1;
        last
    }
}

impl<W: World> ContactQuery<'_, W> {
    /// Returns whether no other triangle or shape lies along `path` from a contact.
    ///
    /// Triangles and shapes are convex. So one that contains the end of the path has its own
    /// nearest point inside the circle that has the path as its diameter.
    pub fn is_seamless_along(&self, contact: &Contact, path: Vec3) -> bool {
        let is_clear = |other: &&Contact| {
            let offset = other.point - contact.point;
            offset.length_squared() > offset.dot(path) + EDGE_POINT_SLACK * offset.length()
        };
        // The list includes `contact` itself, which is on the circle and so never counts as clear.
        // The path is seamless if all the others do.
        self.contacts.all().iter().filter(is_clear).count() + 1 == self.contacts.all().len()
    }
}

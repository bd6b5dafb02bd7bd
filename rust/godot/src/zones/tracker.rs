//! Which zones a character is in, and which signals it has yet to emit for that.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use gravity_core::zones::ZoneReading;

use super::cache::ZoneCache;
use super::overlaps::{Overlaps, QueryTarget};
use super::registry::ZoneList;
use super::{GravityZone3D, ZoneEvent, ZoneQuery};

/// Tracks one character's zones. Clones share the state, so it works while the body is unbound.
#[derive(Clone, Default)]
pub struct ZoneTracker(Rc<RefCell<Membership>>);

#[derive(Default)]
pub struct Membership {
    body: Option<InstanceId>,
    registered: Vec<Rc<ZoneCache>>,
    inside: Overlaps,
    dominant: Option<Rc<ZoneCache>>,
    signalled: ZoneList,
    signalled_dominant: Option<Rc<ZoneCache>>,
}

impl Membership {
    #[inline]
    fn note_reading(&mut self, body: InstanceId, reading: &ZoneReading) {
        let strongest = reading.dominant.and_then(|id| self.inside.zone(id));
        if self.dominant.as_ref() != strongest {
            self.dominant = strongest.cloned();
        }
        self.body = Some(body);
    }
}

/// The characters that have emitted `zone_entered` for a zone, and not yet `zone_exited`.
#[derive(Default)]
pub struct Occupants(RefCell<Vec<Weak<RefCell<Membership>>>>);

/// Caches are equal when they are of the same zone.
impl PartialEq for ZoneCache {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl ZoneTracker {
    /// May call a zone's script, which may call the body or free it.
    pub fn read(&self, body: InstanceId, query: &ZoneQuery) -> ZoneReading {
        self.read_unscripted(body, query).unwrap_or_else(|| self.read_scripted(body, query))
    }

    /// Finishes a `read_unscripted` that returned `None`, with the zones that it found.
    pub fn read_scripted(&self, body: InstanceId, query: &ZoneQuery) -> ZoneReading {
        // A script may call the body, so nothing stays borrowed.
        let inside = self.0.borrow().inside.clone();
        let reading = inside.read(query);
        self.0.borrow_mut().note_reading(body, &reading);
        reading
    }

    /// As `read`, but returns `None` in place of calling a script.
    #[inline]
    pub fn read_unscripted(&self, body: InstanceId, query: &ZoneQuery) -> Option<ZoneReading> {
        let membership = &mut *self.0.borrow_mut();
        let Membership { inside, registered, .. } = membership;
        inside.find(QueryTarget::Character { body, registered }, query);
        if inside.is_scripted() {
            return None;
        }
        let reading = inside.read(query);
        membership.note_reading(body, &reading);
        Some(reading)
    }

    /// Whether `next_change` may have anything.
    pub fn has_changes(&self) -> bool {
        let membership = self.0.borrow();
        membership.signalled != membership.inside.zones
            || membership.signalled_dominant != membership.dominant
    }

    /// The body is in no zone: it has left the tree, or does not align to zones.
    pub fn clear(&self) {
        let mut membership = self.0.borrow_mut();
        membership.inside.zones.clear();
        // A body that is leaving its world is still inside the tree, and must not run handlers.
        (membership.dominant, membership.body) = (None, None);
    }

    /// Returns the next difference between the last reading and the signals emitted so far.
    pub fn next_change(&self) -> Option<ZoneEvent> {
        let membership = &mut *self.0.borrow_mut();
        if membership.signalled != membership.inside.zones {
            let me = Rc::downgrade(&self.0);
            if let Some(i) =
                membership.signalled.iter().position(|old| !membership.inside.zones.contains(old))
            {
                let left = membership.signalled.remove(i);
                left.occupants.0.borrow_mut().retain(|occupant| !occupant.ptr_eq(&me));
                return Some(ZoneEvent::Exited(left.node()));
            }
            // A handler may have freed a zone before its turn.
            membership
                .inside
                .zones
                .retain(|cache| membership.signalled.contains(cache) || cache.is_alive());
            if let Some(new) =
                membership.inside.zones.iter().find(|new| !membership.signalled.contains(new))
            {
                let mut occupants = new.occupants.0.borrow_mut();
                occupants.retain(|occupant| occupant.strong_count() > 0);
                occupants.push(me);
                membership.signalled.push(new.clone());
                return Some(ZoneEvent::Entered(new.node()));
            }
            membership.signalled.clone_from(&membership.inside.zones);
        }
        // What follows a dominant zone that was freed is not known until the next reading.
        if membership.signalled_dominant == membership.dominant
            || membership.dominant.as_ref().is_some_and(|cache| !cache.is_alive())
        {
            return None;
        }
        membership.signalled_dominant.clone_from(&membership.dominant);
        Some(ZoneEvent::Dominant(membership.dominant.as_ref().and_then(|cache| cache.node())))
    }

    pub fn register(&self, zone: &Gd<GravityZone3D>) {
        self.unregister(zone);
        self.0.borrow_mut().registered.push(zone.bind().cache.clone());
    }

    pub fn unregister(&self, zone: &Gd<GravityZone3D>) {
        let gone = zone.bind().cache.clone();
        self.0.borrow_mut().registered.retain(|cache| *cache != gone && cache.is_alive());
    }

    pub fn zones(&self) -> Array<Gd<GravityZone3D>> {
        self.0.borrow().inside.zones.iter().filter_map(|cache| cache.node()).collect()
    }

    /// Returns the rigid body that the dominant zone is fixed to: its nearest `RigidBody3D` ancestor.
    /// The character's weight is a force between the two, and must not push that body along.
    pub fn pulling_body(&self) -> Option<Rid> {
        self.0.borrow().dominant.as_ref()?.data().rigid_ancestor.as_ref().map(|(_, rid)| *rid)
    }

    pub fn dominant(&self) -> Option<Gd<GravityZone3D>> {
        self.0.borrow().dominant.as_ref()?.node()
    }
}

/// Makes each body in a zone that is being freed emit `zone_exited` now, while a handler can still
/// look at the zone. A body outside the tree emits it later, since it may be part
/// of a level that is half gone.
pub fn emit_exits(cache: &Rc<ZoneCache>, zone: &Variant) {
    for occupant in cache.occupants.0.take() {
        let Some(occupant) = occupant.upgrade() else { continue };
        let mut membership = occupant.borrow_mut();
        membership.inside.zones.retain(|other| other != cache);
        let body = membership.body.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
        let Some(mut body) = body.filter(|body| body.is_inside_tree()) else { continue };
        let Some(i) = membership.signalled.iter().position(|other| other == cache) else {
            continue;
        };
        membership.signalled.remove(i);
        drop(membership);
        body.emit_signal("zone_exited", std::slice::from_ref(zone));
    }
}

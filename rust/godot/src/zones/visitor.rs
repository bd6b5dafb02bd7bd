//! Which zones a body is in, and which of that it has yet to announce.

use std::cell::RefCell;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use gravity_core::zones::ZoneReading;
use smallvec::SmallVec;

use super::record::Record;
use super::registry::{Asker, Lookup};
use super::{GravityZone3D, ZoneEvent, ZoneQuery};

/// One body's dealings with zones. Clones share it, so it is used with the body unbound.
#[derive(Clone, Default)]
pub struct ZoneTracker(Rc<RefCell<Visit>>);

#[derive(Default)]
pub struct Visit {
    body: Option<InstanceId>,
    registered: Vec<Rc<Record>>,
    inside: Lookup,
    dominant: Option<Rc<Record>>,
    announced: SmallVec<[Rc<Record>; 2]>,
    announced_dominant: Option<Rc<Record>>,
}

/// The visits that have announced entering a zone, and not yet leaving it.
#[derive(Default)]
pub struct Guests(RefCell<Vec<Weak<RefCell<Visit>>>>);

/// Records are equal when they are of the same zone.
impl PartialEq for Record {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl ZoneTracker {
    /// Also says whether it called a zone's script, which may have freed the body.
    pub fn read(&self, body: InstanceId, question: &ZoneQuery) -> (ZoneReading, bool) {
        let mut visit = self.0.borrow_mut();
        let Visit { inside, registered, .. } = &mut *visit;
        inside.find(Asker::Character { body, registered }, question);
        let scripted = inside.is_scripted();
        let reading = if scripted {
            // A script may call the body, so the visit is let go.
            let inside = inside.clone();
            drop(visit);
            let reading = inside.read(question);
            visit = self.0.borrow_mut();
            reading
        } else {
            inside.read(question)
        };
        let Visit { inside, dominant, .. } = &mut *visit;
        let strongest = reading
            .dominant
            .and_then(|id| inside.zones.iter().find(|record| record.state().id == Some(id)));
        if dominant.as_ref() != strongest {
            *dominant = strongest.cloned();
        }
        visit.body = Some(body);
        (reading, scripted)
    }

    /// Whether `next_change` may have anything.
    pub fn has_changes(&self) -> bool {
        let visit = self.0.borrow();
        visit.announced != visit.inside.zones || visit.announced_dominant != visit.dominant
    }

    /// The body is in no zone: it has left the tree, or does not align to zones.
    pub fn clear(&self) {
        let mut visit = self.0.borrow_mut();
        visit.inside.zones.clear();
        visit.dominant = None;
    }

    /// The next difference between the last reading and what has been announced.
    pub fn next_change(&self) -> Option<ZoneEvent> {
        let visit = &mut *self.0.borrow_mut();
        if visit.announced != visit.inside.zones {
            let me = Rc::downgrade(&self.0);
            if let Some(i) =
                visit.announced.iter().position(|old| !visit.inside.zones.contains(old))
            {
                let left = visit.announced.remove(i);
                left.guests.0.borrow_mut().retain(|guest| !guest.ptr_eq(&me));
                return Some(ZoneEvent::Exited(left.node()));
            }
            // A handler may have freed a zone before its turn.
            visit
                .inside
                .zones
                .retain(|record| visit.announced.contains(record) || record.is_alive());
            if let Some(new) = visit.inside.zones.iter().find(|new| !visit.announced.contains(new))
            {
                let mut guests = new.guests.0.borrow_mut();
                guests.retain(|guest| guest.strong_count() > 0);
                guests.push(me);
                new.review_monitoring();
                visit.announced.push(new.clone());
                return Some(ZoneEvent::Entered(new.node()));
            }
            visit.announced.clone_from(&visit.inside.zones);
        }
        // What follows a dominant zone that was freed is not known until the next reading.
        if visit.announced_dominant == visit.dominant
            || visit.dominant.as_ref().is_some_and(|record| !record.is_alive())
        {
            return None;
        }
        visit.announced_dominant.clone_from(&visit.dominant);
        Some(ZoneEvent::Dominant(visit.dominant.as_ref().and_then(|record| record.node())))
    }

    pub fn register(&self, zone: &Gd<GravityZone3D>) {
        self.unregister(zone);
        self.0.borrow_mut().registered.push(zone.bind().record.clone());
    }

    pub fn unregister(&self, zone: &Gd<GravityZone3D>) {
        let gone = zone.bind().record.clone();
        self.0.borrow_mut().registered.retain(|record| *record != gone && record.is_alive());
    }

    pub fn zones(&self) -> Array<Gd<GravityZone3D>> {
        self.0.borrow().inside.zones.iter().filter_map(|record| record.node()).collect()
    }

    pub fn dominant(&self) -> Option<Gd<GravityZone3D>> {
        self.0.borrow().dominant.as_ref()?.node()
    }
}

/// Has each body in a zone that is being freed send `zone_exited` now, while a handler can still
/// look at the zone. A body outside the tree is left to announce it later, since it may be part
/// of a level that is half gone.
pub fn see_off(record: &Rc<Record>, zone: &Variant) {
    for guest in record.guests.0.take() {
        let Some(guest) = guest.upgrade() else { continue };
        let mut visit = guest.borrow_mut();
        visit.inside.zones.retain(|other| other != record);
        let body = visit.body.and_then(|id| Gd::<Node>::try_from_instance_id(id).ok());
        let Some(mut body) = body.filter(|body| body.is_inside_tree()) else { continue };
        let Some(i) = visit.announced.iter().position(|other| other == record) else { continue };
        visit.announced.remove(i);
        drop(visit);
        body.emit_signal("zone_exited", std::slice::from_ref(zone));
    }
}

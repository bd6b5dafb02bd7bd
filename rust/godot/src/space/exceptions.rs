//! A body's collision exceptions. Godot announces no change to them, so they are read on every tick.

use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;

use crate::pass::Reading;

thread_local! {
    static KNOWN: RefCell<HashMap<Rid, Weak<Exceptions>>> = RefCell::default();
}

/// The bodies that one body passes through. All who meet that body share this list.
pub struct Exceptions {
    body: Gd<PhysicsBody3D>,
    rid: Rid,
    listed: RefCell<Vec<(Rid, InstanceId)>>,
    is_read: Reading<()>,
    /// The engine's list holds a body that was freed before we saw it there. Nothing can take that
    /// body off the list, and the engine logs an error each time that it lists it. So the list is
    /// not read again.
    is_unreadable: Cell<bool>,
}

impl Exceptions {
    pub fn of(body: Gd<PhysicsBody3D>) -> Rc<Self> {
        let rid = body.get_rid();
        KNOWN.with_borrow_mut(|known| {
            known.get(&rid).and_then(Weak::upgrade).unwrap_or_else(|| {
                let (listed, is_read, is_unreadable) = Default::default();
                let exceptions = Rc::new(Self { body, rid, listed, is_read, is_unreadable });
                known.insert(rid, Rc::downgrade(&exceptions));
                exceptions
            })
        })
    }

    /// The list as it is now. Its body has to exist.
    #[inline]
    pub fn list(&self) -> Ref<'_, Vec<(Rid, InstanceId)>> {
        self.is_read.get_or(|| self.read());
        self.listed.borrow()
    }

    pub fn contains(&self, other: Rid) -> bool {
        self.list().iter().any(|(rid, _)| *rid == other)
    }

    /// Takes note of an exception that has just been added, in case `other` is freed before the
    /// next tick.
    pub fn note_added(&self, other: &Gd<PhysicsBody3D>) {
        self.listed.borrow_mut().push((other.get_rid(), other.instance_id()));
    }

    /// Takes note of an exception that has just been removed.
    pub fn note_removed(&self, other: Rid) {
        self.listed.borrow_mut().retain(|(rid, _)| *rid != other);
    }

    fn read(&self) {
        let listed = &mut *self.listed.borrow_mut();
        for (freed, _) in listed.extract_if(.., |(_, id)| !id.lookup_validity()) {
            PhysicsServer3D::singleton().body_remove_collision_exception(self.rid, freed);
        }
        if self.is_unreadable.get() {
            return;
        }
        listed.clear();
        // The engine's list holds a null for each freed body.
        let now = self.body.get_collision_exceptions().upcast_any_array();
        for index in 0..now.len() {
            match now.at(index).try_to::<Gd<PhysicsBody3D>>() {
                Ok(other) => listed.push((other.get_rid(), other.instance_id())),
                Err(_) => self.is_unreadable.set(true),
            }
        }
    }
}

impl Drop for Exceptions {
    fn drop(&mut self) {
        // The thread may be ending.
        let _ = KNOWN.try_with(|known| known.borrow_mut().remove(&self.rid));
    }
}

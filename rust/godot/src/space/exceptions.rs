//! A body's collision exceptions. Godot announces no change to them, so they are read on every tick.

use std::cell::{Cell, Ref, RefCell};
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use godot::classes::object::ConnectFlags;
use godot::classes::{PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;

use crate::pass::Reading;

thread_local! {
    static KNOWN: RefCell<HashMap<Rid, Weak<Exceptions>>> = RefCell::default();
    /// The lists that have an exception for one step.
    static AFTER_STEP: RefCell<Vec<Weak<Exceptions>>> = const { RefCell::new(Vec::new()) };
}

/// The bodies that one body passes through. All who meet that body share this list.
pub struct Exceptions {
    body: Gd<PhysicsBody3D>,
    rid: Rid,
    listed: RefCell<Vec<(Rid, InstanceId)>>,
    /// Exceptions that only the engine is to obey. They are not in `listed`.
    for_one_step: RefCell<Vec<(Rid, InstanceId)>>,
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
                let (listed, for_one_step, is_read, is_unreadable) = Default::default();
                let exceptions =
                    Rc::new(Self { body, rid, listed, for_one_step, is_read, is_unreadable });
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

    /// Keeps the coming physics step from colliding the body with `other`. The body's own queries still
    /// see `other`, and so do a script's from the start of the next physics frame.
    pub fn add_for_one_step(self: &Rc<Self>, other: &Gd<PhysicsBody3D>) {
        let entry = (other.get_rid(), other.instance_id());
        if self.contains(entry.0) || self.for_one_step.borrow().contains(&entry) {
            return;
        }
        let Some(mut tree) = self.body.get_tree_or_null() else { return };
        PhysicsServer3D::singleton().body_add_collision_exception(self.rid, entry.0);
        self.for_one_step.borrow_mut().push(entry);
        if AFTER_STEP.with_borrow(Vec::is_empty) {
            let end = Callable::from_fn("end the exceptions of one step", |_| {
                AFTER_STEP.take().iter().filter_map(Weak::upgrade).for_each(|it| it.end_step());
            });
            tree.connect_flags("physics_frame", &end, ConnectFlags::ONE_SHOT);
        }
        AFTER_STEP.with_borrow_mut(|all| all.push(Rc::downgrade(self)));
    }

    fn end_step(&self) {
        for (other, _) in
            self.for_one_step.take().into_iter().filter(|_| self.body.is_instance_valid())
        {
            PhysicsServer3D::singleton().body_remove_collision_exception(self.rid, other);
        }
    }

    fn read(&self) {
        let (listed, for_one_step) =
            (&mut *self.listed.borrow_mut(), &mut *self.for_one_step.borrow_mut());
        let is_freed = |(_, id): &mut (Rid, InstanceId)| !id.lookup_validity();
        for (freed, _) in
            listed.extract_if(.., is_freed).chain(for_one_step.extract_if(.., is_freed))
        {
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
                Ok(other) if for_one_step.contains(&(other.get_rid(), other.instance_id())) => {}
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

//! Keeps the records of all zones true, and finds those that hold a position.
//!
//! Godot tells a zone at once about its own properties, transform, children and resources. It
//! tells it late that an ancestor has moved, and never that its mask, its priority or a shape node
//! has changed. So each pass also looks at the zones near whoever asks, and patrols a fixed number
//! of the rest: all of them in a small level, and at no greater cost in a big one.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};

use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::zones::{Index, Slot, ZoneReading, ZoneSample, blend};
use smallvec::SmallVec;

use super::ZoneQuery;
use super::record::{Found, Record};

/// How many far zones a pass looks at. It costs about as much as one ray.
const PATROL: usize = 12;

/// The registry's notes on one record.
#[derive(Default)]
pub struct Listing {
    /// Its place in `Registry::all`, while it is in a world.
    rank: Cell<Option<usize>>,
    slot: Cell<Option<(Rid, Slot)>>,
    queued: Cell<bool>,
    restless: Cell<bool>,
    /// The pass that last looked at it.
    seen: Cell<u64>,
}

#[derive(Default)]
struct Registry {
    all: Vec<Rc<Record>>,
    /// By physics space.
    worlds: Vec<(Rid, Index<Rc<Record>>)>,
    /// Zones whose shapes changed in the last frame, and so may well change in this one.
    restless: Vec<Rc<Record>>,
    /// Zones added since the last physics frame.
    added: Vec<Weak<Record>>,
    pass: u64,
    frame: u64,
    patrolled: usize,
}

thread_local! {
    static REGISTRY: RefCell<Registry> = RefCell::default();
    /// Zones that have said that they changed. Apart, so that they may say so at any time.
    static QUEUE: RefCell<Vec<Rc<Record>>> = const { RefCell::new(Vec::new()) };
}

pub fn add(record: &Rc<Record>) {
    REGISTRY.with_borrow_mut(|registry| {
        if record.listing.rank.get().is_none() {
            record.listing.rank.set(Some(registry.all.len()));
            registry.all.push(record.clone());
            if !Engine::singleton().is_editor_hint() {
                registry.added.push(Rc::downgrade(record));
            }
        }
    });
    record.edited();
}

pub fn remove(record: &Rc<Record>) {
    record.withdraw();
    let Some(rank) = record.listing.rank.take() else { return };
    REGISTRY.with_borrow_mut(|registry| {
        registry.unfile(record);
        registry.all.swap_remove(rank);
        if let Some(moved) = registry.all.get(rank) {
            moved.listing.rank.set(Some(rank));
        }
    });
}

pub fn is_empty() -> bool {
    REGISTRY.with_borrow(|registry| registry.all.is_empty())
}

/// Has the next question look at this zone first.
pub fn enqueue(record: &Rc<Record>) {
    if record.listing.rank.get().is_some() && !record.listing.queued.replace(true) {
        QUEUE.with_borrow_mut(|queue| queue.push(record.clone()));
    }
}

/// Looks at the zones that have said that they changed.
pub fn drain_queue() {
    REGISTRY.with_borrow_mut(Registry::drain_queue);
}

/// Work for once in each physics frame of a running game, whether or not anyone asks the zones.
pub fn tend(frame: u64) {
    /// One zone is reviewed in this many frames, since a review costs as much as a body's tick.
    const REVIEW_PERIOD: u64 = 8;
    REGISTRY.with_borrow_mut(|registry| {
        registry.drain_queue();
        registry
            .added
            .drain(..)
            .filter_map(|it| it.upgrade())
            .for_each(|it| it.review_monitoring());
        if frame.is_multiple_of(REVIEW_PERIOD) && !registry.all.is_empty() {
            registry.all[(frame / REVIEW_PERIOD) as usize % registry.all.len()].review_monitoring();
        }
    });
}

/// Brings one zone up to date now, in the tree or out of it.
pub fn update(record: &Rc<Record>) -> Found {
    REGISTRY.with_borrow_mut(|registry| registry.look(record))
}

/// Scripts may have changed zones since the last call. The driver calls it once for all its
/// bodies, and a manual tick once for itself.
pub fn begin_pass() {
    REGISTRY.with_borrow_mut(|registry| {
        registry.pass += 1;
        registry.drain_queue();
        if !registry.all.is_empty() {
            registry.patrol();
        }
    });
}

pub fn shut_down() {
    QUEUE.take();
    REGISTRY.take().all.iter().for_each(|record| record.listing.rank.set(None));
}

impl Registry {
    fn drain_queue(&mut self) {
        while let Some(record) = QUEUE.with_borrow_mut(Vec::pop) {
            record.listing.queued.set(false);
            if record.listing.rank.get().is_some() {
                self.look(&record);
            }
        }
    }

    fn patrol(&mut self) {
        let frame = Engine::singleton().get_physics_frames();
        let new_frame = std::mem::replace(&mut self.frame, frame) != frame;
        if new_frame {
            for record in std::mem::take(&mut self.restless) {
                record.listing.restless.set(false);
                self.look_once(&record);
            }
            self.patrolled = (self.patrolled + PATROL) % self.all.len();
        }
        for i in 0..PATROL.min(self.all.len()) {
            let record = self.all[(self.patrolled + i) % self.all.len()].clone();
            if new_frame || record.has_moved() {
                self.look_once(&record);
            }
        }
    }

    fn look_once(&mut self, record: &Rc<Record>) {
        if record.listing.seen.get() != self.pass && record.listing.rank.get().is_some() {
            self.look(record);
        }
    }

    fn look(&mut self, record: &Rc<Record>) -> Found {
        record.listing.seen.set(self.pass);
        let found = record.look();
        if found == Found::Same || record.listing.rank.get().is_none() {
            return found;
        }
        self.file(record);
        if found == Found::Reshaped && !record.listing.restless.replace(true) {
            self.restless.push(record.clone());
        }
        found
    }

    fn world(&self, space: Rid) -> Option<usize> {
        self.worlds.iter().position(|(other, _)| *other == space)
    }

    fn file(&mut self, record: &Rc<Record>) {
        let state = record.state();
        if record.listing.slot.get().map(|(space, _)| space) != state.space {
            self.unfile(record);
        }
        let Some(space) = state.space else { return };
        let world = self.world(space).unwrap_or_else(|| {
            self.worlds.push((space, Index::default()));
            self.worlds.len() - 1
        });
        let (index, bounds) = (&mut self.worlds[world].1, state.world_bounds());
        match record.listing.slot.get() {
            Some((_, slot)) => index.place(slot, bounds),
            None => record.listing.slot.set(Some((space, index.insert(record.clone(), bounds)))),
        }
    }

    fn unfile(&mut self, record: &Record) {
        let Some((space, slot)) = record.listing.slot.take() else { return };
        let Some(world) = self.world(space) else { return };
        self.worlds[world].1.remove(slot);
        if self.worlds[world].1.is_empty() {
            self.worlds.swap_remove(world);
        }
    }
}

/// Who is asking.
#[derive(Clone, Copy)]
pub enum Asker<'a> {
    Character { body: InstanceId, registered: &'a [Rc<Record>] },
    RigidBody(InstanceId),
    Script,
}

/// The zones that one asker is in. The last answer is a hint for the next.
#[derive(Clone, Default)]
pub struct Lookup {
    /// In order of their ids.
    pub zones: SmallVec<[Rc<Record>; 2]>,
}

impl Lookup {
    /// May call zones' scripts, which may ask again through another `Lookup`.
    pub fn ask(&mut self, asker: Asker, question: &ZoneQuery) -> ZoneReading {
        self.find(asker, question);
        self.read(question)
    }

    /// The half of `ask` that calls no script.
    pub fn find(&mut self, asker: Asker, question: &ZoneQuery) {
        let (body, registered) = match asker {
            Asker::Character { body, registered } => (Some(body), registered),
            Asker::RigidBody(body) => (Some(body), &[][..]),
            Asker::Script => (None, &[][..]),
        };
        self.find_near(question, registered);
        self.zones.retain(|record| {
            let state = record.state();
            state.space == Some(question.space)
                && state.mask & question.layers != 0
                && (state.affects_rigid_bodies || !matches!(asker, Asker::RigidBody(_)))
                && !body.is_some_and(|body| state.rides_on(body))
                && state.holds(question.centre)
        });
        for record in registered {
            let state = record.state();
            let acts = state.space.is_some() && !body.is_some_and(|body| state.rides_on(body));
            if acts && !self.zones.iter().any(|other| Rc::ptr_eq(other, record)) {
                self.zones.push(record.clone());
            }
        }
        self.zones.sort_unstable_by_key(|record| record.state().id);
    }

    pub fn is_scripted(&self) -> bool {
        self.zones.iter().any(|record| record.state().scripted)
    }

    /// The half of `ask` that may.
    pub fn read(&self, question: &ZoneQuery) -> ZoneReading {
        let mut voices = SmallVec::<[ZoneSample; 4]>::new();
        for voice in self.zones.iter().filter_map(|record| record.voice(question.centre)) {
            voices.push(voice);
        }
        blend(&mut voices, question.on_floor, question.dominant)
    }

    fn find_near(&mut self, question: &ZoneQuery, registered: &[Rc<Record>]) {
        REGISTRY.with_borrow_mut(|registry| {
            registry.drain_queue();
            // A ship may have gone a long way, and taken the asker with it.
            self.zones.iter().chain(registered).for_each(|record| registry.look_once(record));
            self.zones.clear();
            if let Some(world) = registry.world(question.space) {
                let index = &registry.worlds[world].1;
                index.near(question.centre, |record| self.zones.push(record.clone()));
            }
            self.zones.iter().for_each(|record| registry.look_once(record));
        });
    }
}

//! Finds the zones that apply to a body at a position, and blends them.

use std::rc::Rc;

use godot::prelude::*;
use gravity_core::motion::NodeId;
use gravity_core::zones::{ZoneReading, ZoneSample, blend};
use smallvec::SmallVec;

use super::ZoneQuery;
use super::cache::ZoneCache;
use super::registry::{self, ZoneList};

pub type SampleList = SmallVec<[ZoneSample; 4]>;

/// What a query is made for, which decides the zones that apply.
#[derive(Clone, Copy)]
pub enum QueryTarget<'a> {
    Character { body: InstanceId, registered: &'a [Rc<ZoneCache>] },
    RigidBody(InstanceId),
    Script,
}

/// The zones that one body is in.
#[derive(Clone, Default)]
pub struct Overlaps {
    /// In order of their ids.
    pub zones: ZoneList,
}

impl Overlaps {
    /// May call zones' scripts, which may query again through another `Overlaps`.
    pub fn query(&mut self, target: QueryTarget, query: &ZoneQuery) -> ZoneReading {
        self.find(target, query);
        self.read(query)
    }

    /// Finds the zones, and calls no script.
    pub fn find(&mut self, target: QueryTarget, query: &ZoneQuery) {
        let (body, registered) = match target {
            QueryTarget::Character { body, registered } => (Some(body), registered),
            QueryTarget::RigidBody(body) => (Some(body), &[][..]),
            QueryTarget::Script => (None, &[][..]),
        };
        registry::find_near(query, registered, &mut self.zones);
        self.zones.retain(|cache| {
            let data = cache.data();
            data.space == Some(query.space)
                && data.mask & query.layers != 0
                && (data.affects_rigid_bodies || !matches!(target, QueryTarget::RigidBody(_)))
                && !body.is_some_and(|body| data.is_descendant_of(body))
                && data.contains(query.centre)
        });
        for cache in registered {
            let data = cache.data();
            let acts =
                data.space.is_some() && !body.is_some_and(|body| data.is_descendant_of(body));
            if acts && !self.zones.iter().any(|other| Rc::ptr_eq(other, cache)) {
                self.zones.push(cache.clone());
            }
        }
        self.zones.sort_unstable_by_key(|cache| cache.data().id);
    }

    pub fn is_scripted(&self) -> bool {
        self.zones.iter().any(|cache| cache.data().scripted)
    }

    /// Returns the zone of this id, if it was found.
    pub fn zone(&self, id: NodeId) -> Option<&Rc<ZoneCache>> {
        self.zones.iter().find(|cache| cache.data().id == Some(id))
    }

    /// Blends the zones that were found. May call their scripts.
    pub fn read(&self, query: &ZoneQuery) -> ZoneReading {
        match &self.zones[..] {
            [only] => only.zone_sample(query.centre).map(|it| it.alone()).unwrap_or_default(),
            _ => self.read_into(query, &mut SampleList::new()),
        }
    }

    /// As `read`, and leaves each zone's sample in `samples`.
    pub fn read_into(&self, query: &ZoneQuery, samples: &mut SampleList) -> ZoneReading {
        for sample in self.zones.iter().filter_map(|cache| cache.zone_sample(query.centre)) {
            samples.push(sample);
        }
        blend(samples, query.on_floor, query.dominant)
    }
}

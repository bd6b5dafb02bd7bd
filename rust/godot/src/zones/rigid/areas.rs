//! Works out the gravity that the engine's areas will give a prop in the coming step.
//!
//! Both engines go by the overlaps that the last step found, which are the ones that an `Area3D`
//! has just reported. Zones' areas are among them: see `mirror`.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use godot::prelude::*;
use gravity_core::zones::PlainArea;

use crate::engine_gravity;
use crate::listener::listener;
use crate::zones::cache::ZoneCache;
use crate::zones::mirror;
use crate::zones::registry::{self, ZoneList};

thread_local! {
    /// The zones whose areas overlap each body, by the body's instance id.
    static OVERLAPS: RefCell<BTreeMap<InstanceId, ZoneList>> = RefCell::default();
}

/// Returns the signals of a zone's area that have to be connected, each with its handler.
pub fn overlap_listeners(zone: &Rc<ZoneCache>) -> [(&'static str, Callable); 2] {
    [("body_entered", true), ("body_exited", false)].map(|(signal, is_inside)| {
        let zone = zone.clone();
        let handler = listener(move |arguments| {
            let Some(body) = arguments.first().and_then(|it| it.try_to::<Gd<Node3D>>().ok()) else {
                return;
            };
            set_overlap(body.instance_id(), &zone, is_inside);
            mirror::rouse(body);
        });
        (signal, handler)
    })
}

fn set_overlap(body: InstanceId, zone: &Rc<ZoneCache>, is_inside: bool) {
    OVERLAPS.with_borrow_mut(|overlaps| {
        let zones = overlaps.entry(body).or_default();
        zones.retain(|other| other != zone);
        zones.extend(is_inside.then(|| zone.clone()));
        if zones.is_empty() {
            overlaps.remove(&body);
        }
    });
}

/// What the engine will do to a body that a zone's area overlaps.
pub struct Forecast<'a> {
    /// The gravity before `gravity_scale`, if it is sure to be a zone's. Godot leaves the order of
    /// areas of one priority open.
    pub gravity: Option<Vec3>,
    plain: &'a [(i32, PlainArea)],
    origin: Vec3,
}

/// The plain areas with gravity round each body, with their priorities, the highest first. They
/// are found in a step that needs them.
#[derive(Default)]
pub struct Areas(OnceCell<BTreeMap<InstanceId, Vec<(i32, PlainArea)>>>);

impl Areas {
    /// Returns `None` if no zone's area has a say in the gravity of `body`, which is at `origin`.
    pub fn forecast(&self, body: InstanceId, origin: Vec3) -> Option<Forecast<'_>> {
        let mut zones = OVERLAPS.with_borrow(|overlaps| overlaps.get(&body).cloned())?;
        zones.retain(|zone| zone.is_alive() && zone.mirror.gravity().is_some());
        zones.iter().for_each(registry::update_once);
        let priority = zones.iter().map(|zone| zone.data().priority).max()?;
        let mut answers =
            zones.iter().filter(|zone| zone.data().priority == priority).map(|zone| {
                let gravity = zone.mirror.gravity().filter(|_| zone.mirror.is_attached())?;
                Some(gravity.at(origin - zone.data().zone.placement.origin()))
            });
        let by_body = self.0.get_or_init(find_overlaps);
        let plain = by_body.get(&body).map_or(&[][..], Vec::as_slice);
        let first = answers.next()?;
        let is_sure =
            answers.all(|other| other == first) && plain.iter().all(|(other, _)| *other < priority);
        Some(Forecast { gravity: first.filter(|_| is_sure), plain, origin })
    }
}

fn find_overlaps() -> BTreeMap<InstanceId, Vec<(i32, PlainArea)>> {
    let mut by_body = BTreeMap::<_, Vec<_>>::new();
    engine_gravity::for_each_override(|area| {
        if area.node.is_instance_valid() && area.node.is_monitoring() {
            for body in area.node.get_overlapping_bodies().iter_shared() {
                by_body.entry(body.instance_id()).or_default().push((area.priority, area.gravity));
            }
        }
    });
    by_body
}

impl Forecast<'_> {
    /// Returns the gravity that the engine would give the body if there were no zones.
    pub fn without_zones(&self, space: Rid) -> Vec3 {
        let areas = self.plain.iter().map(|(_, area)| *area);
        PlainArea::sum(areas.chain([engine_gravity::world(space)]), self.origin)
    }
}

pub fn shut_down() {
    OVERLAPS.take();
}

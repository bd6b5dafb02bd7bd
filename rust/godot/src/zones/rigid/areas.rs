//! Works out the gravity that the engine's areas will give a prop in the coming step.
//!
//! Both engines go by the overlaps that the last step found, which are the ones that an `Area3D`
//! has just reported. Zones' areas are among them: see `mirror`.

use std::cell::{OnceCell, RefCell};
use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::area_3d::SpaceOverride;
use godot::classes::physics_server_3d::AreaParameter;
use godot::classes::{Area3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::zones::AreaGravity;

use crate::convert::ToCore;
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
    plain: &'a [PlainArea],
    origin: Vec3,
}

/// An area with gravity that is no zone.
#[derive(Clone, Copy)]
struct PlainArea {
    priority: i32,
    mode: SpaceOverride,
    gravity: AreaGravity,
    point: Vec3,
}

#[derive(Default)]
pub struct Areas {
    /// Every `Area3D` that is no zone.
    plain: BTreeMap<InstanceId, Gd<Area3D>>,
    /// Those with gravity round each body, highest priority first. Made in a step that needs it.
    by_body: OnceCell<BTreeMap<InstanceId, Vec<PlainArea>>>,
}

impl Areas {
    /// Forgets the last step's overlaps, and adds the plain areas that are `new` in the tree.
    pub fn begin_step(&mut self, new: Vec<Gd<Area3D>>) {
        self.by_body.take();
        if !new.is_empty() {
            self.plain.extend(new.into_iter().map(|it| (it.instance_id_unchecked(), it)));
            self.plain.retain(|_, area| area.is_instance_valid());
        }
    }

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
        let by_body = self.by_body.get_or_init(|| self.find_overlaps());
        let plain = by_body.get(&body).map_or(&[][..], Vec::as_slice);
        let first = answers.next()?;
        let is_sure = answers.all(|other| other == first)
            && plain.iter().all(|area| area.priority < priority);
        Some(Forecast { gravity: first.filter(|_| is_sure), plain, origin })
    }

    fn find_overlaps(&self) -> BTreeMap<InstanceId, Vec<PlainArea>> {
        let mut by_body = BTreeMap::<_, Vec<_>>::new();
        for area in self.plain.values().filter(|area| area.is_instance_valid()) {
            if area.is_monitoring()
                && area.has_overlapping_bodies()
                && let Some(plain) = PlainArea::of(area)
            {
                for body in area.get_overlapping_bodies().iter_shared() {
                    by_body.entry(body.instance_id()).or_default().push(plain);
                }
            }
        }
        by_body.values_mut().for_each(|areas| areas.sort_by_key(|area| Reverse(area.priority)));
        by_body
    }
}

impl Forecast<'_> {
    /// Returns the gravity that the engine would give the body if there were no zones.
    pub fn without_zones(&self, space: Rid) -> Vec3 {
        let mut total = Vec3::ZERO;
        for &PlainArea { mode, gravity, point, .. } in self.plain {
            if mode == SpaceOverride::REPLACE || mode == SpaceOverride::REPLACE_COMBINE {
                total = Vec3::ZERO;
            }
            total += gravity.at(self.origin - point);
            if mode == SpaceOverride::REPLACE || mode == SpaceOverride::COMBINE_REPLACE {
                return total;
            }
        }
        // The server takes a space for its default area, which stands at the world's origin.
        let (gravity, point) = read_gravity(space);
        total + gravity.at(self.origin - point.core())
    }
}

impl PlainArea {
    fn of(area: &Gd<Area3D>) -> Option<Self> {
        // A script may set the mode to any number, on which the typed getter panics.
        let mode = SpaceOverride::try_from_ord(area.get("gravity_space_override").try_to().ok()?)?;
        if mode == SpaceOverride::DISABLED || !area.is_inside_tree() {
            return None;
        }
        let (gravity, point) = read_gravity(area.get_rid());
        let point = area.to_global(point).core();
        Some(Self { priority: area.get_priority(), mode, gravity, point })
    }
}

/// Returns an area's gravity, and its point in the area's own space.
fn read_gravity(area: Rid) -> (AreaGravity, Vector3) {
    let server = PhysicsServer3D::singleton();
    let get = |parameter| server.area_get_param(area, parameter);
    let vector: Vector3 = get(AreaParameter::GRAVITY_VECTOR).try_to().unwrap_or_default();
    let strength: f32 = get(AreaParameter::GRAVITY).try_to().unwrap_or_default();
    if !get(AreaParameter::GRAVITY_IS_POINT).booleanize() {
        return (AreaGravity::Uniform(vector.core() * strength), Vector3::ZERO);
    }
    let unit_distance = get(AreaParameter::GRAVITY_POINT_UNIT_DISTANCE).try_to();
    (AreaGravity::Point { strength, unit_distance: unit_distance.unwrap_or_default() }, vector)
}

pub fn shut_down() {
    OVERLAPS.take();
}

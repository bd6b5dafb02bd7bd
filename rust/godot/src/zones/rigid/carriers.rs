//! Follows the carrying zones that have props in them.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::PhysicsBody3D;
use godot::prelude::*;
use gravity_core::frames::cargo::{Carrier, HullMotion, Velocity};
use gravity_core::math::Displacement;

use super::body;
use super::hull::{RigidHull, read_hull, step_that_node_missed};
use crate::space::ship;
use crate::zones::cache::ZoneCache;
use crate::zones::{clock, registry};

#[derive(Default)]
pub struct Carriers {
    /// By the zone's instance id.
    entries: BTreeMap<InstanceId, Entry>,
    /// By the hull's instance id.
    rigid_hulls: BTreeMap<InstanceId, RigidHull>,
}

struct Entry {
    carrier: Carrier,
    volume: f32,
    hull: Option<Gd<Node3D>>,
    /// `carrier` describes the coming step.
    is_current: bool,
    /// A disabled prop is waiting to go on with it.
    is_kept: bool,
    /// It was kept through the last step.
    was_kept: bool,
    /// How far the hull is ahead of its node, in the tick after its level was disabled.
    stale_by: Option<Displacement>,
}

impl Carriers {
    /// Returns the zone's motion in the coming step, or `None` if it carries no more.
    pub fn get(&mut self, zone: &Rc<ZoneCache>) -> Option<Carrier> {
        let id = zone.instance_id();
        if let Some(entry) = self.entries.get(&id).filter(|entry| entry.is_current) {
            return Some(entry.carrier);
        }
        let node = zone.node()?.upcast::<Node3D>();
        registry::update(zone);
        let sample = zone.data().carrier.filter(|_| zone.data().space.is_some())?;
        let (old, delta) = (self.entries.remove(&id), clock::delta());
        let hull = ship::hull_of(&node, zone.has_moved_itself());
        let (motion, pivot) = hull.as_ref().map_or((HullMotion::Driven, Vec3::ZERO), |hull| {
            read_hull(hull, &sample.pose, &self.rigid_hulls)
        });
        // A node learns of a step only in the next tick. One that was disabled then has missed it.
        let resumed = hull.as_ref().filter(|_| old.as_ref().is_some_and(|old| old.was_kept));
        let stale_by = resumed.and_then(step_that_node_missed);
        let pose = stale_by.map_or(sample.pose, |by| by.pose(sample.pose));
        let twist = || zone.data().history.twist(clock::tick(), delta);
        let mut carrier =
            old.map_or_else(|| Carrier::new(pose, twist(), pivot, delta), |old| old.carrier);
        carrier.advance(pose, pivot, motion, delta);
        let volume = sample.volume;
        self.entries.insert(
            id,
            Entry {
                carrier,
                volume,
                hull,
                is_current: true,
                is_kept: false,
                was_kept: false,
                stale_by,
            },
        );
        Some(carrier)
    }

    /// Keeps the zone's last motion through this step, though no prop asks for it.
    pub fn keep(&mut self, zone: &ZoneCache) {
        self.entries.entry(zone.instance_id()).and_modify(|entry| entry.is_kept = true);
    }

    pub fn stale_by(&self, zone: &ZoneCache) -> Option<Displacement> {
        self.entries.get(&zone.instance_id())?.stale_by
    }

    pub fn has_teleported_hulls(&self) -> bool {
        self.entries.values().any(|entry| entry.carrier.is_teleported())
    }

    pub fn is_synced(&self, zone: &ZoneCache) -> bool {
        self.entries.get(&zone.instance_id()).is_some_and(|entry| entry.carrier.is_synced())
    }

    pub fn is_teleported(&self, zone: InstanceId) -> bool {
        self.entries.get(&zone).is_some_and(|entry| entry.carrier.is_teleported())
    }

    /// Whether any hull's move in the step is a prediction, whose outcome has to be read.
    pub fn has_predictions(&self) -> bool {
        self.entries.values().any(|it| it.carrier.is_synced() || it.carrier.is_dynamic())
    }

    pub fn set_by_teleport(&mut self, hull: InstanceId, by_teleport: Velocity) {
        self.rigid_hulls.entry(hull).or_default().by_teleport = by_teleport;
    }

    /// Records the velocities that the step has left the rigid hulls with.
    pub fn read_stepped(&mut self) {
        for entry in self.entries.values().filter(|entry| entry.carrier.is_dynamic()) {
            let hull = entry.hull.as_ref().filter(|hull| hull.is_instance_valid());
            if let Some(hull) = hull.and_then(|it| it.clone().try_cast::<PhysicsBody3D>().ok()) {
                let stepped = Some(body::velocity(hull.get_rid()));
                self.rigid_hulls.entry(hull.instance_id()).or_default().stepped = stepped;
            }
        }
    }

    /// Records that a prop of `mass` gave `hull` an impulse at `point` in the step.
    pub fn add_recoil(&mut self, hull: InstanceId, mass: f32, impulse: Vec3, point: Vec3) {
        let hull = self.rigid_hulls.entry(hull).or_default();
        hull.impulses.push((impulse, point));
        hull.cargo_mass += mass;
    }

    pub fn hulls_outermost_first(&self) -> Vec<InstanceId> {
        let mut entries: Vec<_> =
            self.entries.values().filter(|it| it.carrier.is_dynamic()).collect();
        entries.sort_by(|a, b| b.volume.total_cmp(&a.volume));
        let mut hulls = Vec::new();
        for id in entries.iter().filter_map(|it| Some(it.hull.as_ref()?.instance_id_unchecked())) {
            if !hulls.contains(&id) {
                hulls.push(id);
            }
        }
        hulls
    }

    /// Forgets the zones that no prop has asked for in this step.
    pub fn end_step(&mut self) {
        self.rigid_hulls.clear();
        self.entries.retain(|_, entry| {
            let is_current = std::mem::take(&mut entry.is_current);
            entry.was_kept = std::mem::take(&mut entry.is_kept) && !is_current;
            is_current || entry.was_kept
        });
    }
}

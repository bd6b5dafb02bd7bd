//! Follows the carrying zones that have props in them, and the hull that each is fixed to.

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use glam::Vec3;
use godot::classes::physics_server_3d::BodyMode;
use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::zones::carry::{Carrier, HullMotion, Velocity};

use super::body;
use crate::convert::ToCore;
use crate::zones::cache::ZoneCache;
use crate::zones::{clock, registry};

/// The search for a hull among a zone's children, or its siblings, ends after this many nodes.
const MAX_SEARCHED: usize = 64;

/// Moving solids that are static to the physics engine, or kinematic for an `AnimatableBody3D`.
const SOLID_CLASSES: [&str; 3] = ["StaticBody3D", "CSGShape3D", "GridMap"];

#[derive(Default)]
pub struct Carriers {
    /// By the zone's instance id.
    entries: BTreeMap<InstanceId, Entry>,
    /// The rigid hulls that are themselves carried in the coming step, by their instance ids.
    carried_hulls: BTreeMap<InstanceId, CarriedHull>,
}

/// See [`HullMotion::Dynamic`].
#[derive(Clone, Copy, Default)]
pub struct CarriedHull {
    pub withheld: Velocity,
    pub correction: Velocity,
}

struct Entry {
    carrier: Carrier,
    volume: f32,
    hull: Option<Gd<Node3D>>,
    /// The value of `ZoneCache::has_moved_itself` that `hull` was found with.
    moves_itself: bool,
    /// `carrier` describes the coming step.
    is_current: bool,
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
        let (moves_itself, delta) = (zone.has_moved_itself(), clock::delta());

        let old = self.entries.remove(&id);
        let is_usable = |hull: &Gd<Node3D>| hull.is_instance_valid() && hull.is_inside_tree();
        let hull = match &old {
            Some(old) if old.moves_itself == moves_itself && old.hull.iter().all(is_usable) => {
                old.hull.clone()
            }
            _ => find_hull(&node, moves_itself),
        };
        let (motion, pivot) = hull.as_ref().map_or((HullMotion::Driven, Vec3::ZERO), |hull| {
            read_hull(hull, &sample.pose, &self.carried_hulls)
        });
        let twist = || zone.data().history.twist(clock::tick(), delta);
        let mut carrier =
            old.map_or_else(|| Carrier::new(sample.pose, twist(), pivot, delta), |old| old.carrier);
        carrier.advance(sample.pose, pivot, motion, delta);
        let volume = sample.volume;
        self.entries.insert(id, Entry { carrier, volume, hull, moves_itself, is_current: true });
        Some(carrier)
    }

    pub fn set_carried(&mut self, hull: InstanceId, carried: CarriedHull) {
        self.carried_hulls.insert(hull, carried);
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
        self.carried_hulls.clear();
        self.entries.retain(|_, entry| std::mem::take(&mut entry.is_current));
    }
}

/// Returns the solid that moves with the zone: the body above it, or else a solid under it or beside
/// it. A zone that moves by its own transform leaves all but its children behind.
fn find_hull(zone: &Gd<Node3D>, moves_itself: bool) -> Option<Gd<Node3D>> {
    let parent = zone.get_parent().filter(|_| !moves_itself);
    std::iter::successors(parent.clone(), |node| node.get_parent())
        .find(|node| node.is_class("PhysicsBody3D"))
        .or_else(|| find_solid_under(zone.clone().upcast()))
        .or_else(|| find_solid_under(parent?))
        .and_then(|node| node.try_cast().ok())
}

fn find_solid_under(root: Gd<Node>) -> Option<Gd<Node>> {
    let mut pending = VecDeque::from([root]);
    for _ in 0..MAX_SEARCHED {
        let node = pending.pop_front()?;
        if SOLID_CLASSES.iter().any(|&class| node.is_class(class)) {
            return Some(node);
        }
        let children = (0..node.get_child_count()).filter_map(|i| node.get_child(i));
        pending.extend(children.take(MAX_SEARCHED.saturating_sub(pending.len())));
    }
    None
}

/// Returns how the engine moves the hull, and its centre of mass in the axes of a zone at `zone`.
fn read_hull(
    hull: &Gd<Node3D>,
    zone: &Pose,
    carried: &BTreeMap<InstanceId, CarriedHull>,
) -> (HullMotion, Vec3) {
    let Ok(hull) = hull.clone().try_cast::<PhysicsBody3D>() else {
        return (HullMotion::Teleported, Vec3::ZERO);
    };
    let (mut server, rid) = (PhysicsServer3D::singleton(), hull.get_rid());
    let motion = match server.body_get_mode(rid) {
        BodyMode::STATIC => return (HullMotion::Teleported, Vec3::ZERO),
        BodyMode::KINEMATIC => match hull.clone().try_cast::<AnimatableBody3D>() {
            Ok(hull) if hull.is_sync_to_physics_enabled() => HullMotion::Synced,
            _ => HullMotion::Driven,
        },
        _ => {
            let CarriedHull { withheld, correction } =
                carried.get(&hull.instance_id()).copied().unwrap_or_default();
            HullMotion::Dynamic { velocity: body::velocity(rid) + withheld, withheld, correction }
        }
    };
    let direct = server.body_get_space(rid).is_valid().then(|| server.body_get_direct_state(rid));
    let local = direct.flatten().map(|it| it.get_center_of_mass_local()).unwrap_or_default();
    let centre = (hull.get_global_transform() * local).core();
    (motion, zone.rotation.conjugate() * (centre - zone.origin))
}

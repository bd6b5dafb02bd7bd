//! Keeps track of the nodes that groups mark as ladders, water and seats.
//!
//! Godot sends no word when a group changes, so each pass counts the groups, which is all that a
//! level without any costs. Every marker's transform is read once a pass. Its shapes are read while
//! a body is near, and in turn otherwise.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{Area3D, CollisionObject3D};
use godot::prelude::*;
use gravity_core::abilities::{NearbyVolumes, Volume, VolumeKind};
use gravity_core::motion::Frame;

use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;
use crate::identity::id_of;
use crate::log_once;
use crate::zones::shapes::{Alarm, ShapeSet, placement};

const GROUPS: [(VolumeKind, &str); 3] = [
    (VolumeKind::Ladder, "gravity_ladder"),
    (VolumeKind::Water, "gravity_water"),
    (VolumeKind::Seat, "gravity_seat"),
];

struct Marker {
    node: Gd<CollisionObject3D>,
    place: Volume,
    shapes: ShapeSet,
    transform: Transform3D,
    space: Rid,
    /// The layers that it acts on: none while an area is not monitoring.
    mask: u32,
    /// The pass in which its shapes were last read.
    surveyed: u64,
    /// Who last came to this seat. Whether they still sit there is theirs to say.
    visitor: Option<InstanceId>,
}

struct Registry {
    groups: [StringName; 3],
    counts: [i32; 3],
    markers: Vec<Marker>,
    /// Members of the groups that have no shapes to give, and have been told so.
    refused: Vec<InstanceId>,
    pass: u64,
    /// A shape resource has changed.
    reshaped: Rc<Cell<bool>>,
    alarm: Alarm,
    nearby: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Knowledge {
    Stale,
    NoMarkers,
    Markers,
}

thread_local! {
    static KNOWLEDGE: Cell<Knowledge> = const { Cell::new(Knowledge::Stale) };
    static REGISTRY: RefCell<Option<Registry>> = const { RefCell::new(None) };
}

/// Scripts may have changed the level since the last call.
pub fn begin_pass() {
    KNOWLEDGE.set(Knowledge::Stale);
}

/// Lets go of every engine object before the library is unloaded.
pub fn shut_down() {
    REGISTRY.take();
}

#[inline]
pub fn find(body: &GravityCharacterBody3D) -> NearbyVolumes {
    let wanted = GROUPS.iter().any(|(kind, _)| body.locomotion.core.looks_for(*kind));
    if !wanted || KNOWLEDGE.get() == Knowledge::NoMarkers {
        return NearbyVolumes::default();
    }
    REGISTRY
        .with_borrow_mut(|registry| {
            let registry = registry.get_or_insert_with(Registry::new);
            if KNOWLEDGE.get() == Knowledge::Stale {
                registry.refresh(&mut body.base().get_tree_or_null()?);
                let none = registry.markers.is_empty();
                KNOWLEDGE.set(if none { Knowledge::NoMarkers } else { Knowledge::Markers });
            }
            registry.locate(body)
        })
        .unwrap_or_default()
}

impl Registry {
    fn new() -> Self {
        let reshaped = Rc::new(Cell::new(false));
        let flag = reshaped.clone();
        Self {
            groups: GROUPS.map(|(_, name)| name.into()),
            counts: [0; 3],
            markers: Vec::new(),
            refused: Vec::new(),
            pass: 0,
            reshaped,
            alarm: Rc::new(move || flag.set(true)),
            nearby: Vec::new(),
        }
    }

    fn refresh(&mut self, tree: &mut Gd<SceneTree>) {
        self.pass += 1;
        let counts = self.groups.each_ref().map(|group| tree.get_node_count_in_group(group));
        let listed = |marker: &Marker| {
            marker.node.is_instance_valid()
                && marker.node.is_inside_tree()
                && marker.node.is_in_group(&self.groups[marker.place.kind as usize])
        };
        if std::mem::replace(&mut self.counts, counts) != counts || !self.markers.iter().all(listed)
        {
            self.relist(tree);
        }
        let (all, turn) = (self.reshaped.take(), self.pass as usize % self.markers.len().max(1));
        for (index, marker) in self.markers.iter_mut().enumerate() {
            let transform = marker.node.get_global_transform();
            if std::mem::replace(&mut marker.transform, transform) != transform {
                marker.rebuild();
            }
            if all || index == turn || marker.place.is_empty() {
                marker.survey(self.pass, &self.alarm);
            }
        }
    }

    fn relist(&mut self, tree: &mut Gd<SceneTree>) {
        let mut old = std::mem::take(&mut self.markers);
        for ((kind, name), group) in GROUPS.into_iter().zip(&self.groups) {
            for node in tree.get_nodes_in_group(group).iter_shared() {
                let id = node.instance_id();
                let known =
                    |m: &Marker| m.node.instance_id_unchecked() == id && m.place.kind == kind;
                match (old.iter().position(known), node.try_cast::<CollisionObject3D>()) {
                    (Some(index), _) => self.markers.push(old.swap_remove(index)),
                    (None, Ok(node)) => self.markers.push(Marker::new(kind, node)),
                    (None, Err(_)) if self.refused.contains(&id) => {}
                    (None, Err(node)) => {
                        self.refused.push(id);
                        let message = format!(
                            "It is in the group {name}, but has no collision shapes. Put an Area3D \
                             in the group instead."
                        );
                        log_once::error(&node.upcast(), &message);
                    }
                }
            }
        }
    }

    fn locate(&mut self, body: &GravityCharacterBody3D) -> Option<NearbyVolumes> {
        let (core, shape) = (&body.locomotion.core, body.shape()?);
        let centre = body.motion.centre(shape);
        let (range, held) = (core.standing_height(shape) + shape.width, core.gripped());
        self.nearby.clear();
        for (index, Marker { place, .. }) in self.markers.iter().enumerate() {
            let near = place.is_near(centre, range) || held == Some(place.frame.node);
            self.nearby.extend((near && core.looks_for(place.kind)).then_some(index));
        }
        if self.nearby.is_empty() {
            return None;
        }
        let node = body.base();
        let (id, layers) = (node.instance_id(), node.get_collision_layer());
        let space = node.get_world_3d()?.get_space();
        self.nearby.retain(|&index| {
            let marker = &mut self.markers[index];
            // A script may have freed it since the pass began.
            marker.node.is_instance_valid() && marker.node.is_inside_tree() && {
                marker.survey(self.pass, &self.alarm);
                marker.space == space && marker.mask & layers != 0 && !marker.is_taken(id)
            }
        });
        let nearby = self.nearby.iter().map(|&index| &self.markers[index].place);
        let places = core.locate(nearby, &body.motion, shape);
        for &index in &self.nearby {
            if places.seat == Some(self.markers[index].place.frame) {
                self.markers[index].visitor = Some(id);
            }
        }
        Some(places)
    }
}

impl Marker {
    fn new(kind: VolumeKind, node: Gd<CollisionObject3D>) -> Self {
        let transform = node.get_global_transform();
        let place = Volume::new(kind, Frame { node: id_of(&node), pose: transform.core() });
        let shapes = ShapeSet::default();
        Self {
            node,
            place,
            shapes,
            transform,
            space: Rid::Invalid,
            mask: 0,
            surveyed: 0,
            visitor: None,
        }
    }

    fn survey(&mut self, pass: u64, alarm: &Alarm) {
        if std::mem::replace(&mut self.surveyed, pass) == pass {
            return;
        }
        let area = self.node.clone().try_cast::<Area3D>().ok();
        let on = area.is_none_or(|area| area.is_monitoring());
        self.mask = if on { self.node.get_collision_mask() } else { 0 };
        self.space = self.node.get_world_3d().map_or(Rid::Invalid, |world| world.get_space());
        if self.shapes.survey(alarm, |survey| survey.shapes_of(&self.node, None)) {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let at = placement(self.transform);
        let parts = self.shapes.parts().filter(|(_, disabled)| at.is_some() && !disabled);
        self.place.set_volume(&at.unwrap_or_default(), parts.map(|(part, _)| part));
        self.place.frame.pose = self.transform.core();
    }

    /// Whether another body sits here.
    fn is_taken(&self, asker: InstanceId) -> bool {
        let other = self.visitor.filter(|visitor| *visitor != asker);
        let other =
            other.and_then(|id| Gd::<GravityCharacterBody3D>::try_from_instance_id(id).ok());
        other.is_some_and(|other| {
            other.is_inside_tree()
                && other.bind().locomotion.core.gripped() == Some(self.place.frame.node)
        })
    }
}

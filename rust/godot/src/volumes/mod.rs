//! Keeps track of the nodes that groups mark as ladders, water and seats.
//!
//! Godot sends no signal when a group changes, so each pass counts the groups, which is all that a
//! level without any costs. Every node's transform is read once a pass. Its shapes are read while
//! a body is near, and in turn otherwise.

mod claim;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use godot::classes::{Area3D, CollisionObject3D};
use godot::prelude::*;
use gravity_core::abilities::{Abilities, NearbyVolumes, Volume, VolumeKind};
use gravity_core::motion::{Frame, Motion};
use gravity_core::shape::CompoundShape;

pub use self::claim::SeatClaim;
use crate::convert::ToCore;
use crate::identity::id_of;
use crate::log_once;
use crate::zones::shapes::{OnChange, ShapeSet, placement};

const GROUPS: [(VolumeKind, &str); 3] = [
    (VolumeKind::Ladder, "gravity_ladder"),
    (VolumeKind::Water, "gravity_water"),
    (VolumeKind::Seat, "gravity_seat"),
];

/// The body that asks which volumes it is at.
pub struct VolumeQuery<'a> {
    pub node: &'a CollisionObject3D,
    pub abilities: &'a Abilities,
    pub motion: &'a Motion,
    pub shape: &'a CompoundShape,
    pub claim: &'a SeatClaim,
}

/// A node in one of the groups.
struct VolumeNode {
    node: Gd<CollisionObject3D>,
    volume: Volume,
    shapes: ShapeSet,
    transform: Transform3D,
    space: Rid,
    /// The layers that it acts on: none while an area is not monitoring.
    mask: u32,
    /// The pass in which its shapes were last read.
    shapes_read_in: u64,
}

struct Registry {
    groups: [StringName; 3],
    counts: [i32; 3],
    nodes: Vec<VolumeNode>,
    /// Members of the groups that have no shapes, and have been reported.
    refused: Vec<InstanceId>,
    pass: u64,
    /// A shape resource has changed.
    reshaped: Rc<Cell<bool>>,
    on_change: OnChange,
    nearby: Vec<usize>,
}

#[derive(Clone, Copy, PartialEq)]
enum Scan {
    Stale,
    NoVolumes,
    Volumes,
}

thread_local! {
    static SCAN: Cell<Scan> = const { Cell::new(Scan::Stale) };
    static REGISTRY: RefCell<Option<Registry>> = const { RefCell::new(None) };
}

/// Scripts may have changed the level since the last call.
pub fn begin_pass() {
    SCAN.set(Scan::Stale);
}

/// Lets go of every engine object before the library is unloaded.
pub fn shut_down() {
    REGISTRY.take();
}

#[inline]
pub fn find(body: &VolumeQuery) -> NearbyVolumes {
    let wanted = GROUPS.iter().any(|(kind, _)| body.abilities.looks_for(*kind));
    if !wanted || SCAN.get() == Scan::NoVolumes {
        return NearbyVolumes::default();
    }
    search(body)
}

fn search(body: &VolumeQuery) -> NearbyVolumes {
    REGISTRY
        .with_borrow_mut(|registry| {
            let registry = registry.get_or_insert_with(Registry::new);
            if SCAN.get() == Scan::Stale {
                registry.refresh(&mut body.node.get_tree_or_null()?);
                let none = registry.nodes.is_empty();
                SCAN.set(if none { Scan::NoVolumes } else { Scan::Volumes });
            }
            (!registry.nodes.is_empty()).then(|| registry.locate(body))?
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
            nodes: Vec::new(),
            refused: Vec::new(),
            pass: 0,
            reshaped,
            on_change: Rc::new(move || flag.set(true)),
            nearby: Vec::new(),
        }
    }

    fn refresh(&mut self, tree: &mut Gd<SceneTree>) {
        self.pass += 1;
        let counts = self.groups.each_ref().map(|group| tree.get_node_count_in_group(group));
        let listed = |entry: &VolumeNode| {
            entry.node.is_instance_valid()
                && entry.node.is_inside_tree()
                && entry.node.is_in_group(&self.groups[entry.volume.kind as usize])
        };
        if std::mem::replace(&mut self.counts, counts) != counts || !self.nodes.iter().all(listed) {
            self.relist(tree);
        }
        let (all, turn) = (self.reshaped.take(), self.pass as usize % self.nodes.len().max(1));
        for (index, entry) in self.nodes.iter_mut().enumerate() {
            let transform = entry.node.get_global_transform();
            if std::mem::replace(&mut entry.transform, transform) != transform {
                entry.rebuild();
            }
            if all || index == turn || entry.volume.is_empty() {
                entry.read_shapes(self.pass, &self.on_change);
            }
        }
    }

    fn relist(&mut self, tree: &mut Gd<SceneTree>) {
        let mut old = std::mem::take(&mut self.nodes);
        for ((kind, name), group) in GROUPS.into_iter().zip(&self.groups) {
            for node in tree.get_nodes_in_group(group).iter_shared() {
                let id = node.instance_id();
                let known =
                    |m: &VolumeNode| m.node.instance_id_unchecked() == id && m.volume.kind == kind;
                match (old.iter().position(known), node.try_cast::<CollisionObject3D>()) {
                    (Some(index), _) => self.nodes.push(old.swap_remove(index)),
                    (None, Ok(node)) => self.nodes.push(VolumeNode::new(kind, node)),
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

    fn locate(&mut self, body: &VolumeQuery) -> Option<NearbyVolumes> {
        let (core, shape) = (body.abilities, body.shape);
        let centre = body.motion.centre(shape);
        let (range, held) = (core.standing_height(shape) + shape.width, core.gripped());
        self.nearby.clear();
        for (index, VolumeNode { volume, .. }) in self.nodes.iter().enumerate() {
            let near = volume.is_near(centre, range) || held == Some(volume.frame.node);
            self.nearby.extend((near && core.looks_for(volume.kind)).then_some(index));
        }
        if self.nearby.is_empty() {
            return None;
        }
        let layers = body.node.get_collision_layer();
        let space = body.node.get_world_3d()?.get_space();
        self.nearby.retain(|&index| {
            let entry = &mut self.nodes[index];
            // A script may have freed it since the pass began.
            entry.node.is_instance_valid() && entry.node.is_inside_tree() && {
                entry.read_shapes(self.pass, &self.on_change);
                let Volume { kind, frame, .. } = entry.volume;
                let taken = kind == VolumeKind::Seat && body.claim.is_held_by_another(frame.node);
                entry.space == space && entry.mask & layers != 0 && !taken
            }
        });
        let nearby = self.nearby.iter().map(|&index| &self.nodes[index].volume);
        Some(core.locate(nearby, body.motion, shape))
    }
}

impl VolumeNode {
    fn new(kind: VolumeKind, node: Gd<CollisionObject3D>) -> Self {
        let transform = node.get_global_transform();
        let volume = Volume::new(kind, Frame { node: id_of(&node), pose: transform.core() });
        let shapes = ShapeSet::default();
        Self { node, volume, shapes, transform, space: Rid::Invalid, mask: 0, shapes_read_in: 0 }
    }

    fn read_shapes(&mut self, pass: u64, on_change: &OnChange) {
        if std::mem::replace(&mut self.shapes_read_in, pass) == pass {
            return;
        }
        let area = self.node.clone().try_cast::<Area3D>().ok();
        let on = area.is_none_or(|area| area.is_monitoring());
        self.mask = if on { self.node.get_collision_mask() } else { 0 };
        self.space = self.node.get_world_3d().map_or(Rid::Invalid, |world| world.get_space());
        if self.shapes.update(on_change, |update| update.shapes_of(&self.node, None)) {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let at = placement(self.transform);
        let parts = self.shapes.parts().filter(|(_, disabled)| at.is_some() && !disabled);
        self.volume.set_volume(&at.unwrap_or_default(), parts.map(|(part, _)| part));
        self.volume.frame.pose = self.transform.core();
    }
}

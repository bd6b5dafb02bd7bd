//! Keeps track of the nodes that groups mark as ladders, water, seats and wind.
//!
//! Godot sends no signal when a group changes, so each pass counts the groups, which is all that a
//! level without any costs. Every node's transform and shapes are read once a pass.

mod claim;
pub mod portals;

use std::cell::RefCell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::{Area3D, CollisionObject3D};
use godot::prelude::*;
use gravity_core::abilities::{Abilities, Flow, NearbyVolumes, Volume, VolumeKind};
use gravity_core::motion::{Frame, Motion};
use gravity_core::shape::CompoundShape;

pub use self::claim::SeatClaim;
use crate::convert::ToCore;
use crate::space::ShapeSet;
use crate::space::watch::OnChange;
use crate::{identity, log_once, mounts, pass};

const GROUPS: [(VolumeKind, &str); 4] = [
    (VolumeKind::Ladder, "gravity_ladder"),
    (VolumeKind::Water, "gravity_water"),
    (VolumeKind::Seat, "gravity_seat"),
    (VolumeKind::Wind, "_gravity_wind"),
];

/// The body that asks which volumes it is at.
pub struct VolumeQuery<'a> {
    pub node: &'a Gd<CollisionObject3D>,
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
}

struct Registry {
    /// The pass in which the nodes were last read.
    pass: Option<u64>,
    groups: [StringName; 4],
    counts: [i32; 4],
    /// The variable in which the addon's own water and wind show their `Flow`.
    flow: StringName,
    nodes: Vec<VolumeNode>,
    /// Members of the groups that have no shapes, and have been reported.
    refused: Vec<InstanceId>,
    on_change: OnChange,
    nearby: Vec<usize>,
}

thread_local! {
    static REGISTRY: RefCell<Option<Registry>> = const { RefCell::new(None) };
}

/// Lets go of every engine object before the library is unloaded.
pub fn shut_down() {
    REGISTRY.take();
    portals::shut_down();
}

#[inline]
pub fn find(body: &VolumeQuery) -> NearbyVolumes {
    let search = |registry: &mut Option<Registry>| {
        let registry = registry.get_or_insert_with(Registry::new);
        if registry.pass.replace(pass::number()) != Some(pass::number()) {
            registry.refresh(&mut body.node.get_tree_or_null()?);
        }
        if registry.nodes.is_empty() { None } else { registry.locate(body) }
    };
    REGISTRY.with_borrow_mut(search).unwrap_or_default()
}

/// Whether a node acts on a body in `space` with these layers. An area has to be monitoring.
pub fn acts_on(node: &Gd<CollisionObject3D>, space: Rid, layers: u32) -> bool {
    let area = node.clone().try_cast::<Area3D>().ok();
    area.is_none_or(|area| area.is_monitoring())
        && node.get_collision_mask() & layers != 0
        && node.get_world_3d().is_some_and(|world| world.get_space() == space)
}

impl Registry {
    fn new() -> Self {
        Self {
            groups: GROUPS.map(|(_, name)| name.into()),
            pass: None,
            counts: [0; 4],
            flow: "_flow".into(),
            nodes: Vec::new(),
            refused: Vec::new(),
            on_change: Rc::new(|| ()),
            nearby: Vec::new(),
        }
    }

    fn refresh(&mut self, tree: &mut Gd<SceneTree>) {
        let counts = self.groups.each_ref().map(|group| tree.get_node_count_in_group(group));
        let listed = |entry: &VolumeNode| {
            entry.node.is_instance_valid()
                && entry.node.is_inside_tree()
                && entry.node.is_in_group(&self.groups[entry.volume.kind as usize])
        };
        if std::mem::replace(&mut self.counts, counts) != counts || !self.nodes.iter().all(listed) {
            self.relist(tree);
        }
        for entry in &mut self.nodes {
            entry.read_transform();
            entry.read_shapes(&self.on_change);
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
                // It may be on a mount, which has moved since the pass began.
                entry.read_transform();
                entry.read_flow(&self.flow);
                let Volume { kind, frame, .. } = entry.volume;
                let taken = kind == VolumeKind::Seat && body.claim.is_held_by_another(frame.node);
                acts_on(&entry.node, space, layers)
                    && !taken
                    && !mounts::is_carried_by(
                        &entry.node.clone().upcast(),
                        &body.node.clone().upcast(),
                    )
            }
        });
        let nearby = self.nearby.iter().map(|&index| &self.nodes[index].volume);
        Some(core.locate(nearby, body.motion, shape))
    }
}

impl VolumeNode {
    fn new(kind: VolumeKind, node: Gd<CollisionObject3D>) -> Self {
        let transform = node.get_global_transform();
        let volume =
            Volume::new(kind, Frame { node: identity::remember(&node), pose: transform.core() });
        let shapes = ShapeSet::default();
        Self { node, volume, shapes, transform }
    }

    fn read_transform(&mut self) {
        let transform = self.node.get_global_transform();
        if std::mem::replace(&mut self.transform, transform) != transform {
            self.rebuild();
        }
    }

    fn read_flow(&mut self, property: &StringName) {
        if matches!(self.volume.kind, VolumeKind::Water | VolumeKind::Wind) {
            let flow = self.node.get(property).try_to::<Vector4>().ok().filter(|it| it.is_finite());
            let Vector4 { x, y, z, w } = flow.unwrap_or_default();
            self.volume.flow = Flow { straight: Vec3::new(x, y, z), round: w };
        }
    }

    fn read_shapes(&mut self, on_change: &OnChange) {
        if self.shapes.update(on_change, |update| update.shapes_of(&self.node, None)) {
            self.rebuild();
        }
    }

    fn rebuild(&mut self) {
        let parts = self.shapes.enabled_parts_in_world(self.transform);
        self.volume.set_volume(parts.into_iter().flatten());
        self.volume.frame.pose = self.transform.core();
    }
}

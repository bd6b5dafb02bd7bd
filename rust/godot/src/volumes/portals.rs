//! Finds the portals near a place. A portal is an `Area3D` in the group `gravity_portal`, whose
//! property `exit` is another. `portal.gd` makes one.

use std::cell::RefCell;

use glam::Vec3;
use godot::classes::Area3D;
use godot::prelude::*;
use gravity_core::motion::{Frame, NodeId};
use gravity_core::portal::Opening;

use super::acts_on;
use crate::convert::ToCore;
use crate::{identity, pass};

/// An open portal and its exit, as they are now.
pub struct Portal {
    pub entry: Opening,
    pub exit: Opening,
}

struct Registry {
    /// The pass in which `portals` were read.
    pass: Option<u64>,
    group: StringName,
    exit_property: StringName,
    /// Each with its centre, and the distance from there to its corners.
    portals: Vec<(Gd<Area3D>, Vec3, f32)>,
}

thread_local! {
    static REGISTRY: RefCell<Option<Registry>> = const { RefCell::new(None) };
}

pub fn shut_down() {
    REGISTRY.take();
}

/// The open portals within `reach` of `point` that act on a body in `space` with these `layers`.
/// Their order does not depend on the scene tree's.
#[inline]
pub fn near(body: &Node, space: Rid, layers: u32, point: Vec3, reach: f32) -> Vec<Portal> {
    let (nodes, names) = REGISTRY.with_borrow_mut(|registry| {
        let registry = registry.get_or_insert_with(Registry::new);
        if registry.pass.replace(pass::number()) != Some(pass::number()) {
            registry.refresh(body);
        }
        let near = registry
            .portals
            .iter()
            .filter(|(_, centre, radius)| point.distance(*centre) < reach + radius);
        // A script may have freed one since the pass began.
        let near = near.filter(|(node, ..)| node.is_instance_valid());
        let nodes: Vec<_> = near.map(|(node, ..)| node.clone()).collect();
        let names =
            (!nodes.is_empty()).then(|| (registry.group.clone(), registry.exit_property.clone()));
        (nodes, names)
    });
    let Some((group, exit_property)) = names else { return Vec::new() };
    let open = |node: Gd<Area3D>| {
        let is_on = node.is_inside_tree()
            && node.can_process()
            && acts_on(&node.clone().upcast(), space, layers);
        let exit: Gd<Area3D> = is_on.then(|| node.get(&exit_property))?.try_to().ok()?;
        if !(exit.is_inside_tree() && exit.is_in_group(&group)) {
            return None;
        }
        Some(Portal { entry: opening(&node)?, exit: opening(&exit)? })
    };
    let mut portals: Vec<_> = nodes.into_iter().filter_map(open).collect();
    portals.sort_unstable_by_key(|portal| portal.entry.frame.node);
    portals
}

impl Registry {
    fn new() -> Self {
        let (group, exit_property) = ("gravity_portal".into(), "exit".into());
        Self { pass: None, group, exit_property, portals: Vec::new() }
    }

    fn refresh(&mut self, body: &Node) {
        self.portals.clear();
        let tree = body.get_tree_or_null();
        let Some(tree) = tree.filter(|tree| tree.get_node_count_in_group(&self.group) > 0) else {
            return;
        };
        for node in tree.get_nodes_in_group(&self.group).iter_shared() {
            let Ok(node) = node.try_cast::<Area3D>() else { continue };
            if let Some(it) = opening_with_id(&node, NodeId(0)) {
                self.portals.push((node, it.frame.pose.origin, it.half_size().length()));
            }
        }
    }
}

fn opening(node: &Gd<Area3D>) -> Option<Opening> {
    opening_with_id(node, identity::remember(node))
}

/// Returns `None` for a transform that has no size or is not finite.
fn opening_with_id(node: &Gd<Area3D>, id: NodeId) -> Option<Opening> {
    let transform = node.get_global_transform();
    let scale = transform.basis.col_b().length();
    (transform.is_finite() && scale.is_normal())
        .then(|| Opening { frame: Frame { node: id, pose: transform.core() }, scale })
}

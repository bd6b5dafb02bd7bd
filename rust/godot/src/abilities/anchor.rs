//! An ability's anchor, between the core's plain data and Godot's nodes.

use std::cell::Cell;
use std::rc::Rc;

use godot::prelude::*;
use gravity_core::abilities::Anchor;
use gravity_core::math::{Displacement, Pose};
use gravity_core::motion::{Frame, NodeId};

use super::AbilitySet;
use crate::convert::ToCore;
use crate::identity;

/// An ability's context and its body both hold this.
#[derive(Clone, Default)]
pub struct SharedAnchor(Rc<Cell<Option<Anchor>>>);

impl SharedAnchor {
    pub fn get(&self) -> Option<Anchor> {
        self.0.get()
    }

    pub fn set(&self, anchor: Option<Anchor>) {
        self.0.set(anchor);
    }

    /// The node that it is fixed to, if that is in `body`'s tree.
    pub fn node(&self, body: &Node) -> Option<Gd<Node3D>> {
        identity::find_any(body, self.get()?.node?)
    }

    /// Where it is in the world. Returns `None` if there is none, or if its node has gone.
    pub fn pose(&self, body: &Node) -> Option<Pose> {
        match self.get()? {
            Anchor { node: None, pose } => Some(pose),
            Anchor { pose, .. } => Some(frame_pose(&self.node(body)?)?.to_world(&pose)),
        }
    }

    /// Puts it at `pose` in the world, or else at the node's origin. The node has to be in the tree.
    pub fn put(&self, pose: Option<Pose>, node: Option<&Gd<Node3D>>) {
        let frame =
            node.and_then(|it| Some(Frame { node: identity::remember(it), pose: frame_pose(it)? }));
        self.set(pose.or(frame.map(|frame| frame.pose)).map(|pose| Anchor::at(pose, frame)));
    }
}

fn frame_pose(node: &Gd<Node3D>) -> Option<Pose> {
    Some(node.get_global_transform()).filter(Transform3D::is_finite).map(ToCore::core)
}

impl AbilitySet {
    #[inline]
    pub fn has_anchors(&self) -> bool {
        self.roster.instances.iter().any(|instance| instance.anchor.get().is_some())
    }

    /// The anchor of the ability of this name, while that runs.
    pub fn anchor_of(&self, name: &str) -> Option<SharedAnchor> {
        let instance = self.roster.instances.iter().find(|instance| instance.name == name)?;
        self.core.is_running(instance.label.get()?).then(|| instance.anchor.clone())
    }

    /// The node that the first anchor is fixed to, of those that are.
    pub fn anchor_node(&self) -> Option<NodeId> {
        self.roster.instances.iter().find_map(|instance| instance.anchor.get()?.node)
    }

    /// Follows a move of the body that was not the body's own.
    pub fn carry_anchors(&self, by: &Displacement) {
        for instance in &self.roster.instances {
            instance.anchor.set(instance.anchor.get().map(|anchor| anchor.carried(by)));
        }
    }

    /// An anchor lasts until the end of the tick in which its ability stops.
    #[inline]
    pub(super) fn drop_unused_anchors(&self) {
        for instance in self.roster.instances.iter().filter(|it| it.anchor.get().is_some()) {
            if !instance.label.get().is_some_and(|label| self.core.is_under_way(label)) {
                instance.anchor.set(None);
            }
        }
    }
}

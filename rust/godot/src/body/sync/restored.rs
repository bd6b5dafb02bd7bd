//! Tells whether a node is still as a restored snapshot left it.

use godot::prelude::*;

use super::node::{NodeRef, is_near, is_near_vector};

/// How a restored snapshot left the node.
pub struct Restored {
    local: Transform3D,
    /// `None` outside the tree.
    global: Option<Transform3D>,
    velocity: Vector3,
    up: Vector3,
}

impl Restored {
    pub fn of(node: &NodeRef) -> Self {
        Self {
            local: node.get_transform(),
            global: node.is_in_world().then(|| node.get_global_transform()),
            velocity: node.get_velocity(),
            up: node.get_up_direction(),
        }
    }

    pub fn was_outside_tree(&self) -> bool {
        self.global.is_none()
    }

    pub fn has_same_velocity(&self, node: &NodeRef) -> bool {
        node.get_velocity() == self.velocity
    }

    /// Whether the node is where the restore put it, but for rounding.
    pub fn has_same_pose(&self, node: &NodeRef) -> bool {
        let placed = match self.global.filter(|_| node.is_in_world()) {
            None => node.get_transform() == self.local,
            Some(then) => {
                let now = node.get_global_transform();
                let size = then.origin.length().max(self.local.origin.length());
                // Only a parent's transform can round a position.
                let size = if then == self.local { 0.0 } else { size / 4.0 };
                is_near(&now, &then, size)
            }
        };
        placed && is_near_vector(node.get_up_direction(), self.up, 1.0)
    }
}

//! A place and a direction that an ability keeps from one tick to the next.

use serde::{Deserialize, Serialize};

use crate::math::{Displacement, Pose};
use crate::motion::{Frame, NodeId};

/// It is fixed to a node, or else it goes wherever the body is taken: by its frames, by a shift of
/// the origin, or through a portal. The body's own move leaves it behind.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    pub node: Option<NodeId>,
    /// In the node's axes, which have no scale. With no node, in the world's.
    pub pose: Pose,
}

impl Anchor {
    /// An anchor that is now at `pose` in the world.
    pub fn at(pose: Pose, node: Option<Frame>) -> Self {
        match node {
            Some(frame) => Self { node: Some(frame.node), pose: frame.pose.to_local(&pose) },
            None => Self { node: None, pose },
        }
    }

    /// Follows a move of the body that was not the body's own.
    pub fn carried(self, by: &Displacement) -> Self {
        if self.node.is_some() { self } else { Self { pose: by.pose(self.pose), ..self } }
    }
}

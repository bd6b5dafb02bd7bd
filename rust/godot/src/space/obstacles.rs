//! Tells the level geometry that stands still from that which travels with a body's frame.
//!
//! Nothing in Godot says which nodes make up a ship. So a collider is an obstacle if it has kept
//! its place while the frame has moved. When it is first seen, `ship` has to give a guess.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::world::ColliderKind;

use super::colliders::ColliderInfo;
use super::ship;

/// More than lie along two ticks' travel through a crowded ship.
const MAX_TRACKED: usize = 128;

struct Observation {
    rid: Rid,
    transform: Transform3D,
    frame_transform: Transform3D,
    is_obstacle: bool,
}

#[derive(Default)]
pub struct Obstacles(Vec<Observation>);

impl Obstacles {
    /// `frame` is the node of the body's frame, if it has one, and `near` is where the body is.
    pub fn is_obstacle(
        &mut self,
        collider: &ColliderInfo,
        frame: Option<&Gd<Node3D>>,
        frame_transform: Transform3D,
        near: Vec3,
    ) -> bool {
        let Some(transform) =
            collider.transform().filter(|_| collider.kind() == ColliderKind::Solid)
        else {
            return false;
        };
        let rid = collider.rid();
        let last = self.0.iter().position(|it| it.rid == rid).map(|index| self.0.remove(index));
        let is_obstacle = match last {
            Some(last) if last.frame_transform == frame_transform => last.is_obstacle,
            Some(last) => last.transform == transform,
            None => {
                collider.seems_still(near)
                    && !collider
                        .node()
                        .zip(frame)
                        .is_some_and(|(it, frame)| ship::may_be_aboard(it, frame))
            }
        };
        if self.0.len() == MAX_TRACKED {
            self.0.remove(0);
        }
        self.0.push(Observation { rid, transform, frame_transform, is_obstacle });
        is_obstacle
    }
}

//! Reads what `frames::Sightings` has to know of a collider, to tell whether it is an obstacle.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::frames::{Sighting, Suspect};
use gravity_core::world::ColliderKind;

use super::colliders::ColliderInfo;
use super::ship;
use crate::convert::affine;

/// Returns `None` for a collider that is sure not to be an obstacle. `frame` is the node of the body's
/// frame, if it has one, and `near` is where the body is.
pub fn suspect(
    mut collider: ColliderInfo,
    frame: Option<&Gd<Node3D>>,
    near: Vec3,
) -> Option<Suspect> {
    let nodes = collider.node().zip(frame);
    if collider.kind() != ColliderKind::Solid
        || nodes.is_some_and(|(node, frame)| node == frame || frame.is_ancestor_of(node))
        || !collider.seems_still(near)
    {
        return None;
    }
    let seems_obstacle = !nodes.is_some_and(|(node, frame)| ship::may_be_aboard(node, frame));
    let numbers = affine(collider.transform()?).to_cols_array();
    Some(Suspect { sighting: Sighting::new(collider.identify(), numbers), seems_obstacle })
}

//! The one rule for which body is the ship. Nothing in Godot says so, and it is read from the tree.
//!
//! A carrying zone's **hull** is the solid that moves with it:
//!
//! 1. the nearest physics body above the zone, if that has a shape;
//! 2. or else the first static or animatable body, CSG shape or `GridMap` under the zone;
//! 3. or else the first such solid under the top of the ship, unless the zone is moved by its own
//!    transform. The top is that physics body, or with none the zone's parent.
//!
//! A character needs a hull only to learn how far queries lag behind the ship. That is as far for a body
//! with no shape, and for the zone's own area, so it does not search.

use std::collections::VecDeque;

use godot::classes::{AnimatableBody3D, PhysicsBody3D, PhysicsServer3D, RigidBody3D};
use godot::prelude::*;

use crate::mounts::lineage;

/// The search for a hull among a zone's children, or its siblings, ends after this many nodes.
const MAX_SEARCHED: usize = 64;

/// Moving solids that are static to the physics engine, or kinematic for an `AnimatableBody3D`.
const SOLID_CLASSES: [&str; 3] = ["StaticBody3D", "CSGShape3D", "GridMap"];

/// The first case of the rule.
pub fn body_above(zone: &Gd<Node3D>) -> Option<Gd<PhysicsBody3D>> {
    lineage(zone).next()
}

/// The whole rule. A zone that moves by its own transform leaves all but its children behind.
pub fn hull_of(zone: &Gd<Node3D>, moves_itself: bool) -> Option<Gd<Node3D>> {
    let under = || find_solid_under(zone.clone().upcast());
    if moves_itself {
        return under();
    }
    let above = body_above(zone).map(Gd::upcast);
    let beside = || find_solid_under(top_of(zone)?.upcast());
    above.clone().filter(has_shape).or_else(under).or_else(beside).or(above)
}

/// The node that a zone's whole ship is under.
pub fn top_of(zone: &Gd<Node3D>) -> Option<Gd<Node3D>> {
    body_above(zone).map(Gd::upcast).or_else(|| zone.get_parent_node_3d())
}

/// Whether the node shows where the last physics step left it, as a rigid or a synced body does.
pub fn follows_the_step(node: &Gd<Node3D>) -> bool {
    node.clone().try_cast::<RigidBody3D>().is_ok_and(|it| !it.is_freeze_enabled())
        || node
            .clone()
            .try_cast::<AnimatableBody3D>()
            .is_ok_and(|it| it.is_sync_to_physics_enabled())
}

/// CSG and a `GridMap` are taken to have one.
fn has_shape(node: &Gd<Node3D>) -> bool {
    let body = node.clone().try_cast::<PhysicsBody3D>().ok();
    body.is_none_or(|body| PhysicsServer3D::singleton().body_get_shape_count(body.get_rid()) > 0)
}

/// Whether a collider may be a part of the same ship as `frame`. A zone's hull is. Any other
/// collider may be if the nearest node that holds both stands anywhere but at the origin, as a ship's root
/// does and a level's does not. That node is the collider itself for a hull with a lift under it.
pub fn may_be_aboard(collider: &Gd<Node3D>, frame: &Gd<Node3D>) -> bool {
    if frame.is_class("Area3D")
        && body_above(frame).is_some_and(|hull| hull.upcast::<Node3D>() == *collider)
    {
        return true;
    }
    let mut above = lineage::<Node3D>(collider);
    let common = above.find(|node| node == frame || node.is_ancestor_of(frame));
    common.is_some_and(|node| node.get_global_transform() != Transform3D::IDENTITY)
}

fn find_solid_under(root: Gd<Node>) -> Option<Gd<Node3D>> {
    let mut pending = VecDeque::from([root]);
    for _ in 0..MAX_SEARCHED {
        let node = pending.pop_front()?;
        let is_solid = SOLID_CLASSES.iter().any(|&class| node.is_class(class));
        if let Some(solid) =
            is_solid.then(|| node.clone().try_cast().ok()).flatten().filter(has_shape)
        {
            return Some(solid);
        }
        let children = (0..node.get_child_count()).filter_map(|i| node.get_child(i));
        pending.extend(children.take(MAX_SEARCHED.saturating_sub(pending.len())));
    }
    None
}

//! `GravityContact3D`.

use godot::prelude::*;
use gravity_core::mover::Collision;

use crate::convert::ToEngine;

/// One thing that a GravityCharacterBody3D touched during a move.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct GravityContact3D {
    collider: Option<InstanceId>,
    position: Vector3,
    normal: Vector3,
}

impl GravityContact3D {
    pub fn new(collision: &Collision, node: Option<Gd<Node3D>>) -> Gd<Self> {
        Gd::from_object(Self {
            collider: node.map(|node| node.instance_id()),
            position: collision.point.engine(),
            normal: collision.normal.engine(),
        })
    }
}

#[godot_api]
impl GravityContact3D {
    /// The node that was touched, or null if it has been freed since.
    #[func]
    fn get_collider(&self) -> Option<Gd<Object>> {
        Gd::try_from_instance_id(self.collider?).ok()
    }

    /// The point of contact on the collider, in world space.
    #[func]
    fn get_position(&self) -> Vector3 {
        self.position
    }

    /// The direction from the collider to the body, in world space.
    #[func]
    fn get_normal(&self) -> Vector3 {
        self.normal
    }
}

//! `GravityContact3D`.

use godot::prelude::*;

/// One thing that a GravityCharacterBody3D touched during a move.
#[derive(GodotClass)]
#[class(no_init, base = RefCounted)]
pub struct GravityContact3D {
    pub(super) collider: Option<InstanceId>,
    pub(super) position: Vector3,
    pub(super) normal: Vector3,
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

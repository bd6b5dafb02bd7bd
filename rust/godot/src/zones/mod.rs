//! Gravity zones and the registry that finds them.

use glam::Vec3;
use godot::classes::Area3D;
use godot::prelude::*;
use gravity_core::zones::Reading;

#[derive(GodotClass)]
#[class(tool, init, base = Area3D)]
pub struct GravityZone3D {
    base: Base<Area3D>,
}

/// A body's question to the zones of its world.
pub struct Question {
    /// The RID of the world's physics space.
    pub space: Rid,
    /// The centre of the body's shape.
    pub centre: Vec3,
    /// The body's `collision_layer`.
    pub layers: u32,
    pub on_floor: bool,
    /// The last tick's dominant zone, which wins a near tie.
    pub dominant: Option<gravity_core::motion::NodeId>,
}

/// One body's dealings with zones. Clones share it, so it is used with the body unbound.
#[derive(Clone, Default)]
pub struct Visitor;

/// A signal that a body owes. A zone that has been freed is `None`.
pub enum Change {
    Entered(Option<Gd<GravityZone3D>>),
    Exited(Option<Gd<GravityZone3D>>),
    Dominant(Option<Gd<GravityZone3D>>),
}

impl Visitor {
    /// May call zones' scripts.
    pub fn read(&self, _body: &Gd<Node3D>, _question: &Question) -> Reading {
        Reading::default()
    }

    /// The body is in no zone: it has left the tree, or does not align to zones.
    pub fn clear(&self) {}

    /// The next difference between the last reading and what has been announced.
    pub fn next_change(&self) -> Option<Change> {
        None
    }

    pub fn register(&self, _zone: &Gd<GravityZone3D>) {}

    pub fn unregister(&self, _zone: &Gd<GravityZone3D>) {}

    pub fn zones(&self) -> Array<Gd<GravityZone3D>> {
        Array::new()
    }

    pub fn dominant(&self) -> Option<Gd<GravityZone3D>> {
        None
    }
}

/// Scripts may have changed zones since the last call. The driver calls it once for all its
/// bodies, and a manual tick once for itself.
pub fn begin_pass() {}

/// Lets go of every engine object before the library is unloaded.
pub fn shut_down() {}

//! The portals near the camera's character, where they are drawn.

use glam::Vec3;
use godot::classes::Engine;
use godot::prelude::*;
use gravity_core::camera::Portal;
use gravity_core::portal::Opening;

use crate::body::GravityCharacterBody3D;
use crate::convert::ToCore;
use crate::identity;
use crate::volumes::portals;

/// Those within `reach` of the body's `centre`, which their entries are measured from.
pub fn near(body: &Gd<GravityCharacterBody3D>, centre: Vec3, reach: f32) -> Vec<Portal> {
    let Some(world) = body.get_world_3d() else { return Vec::new() };
    let found = portals::near(body, world.get_space(), body.get_collision_layer(), centre, reach);
    let portal = |portal: portals::Portal| {
        let [mut entry, exit] = [portal.entry, portal.exit].map(|opening| as_drawn(body, opening));
        entry.frame.pose.origin -= centre;
        Portal { entry, exit }
    };
    found.into_iter().map(portal).collect()
}

fn as_drawn(body: &Node, mut opening: Opening) -> Opening {
    if body.get_tree().is_physics_interpolation_enabled()
        && !Engine::singleton().is_in_physics_frame()
        && let Some(mut node) = identity::find(body, opening.frame.node)
    {
        opening.frame.pose = node.get_global_transform_interpolated().core();
    }
    opening
}

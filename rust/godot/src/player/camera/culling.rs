//! Hides a character's meshes from the camera that is inside it, and from no other.

use godot::classes::{Camera3D, GeometryInstance3D};
use godot::prelude::*;

use crate::player::descendants;
use crate::weak::WeakGd;

/// Godot's render layers, counted from 1.
pub const LAYERS: std::ops::RangeInclusive<i32> = 1..=20;

/// The target's meshes, except those under the camera. Those are held in the character's hands, and
/// stay visible.
pub fn meshes_to_hide(camera: &Camera3D, target: &Node) -> Vec<Gd<GeometryInstance3D>> {
    let mut meshes = descendants(target);
    meshes.retain(|mesh| !camera.is_ancestor_of(mesh));
    meshes
}

#[derive(Default)]
pub struct Culling {
    /// The layer in use, and whether the camera drew it before.
    layer: Option<(i32, bool)>,
    /// Each mesh, with the layers that it was on.
    hidden: Vec<(WeakGd<GeometryInstance3D>, u32)>,
}

impl Culling {
    /// Hides `meshes` by moving them to `layer`, unless some are hidden there already. If `layer` is
    /// not one of `LAYERS`, it shows them again.
    pub fn hide(
        &mut self,
        camera: &mut Camera3D,
        layer: i32,
        meshes: impl FnOnce(&Camera3D) -> Vec<Gd<GeometryInstance3D>>,
    ) {
        if self.layer.is_some_and(|(old, _)| old == layer) {
            return;
        }
        self.restore(camera);
        if !LAYERS.contains(&layer) {
            return;
        }
        self.layer = Some((layer, camera.get_cull_mask_value(layer)));
        camera.set_cull_mask_value(layer, false);
        for mut mesh in meshes(camera) {
            self.hidden.push((WeakGd::to(Some(&mesh)), mesh.get_layer_mask()));
            mesh.set_layer_mask(1 << (layer - 1));
        }
    }

    pub fn restore(&mut self, camera: &mut Camera3D) {
        if let Some((layer, drawn)) = self.layer.take() {
            camera.set_cull_mask_value(layer, drawn);
        }
        for (mesh, layers) in self.hidden.drain(..) {
            if let Some(mut mesh) = mesh.get() {
                mesh.set_layer_mask(layers);
            }
        }
    }
}

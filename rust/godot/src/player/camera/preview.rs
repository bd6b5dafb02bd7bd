//! In the editor, puts the camera where the game will start it, and leaves no trace of that in the
//! scene.

use glam::Vec3;
use godot::classes::notify::Node3DNotification;
use godot::classes::{GeometryInstance3D, RenderingServer};
use godot::prelude::*;
use gravity_core::math::Pose;

use super::GravityCamera3D;
use super::culling::{LAYERS, meshes_to_hide};
use super::target_shape::TargetShape;
use crate::convert::ToEngine;
use crate::player::tracked_target::{has_valid_transform, point_at_rest};

/// Inherited properties that the preview overwrites, and that the game ignores.
pub const PLACING: [&str; 4] = ["position", "rotation", "quaternion", "basis"];

#[derive(Default)]
pub struct Preview {
    /// The transform that the scene holds, while the camera is elsewhere.
    stored: Option<Transform3D>,
    /// Where the camera was last put, and what Godot rounded that to. It is not put there again,
    /// because every move redraws the editor.
    placed: Option<(Transform3D, Transform3D)>,
    /// The first-person layer, and the meshes that the rendering server has on it.
    hidden: (u32, Vec<InstanceId>),
}

impl GravityCamera3D {
    pub(super) fn on_editor_notification(&mut self, what: Node3DNotification) {
        match what {
            Node3DNotification::POST_ENTER_TREE => self.base_mut().set_process(true),
            Node3DNotification::PROCESS if self.base().is_part_of_edited_scene() => {
                match self.find_target().ok().filter(has_valid_transform) {
                    Some(target) => self.show_preview(&target),
                    None => self.end_preview(),
                }
            }
            // A scene in another tab is out of the tree, and may be saved there.
            Node3DNotification::EDITOR_PRE_SAVE | Node3DNotification::EXIT_TREE => {
                self.end_preview()
            }
            _ => {}
        }
    }

    fn show_preview(&mut self, target: &Gd<Node3D>) {
        let shape = TargetShape::of(target, self.pivot_height);
        let point = point_at_rest(target, self.up_mode());
        let head = point.pose.place(shape.centre)
            + point.pose.up() * (shape.pivot_height.unwrap_or(0.0) - shape.centre.y);
        let view = self.angles().view(point.heading);
        let origin = head
            + self.framing(&shape).shoulder(point.heading, self.angles(), self.distance)
            + view * Vec3::Z * self.distance;

        let wanted = Pose { origin, rotation: view }.engine();
        let now = self.base().get_global_transform();
        if wanted.is_finite() && self.preview.placed != Some((wanted, now)) {
            let stored = self.base().get_transform();
            self.preview.stored.get_or_insert(stored);
            self.base_mut().set_global_transform(wanted);
            self.preview.placed = Some((wanted, self.base().get_global_transform()));
        }
        let hides =
            shape.is_inside_at(origin.distance(head)) && LAYERS.contains(&self.first_person_layer);
        if hides {
            let meshes = meshes_to_hide(&self.base(), target);
            let ids = meshes.iter().map(Gd::instance_id).collect();
            self.hide_in_preview(1 << (self.first_person_layer - 1), ids);
        } else {
            self.hide_in_preview(0, Vec::new());
        }
    }

    fn end_preview(&mut self) {
        self.hide_in_preview(0, Vec::new());
        if let Some(stored) = self.preview.stored.take() {
            self.base_mut().set_transform(stored);
        }
    }

    /// Hides the meshes as first person does in the game. Only the rendering server is told, so
    /// that the scene is not changed.
    fn hide_in_preview(&mut self, layer: u32, meshes: Vec<InstanceId>) {
        if (layer, &meshes) == (self.preview.hidden.0, &self.preview.hidden.1) {
            return;
        }
        let mut server = RenderingServer::singleton();
        let (_, shown) = std::mem::replace(&mut self.preview.hidden, (layer, meshes.clone()));
        let alive = |id| Gd::<GeometryInstance3D>::try_from_instance_id(id).ok();
        for mesh in shown.into_iter().filter_map(alive) {
            server.instance_set_layer_mask(mesh.get_instance(), mesh.get_layer_mask());
        }
        for mesh in meshes.into_iter().filter_map(alive) {
            server.instance_set_layer_mask(mesh.get_instance(), layer);
        }
        let camera = self.base();
        server.camera_set_cull_mask(camera.get_camera_rid(), camera.get_cull_mask() & !layer);
    }
}

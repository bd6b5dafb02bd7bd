//! A body's gizmo in the editor: the rays of its surface sweep, while it is selected.

use godot::classes::{
    EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, EditorPlugin,
    IEditorNode3DGizmoPlugin, IEditorPlugin,
};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::motion::Motion;
use gravity_core::settings::Settings;
use gravity_core::up::sweep_rays;

use super::draw;
use crate::body::GravityCharacterBody3D;
use crate::convert::ToEngine;
use crate::space::Shapes;

/// What the editor shows of one body.
#[derive(PartialEq)]
struct GizmoContent {
    body: InstanceId,
    rays: PackedVector3Array,
    fault: Option<String>,
}

/// Adds the gizmo of [GravityCharacterBody3D] to the editor. It starts by itself.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct GravityBodyEditorPlugin {
    gizmos: Option<Gd<GravityBodyGizmoPlugin>>,
    shown: Vec<GizmoContent>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for GravityBodyEditorPlugin {
    fn enter_tree(&mut self) {
        let mut gizmos = GravityBodyGizmoPlugin::new_gd();
        gizmos.create_material("rays", draw::RAY);
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        self.gizmos = Some(gizmos);
    }

    fn exit_tree(&mut self) {
        if let Some(gizmos) = self.gizmos.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
    }

    /// Nothing tells a body that a shape under it is being edited.
    fn process(&mut self, _delta: f64) {
        let now: Vec<_> = selected_bodies().iter().map(gizmo_content).collect();
        let new = now.iter().filter(|shown| !self.shown.contains(shown));
        for shown in new.chain(self.shown.iter().filter(|shown| !now.contains(shown))) {
            if let Ok(mut body) = Gd::<Node3D>::try_from_instance_id(shown.body) {
                body.update_gizmos();
                body.update_configuration_warnings();
            }
        }
        self.shown = now;
    }
}

/// Draws the surface sweep of a [GravityCharacterBody3D] in the editor.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorNode3DGizmoPlugin)]
struct GravityBodyGizmoPlugin {
    base: Base<EditorNode3DGizmoPlugin>,
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for GravityBodyGizmoPlugin {
    fn get_gizmo_name(&self) -> GString {
        "GravityCharacterBody3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.is_class("GravityCharacterBody3D"))
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let Some(mut gizmo) = gizmo else { return };
        gizmo.clear();
        let Some(Ok(body)) = gizmo.get_node_3d().map(Gd::try_cast) else { return };
        if !selected_bodies().contains(&body) {
            return;
        }
        let rays = gizmo_content(&body).rays;
        let material = self.base().get_material_ex("rays").gizmo(&gizmo).done();
        if let Some(material) = material.filter(|_| !rays.is_empty()) {
            gizmo.add_lines(&rays, &material);
        }
    }
}

/// The bodies that are selected, or have a collision shape that is.
fn selected_bodies() -> Vec<Gd<GravityCharacterBody3D>> {
    let Some(selection) = EditorInterface::singleton().get_selection() else { return Vec::new() };
    let owner = |node: Gd<Node>| {
        if node.is_class("CollisionShape3D") { node.get_parent() } else { Some(node) }
    };
    let nodes = selection.get_selected_nodes();
    nodes.iter_shared().filter_map(|node| owner(node)?.try_cast().ok()).collect()
}

/// The rays are in the body's own space. A body that does not walk on walls has none.
fn gizmo_content(this: &Gd<GravityCharacterBody3D>) -> GizmoContent {
    let body = this.bind();
    let shapes = Shapes::read(&body.base());
    let settings = Settings { surface_reach: body.surface_reach, ..Settings::default() };
    let at_rest = Motion::new(Pose::default(), 0.0);
    let shape = shapes.shape().filter(|_| body.alignment_enabled && body.align_to_surface);
    let rays = shape.into_iter().flat_map(|shape| sweep_rays(&at_rest, &settings, shape));
    let rays = rays.flat_map(|(from, along, _)| [from.engine(), (from + along).engine()]).collect();
    GizmoContent { body: this.instance_id(), rays, fault: shapes.fault() }
}

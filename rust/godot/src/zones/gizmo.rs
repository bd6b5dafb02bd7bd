//! A zone's gizmo in the editor: its core, arrows for its field, and handles for its sizes.

use godot::classes::{
    Camera3D, EditorInterface, EditorNode3DGizmo, EditorNode3DGizmoPlugin, EditorPlugin,
    Geometry3D, IEditorNode3DGizmoPlugin, IEditorPlugin,
};
use godot::prelude::*;

use super::{GravityZone3D, registry};
use crate::convert::ToEngine;

const ARROW_COLOR: Color = Color::from_rgb(1.0, 0.72, 0.2);
const CORE_COLOR: Color = Color::from_rgb(1.0, 0.4, 0.75);

/// As far as Godot's own handles can be dragged, in metres.
const DRAG_RANGE: f32 = 4096.0;

/// The least that a handle sets, and its step while snapping is off, in metres.
const FINEST_STEP: f64 = 0.001;

/// Adds the gizmo of [GravityZone3D] to the editor. It starts by itself.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct GravityZoneEditorPlugin {
    gizmos: Option<Gd<GravityZoneGizmoPlugin>>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for GravityZoneEditorPlugin {
    fn enter_tree(&mut self) {
        let mut gizmos = GravityZoneGizmoPlugin::new_gd();
        gizmos.create_material("arrows", ARROW_COLOR);
        gizmos.create_material_ex("core", CORE_COLOR).on_top(true).done();
        gizmos.create_handle_material("handles");
        self.base_mut().add_node_3d_gizmo_plugin(&gizmos);
        self.gizmos = Some(gizmos);
    }

    fn exit_tree(&mut self) {
        if let Some(gizmos) = self.gizmos.take() {
            self.base_mut().remove_node_3d_gizmo_plugin(&gizmos);
        }
    }

    /// Nothing tells a zone that its mask, or a shape or path under it, is being edited.
    fn process(&mut self, _delta: f64) {
        registry::drain_queue();
        let Some(selection) = EditorInterface::singleton().get_selection() else { return };
        for node in selection.get_selected_nodes().iter_shared() {
            for node in node.get_parent().into_iter().chain([node]) {
                let Ok(zone) = node.try_cast::<GravityZone3D>() else { continue };
                let cache = zone.bind().cache.clone();
                if registry::update(&cache) {
                    cache.changed();
                }
            }
        }
    }
}

/// Draws the field of a [GravityZone3D] in the editor.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorNode3DGizmoPlugin)]
struct GravityZoneGizmoPlugin {
    base: Base<EditorNode3DGizmoPlugin>,
}

#[godot_api]
impl IEditorNode3DGizmoPlugin for GravityZoneGizmoPlugin {
    fn get_gizmo_name(&self) -> GString {
        "GravityZone3D".into()
    }

    fn has_gizmo(&self, node: Option<Gd<Node3D>>) -> bool {
        node.is_some_and(|node| node.is_class("GravityZone3D"))
    }

    fn redraw(&mut self, gizmo: Option<Gd<EditorNode3DGizmo>>) {
        let (Some(zone), Some(mut gizmo)) = (zone_of(gizmo.as_ref()), gizmo) else { return };
        gizmo.clear();
        let cache = zone.bind().cache.clone();
        registry::update(&cache);
        // A copy, because a tool script may change the zone while it is asked.
        let shown = cache.data().zone.clone();
        let arrows = shown.arrows(|point| {
            shown.placement.vector_to_local(cache.sample(shown.placement.point_to_parent(point)).up)
        });
        let arrows = if zone.bind().enabled { arrows } else { Vec::new() };
        for (name, lines) in [("arrows", arrows), ("core", shown.field().outline())] {
            let points: PackedVector3Array =
                lines.into_iter().flatten().map(|p| p.engine()).collect();
            let material = self.base().get_material_ex(name).gizmo(&gizmo).done();
            if let Some(material) = material.filter(|_| !points.is_empty()) {
                gizmo.add_lines(&points, &material);
                gizmo.add_collision_segments(&points);
            }
        }
        let handles = handles(&zone.bind());
        let places: PackedVector3Array = handles.iter().map(|it| it.place(&zone)).collect();
        if let Some(material) = self.base().get_material("handles").filter(|_| !places.is_empty()) {
            gizmo.add_handles(&places, &material, &PackedInt32Array::new());
        }
    }

    fn get_handle_name(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _: bool) -> GString {
        grab(gizmo, id).map(|(_, it)| GString::from(it.property).capitalize()).unwrap_or_default()
    }

    fn get_handle_value(&self, gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32, _: bool) -> Variant {
        grab(gizmo, id).map(|(zone, handle)| zone.get(handle.property)).unwrap_or_default()
    }

    fn set_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        camera: Option<Gd<Camera3D>>,
        screen: Vector2,
    ) {
        let (Some((mut zone, handle)), Some(camera)) = (grab(gizmo, id), camera) else { return };
        let inward = zone.get_global_transform().affine_inverse();
        let eye = camera.project_ray_origin(screen);
        let nearest = Geometry3D::singleton().get_closest_points_between_segments(
            handle.from,
            handle.from + handle.stride * DRAG_RANGE,
            inward * eye,
            inward * (eye + camera.project_ray_normal(screen) * DRAG_RANGE),
        );
        let Some(nearest) = nearest.get(0) else { return };
        let length = f64::from(nearest.distance_to(handle.from) / handle.stride.length());
        let step = snap_step();
        handle.set(&mut zone, ((length / step).round() * step).max(FINEST_STEP));
    }

    fn commit_handle(
        &mut self,
        gizmo: Option<Gd<EditorNode3DGizmo>>,
        id: i32,
        _secondary: bool,
        restore: Variant,
        cancel: bool,
    ) {
        let Some((mut zone, Handle { property, .. })) = grab(gizmo, id) else { return };
        if cancel {
            zone.set(property, &restore);
        } else if let Some(mut history) = EditorInterface::singleton().get_editor_undo_redo() {
            let _lets_redraw_in = self.base_mut();
            history.create_action(&format!("Set {property}"));
            history.add_do_property(&zone, property, &zone.get(property));
            history.add_undo_property(&zone, property, &restore);
            history.commit_action();
        }
    }
}

fn zone_of(gizmo: Option<&Gd<EditorNode3DGizmo>>) -> Option<Gd<GravityZone3D>> {
    gizmo?.get_node_3d()?.try_cast().ok()
}

fn grab(gizmo: Option<Gd<EditorNode3DGizmo>>, id: i32) -> Option<(Gd<GravityZone3D>, Handle)> {
    let zone = zone_of(gizmo.as_ref())?;
    let handle = *handles(&zone.bind()).get(id as usize)?;
    Some((zone, handle))
}

/// The editor tells its snap setting from Godot 4.6 on.
fn snap_step() -> f64 {
    let mut editor = EditorInterface::singleton();
    let mut query = |method: &str| editor.has_method(method).then(|| editor.call(method, &[]));
    let snapping = query("is_node_3d_snap_enabled").is_some_and(|on| on.booleanize());
    let step = query("get_node_3d_translate_snap").and_then(|step| step.try_to::<f64>().ok());
    step.filter(|_| snapping).unwrap_or_default().max(FINEST_STEP)
}

/// A length that is dragged along a line in the zone's space.
#[derive(Clone, Copy)]
struct Handle {
    property: &'static str,
    /// Where the handle is when the length is zero.
    from: Vector3,
    /// How far it goes for each metre.
    stride: Vector3,
}

impl Handle {
    /// The side of a `Vector3` property that it sets.
    fn axis(&self) -> Vector3Axis {
        self.stride.abs().max_axis().unwrap_or(Vector3Axis::X)
    }

    fn place(&self, zone: &Gd<GravityZone3D>) -> Vector3 {
        let value = zone.get(self.property);
        let side = value.try_to::<Vector3>().map(|size| size[self.axis()]);
        self.from + self.stride * side.or_else(|_| value.try_to()).unwrap_or_default()
    }

    fn set(&self, zone: &mut Gd<GravityZone3D>, length: f64) {
        let value = match zone.get(self.property).try_to::<Vector3>() {
            Ok(mut size) => {
                size[self.axis()] = length as f32;
                size.to_variant()
            }
            Err(_) => length.to_variant(),
        };
        zone.set(self.property, &value);
    }
}

fn handles(zone: &GravityZone3D) -> Vec<Handle> {
    use GravityZone3D as Zone;
    let [x, y, z] = [Vector3::RIGHT, Vector3::UP, Vector3::BACK];
    let base = if zone.field == Zone::FIELD_CONE { zone.field_height as f32 / -2.0 } else { 0.0 };
    let handle = |property, from, stride| Handle { property, from, stride };
    let mut handles = vec![
        handle("field_size", Vector3::ZERO, x / 2.0),
        handle("field_size", Vector3::ZERO, y / 2.0),
        handle("field_size", Vector3::ZERO, z / 2.0),
        handle("field_radius", y * base, x),
        handle("field_height", Vector3::ZERO, y / 2.0),
    ];
    // Distances are measured from a point on the core, along the way out from there.
    let way_out = match zone.field {
        Zone::FIELD_POINT | Zone::FIELD_SEGMENT => Some((Vector3::ZERO, -x)),
        Zone::FIELD_DIRECTIONAL => Some((Vector3::ZERO, y)),
        Zone::FIELD_BOX => Some((-x * zone.field_size.x / 2.0, -x)),
        Zone::FIELD_DISC | Zone::FIELD_RING | Zone::FIELD_CONE => {
            Some((y * base - x * zone.field_radius as f32, -x))
        }
        _ => None,
    };
    if let Some((from, out)) = way_out {
        handles.push(handle("pull_distance", from, out));
        handles.extend((zone.reach > 0.0).then(|| handle("reach", from, out)));
    }
    handles.retain(|handle| zone.uses(handle.property));
    handles
}

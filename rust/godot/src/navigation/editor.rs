//! The editor's Bake for Gravity button, with its progress bar and its undo.

use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::{
    Button, EditorInterface, EditorPlugin, HBoxContainer, IEditorPlugin, NavigationMesh,
    NavigationRegion3D, ProgressBar, ResourceLoader,
};
use godot::prelude::*;

use super::listener;
use super::region::GravityNavigationRegion3D;

/// The properties of a `NavigationMesh` that a bake writes.
const BAKED: [&str; 2] = ["vertices", "polygons"];

struct Toolbar {
    row: Gd<HBoxContainer>,
    button: Gd<Button>,
    bar: Gd<ProgressBar>,
}

/// A bake that the button started, and what it is going to replace.
struct Pending {
    region: InstanceId,
    old_mesh: Option<Gd<NavigationMesh>>,
    old_data: Option<[Variant; 2]>,
}

/// Adds the bake button of [GravityNavigationRegion3D] to the editor. It starts by itself.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct GravityNavigationEditorPlugin {
    toolbar: Option<Toolbar>,
    selected: Option<InstanceId>,
    pending: Option<Pending>,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for GravityNavigationEditorPlugin {
    fn enter_tree(&mut self) {
        let (mut row, mut button, mut bar) =
            (HBoxContainer::new_alloc(), Button::new_alloc(), ProgressBar::new_alloc());
        button.set_text("Bake for Gravity");
        button.set_tooltip_text(
            "Bakes the colliders under this region, each face by its own gravity.\n\
             Godot's Bake NavigationMesh button knows only +Y.",
        );
        button.set_theme_type_variation("FlatButton");
        let theme = EditorInterface::singleton().get_editor_theme();
        button.set_button_icon(
            theme.and_then(|theme| theme.get_icon("Bake", "EditorIcons")).as_ref(),
        );
        let id = self.base().instance_id();
        let bake = listener(move |_| {
            if let Ok(mut this) = Gd::<Self>::try_from_instance_id(id) {
                this.bind_mut().bake();
            }
        });
        button.connect("pressed", &bake);
        bar.set_max(1.0);
        bar.set_custom_minimum_size(Vector2::new(
            100.0 * EditorInterface::singleton().get_editor_scale(),
            0.0,
        ));
        bar.set_v_size_flags(godot::classes::control::SizeFlags::SHRINK_CENTER);
        bar.hide();
        row.add_child(&button);
        row.add_child(&bar);
        row.hide();
        self.base_mut().add_control_to_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &row);
        self.toolbar = Some(Toolbar { row, button, bar });
    }

    fn exit_tree(&mut self) {
        self.pending = None;
        if let Some(Toolbar { row, .. }) =
            self.toolbar.take().filter(|it| it.row.is_instance_valid())
        {
            self.base_mut()
                .remove_control_from_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &row);
            row.free();
        }
    }

    fn handles(&self, object: Gd<Object>) -> bool {
        object.try_cast::<GravityNavigationRegion3D>().is_ok()
    }

    fn edit(&mut self, object: Option<Gd<Object>>) {
        self.selected = object.map(|object| object.instance_id());
    }

    fn make_visible(&mut self, visible: bool) {
        if let Some(toolbar) = &mut self.toolbar {
            toolbar.row.set_visible(visible);
        }
    }

    fn process(&mut self, _delta: f64) {
        let Some(pending) = self.pending.take() else { return };
        let region = Gd::<GravityNavigationRegion3D>::try_from_instance_id(pending.region).ok();
        let progress = region.as_ref().and_then(|region| region.bind().bake_progress());
        if let Some(toolbar) = &mut self.toolbar {
            toolbar.button.set_disabled(progress.is_some());
            toolbar.bar.set_visible(progress.is_some());
            toolbar.bar.set_value(progress.unwrap_or(0.0).into());
        }
        match region {
            Some(_) if progress.is_some() => self.pending = Some(pending),
            Some(region) => self.finish(region, pending),
            None => {}
        }
    }
}

impl GravityNavigationEditorPlugin {
    fn bake(&mut self) {
        let selected = self.selected.and_then(|id| Gd::try_from_instance_id(id).ok());
        let Some::<Gd<GravityNavigationRegion3D>>(region) = selected else { return };
        let mut node = region.clone().upcast::<NavigationRegion3D>();
        let old_mesh = node.get_navigation_mesh();
        let own_file = old_mesh.as_ref().filter(|mesh| is_own_file(mesh));
        let old_data = own_file.map(|mesh| BAKED.map(|name| mesh.get(name)));
        // Any other mesh may belong to an instanced scene, where a change to it would not be saved.
        if let Some(mesh) = old_mesh.as_ref().filter(|_| own_file.is_none()) {
            node.set_navigation_mesh(&mesh.duplicate_resource());
        }
        self.pending = Some(Pending { region: region.instance_id(), old_mesh, old_data });
        GravityNavigationRegion3D::bake_for_gravity(region, true);
    }

    /// Records a finished bake for undo, or says why it failed.
    fn finish(&mut self, region: Gd<GravityNavigationRegion3D>, pending: Pending) {
        let failure = region.bind().bake_failure().map(str::to_owned);
        let mut node = region.upcast::<NavigationRegion3D>();
        if let Some(reason) = failure {
            node.set_navigation_mesh(pending.old_mesh.as_ref());
            if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
                let severity = godot::classes::editor_toaster::Severity::ERROR;
                toaster.push_toast_ex(&reason).severity(severity).done();
            }
            return;
        }
        let Some((mut undo, mesh)) =
            self.base_mut().get_undo_redo().zip(node.get_navigation_mesh())
        else {
            return;
        };
        undo.create_action_ex("Bake for Gravity").custom_context(&node).done();
        undo.force_fixed_history();
        if let Some(old_data) = pending.old_data {
            for (name, old) in BAKED.into_iter().zip(old_data) {
                undo.add_do_property(&mesh, name, &mesh.get(name));
                undo.add_undo_property(&mesh, name, &old);
            }
        }
        // Setting the mesh also tells the region that it has changed.
        undo.add_do_property(&node, "navigation_mesh", &mesh.to_variant());
        undo.add_undo_property(&node, "navigation_mesh", &pending.old_mesh.to_variant());
        undo.commit_action();
    }
}

fn is_own_file(mesh: &Gd<NavigationMesh>) -> bool {
    let path = mesh.get_path();
    !path.to_string().contains("::")
        && !path.is_empty()
        && ResourceLoader::singleton().exists(&path)
}

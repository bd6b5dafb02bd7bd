//! What the addon adds to the editor for setting a game up: the menus in a body's inspector, the
//! Stand on Ground button, better defaults for a new script, and warnings that keep up with edits.

mod abilities;
mod action;
mod inspector;
mod model;
mod presets;
mod script_dialog;
mod stand;

use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::editor_toaster::Severity;
use godot::classes::{
    Button, DirAccess, EditorInterface, EditorPlugin, ICharacterBody3D, IEditorPlugin, Texture2D,
};
use godot::prelude::*;

use self::inspector::GravityInspectorPlugin;
use crate::body::GravityCharacterBody3D;
use crate::listener::listener;
use crate::player::{GravityAnimator, descendants};
use crate::zones;

const ADDON: &str = "res://addons/gravity_controller/";
/// In seconds: prompt to the eye, and seldom enough to cost nothing.
const WARNING_PERIOD: f64 = 0.3;

/// Adds the addon's menus and buttons to the editor. It starts by itself.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct GravityEditorPlugin {
    inspector: Option<Gd<GravityInspectorPlugin>>,
    stand_button: Option<Gd<Button>>,
    script_dialogs: Option<script_dialog::Watch>,
    warnings: Vec<(InstanceId, PackedStringArray)>,
    since_warnings: f64,
    base: Base<EditorPlugin>,
}

#[godot_api]
impl IEditorPlugin for GravityEditorPlugin {
    fn enter_tree(&mut self) {
        let inspector = GravityInspectorPlugin::new_gd();
        self.base_mut().add_inspector_plugin(&inspector);
        let button = stand_button();
        self.base_mut()
            .add_control_to_container(CustomControlContainer::SPATIAL_EDITOR_MENU, &button);
        (self.inspector, self.stand_button) = (Some(inspector), Some(button));
        self.script_dialogs = Some(script_dialog::Watch::new());
    }

    fn exit_tree(&mut self) {
        self.script_dialogs = None;
        if let Some(inspector) = self.inspector.take() {
            self.base_mut().remove_inspector_plugin(&inspector);
        }
        if let Some(button) = self.stand_button.take().filter(Gd::is_instance_valid) {
            let toolbar = CustomControlContainer::SPATIAL_EDITOR_MENU;
            self.base_mut().remove_control_from_container(toolbar, &button);
            button.free();
        }
    }

    fn process(&mut self, delta: f64) {
        if let Some(button) = &mut self.stand_button {
            button.set_visible(zones::exist() && !selected::<Node3D>().is_empty());
        }
        self.since_warnings += delta;
        if self.since_warnings > WARNING_PERIOD {
            self.since_warnings = 0.0;
            self.refresh_warnings();
        }
    }
}

impl GravityEditorPlugin {
    /// Nothing tells a body or its animator that a script, a profile, a tree or the Input Map has
    /// been edited. So those at and above the selection are polled.
    fn refresh_warnings(&mut self) {
        let lines = selected::<Node>().into_iter().take(1).chain(edited_root());
        let nodes = lines.flat_map(|node| std::iter::successors(Some(node), |it| it.get_parent()));
        let mut now = Vec::new();
        for body in nodes.filter_map(|node| node.try_cast::<GravityCharacterBody3D>().ok()) {
            now.push((body.instance_id(), body.bind().get_configuration_warnings()));
            for animator in descendants::<GravityAnimator>(&body) {
                now.push((animator.instance_id(), animator.bind().get_configuration_warnings()));
            }
        }
        for (id, _) in now.iter().filter(|shown| !self.warnings.contains(shown)) {
            if let Ok(mut node) = Gd::<Node>::try_from_instance_id(*id) {
                node.update_configuration_warnings();
            }
        }
        self.warnings = now;
    }
}

fn stand_button() -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_text(stand::NAME);
    button.set_tooltip_text(
        "Moves the selected nodes to the ground under them, and stands them upright by the \
         gravity there.",
    );
    button.set_theme_type_variation("FlatButton");
    button.set_button_icon(icon("ControlAlignCenterBottom").as_ref());
    button.connect("pressed", &listener(|_| stand::stand_selection()));
    button.hide();
    button
}

/// An edit is lost if the resource is inside another scene, or in the addon, which an update replaces.
pub fn can_save_edits(resource: &Resource) -> bool {
    let path = resource.get_path().to_string();
    match path.split_once("::") {
        Some((file, _)) => edited_root().is_some_and(|root| root.get_scene_file_path() == file),
        None => !path.starts_with(ADDON),
    }
}

fn edited_root() -> Option<Gd<Node>> {
    EditorInterface::singleton().get_edited_scene_root()
}

/// The selected nodes of class `T`.
fn selected<T: Inherits<Node>>() -> Vec<Gd<T>> {
    let Some(selection) = EditorInterface::singleton().get_selection() else { return Vec::new() };
    selection.get_selected_nodes().iter_shared().filter_map(|node| node.try_cast().ok()).collect()
}

fn icon(name: &str) -> Option<Gd<Texture2D>> {
    EditorInterface::singleton().get_editor_theme()?.get_icon(name, "EditorIcons")
}

/// Says why an action did nothing.
fn warn(message: &str) {
    if let Some(mut toaster) = EditorInterface::singleton().get_editor_toaster() {
        toaster.push_toast_ex(message).severity(Severity::WARNING).done();
    }
}

/// The paths of the addon's files of one kind, in alphabetical order.
fn shipped_files(folder: &str, extension: &str) -> Vec<GString> {
    let folder = GString::from(ADDON).path_join(folder);
    let names = DirAccess::open(&folder).map(|it| it.get_files()).unwrap_or_default();
    let names = names.as_slice().iter().filter(|name| name.get_extension() == extension);
    names.map(|name| folder.path_join(name)).collect()
}

/// `double_jump.tres` is "Double Jump".
fn title_of(path: &GString) -> GString {
    path.get_file().get_basename().capitalize()
}

//! What the addon adds to the editor for setting a game up: the menus in a body's inspector, the
//! Stand on Ground button, better defaults for a new script, and warnings that keep up with edits.

mod abilities;
mod action;
mod capsule;
mod inspector;
mod model;
mod presets;
mod script_dialog;
mod stand_on_ground;
mod warnings;

use godot::classes::editor_plugin::CustomControlContainer;
use godot::classes::editor_toaster::Severity;
use godot::classes::{Button, DirAccess, EditorInterface, EditorPlugin, IEditorPlugin, Texture2D};
use godot::prelude::*;

use self::inspector::GravityInspectorPlugin;
use crate::listener::listener;
use crate::stored::{ADDON, can_save_edits};
use crate::zones;

/// Adds the addon's menus and buttons to the editor. It starts by itself.
#[derive(GodotClass)]
#[class(tool, init, internal, base = EditorPlugin)]
struct GravityEditorPlugin {
    inspector: Option<Gd<GravityInspectorPlugin>>,
    stand_button: Option<Gd<Button>>,
    script_dialogs: Option<script_dialog::Watch>,
    warnings: warnings::Poll,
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
        self.warnings.process(delta);
    }
}

#[godot_api]
impl GravityEditorPlugin {
    /// The callback of the Model menu's file dialog. The body may have been freed meanwhile.
    #[func]
    fn use_model_file(path: GString, body: Variant) {
        if let Ok(body) = body.try_to() {
            model::use_file(&body, &path);
        }
    }
}

fn stand_button() -> Gd<Button> {
    let mut button = Button::new_alloc();
    button.set_text(stand_on_ground::NAME);
    button.set_tooltip_text(
        "Moves the selected nodes to the ground under them, and stands them upright by the \
         gravity there.",
    );
    button.set_theme_type_variation("FlatButton");
    button.set_button_icon(icon("ControlAlignCenterBottom").as_ref());
    button.connect("pressed", &listener(|_| stand_on_ground::stand_selection()));
    button.hide();
    button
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

/// Shows a notification in the corner of the editor.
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

//! Mends the defaults of Godot's dialog for a new script.
//!
//! Left alone, it saves a script for one of our scenes beside that scene, where an update deletes it,
//! and starts a player off with a template that takes the body from its input. Godot has no API for
//! either, so the dialog's own controls are set. If a later Godot has others, nothing is changed.

use godot::classes::{
    DirAccess, EditorInterface, LineEdit, OptionButton, ProjectSettings, ScriptCreateDialog,
};
use godot::prelude::*;

use super::{ADDON, edited_root, selected};
use crate::body::GravityCharacterBody3D;
use crate::listener::listener;
use crate::player::descendants;
use crate::weak::Connection;

const TEMPLATE_FOLDER_SETTING: &str = "editor/script/templates_search_path";
const GODOTS_TEMPLATE_FOLDER: &str = "res://script_templates";
/// How the templates that move the body are listed.
const DRIVING_TEMPLATES: [&str; 3] =
    ["CharacterBody3D: ", "GravityCharacterBody3D: Intent", "GravityCharacterBody3D: Own Movement"];
/// The templates that leave the moving to the body, best first.
const PASSIVE_TEMPLATES: [&str; 2] = ["GravityCharacterBody3D: Signals", "Node: "];

/// Watches the editor's script dialogs until it is dropped. The dialogs outlive the library, so
/// nothing of ours may be left with them.
pub struct Watch {
    _connections: Vec<Connection>,
}

impl Watch {
    pub fn new() -> Self {
        let editor = EditorInterface::singleton().get_base_control();
        let dialogs = editor.iter().flat_map(|it| descendants::<ScriptCreateDialog>(it));
        Self { _connections: dialogs.map(watch).collect() }
    }
}

impl Drop for Watch {
    fn drop(&mut self) {
        give_back_template_folder();
    }
}

fn watch(dialog: Gd<ScriptCreateDialog>) -> Connection {
    let id = dialog.instance_id();
    let on_visibility = listener(move |_| match Gd::try_from_instance_id(id) {
        Ok::<Gd<ScriptCreateDialog>, _>(dialog) if dialog.is_visible() => open(dialog),
        _ => give_back_template_folder(),
    });
    Connection::to_callable(dialog.upcast(), "visibility_changed", on_visibility)
}

fn give_back_template_folder() {
    swap_template_folder(&our_template_folder(), GODOTS_TEMPLATE_FOLDER);
}

fn open(dialog: Gd<ScriptCreateDialog>) {
    if !DirAccess::dir_exists_absolute(GODOTS_TEMPLATE_FOLDER) {
        swap_template_folder(GODOTS_TEMPLATE_FOLDER, &our_template_folder());
    }
    // The Scene dock's dialog is the one that attaches a script to the selection.
    if dialog.get_parent().is_some_and(|dock| dock.is_class("SceneTreeDock")) {
        move_out_of_addon(&dialog);
        // The dialog lists its templates at the end of the frame.
        let choose = listener(move |_| {
            if dialog.is_instance_valid() {
                choose_passive_template(&dialog);
            }
        });
        choose.call_deferred(&[]);
    }
}

/// The addon's folder of script templates. The path ends in a slash, so that it differs from the
/// same folder as a user would have set it.
fn our_template_folder() -> String {
    format!("{ADDON}script_templates/")
}

/// Godot reads templates from one folder. A project that has none borrows ours while the dialog is open.
fn swap_template_folder(from: &str, to: &str) {
    let mut settings = ProjectSettings::singleton();
    if settings.get_setting_with_override(TEMPLATE_FOLDER_SETTING).stringify() == from {
        settings.set_setting(TEMPLATE_FOLDER_SETTING, &to.to_variant());
    }
}

fn move_out_of_addon(dialog: &Node) -> Option<()> {
    let scene = edited_root()?.get_scene_file_path();
    if scene.begins_with(ADDON) {
        return None;
    }
    let mut fields = descendants::<LineEdit>(dialog).into_iter();
    let mut field =
        fields.find(|it| it.is_visible_in_tree() && it.get_text().begins_with(ADDON))?;
    let folder = if scene.is_empty() { "res://".into() } else { scene.get_base_dir() };
    let name = GString::from(&selected::<Node>().first()?.get_name()).to_snake_case();
    let path = folder.path_join(&format!("{name}.{}", field.get_text().get_extension()));
    field.set_text(&path);
    field.emit_signal("text_changed", vslice![path]);
    Some(())
}

fn choose_passive_template(dialog: &Node) -> Option<()> {
    let body = selected::<GravityCharacterBody3D>().into_iter().next()?;
    let is_driver = |node: Gd<Node>| {
        node.is_class("GravityPlayerInput") || node.is_class("GravityNavigationAgent3D")
    };
    if !descendants(&body).into_iter().any(is_driver) {
        return None;
    }
    let mut menu = descendants::<OptionButton>(dialog)
        .into_iter()
        .find(|menu| DRIVING_TEMPLATES.iter().any(|name| menu.get_text().begins_with(*name)))?;
    let index = PASSIVE_TEMPLATES.iter().find_map(|name| {
        (0..menu.get_item_count()).find(|&index| menu.get_item_text(index).begins_with(*name))
    })?;
    menu.select(index);
    menu.emit_signal("item_selected", vslice![index]);
    Some(())
}

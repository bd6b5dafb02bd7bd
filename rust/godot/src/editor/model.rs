//! The Model menu, which swaps the model that a body shows and animates.

use std::f32::consts::PI;
use std::rc::Rc;

use godot::classes::packed_scene::GenEditState;
use godot::classes::{
    AnimationMixer, AnimationPlayer, AnimationTree, EditorInterface, FileAccess, GeometryInstance3D,
};
use godot::prelude::*;

use super::action::Action;
use super::inspector::Item;
use super::{GravityEditorPlugin, capsule, warn};
use crate::body::GravityCharacterBody3D;
use crate::player::{GravityAnimator, descendants};

pub fn items(body: &Gd<GravityCharacterBody3D>) -> Vec<Item> {
    let current = shown_model(body);
    let children = body.get_children();
    let models = children.iter_shared().filter_map(|child| child.try_cast().ok()).filter(is_model);
    let child_item = |model: Gd<Node3D>| {
        let id = model.instance_id();
        Item {
            text: GString::from(&model.get_name()),
            tooltip: "Shows and animates this child, and hides the model that was in use.".into(),
            checked: Some(current.as_ref() == Some(&model)),
            choose: Rc::new(move |body| {
                if let Ok(model) = Gd::try_from_instance_id(id) {
                    use_model(&body, &model);
                }
            }),
        }
    };
    let file_item = Item {
        text: "From a File...".into(),
        tooltip: "Adds a .glb, .blend, .fbx or scene to the body, and uses that.".into(),
        checked: None,
        choose: Rc::new(ask_for_file),
    };
    let fit_item = current.is_some().then(|| Item {
        text: "Fit Capsule to Model".into(),
        tooltip: "Gives the body a capsule that is as tall as the model, and stands where it does."
            .into(),
        checked: None,
        choose: Rc::new(|body| {
            shown_model(&body).inspect(|model| capsule::fit(&body, model));
        }),
    });
    models.map(child_item).chain([file_item]).chain(fit_item).collect()
}

/// Whether the node can be the body's model. A camera cannot, since the meshes under it are things
/// held in the hands.
fn is_model(node: &Gd<Node3D>) -> bool {
    !node.is_class("Camera3D")
        && (node.is_class("GeometryInstance3D")
            || !descendants::<GeometryInstance3D>(node).is_empty())
}

fn shown_model(body: &Node) -> Option<Gd<Node3D>> {
    animator_of(body)?.bind().shown_model()
}

fn animator_of(body: &Node) -> Option<Gd<GravityAnimator>> {
    descendants(body).into_iter().next()
}

/// The dialog keeps its callback for good, even after the library is unloaded. So the callback is a
/// method of the plugin, which Godot holds by name, and not a closure.
fn ask_for_file(body: Gd<GravityCharacterBody3D>) {
    let editor = body.get_tree_or_null().and_then(|tree| tree.get_root());
    let plugin = editor.and_then(|root| descendants::<GravityEditorPlugin>(&root).pop());
    let Some(plugin) = plugin else { return };
    let chosen = plugin.callable("use_model_file").bind(vslice![body]);
    let types: Array<StringName> = array!["PackedScene"];
    EditorInterface::singleton().popup_quick_open_ex(&chosen).base_types(&types).done();
}

/// `path` is empty if the dialog was cancelled.
pub fn use_file(body: &Gd<GravityCharacterBody3D>, path: &GString) {
    if path.is_empty() {
        return;
    }
    match instantiate(path) {
        Ok(model) => use_model(body, &model),
        Err(fault) => warn(&format!("{path} cannot be the model: {fault}")),
    }
}

fn instantiate(path: &GString) -> Result<Gd<Node3D>, &'static str> {
    let scene = try_load::<PackedScene>(path).ok();
    let node = scene.and_then(|it| it.instantiate_ex().edit_state(GenEditState::INSTANCE).done());
    let node = node.ok_or("it does not load. See the Output panel.")?;
    // A scene with a body in it is no model. Refusing it also keeps a scene from being put inside
    // itself.
    let has_body = node.is_class("GravityCharacterBody3D")
        || !descendants::<GravityCharacterBody3D>(&node).is_empty();
    match node.clone().try_cast() {
        Ok(model) if !has_body && is_model(&model) => Ok(model),
        _ => {
            node.free();
            Err("choose a 3D scene that has meshes, and no character body of its own.")
        }
    }
}

/// `model` is a child of the body, or is to become one.
fn use_model(body: &Gd<GravityCharacterBody3D>, model: &Gd<Node3D>) {
    let Some(mut action) = Action::new(&format!("Use {} as Model", model.get_name()), body) else {
        return;
    };
    let parent = body.clone().upcast::<Node>();
    if model.get_parent().is_none() {
        action.add_child(&parent, &model.clone().upcast());
    }
    let animator = animator_of(body).unwrap_or_else(|| {
        let mut animator = GravityAnimator::new_alloc();
        animator.set_name("Animator");
        action.add_child(&parent, &animator.clone().upcast());
        animator
    });
    let old = animator.bind().shown_model();
    if let Some(old) = old.filter(|old| old != model) {
        action.set(&old, "visible", false.to_variant());
    }
    action.set(model, "visible", true.to_variant());
    // Imported models face +Z, and bodies face -Z.
    let is_imported = FileAccess::file_exists(&format!("{}.import", model.get_scene_file_path()));
    if is_imported && model.get_rotation() == Vector3::ZERO {
        action.set(model, "rotation", (Vector3::UP * PI).to_variant());
    }
    action.set(&animator, "model", model.to_variant());
    action.set(&animator, "mixer", mixer_of(body, model).to_variant());
    action.commit();
}

/// A tree in the model, or one beside it that plays its clips, or else its AnimationPlayer.
fn mixer_of(body: &Node, model: &Node) -> Option<Gd<AnimationMixer>> {
    let plays_its_clips = |tree: &Gd<AnimationTree>| {
        let player = tree.get_node_or_null(&tree.get_animation_player());
        player.is_some_and(|player| model.is_ancestor_of(&player))
    };
    let beside = descendants(body).into_iter().filter(plays_its_clips);
    let tree = descendants::<AnimationTree>(model).into_iter().chain(beside).next();
    (tree.map(Gd::upcast))
        .or_else(|| descendants::<AnimationPlayer>(model).into_iter().next().map(Gd::upcast))
}

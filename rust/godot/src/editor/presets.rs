//! The Preset menu, which loads a shipped JSON preset into a body.

use std::rc::Rc;

use godot::classes::{ClassDb, FileAccess};
use godot::prelude::*;

use super::action::Action;
use super::inspector::Item;
use super::{shipped_files, title_of};
use crate::body::GravityCharacterBody3D;
use crate::player::{GravityCamera3D, descendants};
use crate::stored::stored_properties;

/// The one preset that puts the camera in the head.
const FIRST_PERSON: &str = "first_person.json";
/// The one preset whose camera trails the body and swings behind it, and the values that make it do so.
const PLATFORMER: &str = "platformer.json";
const FOLLOWING: [(&str, f32); 2] = [("follow_smoothing", 0.12), ("follow_heading", 0.8)];
/// The camera's properties that are 0 in first person.
const ZOOM: [&str; 2] = ["distance", "zoom_max"];
/// The camera's metadata for the values that those had before. The inspector hides such a name.
const ZOOM_BEFORE: &str = "_zoom_before_first_person";

pub fn items(_body: &Gd<GravityCharacterBody3D>) -> Vec<Item> {
    let item = |text: GString, json: Variant, file: GString| Item {
        text: text.clone(),
        tooltip: "Replaces the settings of the body and of its profile. Added abilities stay."
            .into(),
        checked: None,
        choose: Rc::new(move |body| apply(body, &text, &json, &file)),
    };
    let shipped = shipped_files("presets", "json").into_iter().map(|path| {
        let json = FileAccess::get_file_as_bytes(&path).to_variant();
        item(title_of(&path), json, path.get_file())
    });
    // A key that is left out takes its default.
    [item("Default".into(), "{}".to_variant(), GString::new())].into_iter().chain(shipped).collect()
}

fn apply(mut body: Gd<GravityCharacterBody3D>, title: &GString, json: &Variant, file: &GString) {
    // The preset is loaded and then undone, to learn which properties it changes. Only those go
    // into the undo history.
    let mut before = stored_properties(&body);
    before.retain(|(name, _)| name != "movement_profile");
    before.push(("movement_profile".into(), body.get("movement_profile")));
    body.call("settings_from_json", std::slice::from_ref(json));
    let Some(mut action) = Action::new(&format!("Load Preset {title}"), &body) else {
        return;
    };
    for (name, old) in before {
        let new = body.get(&name);
        if new != old {
            body.set(&name, &old);
            action.set(&body, &name, new);
        }
    }
    for camera in descendants::<GravityCamera3D>(&body).into_iter().map(Gd::upcast::<Node>) {
        let is_in_head = ZOOM.iter().all(|property| camera.get(*property) == 0.0.to_variant());
        set_following(&mut action, &camera, *file == PLATFORMER);
        match (is_in_head, *file == FIRST_PERSON) {
            (false, true) => enter_first_person(&mut action, &camera),
            (true, false) => leave_first_person(&mut action, &camera),
            _ => {}
        }
    }
    action.commit();
}

/// Another preset takes the Platformer's values away again, and leaves any that a designer has chosen.
fn set_following(action: &mut Action, camera: &Gd<Node>, follows: bool) {
    for (property, value) in FOLLOWING {
        let has_value = camera.get(property).try_to::<f32>().is_ok_and(|own| own == value);
        if has_value != follows {
            action.set(camera, property, if follows { value } else { 0.0 }.to_variant());
        }
    }
}

fn enter_first_person(action: &mut Action, camera: &Gd<Node>) {
    let before: VarArray = ZOOM.iter().map(|property| camera.get(*property)).collect();
    action.set_meta(camera, ZOOM_BEFORE, before.to_variant());
    for property in ZOOM {
        action.set(camera, property, 0.0.to_variant());
    }
}

/// Gives the camera back the zoom that it had before first person, or the defaults if it never had
/// another.
fn leave_first_person(action: &mut Action, camera: &Gd<Node>) {
    let before = camera.has_meta(ZOOM_BEFORE).then(|| camera.get_meta(ZOOM_BEFORE));
    let before: VarArray = before.and_then(|it| it.try_to().ok()).unwrap_or_default();
    let class = GravityCamera3D::class_id().to_string_name();
    for (index, property) in ZOOM.into_iter().enumerate() {
        let default = || ClassDb::singleton().class_get_property_default_value(&class, property);
        action.set(camera, property, before.get(index).unwrap_or_else(default));
    }
    action.set_meta(camera, ZOOM_BEFORE, Variant::nil());
}

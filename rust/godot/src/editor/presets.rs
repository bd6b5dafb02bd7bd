//! The Preset menu, which loads a shipped JSON preset into a body.

use std::rc::Rc;

use godot::classes::FileAccess;
use godot::prelude::*;

use super::action::Action;
use super::inspector::Item;
use super::{shipped_files, title_of};
use crate::body::GravityCharacterBody3D;
use crate::player::{GravityCamera3D, descendants};
use crate::stored::stored_properties;

/// The one preset that needs the camera moved too.
const FIRST_PERSON: &str = "first_person.json";

pub fn items(_body: &Gd<GravityCharacterBody3D>) -> Vec<Item> {
    let item = |path: GString| Item {
        text: title_of(&path),
        tooltip: "Replaces the settings of the body and of its profile. Added abilities stay."
            .into(),
        checked: None,
        choose: Rc::new(move |body| apply(body, &path)),
    };
    shipped_files("presets", "json").into_iter().map(item).collect()
}

fn apply(mut body: Gd<GravityCharacterBody3D>, path: &GString) {
    // It is loaded and taken back, so that the history learns what it changes.
    let mut before = stored_properties(&body);
    before.retain(|(name, _)| name != "movement_profile");
    before.push(("movement_profile".into(), body.get("movement_profile")));
    body.call("settings_from_json", vslice![FileAccess::get_file_as_bytes(path)]);
    let Some(mut action) = Action::new(&format!("Load Preset {}", title_of(path)), &body) else {
        return;
    };
    for (name, old) in before {
        let new = body.get(&name);
        if new != old {
            body.set(&name, &old);
            action.set(&body, &name, new);
        }
    }
    if path.get_file() == FIRST_PERSON {
        for camera in descendants::<GravityCamera3D>(&body) {
            for property in ["distance", "zoom_max"] {
                action.set(&camera, property, 0.0.to_variant());
            }
        }
    }
    action.commit();
}

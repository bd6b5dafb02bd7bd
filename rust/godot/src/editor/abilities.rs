//! The Abilities menu, which puts the shipped abilities into a body's profile and takes them out.

use std::rc::Rc;

use godot::classes::Script;
use godot::prelude::*;

use super::action::Action;
use super::inspector::Item;
use super::{can_save_edits, shipped_files, title_of};
use crate::abilities::{GravityAbility, GravityMovementProfile};
use crate::body::GravityCharacterBody3D;

pub fn items(body: &Gd<GravityCharacterBody3D>) -> Vec<Item> {
    let listed = body.bind().listed_abilities();
    let item = |path: GString| {
        let ability = try_load::<GravityAbility>(&path).ok()?;
        Some(Item {
            text: title_of(&path),
            tooltip: ability.get_script().map(|script| summary(&script)).unwrap_or_default(),
            checked: Some(listed.iter().any(|it| is_same_kind(it, &ability))),
            choose: Rc::new(move |body| toggle(&body, &ability, &title_of(&path))),
        })
    };
    shipped_files("abilities", "tres").into_iter().filter_map(item).collect()
}

/// The body gets a copy of `shipped`, so that its tuning is saved with the scene.
fn toggle(body: &Gd<GravityCharacterBody3D>, shipped: &Gd<GravityAbility>, title: &GString) {
    let (same, mut list): (Vec<_>, Vec<_>) =
        body.bind().listed_abilities().into_iter().partition(|it| is_same_kind(it, shipped));
    if same.is_empty() {
        let mut copy = shipped.duplicate_resource();
        copy.set_name(title);
        list.push(copy);
    }
    let verb = if same.is_empty() { "Add" } else { "Remove" };
    let Some(mut action) = Action::new(&format!("{verb} {title}"), body) else { return };
    let profile = match body.bind().get_movement_profile() {
        Some(profile) if can_save_edits(&profile) => profile,
        Some(foreign) => foreign.duplicate_resource(),
        None => {
            let mut profile = GravityMovementProfile::new_gd();
            profile.set_local_to_scene(true);
            profile
        }
    };
    action.set(body, "movement_profile", profile.to_variant());
    action.set(&profile, "abilities", list.into_iter().collect::<Array<_>>().to_variant());
    action.commit();
}

fn is_same_kind(a: &Gd<GravityAbility>, b: &Gd<GravityAbility>) -> bool {
    a.get_script() == b.get_script()
}

/// The first paragraph of the script's doc comment.
fn summary(script: &Gd<Script>) -> String {
    let source = script.get_source_code().to_string();
    let lines = source.lines().skip_while(|line| !line.starts_with("## "));
    lines.map_while(|line| line.strip_prefix("## ")).collect::<Vec<_>>().join("\n")
}

//! Keeps our nodes' warnings up to date with edits, and in sight whatever script a node has.

use godot::classes::{IArea3D, ICamera3D, ICharacterBody3D, INavigationAgent3D};
use godot::prelude::*;

use super::{edited_root, selected, warn};
use crate::body::GravityCharacterBody3D;
use crate::navigation::GravityNavigationAgent3D;
use crate::player::{
    GravityAnimator, GravityCamera3D, GravityPivot3D, GravityPlayerInput, descendants,
};
use crate::script;
use crate::zones::GravityZone3D;

/// In seconds: prompt to the eye, and seldom enough to cost nothing.
const PERIOD: f64 = 0.3;

/// Nothing tells a node that a script, a profile, a tree or the Input Map has been edited. So the
/// nodes at and above the selection are polled, with the animators of the bodies among them.
#[derive(Default)]
pub struct Poll {
    /// Each node, its warnings, and whether its script hides those.
    shown: Vec<(InstanceId, PackedStringArray, bool)>,
    waited: f64,
}

impl Poll {
    pub fn process(&mut self, delta: f64) {
        self.waited += delta;
        if self.waited < PERIOD {
            return;
        }
        let mut now = Vec::new();
        for mut node in polled_nodes() {
            let Some(warnings) = own_warnings(&node) else { continue };
            let is_hidden = script_hides_warnings(&node);
            let entry = (node.instance_id(), warnings.clone(), is_hidden);
            if !self.shown.contains(&entry) && !now.contains(&entry) {
                node.update_configuration_warnings();
                for warning in warnings.as_slice().iter().filter(|_| is_hidden) {
                    warn(&format!("{}: {warning}", node.get_name()));
                }
            }
            now.push(entry);
        }
        *self = Self { shown: now, waited: 0.0 };
    }
}

fn polled_nodes() -> Vec<Gd<Node>> {
    let lines = selected::<Node>().into_iter().take(1).chain(edited_root());
    let mut nodes: Vec<_> =
        lines.flat_map(|node| std::iter::successors(Some(node), |it| it.get_parent())).collect();
    let bodies = nodes.iter().filter(|node| node.is_class("GravityCharacterBody3D"));
    let animators: Vec<_> = bodies.flat_map(|body| descendants::<GravityAnimator>(body)).collect();
    nodes.extend(animators.into_iter().map(Gd::upcast));
    nodes
}

fn own_warnings(node: &Gd<Node>) -> Option<PackedStringArray> {
    match_class! { node.clone(),
        it @ GravityCharacterBody3D => Some(it.bind().get_configuration_warnings()),
        it @ GravityAnimator => Some(it.bind().get_configuration_warnings()),
        it @ GravityCamera3D => Some(it.bind().get_configuration_warnings()),
        it @ GravityPivot3D => Some(it.bind().get_configuration_warnings()),
        it @ GravityPlayerInput => Some(it.bind().get_configuration_warnings()),
        it @ GravityNavigationAgent3D => Some(it.bind().get_configuration_warnings()),
        it @ GravityZone3D => Some(it.bind().get_configuration_warnings()),
        _ => None,
    }
}

/// The Scene dock asks a tool script that has warnings of its own, and then never asks the library.
/// Godot has no way to add to the script's, so ours are shown as notifications.
fn script_hides_warnings(node: &Node) -> bool {
    node.get_script()
        .is_some_and(|it| it.is_tool() && script::defines(&it, "_get_configuration_warnings"))
}

//! Why an animator would show nothing, and how to mend it.

use godot::classes::{AnimationMixer, AnimationPlayer, AnimationTree};
use godot::prelude::*;
use gravity_core::animation::clips;

use super::GravityAnimator;
use super::playback::Playback;
use super::stage::is_humanoid;
use crate::player::descendants;

/// Every other state falls back on these.
const NEEDED_STATES: [&str; 2] = ["idle", "running"];

impl GravityAnimator {
    /// What is wrong with driving `mixer`, in the editor and in the game.
    pub(super) fn mixer_fault(&self, body: &Node, mixer: &Gd<AnimationMixer>) -> Option<String> {
        let name = |node: &Gd<AnimationMixer>| path_of(body, node);
        if !self.mixer.is_set()
            && !is_shown(mixer)
            && let Some(other) =
                descendants(body).iter().find(|it| is_shown(it) && animates_a_character(it))
        {
            return Some(format!(
                "It animates \"{}\", which is hidden, and not \"{}\". Select the body, and choose \
                 your model in the Model menu at the top of the inspector.",
                name(mixer),
                name(other)
            ));
        }
        let playback = Playback::of(mixer.clone())?;
        let Playback::Tree(tree) = &playback else { return None };
        let fault = if tree.get_tree_root().is_none() {
            "has no Tree Root. Give it a state machine with states such as idle and running."
        } else if playback.choices().is_none() && playback.speed_parameters(None).is_empty() {
            "has nothing to drive. Give it a state machine or a blend space, or set Mixer to the \
             AnimationPlayer."
        } else {
            return None;
        };
        Some(format!("The AnimationTree \"{}\" {fault}", name(mixer)))
    }

    pub(super) fn dock_faults(&self, body: &Node, mixer: &Gd<AnimationMixer>) -> Vec<String> {
        // The editor keeps a deleted node alive, for undo.
        if !mixer.is_inside_tree() {
            return vec!["Its Mixer has been deleted. Set another, or clear it.".into()];
        }
        self.mixer_fault(body, mixer).map_or_else(|| self.setup_faults(body, mixer), |it| vec![it])
    }

    /// For the editor only: in a game, a script may yet mend these, and a missing clip is reported
    /// when it is needed.
    fn setup_faults(&self, body: &Node, mixer: &Gd<AnimationMixer>) -> Vec<String> {
        let name = path_of(body, mixer);
        let mut faults = Vec::new();
        if !mixer.is_active() {
            faults.push(format!("\"{name}\" is switched off. Turn on its Active."));
        }
        if mixer.is_class("AnimationTree") && mixer.get_animation_list().is_empty() {
            faults.push(format!("The AnimationTree \"{name}\" has no clips. Set its Anim Player."));
        }
        if let Some(tree) = overriding_tree(body, mixer) {
            faults.push(format!(
                "It drives \"{name}\", but the AnimationTree \"{}\" plays those clips instead. Set \
                 Mixer to the tree.",
                path_of(body, &tree)
            ));
        }
        let Some(choices) = Playback::of(mixer.clone()).and_then(|it| it.choices()) else {
            return faults;
        };
        let mapped = &self.state_animations.0;
        for (state, clip) in mapped.iter_shared() {
            if !clip.is_empty() && !choices.contains(&clip.to_string()) {
                faults.push(format!(
                    "State Animations gives \"{clip}\" for \"{state}\", and \"{name}\" has no such \
                     animation. Pick another from the list."
                ));
            }
        }
        let is_lent_to =
            self.use_built_in_clips && self.shown_model().is_some_and(|it| is_humanoid(&it));
        for state in NEEDED_STATES.into_iter().filter(|_| !is_lent_to) {
            if !mapped.contains_key(state) && clips::find(state, &choices).is_none() {
                faults.push(format!(
                    "\"{name}\" has nothing that is named like \"{state}\". Add it, or pick what to \
                     play for that state in the animator's State Animations."
                ));
            }
        }
        faults
    }
}

fn path_of(body: &Node, node: &Gd<impl Inherits<Node>>) -> String {
    let node = node.clone().upcast::<Node>();
    let is_under = body.is_ancestor_of(&node);
    if is_under { body.get_path_to(&node).to_string() } else { node.get_name().to_string() }
}

/// Whether the nodes that the mixer moves are visible, whether or not the body is.
fn is_shown(mixer: &Gd<AnimationMixer>) -> bool {
    let root = mixer.get_node_or_null(&mixer.get_root_node());
    below_body(root).filter_map(|node| node.try_cast::<Node3D>().ok()).all(|node| node.is_visible())
}

/// Whether the mixer animates a character, and not something that it holds. A lamp's mixer has no
/// idle or run clip, and that of a tool in first person is under the camera.
fn animates_a_character(mixer: &Gd<AnimationMixer>) -> bool {
    let names: Vec<_> = mixer.get_animation_list().as_slice().iter().map(String::from).collect();
    NEEDED_STATES.iter().any(|state| clips::find(state, &names).is_some())
        && !below_body(mixer.get_parent()).any(|node| node.is_class("Camera3D"))
}

/// `node` and its ancestors, short of the body.
fn below_body(node: Option<Gd<Node>>) -> impl Iterator<Item = Gd<Node>> {
    std::iter::successors(node, |node| node.get_parent())
        .take_while(|node| !node.is_class("GravityCharacterBody3D"))
}

fn overriding_tree(body: &Node, mixer: &Gd<AnimationMixer>) -> Option<Gd<AnimationTree>> {
    let player = mixer.clone().try_cast::<AnimationPlayer>().ok()?.upcast::<Node>();
    descendants::<AnimationTree>(body).into_iter().find(|tree| {
        tree.is_active()
            && tree.get_node_or_null(&tree.get_animation_player()) == Some(player.clone())
    })
}

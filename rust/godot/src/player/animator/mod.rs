//! `GravityAnimator`: its properties, and the finding of its mixer and its model.
//!
//! In each tick, `selection.rs` has the model's own mixer play the clip for the state. What that mixer
//! cannot play is drawn over its pose afterwards, by the layers in `stage.rs`.

mod choice;
mod faults;
mod hands;
mod layer;
mod lending;
mod model;
mod over;
mod playback;
mod root_motion;
mod root_track;
mod selection;
mod stage;
mod tracks;

use godot::classes::notify::NodeNotification;
use godot::classes::{AnimationMixer, AnimationPlayer, AnimationTree, Skeleton3D};
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};
use gravity_core::animation::clips;

use self::model::Smoothing;
use self::over::Once;
use self::playback::Playback;
use self::stage::Stage;
use super::tracked_target::has_valid_transform;
use super::{AFTER_BODIES, body_above, check_main_thread, descendants, in_editor, process_at};
use crate::abilities::Shared;
use crate::body::GravityCharacterBody3D;
use crate::coerced::Coerced;
use crate::log_once::ObjectLog;
use crate::weak::WeakGd;

const NO_BODY: &str = "It has no body to follow. Make it a child of a GravityCharacterBody3D.";
const NO_MIXER: &str = "It has nothing to animate. Add a model with a Skeleton3D, an AnimationPlayer or an \
                        AnimationTree to the body, or set Mixer or Model.";
const STRAY_MODEL: &str = "Its Model is not under the body. Set Model to a child of the body.";
const NO_ROOT_TRACK: &str =
    "Root Motion is on, but the mixer has no Root Motion Track. Set one, or turn Root Motion off.";

/// Animates the GravityCharacterBody3D above it from its `movement_state` and speed.
///
/// It travels an AnimationTree's state machine, or plays an AnimationPlayer's clips, and finds
/// them by their names. A humanoid gets the addon's own clips for the states that it has none
/// for. It also eases the model over steps, and between ticks when physics interpolation is off.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct GravityAnimator {
    /// The AnimationTree or AnimationPlayer to drive. With none, it is the first tree under the
    /// body, or else the first player.
    #[export]
    #[var(set)]
    mixer: WeakGd<AnimationMixer>,
    /// The clip or tree state for each `movement_state` that is not found by its name, such as
    /// `running`: `Gallop`. There are also `walking`, `crouching_idle` and `swimming_idle`. An
    /// empty value plays nothing new.
    #[export]
    #[var(hint = DICTIONARY_TYPE, hint_string = "StringName;StringName")]
    state_animations: Coerced<Dictionary<StringName, StringName>>,
    /// The speed in m/s at which a state's clip looks right, such as `running`: 4.2. The clip is
    /// played faster or slower to match. States that are left out take the profile's speeds, and 0
    /// keeps a clip at its own rate.
    #[export]
    #[var(hint = DICTIONARY_TYPE, hint_string = "StringName;float")]
    state_speeds: Coerced<Dictionary<StringName, f32>>,
    /// The time over which an AnimationPlayer fades from one clip to the next. A tree has its own.
    #[export(range = (0.0, 1.0, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.15)]
    blend_time: f32,
    /// A humanoid is shown by the addon's own clips in each state that it has no clip for.
    #[export]
    #[var(set)]
    #[init(val = true)]
    use_built_in_clips: bool,
    /// On the floor, moves the body as far as the mixer's Root Motion Track moves, in place of the
    /// profile's speeds. A clip that stays in place leaves those speeds alone, and abilities and stuns
    /// win over any clip. The mixer then runs in physics frames.
    #[export]
    #[var(set)]
    root_motion: bool,

    /// The node that holds the character's meshes. With none, it is the body's child that the mixer
    /// or a skeleton is in.
    #[export_group(name = "Smoothing")]
    #[export]
    #[var(set)]
    model: WeakGd<Node3D>,
    /// The time over which the model eases up or down a step. 0 follows the collider exactly.
    #[export(range = (0.0, 0.5, 0.01, or_greater, suffix = "s"))]
    #[var(set)]
    #[init(val = 0.06)]
    step_smoothing: f32,
    /// The share of the floor's slope by which the model leans: 1 for a quadruped or a sledge.
    #[export(range = (0.0, 1.0, 0.01))]
    #[var(set)]
    tilt_to_slope: f32,

    found_mixer: WeakGd<AnimationMixer>,
    stage: Box<Stage>,
    once: Option<Once>,
    smoothing: Option<Smoothing>,
    #[init(val = ObjectLog::of(base.to_init_gd().instance_id()))]
    log: ObjectLog,
    base: Base<Node>,
}

#[godot_api]
impl GravityAnimator {
    /// A clip of `play_once()` has played to its end. It is not sent for one that was cut short.
    #[signal]
    fn clip_finished(clip: StringName);

    /// Plays one of the mixer's clips over the state's, such as an attack or a wave. A clip that is
    /// playing starts again. With `upper_body`, the hips and the legs go on as they were. Another call
    /// cuts the clip short, and so does falling down or dying.
    #[func]
    fn play_once(&mut self, clip: StringName, #[opt(default = false)] upper_body: bool) {
        if check_main_thread(&self.log) {
            self.ask_for_once(clip, upper_body);
        }
    }

    #[func]
    fn set_use_built_in_clips(&mut self, on: bool) {
        self.use_built_in_clips = on;
        self.stage.selection.choose_again();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_tilt_to_slope(&mut self, share: f32) {
        if let Some(share) = self.log.within("tilt_to_slope", share, 0.0..=1.0) {
            self.tilt_to_slope = share;
        }
    }

    #[func]
    fn set_mixer(&mut self, mixer: Variant) {
        self.mixer.assign("mixer", &mixer, &self.log);
        self.base_mut().update_configuration_warnings();
        if in_editor() {
            self.base_mut().notify_property_list_changed();
        }
    }

    #[func]
    fn set_model(&mut self, model: Variant) {
        self.model.assign("model", &model, &self.log);
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_root_motion(&mut self, on: bool) {
        self.root_motion = on;
        self.stage.selection.choose_again();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_blend_time(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.non_negative("blend_time", seconds) {
            self.blend_time = seconds;
        }
    }

    #[func]
    fn set_step_smoothing(&mut self, seconds: f32) {
        if let Some(seconds) = self.log.non_negative("step_smoothing", seconds) {
            self.step_smoothing = seconds;
        }
    }
}

#[godot_api]
impl INode for GravityAnimator {
    fn on_notification(&mut self, what: NodeNotification) {
        if in_editor() {
            return;
        }
        match what {
            NodeNotification::POST_ENTER_TREE => {
                process_at(&mut self.base_mut(), AFTER_BODIES);
                self.offer_clips();
            }
            NodeNotification::PHYSICS_PROCESS if check_main_thread(&self.log) => self.tick(),
            NodeNotification::PROCESS if check_main_thread(&self.log) => self.draw(false),
            NodeNotification::RESET_PHYSICS_INTERPOLATION => {
                self.smoothing.iter_mut().for_each(|it| it.tracked.reset_interpolation());
            }
            NodeNotification::DISABLED | NodeNotification::EXIT_TREE => {
                self.smoothing = None;
                // A body that is paused together with this node keeps its pose.
                let is_paused = || body_above(&self.base()).is_some_and(|body| !body.can_process());
                if what == NodeNotification::EXIT_TREE || !is_paused() {
                    *self.stage = Stage::default();
                }
            }
            _ => {}
        }
    }

    fn get_configuration_warnings(&self) -> PackedStringArray {
        let body = body_above(&self.base());
        let mixer = body.as_ref().and_then(|body| self.find_mixer(body));
        let mut faults =
            Vec::from_iter(self.fault(body.as_ref(), mixer.as_ref()).map(String::from));
        if let Some((body, mixer)) = body.zip(mixer).filter(|(body, _)| body.is_inside_tree()) {
            faults.extend(self.dock_faults(&body, &mixer));
        }
        faults.iter().map(GString::from).collect()
    }

    /// Has the inspector offer the states and the clips as lists.
    fn on_validate_property(&self, property: &mut PropertyInfo) {
        let has_clips = property.property_name == "state_animations";
        if !(in_editor() && (has_clips || property.property_name == "state_speeds")) {
            return;
        }
        let Some(body) = body_above(&self.base()) else { return };
        let own = body.bind().listed_abilities().into_iter().flat_map(|it| it.read().states());
        let states = name_list(clips::states().map(String::from).chain(own));
        let values = if has_clips {
            let playback = self.find_mixer(&body).and_then(Playback::of);
            name_list(playback.and_then(|it| it.choices()).unwrap_or_default())
        } else {
            format!("{}:", VariantType::FLOAT.ord())
        };
        property.hint_info.hint = PropertyHint::TYPE_STRING;
        property.hint_info.hint_string = (&format!("{states};{values}")).into();
    }
}

/// The hint for a StringName that is picked from `names`, or typed if it is not among them.
fn name_list(names: impl IntoIterator<Item = String>) -> String {
    let fits = |name: &String| !name.is_empty() && !name.contains([',', ';']);
    let names = names.into_iter().filter(fits).collect::<Vec<_>>().join(",");
    format!("{}/{}:{names}", VariantType::STRING_NAME.ord(), PropertyHint::ENUM_SUGGESTION.ord())
}

impl GravityAnimator {
    /// The model that it animates and smooths.
    pub fn shown_model(&self) -> Option<Gd<Node3D>> {
        let body = body_above(&self.base())?;
        self.find_model(&body.clone().upcast(), self.find_mixer(&body).as_ref())
    }

    fn tick(&mut self) {
        let mut body = body_above(&self.base());
        // The rays may call the body's `_can_collide_with`, which may do anything.
        let unbound = self.base_mut();
        let top_of_wall = body.as_mut().and_then(hands::find_top_of_wall);
        drop(unbound);
        let body = body.filter(Gd::is_instance_valid);
        let mixer = body.as_ref().and_then(|body| self.find_mixer(body));
        self.found_mixer = WeakGd::to(mixer.as_ref());
        if let Some(fault) = self.fault(body.as_ref(), mixer.as_ref()) {
            self.log.warn(fault, fault);
        }
        let Some(body) = body else { return };
        self.follow(&body, mixer.as_ref());
        self.set_stage(&body, mixer.as_ref());
        if mixer.is_some() || self.smoothing.is_some() {
            self.animate(&body, mixer.and_then(Playback::of), top_of_wall);
        }
        self.draw(true);
    }

    fn draw(&mut self, in_tick: bool) {
        if let Some(body) = self.valid_body() {
            self.draw_model(&body.clone().upcast(), in_tick);
            self.draw_layers(&body, in_tick);
        }
    }

    fn valid_body(&self) -> Option<Gd<GravityCharacterBody3D>> {
        body_above(&self.base()).filter(|body| has_valid_transform(&body.clone().upcast()))
    }

    fn fault(
        &self,
        body: Option<&Gd<GravityCharacterBody3D>>,
        mixer: Option<&Gd<AnimationMixer>>,
    ) -> Option<&'static str> {
        let Some(body) = body else { return Some(NO_BODY) };
        match (mixer, self.model.get()) {
            (None, None) if self.find_model(&body.clone().upcast(), None).is_none() => {
                Some(NO_MIXER)
            }
            (_, Some(model)) if !body.is_ancestor_of(&model) => Some(STRAY_MODEL),
            (Some(mixer), _) if self.root_motion && mixer.get_root_motion_track().is_empty() => {
                Some(NO_ROOT_TRACK)
            }
            _ => None,
        }
    }

    fn find_mixer(&self, body: &Node) -> Option<Gd<AnimationMixer>> {
        if self.mixer.is_set() {
            return self.mixer.get();
        }
        (self.found_mixer.get().filter(|mixer| body.is_ancestor_of(mixer)))
            .or_else(|| descendants::<AnimationTree>(body).into_iter().next().map(Gd::upcast))
            .or_else(|| descendants::<AnimationPlayer>(body).into_iter().next().map(Gd::upcast))
    }

    fn find_model(
        &self,
        body: &Gd<Node3D>,
        mixer: Option<&Gd<AnimationMixer>>,
    ) -> Option<Gd<Node3D>> {
        let body = body.clone().upcast::<Node>();
        let model = self.model.get().or_else(|| {
            let child_above = |node: Option<Gd<Node>>| {
                let mut line = std::iter::successors(node, |node| node.get_parent());
                line.find(|node| node.get_parent().as_ref() == Some(&body))?.try_cast().ok()
            };
            let Some(mixer) = mixer else {
                let known = self
                    .smoothing
                    .as_ref()
                    .and_then(|it| it.offset.model())
                    .filter(|it| body.is_ancestor_of(it));
                return known.or_else(|| {
                    child_above(Some(descendants::<Skeleton3D>(&body).into_iter().next()?.upcast()))
                });
            };
            // A tree often sits beside the model, and its root node says where the model is.
            let root = mixer.get_node_or_null(&mixer.get_root_node());
            child_above(root).or_else(|| child_above(Some(mixer.clone().upcast())))
        });
        model.filter(|model| body.is_ancestor_of(model))
    }
}

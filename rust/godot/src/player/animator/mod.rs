//! `GravityAnimator`: its properties, and what it does in a tick and in a drawn frame.
//!
//! In each tick, `selection.rs` has the model's own mixer play the clip for the state. What that mixer
//! cannot play is drawn over its pose afterwards, by the layers in `stage.rs`. For a model that is
//! far off or out of view, `detail` leaves out most of the drawing.

mod cast;
mod choice;
mod detail;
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

use godot::classes::AnimationMixer;
use godot::classes::notify::NodeNotification;
use godot::prelude::*;
use godot::register::info::{PropertyHint, PropertyInfo};
use gravity_core::animation::clips;

use self::cast::{Cast, NO_BODY};
use self::detail::Detail;
use self::model::Smoothing;
use self::over::Once;
use self::playback::Playback;
use self::stage::Stage;
use super::{AFTER_BODIES, KnownBody, body_above, check_main_thread, process_at};
use crate::abilities::Shared;
use crate::coerced::Coerced;
use crate::engine::in_editor;
use crate::log_once::ObjectLog;
use crate::weak::WeakGd;

/// Animates the GravityCharacterBody3D above it from its `movement_state` and speed.
///
/// It travels an AnimationTree's state machine, or plays an AnimationPlayer's clips, and finds
/// them by their names. A humanoid gets the addon's own clips for the states that it has none
/// for. It also eases the model over steps, and between ticks when physics interpolation is off.
#[derive(GodotClass)]
#[class(tool, init, base = Node)]
pub struct GravityAnimator {
    /// The AnimationTree or AnimationPlayer to drive. With none, it is the first tree under the
    /// body, or else the first player. A hidden model's is passed over if Model is another.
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
    /// Poses the model less often while it is far off or out of every camera's view. Clips, method
    /// tracks and signals keep their timing. A model that holds a hitbox or a marker is always posed.
    /// Turn this off if a script reads or sets the model's bones.
    #[export]
    #[init(val = true)]
    level_of_detail: bool,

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

    body: KnownBody,
    cast: Cast,
    detail: Detail,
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
        self.cast.find_again();
        self.base_mut().update_configuration_warnings();
        if in_editor() {
            self.base_mut().notify_property_list_changed();
        }
    }

    #[func]
    fn set_model(&mut self, model: Variant) {
        self.model.assign("model", &model, &self.log);
        self.cast.find_again();
        self.base_mut().update_configuration_warnings();
    }

    #[func]
    fn set_root_motion(&mut self, on: bool) {
        self.root_motion = on;
        self.cast.find_again();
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
            NodeNotification::PROCESS if check_main_thread(&self.log) => self.draw_frame(),
            NodeNotification::RESET_PHYSICS_INTERPOLATION => {
                self.smoothing.iter_mut().for_each(|it| it.tracked.reset_interpolation());
            }
            NodeNotification::DISABLED | NodeNotification::EXIT_TREE => {
                self.restore_detail();
                self.smoothing = None;
                self.cast.find_again();
                self.body.forget();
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

/// A tick or a drawn frame. Each part of the model is drawn in one of the two.
#[derive(Clone, Copy)]
struct Moment {
    in_tick: bool,
    /// If not, the model keeps its last pose, and the clips only move on.
    is_posed: bool,
    delta: f32,
}

impl GravityAnimator {
    /// The model that it animates and smooths.
    pub fn shown_model(&self) -> Option<Gd<Node3D>> {
        let body = body_above(&self.base())?;
        self.find_model(&body.clone().upcast(), self.find_mixer(&body).as_ref())
    }

    fn tick(&mut self) {
        let node = self.base().clone();
        self.body.remember(&node);
        let mut body = self.body.above(&node);
        let top_of_wall = body.as_mut().filter(|body| hands::is_climbing(body)).and_then(|body| {
            // The rays may call the body's `_can_collide_with`, which may do anything.
            let _unbound = self.base_mut();
            hands::find_top_of_wall(body)
        });
        let Some(body) = body.filter(Gd::is_instance_valid) else {
            return self.log.warn(NO_BODY, NO_BODY);
        };
        let playback = self.keep_cast(&body);
        let delta = node.get_physics_process_delta_time() as f32;
        self.follow(&body, delta);
        if playback.is_some() || self.smoothing.is_some() {
            self.animate(&body, playback, top_of_wall, delta);
        }
        self.draw(Moment { in_tick: true, is_posed: true, delta });
    }

    fn draw(&mut self, moment: Moment) {
        if let Some(body) = self.body.above(&self.base()) {
            self.draw_model(&body, moment);
            self.draw_layers(&body, moment);
        }
    }
}

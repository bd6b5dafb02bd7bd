//! `GravityAbility`.

use std::cell::OnceCell;

use godot::classes::Texture2D;
use godot::prelude::*;
use gravity_core::abilities::{Definition, Guard, InputMode, Modifiers};

use super::context::GravityAbilityContext;
use super::edits::{Edits, RuleCollection, RuleValue};
use super::instance::Callback;
use super::turns::between_turns;
use crate::log_once::ObjectLog;

/// A move of your own, such as a dash: when it runs, what it conflicts with, and what it does.
///
/// Add it to a GravityMovementProfile's `abilities`, or to one body with `add_ability()`. Bodies
/// share the resource, so a script keeps what changes in the context's `memory`, never in its own
/// variables. Callbacks may not `await`.
#[derive(GodotClass)]
#[class(tool, init, base = Resource)]
pub struct GravityAbility {
    /// One word, unique on the body. It is also a label, on while the ability runs.
    #[export]
    pub(super) ability_name: RuleValue<StringName>,
    /// More labels that are on while it runs. `weightless` turns gravity off, `rooted` ignores the
    /// stick and jump, and `control_lock` does that and stops braking too. `stop_at_ledges` keeps the body
    /// from walking off a drop.
    #[export]
    labels: RuleValue<PackedStringArray>,
    /// The body's `movement_state` while this runs. Leave it empty to report nothing.
    #[export]
    reported_state: RuleValue<StringName>,
    /// For a move in several parts. While its script has set one of these labels, that label is the
    /// `movement_state`, in place of `reported_state`.
    #[export]
    state_labels: RuleValue<PackedStringArray>,
    /// A clip of the body's GravityAnimator, such as a lunge or a vault. While the ability runs, the
    /// clip plays, and the body follows its Root Motion Track in all three axes and in its turn. The
    /// ability ends with the clip. Unlike the animator's `root_motion`, this replays exactly.
    #[export]
    motion_clip: RuleValue<StringName>,

    /// While the ability runs, this multiplies the body's top speeds: on foot, on a ladder, in water
    /// and in zero gravity. The factors of several abilities, and of the ground, multiply together.
    #[export_group(name = "Modifiers", prefix = "modify_")]
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = RuleValue(1.0))]
    modify_speed: RuleValue<f32>,
    /// Multiplies how quickly the body gains and loses speed on a floor. With little grip it also
    /// slides down a slope, and wind or a blow takes it further.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = RuleValue(1.0))]
    modify_grip: RuleValue<f32>,
    /// Multiplies the height of a jump. At 0 the body cannot jump off a floor.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = RuleValue(1.0))]
    modify_jump: RuleValue<f32>,
    /// Multiplies the pull on the body, as its `gravity_scale` does. A jump stays as high, and takes
    /// longer or less time. At 0 the body floats.
    #[export(range = (0.0, 3.0, 0.01, or_greater))]
    #[var(set)]
    #[init(val = RuleValue(1.0))]
    modify_gravity: RuleValue<f32>,

    /// The input that it needs in order to start, as given to `set_ability_action()`. With none, it
    /// starts by itself.
    #[export_group(name = "Input")]
    #[export]
    #[var(set)]
    action: RuleValue<StringName>,
    /// How the action drives it.
    #[export(enum = (Press, Hold, Toggle, Repeat))]
    input_mode: RuleValue<i32>,
    /// More actions that its script reads with the context's `is_action_held()`. They do not start
    /// or stop it.
    #[export]
    extra_actions: RuleValue<PackedStringArray>,
    /// The picture on its touch button.
    #[export]
    pub(super) button_icon: RuleValue<Option<Gd<Texture2D>>>,
    /// Its touch button's place: lower comes first. The standard buttons are at 0.
    #[export]
    pub(super) button_order: RuleValue<i32>,

    /// What must be true for it to start, such as `ground and not dash_cooldown`. Empty is always,
    /// and `false` leaves it to `start_ability()`.
    #[export_group(name = "Conditions")]
    #[export(multiline)]
    starts_when: RuleValue<GString>,
    /// What must stay true for it to go on. It may name `input`. If it is empty, the ability runs
    /// while its input does, or with no action until it is stopped.
    #[export(multiline)]
    runs_while: RuleValue<GString>,

    /// Abilities, by name or label, that cannot start while this runs.
    #[export_group(name = "Conflicts")]
    #[export]
    blocks: RuleValue<PackedStringArray>,
    /// Abilities, by name or label, that end when this starts.
    #[export]
    stops: RuleValue<PackedStringArray>,
    /// Abilities, by name or label, that pause while this runs and then resume.
    #[export]
    suspends: RuleValue<PackedStringArray>,
    /// One ability of a group runs at a time. The standard ways of moving are in `locomotion`.
    #[export]
    exclusive_group: RuleValue<StringName>,
    /// Higher is tried first, takes over its group, and has the last word on velocity.
    #[export]
    priority: RuleValue<i32>,

    /// Labels that come on when it starts, each with its seconds.
    #[export_group(name = "Timed Labels")]
    #[export]
    #[var(hint = DICTIONARY_TYPE, hint_string = "21:;3:")]
    timed_on_start: RuleCollection<VarDictionary>,
    /// Labels that come on when it stops, each with its seconds: a cooldown, for example.
    #[export]
    #[var(hint = DICTIONARY_TYPE, hint_string = "21:;3:")]
    timed_on_stop: RuleCollection<VarDictionary>,
    /// Timed labels that it clears when it starts, such as `coyote` or `jump_buffer`.
    #[export]
    consumes: RuleValue<PackedStringArray>,

    /// It is made on first use. A resource that is built on a thread cannot safely ask for its id in `init`.
    log: OnceCell<ObjectLog>,
    base: Base<Resource>,
}

// The virtuals are declared for the editor and the help. `instance.rs` calls them by name, so that it
// sees what an `await` returns.
#[godot_api]
#[allow(dead_code, unused_variables)]
impl GravityAbility {
    /// It starts once for each press. With no `runs_while` it lasts one tick.
    #[constant]
    const INPUT_MODE_PRESS: i32 = 0;
    /// It runs while the action is held. Once stopped, it waits for a new press.
    #[constant]
    const INPUT_MODE_HOLD: i32 = 1;
    /// One press switches it on, and the next switches it off.
    #[constant]
    const INPUT_MODE_TOGGLE: i32 = 2;
    /// It runs while the action is held, and starts again whenever it has stopped.
    #[constant]
    const INPUT_MODE_REPEAT: i32 = 3;

    #[func]
    fn set_action(&mut self, action: StringName) {
        let flipped = action.is_empty() != self.action.is_empty();
        self.action.0 = action;
        Edits::note_rules();
        if flipped {
            let mut resource = self.base_mut();
            between_turns(|| resource.notify_property_list_changed());
        }
    }

    #[func]
    fn set_modify_speed(&mut self, factor: f32) {
        self.modify_speed.set_if_some(self.checked("modify_speed", factor));
    }

    #[func]
    fn set_modify_grip(&mut self, factor: f32) {
        self.modify_grip.set_if_some(self.checked("modify_grip", factor));
    }

    #[func]
    fn set_modify_jump(&mut self, factor: f32) {
        self.modify_jump.set_if_some(self.checked("modify_jump", factor));
    }

    #[func]
    fn set_modify_gravity(&mut self, factor: f32) {
        self.modify_gravity.set_if_some(self.checked("modify_gravity", factor));
    }

    /// Called once for each body, before any other callback.
    #[func(virtual)]
    fn setup(&self, context: Gd<GravityAbilityContext>) {}

    /// Define this to have the last word on starting, with a ray for example. It is asked only in a
    /// tick in which the input, `starts_when` and the conflicts allow a start. A refusal sends no
    /// signal. `start_ability()` does not ask.
    #[func(virtual)]
    fn can_start(&self, context: Gd<GravityAbilityContext>) -> bool {
        true
    }

    /// Define this to stop the ability by returning `false`. It is asked in each tick after the
    /// first, if `runs_while` holds.
    #[func(virtual)]
    fn can_continue(&self, context: Gd<GravityAbilityContext>) -> bool {
        true
    }

    /// Called in the tick in which the ability starts, before its first `_update`.
    #[func(virtual)]
    fn start(&self, context: Gd<GravityAbilityContext>) {}

    /// Called in each tick in which it runs, after the standard abilities and before the move.
    #[func(virtual)]
    fn update(&self, context: Gd<GravityAbilityContext>) {}

    /// Called when it has stopped, for whatever reason.
    #[func(virtual)]
    fn stop(&self, context: Gd<GravityAbilityContext>) {}

    /// Called when the ability is taken from a body, or the body leaves the tree.
    #[func(virtual)]
    fn teardown(&self, context: Gd<GravityAbilityContext>) {}
}

impl GravityAbility {
    fn checked(&self, name: &str, factor: f32) -> Option<f32> {
        self.log.get_or_init(|| ObjectLog::of(self.base().instance_id())).non_negative(name, factor)
    }

    /// Whether the property has any effect, as the others stand.
    pub fn uses(&self, property: &str) -> bool {
        !(self.action.is_empty() && (property == "input_mode" || property.starts_with("button_")))
    }

    pub(super) fn definition(&self) -> Definition {
        let names = |list: &PackedStringArray| -> Vec<String> {
            list.as_slice().iter().map(|name| name.to_string().trim().to_owned()).collect()
        };
        // Compiling refuses a time that is not a number.
        let timed = |labels: &VarDictionary| -> Vec<(String, f32)> {
            let seconds = |value: Variant| match value.get_type() {
                VariantType::INT | VariantType::FLOAT => value.try_to_relaxed().unwrap_or(f32::NAN),
                _ => f32::NAN,
            };
            labels.iter_shared().map(|(name, value)| (name.to_string(), seconds(value))).collect()
        };
        Definition {
            name: self.ability_name.to_string(),
            labels: names(&self.labels),
            action: self.action.to_string(),
            extra_actions: names(&self.extra_actions),
            input_mode: match *self.input_mode {
                Self::INPUT_MODE_HOLD => InputMode::Hold,
                Self::INPUT_MODE_TOGGLE => InputMode::Toggle,
                Self::INPUT_MODE_REPEAT => InputMode::Repeat,
                _ => InputMode::Press,
            },
            starts_when: self.starts_when.to_string(),
            runs_while: self.runs_while.to_string(),
            blocks: names(&self.blocks),
            stops: names(&self.stops),
            suspends: names(&self.suspends),
            exclusive_group: self.exclusive_group.to_string(),
            priority: *self.priority,
            timed_on_start: timed(&self.timed_on_start.0),
            timed_on_stop: timed(&self.timed_on_stop.0),
            consumes: names(&self.consumes),
            reported_state: self.reported_state.to_string(),
            state_labels: names(&self.state_labels),
            motion_clip: self.motion_clip.to_string(),
            modifiers: Modifiers {
                speed: *self.modify_speed,
                grip: *self.modify_grip,
                jump: *self.modify_jump,
                gravity: *self.modify_gravity,
            },
            guards: [Guard::CanStart, Guard::CanContinue]
                .into_iter()
                .filter(|&guard| self.base().has_method(Callback::from(guard).method()))
                .collect(),
        }
    }

    /// Every action that it listens to.
    pub fn actions(&self) -> Vec<StringName> {
        let extras = self.extra_actions.as_slice().iter().map(StringName::from);
        [self.action.0.clone()].into_iter().chain(extras).filter(|it| !it.is_empty()).collect()
    }

    /// Every `movement_state` that it can report.
    pub fn states(&self) -> Vec<String> {
        let labels = self.state_labels.as_slice().iter().map(GString::to_string);
        [self.reported_state.to_string()].into_iter().chain(labels).collect()
    }

    /// Changes when a script edits one of the dictionaries in place.
    pub(super) fn collections_hash(&self) -> u32 {
        self.timed_on_start.0.hash_u32() ^ self.timed_on_stop.0.hash_u32().rotate_left(16)
    }

    pub(super) fn has_known_input_mode(&self) -> bool {
        (Self::INPUT_MODE_PRESS..=Self::INPUT_MODE_REPEAT).contains(&*self.input_mode)
    }
}

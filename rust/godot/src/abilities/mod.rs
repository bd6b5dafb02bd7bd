//! The movement profile, abilities, and the members of the body that drive them.

mod ability;
mod context;
mod edits;
mod methods;
mod places;
mod profile;
mod roster;
mod script;
mod tick;

use std::collections::VecDeque;
use std::rc::Rc;

pub use edits::Coerced;
use godot::prelude::*;
use gravity_core::abilities::{
    Abilities, Change, Checkpoint, Intent, Label, Name, Rules, Saved, nearest,
};
use gravity_core::motion::Motion;
use gravity_core::mover::MoveOutcome;
use gravity_core::settings::Settings;
pub use places::{begin_pass, shut_down};
pub use profile::GravityMovementProfile;
pub use roster::Action;
use script::{Callback, Own};
pub use tick::{announce, is_as_left, leaving, run};

use crate::tracked::Tracked;

/// A signal that the body owes.
enum Owed {
    Jumped,
    Change(Change, StringName),
}

/// One body's intent, abilities and their state.
#[derive(Default)]
pub struct Locomotion {
    pub profile: Option<Gd<GravityMovementProfile>>,
    pub intent: Intent,
    core: Tracked<Abilities>,
    roster: roster::Roster,
    /// The last tick found a ladder, water or a seat.
    at_a_place: bool,

    calls: VecDeque<(Rc<Own>, Callback)>,
    /// A callback is running.
    calling: bool,
    owed: VecDeque<Owed>,
    /// The state that `movement_state_changed` last gave. Before any, it is idle.
    sent: Option<Box<str>>,
    /// The reported label, and the roster's revision, under which `sent` was last found right.
    sent_for: Option<(Label, u64)>,
}

impl Locomotion {
    /// Follows the move of a tick whose abilities ran.
    pub fn after_move(&mut self, motion: &Motion, outcome: &MoveOutcome, delta: f32) {
        self.core.finish(motion, outcome, delta);
    }

    /// Follows a script's own `move_and_slide`.
    pub fn after_own_move(&mut self, before: &Motion, motion: &Motion, delta: f32) {
        self.core.pass_time(delta);
        self.observe(before, motion);
    }

    /// Reads the state from the motion.
    pub fn observe(&mut self, before: &Motion, motion: &Motion) {
        if self.core.observe(before, motion) {
            self.owed.push_back(Owed::Jumped);
        }
    }

    pub fn teleported(&mut self) {
        self.core.teleported();
    }

    pub fn movement_state(&self) -> StringName {
        self.core.movement_state().into()
    }

    fn is_state_unsent(&mut self) -> bool {
        let now = Some((self.core.reported(), self.roster.revision));
        if self.sent_for != now && self.sent() == self.core.movement_state() {
            self.sent_for = now;
        }
        self.sent_for != now
    }

    fn sent(&self) -> &str {
        self.sent.as_deref().unwrap_or("idle")
    }

    fn take_state_change(&mut self) -> Option<(StringName, StringName)> {
        if !self.is_state_unsent() {
            return None;
        }
        let from = StringName::from(self.sent());
        (self.sent, self.sent_for) = (Some(self.core.movement_state().into()), None);
        Some((from, self.movement_state()))
    }

    /// Whether `announce` has anything to send.
    pub fn has_news(&mut self) -> bool {
        !self.owed.is_empty() || self.is_state_unsent()
    }

    /// The state, unless this tick is sure to call a script.
    pub fn mark(&mut self) -> Option<Checkpoint> {
        self.sync();
        let calls =
            self.roster.unchecked || !self.calls.is_empty() || self.updated().next().is_some();
        (!calls).then(|| self.core.checkpoint())
    }

    /// Whether the tick since `mark` changed nothing. If so, any change from now on is noticed.
    pub fn try_to_rest(&mut self, mark: &Checkpoint) -> bool {
        self.core.watch();
        self.core.is_unchanged_since(mark) && !self.at_a_place && !self.has_news()
    }

    /// The running abilities that have an `_update`. The highest priority goes last, and so has the
    /// last word.
    fn updated(&self) -> impl Iterator<Item = &Rc<Own>> {
        self.roster.own.iter().rev().filter(|own| {
            own.has(Callback::Update) && own.label.get().is_some_and(|it| self.core.is_running(it))
        })
    }

    /// The share of its full height that the body's shape should have.
    pub fn crouch_share(&self) -> f32 {
        self.core.crouch_share()
    }

    /// All that the abilities leave for the next tick.
    pub fn save(&self) -> Saved {
        let mut saved = self.core.save();
        let memory = |own: &Rc<Own>| Some((Name(own.name.clone().into()), own.encode_memory()?));
        saved.memories = self.roster.own.iter().filter_map(memory).collect();
        saved.memories.sort_unstable();
        saved
    }

    /// Sends nothing, and changes nothing if it gives an error. The shape is the caller's to fit to
    /// `crouch_share`.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), String> {
        self.sync();
        let mut memories = vec![None; self.roster.own.len()];
        for (Name(name), bytes) in &saved.memories {
            let place = self.roster.own.iter().position(|own| own.name == *name);
            let place =
                place.ok_or_else(|| format!("memories: the body has no ability \"{name:.64}\""))?;
            let memory = script::decode_memory(bytes)
                .ok_or_else(|| format!("memories: that of \"{name}\" is not a plain dictionary"))?;
            memories[place] = Some(memory);
        }
        self.core.restore(saved)?;
        self.roster.revision += 1;
        for (own, memory) in self.roster.own.iter().zip(memories) {
            own.set_memory(memory);
        }
        Ok(())
    }

    /// For the remote inspector: each ability with why it is not running, and the labels that are on.
    pub fn report(&self, motion: &Motion, settings: &Settings) -> VarDictionary {
        let labels = self.core.labels(motion, settings, &self.intent);
        let on: Vec<&str> = labels.iter().map(|label| self.core.name(label)).collect();
        let mut report = vdict! { "(labels)" => on.join(", ").as_str() };
        for rule in self.core.rules().list() {
            let reason = self.core.why_not(rule, labels);
            report.set(&*rule.definition.name, if reason.is_empty() { "active" } else { &reason });
        }
        report
    }

    /// The names of the abilities that are running.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        let rules = self.core.rules().list().iter();
        rules.filter(|rule| self.core.is_running(rule.name)).map(|rule| &*rule.definition.name)
    }

    /// A script sets this label, so naming it is no mistake.
    fn declare(&mut self, label: String) {
        /// More than the rules can name. It bounds a script that makes names up as it goes.
        const MOST: usize = 1024;
        if self.roster.declared.len() < MOST && !self.roster.declared.contains(&label) {
            self.roster.declared.push(label);
        }
    }

    /// Why the body has no ability of this name.
    fn absence(&self, name: &str) -> String {
        if Rules::standard_flag(name).is_some() {
            return "it is off in the profile's standard_abilities, or was removed".into();
        }
        let subject = format!("Ability \"{name}\"");
        self.faults().into_iter().find(|fault| fault.starts_with(&subject)).unwrap_or_else(|| {
            let names = self.core.rules().list().iter().map(|rule| &*rule.definition.name);
            let hint = nearest(name, names).map(|near| format!(" Did you mean \"{near}\"?"));
            format!("The body has no ability \"{name:.64}\".{}", hint.unwrap_or_default())
        })
    }
}

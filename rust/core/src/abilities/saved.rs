//! The state of a body's abilities as plain data, by name, so that it is good in another process.

use std::borrow::Cow;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Abilities;
use super::labels::{Label, Mask, STANDARD_NAMES, is_valid_name};
use super::rules::{Actions, Rules, STANDARD_ACTIONS};
use super::state::{Change, Memory, State};
use super::timers::Micros;

/// The name of a label, an ability or an action.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Name(pub Cow<'static, str>);

/// All that abilities leave for the next tick. Every list but `pending` is sorted, so equal states
/// have equal bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    /// With the suspended ones.
    pub active: Vec<Name>,
    pub suspended: Vec<Name>,
    pub forced: Vec<Name>,
    pub latched: Vec<Name>,
    pub labels: Vec<Name>,
    pub timers_usec: Vec<(Name, Micros)>,
    pub held: Vec<Name>,
    pub pressed: Vec<Name>,
    pub pending: Vec<(Change, Name)>,
    pub standard: Memory,
    pub reported: Name,
    /// The `memory` of each of the user's abilities that has any, in the engine's encoding.
    pub memories: Vec<(Name, Vec<u8>)>,
}

/// The name at `index` in a list that begins with `standard`, whose names need no copy.
fn name_at<'a>(index: usize, standard: &[&'static str], spell: impl FnOnce() -> &'a str) -> Name {
    Name(standard.get(index).map_or_else(|| spell().to_owned().into(), |&name| name.into()))
}

fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}

impl Abilities {
    /// `memories` is left for the engine to fill.
    pub fn save(&self) -> Saved {
        let state = &self.state;
        let name = |label: Label| self.saved_name(label);
        let gripping = state.active.has(Label::CLIMBING) || state.active.has(Label::SITTING);
        Saved {
            active: self.saved_names(state.active),
            suspended: self.saved_names(state.suspended),
            forced: self.saved_names(state.forced),
            latched: self.saved_names(state.latched),
            labels: self.saved_names(state.labels),
            timers_usec: sorted(state.timers.iter().map(|(label, left)| (name(label), left))),
            held: self.saved_actions(state.held),
            pressed: self.saved_actions(state.pressed),
            pending: state.pending.iter().map(|&(change, label)| (change, name(label))).collect(),
            standard: Memory { grip: state.memory.grip.filter(|_| gripping), ..state.memory },
            reported: name(state.reported),
            memories: Vec::new(),
        }
    }

    fn saved_name(&self, label: Label) -> Name {
        name_at(label.index(), STANDARD_NAMES, || self.name(label))
    }

    /// Most sets are empty, and a rollback saves them on every tick.
    #[inline]
    fn saved_names(&self, mask: Mask) -> Vec<Name> {
        if mask == Mask::EMPTY {
            return Vec::new();
        }
        sorted(mask.iter().map(|label| self.saved_name(label)))
    }

    #[inline]
    fn saved_actions(&self, set: Actions) -> Vec<Name> {
        if set == 0 {
            return Vec::new();
        }
        let all = self.rules.action_names().enumerate();
        let chosen =
            all.take_while(|(bit, _)| set >> bit != 0).filter(|(bit, _)| set >> bit & 1 != 0);
        sorted(chosen.map(|(bit, text)| name_at(bit, &STANDARD_ACTIONS, || text)))
    }

    /// Changes nothing if it returns an error, which names the key at fault.
    pub fn restore(&mut self, saved: &Saved) -> Result<(), String> {
        let mut loader = StateLoader { rules: &self.rules, script_labels: Vec::new(), fault: None };
        let state = loader.state(saved);
        if let Some(fault) = loader.fault {
            return Err(fault);
        }
        (self.script_labels, self.state) = (loader.script_labels, state);
        self.changed();
        Ok(())
    }

    /// Goes on under other rules, and forgets what they do not name.
    pub fn set_rules(&mut self, rules: Arc<Rules>) {
        let mut loader = StateLoader { rules: &rules, script_labels: Vec::new(), fault: None };
        let mut state = loader.state(&self.save());
        for rule in &rules.list {
            if state.running().has(rule.name) {
                state.suspend_others(&rules, rule);
            }
        }
        (self.script_labels, self.state) = (loader.script_labels, state);
        self.rules = rules;
        self.answers = None;
        self.changed();
    }
}

/// Reads what it can, and notes the first thing that it cannot.
struct StateLoader<'a> {
    rules: &'a Rules,
    script_labels: Vec<String>,
    fault: Option<String>,
}

impl StateLoader<'_> {
    fn state(&mut self, saved: &Saved) -> State {
        let mut state = State::new();
        state.active = self.abilities("active", &saved.active);
        state.suspended = self.abilities("suspended", &saved.suspended);
        state.forced = self.abilities("forced", &saved.forced);
        state.latched = self.abilities("latched", &saved.latched);
        if (state.suspended | state.forced) - state.active != Mask::EMPTY {
            self.refuse("suspended", "an ability that is suspended or forced is not active".into());
        }
        let rivals =
            |rule: &super::Rule| state.active.has(rule.name) && rule.rivals.meets(state.active);
        if let Some(rule) = self.rules.list.iter().find(|rule| rivals(rule)) {
            let group = &rule.definition.exclusive_group;
            self.refuse("active", format!("two abilities of the group \"{group}\" are active"));
        }
        state.labels = saved.labels.iter().filter_map(|name| self.label("labels", name)).collect();
        for (name, left) in &saved.timers_usec {
            match self.label("timers_usec", name) {
                Some(label) if label.is_sensor() => {
                    self.refuse("timers_usec", format!("\"{}\" is a sensor", name.0));
                }
                Some(label) => state.timers.set(label, *left),
                None => {}
            }
        }
        state.held = self.actions("held", &saved.held);
        state.pressed = self.actions("pressed", &saved.pressed);
        // Stopped, started, suspended and stopped again is the most that one ability can have pending.
        if saved.pending.len() > 6 * Mask::CAPACITY {
            self.refuse("pending", "there are too many changes".into());
        }
        for (change, name) in &saved.pending {
            state.pending.extend(self.ability("pending", name).map(|label| (*change, label)));
        }
        state.memory = saved.standard;
        if state.memory.grip.is_some_and(|grip| !grip.anchor.length_squared().is_finite()) {
            self.refuse("anchor", "it is not a finite position".into());
        }
        let is_state = |label: &Label| {
            label.index() <= Label::DEAD.index()
                || [Label::IDLE, Label::FLOATING].contains(label)
                || self.rules.reporters.has(*label)
        };
        match self.rules.find(&saved.reported.0).filter(is_state) {
            Some(label) => state.reported = label,
            None => self.refuse("reported", format!("\"{:.64}\" is not a state", saved.reported.0)),
        }
        state
    }

    fn refuse(&mut self, key: &str, problem: String) {
        self.fault.get_or_insert_with(|| format!("{key}: {problem}"));
    }

    fn ability(&mut self, key: &str, name: &Name) -> Option<Label> {
        let found = self.rules.named(&name.0).map(|rule| rule.name);
        if found.is_none() {
            self.refuse(key, format!("the body has no ability \"{:.64}\"", name.0));
        }
        found
    }

    fn abilities(&mut self, key: &str, names: &[Name]) -> Mask {
        names.iter().filter_map(|name| self.ability(key, name)).collect()
    }

    fn actions(&mut self, key: &str, names: &[Name]) -> Actions {
        names.iter().fold(0, |set, name| {
            set | self.rules.action(&name.0).unwrap_or_else(|| {
                self.refuse(key, format!("the body has no action \"{:.64}\"", name.0));
                0
            })
        })
    }

    fn label(&mut self, key: &str, name: &Name) -> Option<Label> {
        if let Some(label) = self.rules.find(&name.0) {
            return Some(label);
        }
        let slot = self
            .script_labels
            .iter()
            .position(|known| *known == name.0)
            .unwrap_or(self.script_labels.len());
        let index = u8::try_from(self.rules.names.len() + slot).ok();
        if index.is_none() || !is_valid_name(&name.0) {
            self.refuse(key, format!("\"{:.64}\" is not a name, or is one label too many", name.0));
            return None;
        }
        if slot == self.script_labels.len() {
            self.script_labels.push(name.0.to_string());
        }
        index.map(Label)
    }
}

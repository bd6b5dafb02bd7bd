//! The state of a body's abilities as plain data, by name, so that it is good in another process.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::labels::{Label, Mask, STANDARD_NAMES, is_valid_name};
use super::rules::{Actions, Rules, STANDARD_ACTIONS};
use super::state::{Change, Memory, State};
use super::timers::Micros;
use super::{Abilities, Anchor, ClipClock};

/// The name of a label, an ability or an action.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Name(pub Cow<'static, str>);

/// All that abilities leave for the next tick. Every list but `pending` is sorted, so equal states
/// have equal bytes.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Saved {
    /// The suspended ones are listed here too.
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
    /// The anchor of each of the user's abilities that has one.
    pub anchors: Vec<(Name, Anchor)>,
    /// The clock of each ability that is in the middle of its motion clip.
    pub clocks: Vec<(Name, ClipClock)>,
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
    /// `memories` and `anchors` are left for the engine to fill.
    pub fn save(&self) -> Saved {
        let state = &self.state;
        let name = |label: Label| self.saved_name(label);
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
            standard: Memory { grip: state.grip(), ..state.memory },
            reported: name(state.reported),
            memories: Vec::new(),
            anchors: Vec::new(),
            clocks: sorted(state.clocks.iter().map(|&(label, clock)| (name(label), clock))),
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

    /// Returns the abilities and actions that `saved` names and the body lacks, which are left out.
    /// Changes nothing if it returns an error, which names the key at fault.
    pub fn restore(&mut self, saved: &Saved) -> Result<BTreeSet<Name>, String> {
        let mut loader = StateLoader::new(&self.rules);
        let state = loader.state(saved);
        let StateLoader { script_labels, lacking, fault, .. } = loader;
        if let Some(fault) = fault {
            return Err(fault);
        }
        (self.script_labels, self.state) = (script_labels, state);
        self.changed();
        Ok(lacking)
    }

    /// Goes on under other rules, and forgets what they do not name.
    pub fn set_rules(&mut self, rules: Arc<Rules>) {
        let mut loader = StateLoader::new(&rules);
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
    /// The abilities and actions that the rules do not have.
    lacking: BTreeSet<Name>,
    fault: Option<String>,
}

impl<'a> StateLoader<'a> {
    fn new(rules: &'a Rules) -> Self {
        Self { rules, script_labels: Vec::new(), lacking: BTreeSet::new(), fault: None }
    }

    fn state(&mut self, saved: &Saved) -> State {
        let mut state = State::new();
        state.active = self.abilities(&saved.active);
        state.suspended = self.abilities(&saved.suspended);
        state.forced = self.abilities(&saved.forced);
        state.latched = self.abilities(&saved.latched);
        if (state.suspended | state.forced) - state.active != Mask::EMPTY {
            self.refuse("suspended", "an ability that is suspended or forced is not active".into());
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
        state.held = self.actions(&saved.held);
        state.pressed = self.actions(&saved.pressed);
        // Stopped, started, suspended and stopped again is the most that one ability can have pending.
        if saved.pending.len() > 6 * Mask::CAPACITY {
            self.refuse("pending", "there are too many changes".into());
        }
        for (change, name) in &saved.pending {
            state.pending.extend(self.ability(name).map(|label| (*change, label)));
        }
        state.memory = saved.standard;
        if state.memory.grip.is_some_and(|grip| !grip.anchor.length_squared().is_finite()) {
            self.refuse("anchor", "it is not a finite position".into());
        }
        state.memory.grip = state.grip();
        for (name, clock) in &saved.clocks {
            let has_clip = state.active & self.rules.with_clips;
            if let Some(label) = self.ability(name).filter(|label| has_clip.has(*label)) {
                state.set_clock(label, *clock);
            }
        }
        self.stop_rivals(&mut state);
        // The ability that reported it may have gone, and the next tick works the state out anyway.
        let is_state = |label: &Label| self.rules.is_state(*label);
        state.reported = self.rules.find(&saved.reported.0).filter(is_state).unwrap_or(Label::IDLE);
        state
    }

    /// Two abilities that ran together may since have been put in one exclusive group. The one that
    /// is tried first keeps the group.
    fn stop_rivals(&self, state: &mut State) {
        let mut kept = Mask::EMPTY;
        for rule in &self.rules.list {
            if rule.rivals.meets(kept) {
                state.stop(rule);
            }
            kept.put(rule.name, state.active.has(rule.name));
        }
    }

    fn refuse(&mut self, key: &str, problem: String) {
        self.fault.get_or_insert_with(|| format!("{key}: {problem}"));
    }

    fn ability(&mut self, name: &Name) -> Option<Label> {
        let found = self.rules.named(&name.0).map(|rule| rule.name);
        if found.is_none() {
            self.lacking.insert(name.clone());
        }
        found
    }

    fn abilities(&mut self, names: &[Name]) -> Mask {
        names.iter().filter_map(|name| self.ability(name)).collect()
    }

    fn actions(&mut self, names: &[Name]) -> Actions {
        names.iter().fold(0, |set, name| {
            set | self.rules.action(&name.0).unwrap_or_else(|| {
                self.lacking.insert(name.clone());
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

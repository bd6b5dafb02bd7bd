//! Which abilities a body has: its profile's, and those that scripts added or removed.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{Engine, Script, Texture2D};
use godot::prelude::*;
use gravity_core::abilities::{Change, Definition, InputMode, Profile, Rules};

use super::ability::GravityAbility;
use super::edits::Edits;
use super::script::{Callback, Own};
use super::{Locomotion, Owed};

/// An input that some ability listens to.
pub struct Action {
    pub name: StringName,
    pub input_mode: InputMode,
    pub icon: Option<Gd<Texture2D>>,
    pub order: i32,
}

#[derive(Default)]
pub struct Roster {
    pub added: Vec<Gd<GravityAbility>>,
    /// Names of standard abilities, or the profile's, that this body goes without.
    pub removed: Vec<String>,
    /// Labels that scripts have set or cleared.
    pub declared: Vec<String>,
    /// The user's abilities that compiled, in the order of resolution.
    pub own: Vec<Rc<Own>>,
    /// What the rules were compiled from.
    source: Source,
    seen: Option<(Edits, Option<InstanceId>)>,
    /// The rules have changed since their faults were told.
    pub unchecked: bool,
    pub revision: u64,
}

#[derive(Default, PartialEq)]
struct Source {
    abilities: Vec<Gd<GravityAbility>>,
    definitions: Vec<Definition>,
    faults: Vec<String>,
}

impl Source {
    /// What is left out, and why.
    fn faults(&self, rules: &Rules) -> Vec<String> {
        let refusals = rules.refusals.iter().map(|refusal| {
            let name = &self.definitions[refusal.own].name;
            let path = self.abilities[refusal.own].get_path();
            let place = if path.is_empty() { String::new() } else { format!(" ({path})") };
            format!("Ability \"{name:.64}\"{place} is left out: {}.", refusal.problem)
        });
        self.faults.iter().cloned().chain(refusals).collect()
    }
}

impl Roster {
    pub fn invalidate(&mut self) {
        self.seen = None;
    }
}

impl Locomotion {
    /// Takes up any change to the profile or the abilities. It calls no script.
    #[inline]
    pub(super) fn sync(&mut self) {
        let now = (Edits::now(), self.profile.as_ref().map(Gd::instance_id_unchecked));
        if self.roster.seen != Some(now) {
            let seen = self.roster.seen.replace(now);
            self.reread(seen.is_none_or(|old| (old.0.rules, old.1) != (now.0.rules, now.1)));
        }
    }

    fn reread(&mut self, abilities_too: bool) {
        let old = self.core.profile;
        self.core.profile = self.tuning();
        let changed = abilities_too.then(|| self.source()).filter(|new| *new != self.roster.source);
        if changed.is_some() || !old.shares_rules_with(&self.core.profile) {
            if let Some(source) = changed {
                self.roster.source = source;
            }
            self.install(Rules::compile(&self.core.profile, &self.roster.source.definitions));
        } else if abilities_too && !self.roster.own.is_empty() {
            // It may have been a button's icon or order.
            self.roster.revision += 1;
        }
    }

    /// The profile's values as they apply to this body.
    pub fn tuning(&self) -> Profile {
        let mut values = self.profile.as_ref().map_or(Profile::DEFAULT, |p| p.bind().values());
        for flag in self.roster.removed.iter().filter_map(|name| Rules::standard_flag(name)) {
            values.standard_abilities &= !flag;
        }
        values
    }

    fn source(&self) -> Source {
        let mut source = Source::default();
        let listed: Vec<_> = self
            .profile
            .iter()
            .flat_map(|p| p.bind().abilities.0.iter_shared().collect::<Vec<_>>())
            .collect();
        for (index, entry) in listed.into_iter().enumerate() {
            match entry {
                Some(ability)
                    if self.roster.removed.contains(&ability.bind().ability_name.to_string()) => {}
                Some(ability) => source.abilities.push(ability),
                None => source.faults.push(format!(
                    "Entry {index} of the profile's abilities is empty. Put a GravityAbility there, or remove it."
                )),
            }
        }
        source.abilities.extend(self.roster.added.iter().cloned());
        source.abilities.retain(|ability| !is_unconfigured(ability));
        for ability in &source.abilities {
            let definition = ability.bind().definition();
            if !ability.bind().has_known_input_mode() {
                source.faults.push(format!(
                    "Ability \"{}\" has an unknown input_mode. Use an INPUT_MODE_ constant.",
                    definition.name
                ));
            }
            source.definitions.push(definition);
        }
        source
    }

    /// Abilities that stay keep their state and memory. The others are stopped and torn down.
    fn install(&mut self, rules: Arc<Rules>) {
        let mut old = std::mem::take(&mut self.roster.own);
        let mut staying = Vec::new();
        for rule in rules.list() {
            let Some(index) = rule.own else { continue };
            let (ability, name) = (&self.roster.source.abilities[index], &rule.definition.name);
            let own = match old.iter().position(|own| own.ability == *ability && own.name == *name)
            {
                Some(place) => old.remove(place),
                None => Rc::new(Own::new(ability.clone(), name.clone())),
            };
            staying.push((own, rule.name));
        }
        for own in &old {
            self.detach(own);
            own.label.set(None);
        }
        for rule in self.core.rules().clone().list().iter().filter(|rule| rule.own.is_none()) {
            if rules.get(rule.name).is_none_or(|new| new.own.is_some()) {
                let changes = self.core.retire(rule.name);
                let name = StringName::from(&rule.definition.name);
                self.owed
                    .extend(changes.into_iter().map(|change| Owed::Change(change, name.clone())));
            }
        }
        self.core.set_rules(rules);
        for (own, label) in staying {
            own.label.set(Some(label));
            self.roster.own.push(own);
        }
        self.roster.unchecked = true;
        self.roster.revision += 1;
    }

    /// Queues `_setup` for the abilities that have not had it.
    pub(super) fn attach(&mut self) {
        for own in self.roster.own.iter().filter(|own| !own.attached.replace(true)) {
            self.calls.push_back((own.clone(), Callback::Setup));
        }
    }

    /// Stops the ability, and queues what it is owed.
    pub(super) fn detach(&mut self, own: &Rc<Own>) {
        let changes = own.label.get().map(|label| self.core.retire(label)).unwrap_or_default();
        if !own.attached.replace(false) {
            return;
        }
        for change in changes {
            self.owed.push_back(Owed::Change(change, StringName::from(&own.name)));
            self.queue_change(own, change);
        }
        self.calls.push_back((own.clone(), Callback::Teardown));
    }

    pub(super) fn queue_change(&mut self, own: &Rc<Own>, change: Change) {
        let callback = match change {
            Change::Started => Callback::Start,
            Change::Stopped => Callback::Stop,
            Change::Suspended | Change::Resumed => return,
        };
        if own.has(callback) {
            self.calls.push_back((own.clone(), callback));
        }
    }

    pub(super) fn faults(&self) -> Vec<String> {
        self.roster.source.faults(self.core.rules())
    }

    pub(super) fn doubts(&self, rules: &Rules) -> Vec<String> {
        let mut declared = self.roster.declared.clone();
        if let Some(profile) = &self.profile {
            declared.extend(profile.bind().script_labels.as_slice().iter().map(GString::to_string));
        }
        rules.doubts(&declared)
    }

    /// For the scene dock.
    pub fn warnings(&self) -> Vec<String> {
        let source = self.source();
        let rules = Rules::compile(&self.tuning(), &source.definitions);
        [source.faults(&rules), self.doubts(&rules)].concat()
    }

    /// Changes whenever `actions`, or which of them are held, may have changed unasked.
    pub fn actions_revision(&mut self) -> u64 {
        self.sync();
        self.roster.revision
    }

    /// Every action once, in the order of its button.
    pub fn actions(&mut self) -> Vec<Action> {
        self.sync();
        let mut rules: Vec<_> = self.core.rules().list().iter().collect();
        rules.sort_by_key(|rule| (rule.own, rule.name.index()));
        let mut actions: Vec<Action> = Vec::new();
        for rule in rules.into_iter().filter(|rule| !rule.definition.action.is_empty()) {
            let name = StringName::from(&rule.definition.action);
            let ability = rule.own.map(|index| self.roster.source.abilities[index].bind());
            let icon = ability.as_ref().and_then(|ability| ability.button_icon.0.clone());
            match actions.iter_mut().find(|action| action.name == name) {
                Some(first) => first.icon = first.icon.take().or(icon),
                None => {
                    let order = ability.map_or(0, |ability| *ability.button_order);
                    let input_mode = rule.definition.input_mode;
                    actions.push(Action { name, input_mode, icon, order });
                }
            }
        }
        actions.sort_by_key(|action| action.order);
        actions
    }
}

/// The editor does not run a script that is not a tool, so what its `_init` sets is not there.
fn is_unconfigured(ability: &Gd<GravityAbility>) -> bool {
    Engine::singleton().is_editor_hint()
        && ability.bind().ability_name.is_empty()
        && ability.get_script().is_some_and(|script: Gd<Script>| !script.is_tool())
}

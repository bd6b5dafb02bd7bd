//! Which abilities a body has: its profile's, and those that scripts added or removed.

use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{Script, Texture2D};
use godot::prelude::*;
use gravity_core::abilities::{Definition, InputMode, Profile, Rules, standard};

use super::ability::GravityAbility;
use super::edits::{Abilities, Edits};
use super::instance::{AbilityInstance, Callback, ScriptCall};
use super::{AbilityEvent, AbilitySet, Shared};
use crate::engine::in_editor;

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
    pub instances: Vec<Rc<AbilityInstance>>,
    /// What the rules were compiled from.
    source: RuleSource,
    /// The profile's own array of abilities.
    listed: Option<Abilities>,
    collections_hash: u32,
    /// The edit counts and the profile as of the last `refresh`.
    seen: Option<(Edits, Option<InstanceId>)>,
    /// The rules have changed since their faults were logged.
    pub unchecked: bool,
    pub revision: u64,
}

#[derive(Default, PartialEq)]
struct RuleSource {
    abilities: Vec<Gd<GravityAbility>>,
    definitions: Vec<Definition>,
    faults: Vec<String>,
}

impl RuleSource {
    /// What is left out, and why.
    fn faults(&self, rules: &Rules) -> Vec<String> {
        let errors = rules.errors.iter().map(|error| {
            let name = &self.definitions[error.custom].name;
            let path = self.abilities[error.custom].get_path();
            let file = if path.is_empty() { String::new() } else { format!(" ({path})") };
            format!("Ability \"{name:.64}\"{file} is left out: {}.", error.problem)
        });
        self.faults.iter().cloned().chain(errors).collect()
    }
}

impl Roster {
    pub fn invalidate(&mut self) {
        self.seen = None;
    }
}

impl AbilitySet {
    /// Takes up any change to the profile or the abilities. It calls no script.
    #[inline]
    pub(super) fn refresh(&mut self) {
        let now = (Edits::now(), self.profile.as_ref().map(Gd::instance_id_unchecked));
        if self.roster.seen != Some(now) {
            let seen = self.roster.seen.replace(now);
            self.reread(seen.is_none_or(|old| (old.0.rules, old.1) != (now.0.rules, now.1)));
        }
    }

    /// A script may keep the profile's array, or an ability's dictionary, and edit it later. No setter
    /// is called for that.
    #[inline]
    pub fn poll_collections(&mut self) {
        let Roster { listed, source, .. } = &self.roster;
        let list = listed.as_ref().map_or(0, |list| list.hash_u32());
        let hash = source
            .abilities
            .iter()
            .fold(list, |hash, it| hash.rotate_left(5) ^ it.read().collections_hash());
        if std::mem::replace(&mut self.roster.collections_hash, hash) != hash {
            self.roster.invalidate();
        }
    }

    fn reread(&mut self, abilities_too: bool) {
        let old = self.core.profile;
        // An edit of another body's profile must not end this body's rest.
        if self.tuning() != old {
            self.core.profile = self.tuning();
        }
        if abilities_too {
            self.roster.listed = self.profile.as_ref().map(|it| it.read().abilities.0.clone());
        }
        let changed = abilities_too.then(|| self.source()).filter(|new| *new != self.roster.source);
        if changed.is_some() || !old.shares_rules_with(&self.core.profile) {
            if let Some(source) = changed {
                self.roster.source = source;
            }
            self.install(Rules::compile(&self.core.profile, &self.roster.source.definitions));
        } else if abilities_too && !self.roster.instances.is_empty() {
            // The rules are the same, but the edit may have changed a touch button's icon or order.
            self.roster.revision += 1;
        }
    }

    /// The profile's values as they apply to this body.
    pub fn tuning(&self) -> Profile {
        let mut values = self.profile.as_ref().map_or_else(Profile::default, |p| p.read().values());
        for flag in self.roster.removed.iter().filter_map(|name| standard::flag(name)) {
            values.standard_abilities &= !flag;
        }
        values
    }

    fn source(&self) -> RuleSource {
        let mut source = RuleSource::default();
        let listed: Vec<_> = self
            .profile
            .iter()
            .flat_map(|p| p.read().abilities.0.iter_shared().collect::<Vec<_>>())
            .collect();
        for (index, entry) in listed.into_iter().enumerate() {
            match entry {
                Some(ability)
                    if self.roster.removed.contains(&ability.read().ability_name.to_string()) => {}
                Some(ability) => source.abilities.push(ability),
                None => source.faults.push(format!(
                    "Entry {index} of the profile's abilities is empty. Put a GravityAbility there, or remove it."
                )),
            }
        }
        source.abilities.extend(self.roster.added.iter().cloned());
        source.abilities.retain(|ability| !is_unconfigured(ability));
        for ability in &source.abilities {
            let definition = ability.read().definition();
            if !ability.read().has_known_input_mode() {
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
        let mut old = std::mem::take(&mut self.roster.instances);
        let mut staying = Vec::new();
        for rule in rules.list() {
            let Some(index) = rule.custom else { continue };
            let (ability, name) = (&self.roster.source.abilities[index], &rule.definition.name);
            let instance = match old
                .iter()
                .position(|instance| instance.ability == *ability && instance.name == *name)
            {
                Some(index) => old.remove(index),
                None => Rc::new(AbilityInstance::new(ability.clone(), name.clone())),
            };
            staying.push((instance, rule.name));
        }
        for instance in &old {
            self.detach(instance);
            instance.label.set(None);
        }
        for rule in self.core.rules().clone().list().iter().filter(|rule| rule.custom.is_none()) {
            if rules.get(rule.name).is_none_or(|new| new.custom.is_some()) {
                let changes = self.core.retire(rule.name);
                let name = StringName::from(&rule.definition.name);
                self.events.extend(
                    changes.into_iter().map(|change| AbilityEvent::Changed(change, name.clone())),
                );
            }
        }
        self.core.set_rules(rules);
        for (instance, label) in staying {
            instance.label.set(Some(label));
            self.roster.instances.push(instance);
        }
        self.roster.unchecked = true;
        self.roster.revision += 1;
    }

    /// Queues `_setup` for the abilities that have not had it.
    pub(super) fn queue_setups(&mut self) {
        for instance in
            self.roster.instances.iter().filter(|instance| !instance.attached.replace(true))
        {
            self.calls.push_back(ScriptCall::new(instance, Callback::Setup));
        }
    }

    /// Stops the ability, and queues its last callbacks and signals.
    pub(super) fn detach(&mut self, instance: &Rc<AbilityInstance>) {
        let changes = instance.label.get().map(|label| self.core.retire(label)).unwrap_or_default();
        if !instance.attached.replace(false) {
            return;
        }
        for change in changes {
            self.events.push_back(AbilityEvent::Changed(change, StringName::from(&instance.name)));
            self.calls.extend(ScriptCall::for_change(instance, change));
        }
        self.calls.push_back(ScriptCall::new(instance, Callback::Teardown));
    }

    pub(super) fn faults(&self) -> Vec<String> {
        self.roster.source.faults(self.core.rules())
    }

    pub(super) fn rule_warnings(&self, rules: &Rules) -> Vec<String> {
        let mut declared = [self.roster.declared.clone(), crate::ground::all_labels()].concat();
        if let Some(profile) = &self.profile {
            declared.extend(profile.read().script_labels.as_slice().iter().map(GString::to_string));
        }
        rules.warnings(&declared)
    }

    /// For the scene dock.
    pub fn warnings(&self) -> Vec<String> {
        let source = self.source();
        let rules = Rules::compile(&self.tuning(), &source.definitions);
        [source.faults(&rules), self.rule_warnings(&rules)].concat()
    }

    /// Changes whenever the list of `actions` may have changed, or a restore may have changed which
    /// of them are held.
    pub fn actions_revision(&mut self) -> u64 {
        self.refresh();
        self.roster.revision
    }

    /// Every action once, in the order of its button.
    pub fn actions(&mut self) -> Vec<Action> {
        self.refresh();
        let mut rules: Vec<_> = self.core.rules().list().iter().collect();
        rules.sort_by_key(|rule| (rule.custom, rule.name.index()));
        let mut actions: Vec<Action> = Vec::new();
        for rule in rules.into_iter().filter(|rule| !rule.definition.action.is_empty()) {
            let name = StringName::from(&rule.definition.action);
            let ability = rule.custom.map(|index| self.roster.source.abilities[index].read());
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
        let extras = self.core.rules().list().iter().flat_map(|it| &it.definition.extra_actions);
        for name in extras.filter(|name| !name.is_empty()).map(StringName::from) {
            if actions.iter().all(|action| action.name != name) {
                actions.push(Action { name, input_mode: InputMode::Hold, icon: None, order: 0 });
            }
        }
        actions.sort_by_key(|action| action.order);
        actions
    }
}

/// The editor does not run a script that is not a tool, so what its `_init` sets is not there.
fn is_unconfigured(ability: &Gd<GravityAbility>) -> bool {
    in_editor()
        && ability.read().ability_name.is_empty()
        && ability.get_script().is_some_and(|script: Gd<Script>| !script.is_tool())
}

//! What scripts ask of a body's abilities, and tell them, between ticks.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::abilities::{Label, Mask, nearest, standard};
use gravity_core::motion::{Motion, NodeId};
use gravity_core::settings::Settings;

use super::turns::Shared;
use super::{AbilitySet, GravityAbility};
use crate::log_once::ObjectLog;

impl AbilitySet {
    pub fn request_jump(&mut self) {
        self.core.request_jump();
    }

    pub fn set_action(&mut self, action: &str, held: bool, log: &ObjectLog) {
        self.refresh();
        if !self.core.set_action(action, held) && held {
            let known = nearest(action, self.core.rules().action_names()).unwrap_or_default();
            let message =
                format!("No ability has the action \"{action:.64}\". Did you mean \"{known}\"?");
            log.warn(&message, &message);
        }
    }

    pub fn is_action_held(&mut self, action: &str, log: &ObjectLog) -> bool {
        if !self.calling {
            self.refresh();
        }
        self.core.is_action_held(action).unwrap_or_else(|| {
            let message = format!(
                "No ability has the action \"{action:.64}\". List it in the ability's extra_actions."
            );
            log.error(&message, &message);
            false
        })
    }

    /// The body's velocity has been changed by `change`, from outside.
    pub fn launch(&mut self, change: Vec3, control_lock_time: f32) {
        self.refresh();
        self.core.launch(change, control_lock_time);
        self.update_claim();
    }

    /// Impulses are about to change the body's velocity by `change`.
    pub fn take_impulse(&mut self, change: Vec3) {
        self.refresh();
        self.core.take_impulse(change);
    }

    /// Whether the body could take a seat now. Says why not if it never could.
    pub fn can_sit(&mut self, log: &ObjectLog) -> bool {
        self.refresh();
        if self.core.rules().get(Label::SITTING).is_none_or(|rule| rule.custom.is_some()) {
            let message = "sit_in() needs the sitting ability. Tick it in the profile's \
                standard_abilities.";
            log.error(message, message);
        }
        self.core.can_sit()
    }

    pub fn sit_in(&mut self, seat: NodeId) -> bool {
        let sits = self.core.sit_in(seat);
        self.update_claim();
        sits
    }

    pub fn stand_on_label(&mut self, label: &str, log: &ObjectLog) {
        if let Err(problem) = self.core.stand_on_label(label) {
            log.error(&problem, &format!("The ground's label \"{label}\" is ignored: {problem}."));
        }
    }

    pub fn teleported(&mut self) {
        self.core.teleported();
        self.update_claim();
    }

    /// Returns whether the ability was added.
    pub fn add(&mut self, ability: Option<Gd<GravityAbility>>, log: &ObjectLog) -> bool {
        let Some(ability) = ability else {
            log.error("add_ability", "add_ability() was given null. Give it a GravityAbility.");
            return false;
        };
        self.refresh();
        let name = ability.read().ability_name.to_string();
        if self.core.rules().named(&name).is_some() {
            let message = format!(
                "It has an ability \"{name}\" already. Rename the new one, or call \
                 remove_ability() first."
            );
            log.error(&message, &message);
            return false;
        }
        // One that was left out for a fault makes way for its replacement.
        self.roster.added.retain(|old| old.read().ability_name.to_string() != name);
        self.roster.added.push(ability);
        self.roster.invalidate();
        true
    }

    pub fn remove(&mut self, name: &StringName, log: &ObjectLog) {
        let added = &mut self.roster.added;
        if let Some(index) = added.iter().position(|old| *old.read().ability_name == *name) {
            added.remove(index);
        } else if self.find(name, log).is_some() {
            self.roster.removed.push(name.to_string());
        }
        self.roster.invalidate();
    }

    /// Returns whether the ability is running now.
    pub fn start(&mut self, name: &StringName, log: &ObjectLog) -> bool {
        self.find(name, log).is_some_and(|label| self.core.start(label))
    }

    pub fn stop(&mut self, name: &StringName, log: &ObjectLog) {
        if let Some(label) = self.find(name, log) {
            self.core.stop(label);
        }
    }

    pub fn is_active(&mut self, name: &str) -> bool {
        self.refresh();
        self.core.rules().named(name).is_some_and(|rule| self.core.is_running(rule.name))
    }

    pub fn set_label(&mut self, label: String, on: bool, seconds: f32, log: &ObjectLog) {
        /// More than the rules can name. It bounds a script that makes names up as it goes.
        const MAX_DECLARED: usize = 1024;
        self.refresh();
        if let Err(problem) = self.core.set_label(&label, on, seconds) {
            return log.error(&problem, &format!("set_ability_label(): {problem}."));
        }
        // A script sets this label, so naming it in a condition is no mistake.
        let declared = &mut self.roster.declared;
        if declared.len() < MAX_DECLARED && !declared.contains(&label) {
            declared.push(label);
        }
    }

    pub fn has_label(&mut self, label: &str, motion: &Motion, settings: &Settings) -> bool {
        self.refresh();
        self.core.find(label).is_some_and(|label| self.labels(motion, settings).has(label))
    }

    /// Why the ability is not running. It is empty if it is.
    pub fn explain(&mut self, name: &str, motion: &Motion, settings: &Settings) -> String {
        self.refresh();
        match self.core.rules().named(name) {
            Some(rule) => self.core.why_not(rule, self.labels(motion, settings)),
            None => self.why_absent(name),
        }
    }

    /// For the remote inspector: each ability with why it is not running, and the labels that are on.
    pub fn report(&self, motion: &Motion, settings: &Settings) -> VarDictionary {
        let labels = self.labels(motion, settings);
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

    fn labels(&self, motion: &Motion, settings: &Settings) -> Mask {
        self.core.labels(motion, settings, &self.intent)
    }

    /// Reports a name that is no ability's. A standard one that is switched off is no mistake.
    fn find(&mut self, name: &StringName, log: &ObjectLog) -> Option<Label> {
        self.refresh();
        let name = name.to_string();
        let found = self.core.rules().named(&name).map(|rule| rule.name);
        if found.is_none() && standard::flag(&name).is_none() {
            let message = self.why_absent(&name);
            log.error(&message, &message);
        }
        found
    }

    /// Why the body has no ability of this name.
    fn why_absent(&self, name: &str) -> String {
        if standard::flag(name).is_some() {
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

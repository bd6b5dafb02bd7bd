//! The answers of `_can_start` and `_can_continue` within one tick.
//!
//! The core calls no script. When resolving needs an answer that it lacks, it is undone, and done
//! again once the engine has asked. So a script never sees a tick half resolved.

use super::labels::{Label, Mask};
use super::rules::Rule;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    CanStart,
    CanContinue,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Answers {
    /// For each guard, the abilities that have answered, and those that said yes.
    answered: [Mask; 2],
    allowed: [Mask; 2],
}

/// A guard that has to be asked before resolving can go on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unanswered(pub Guard, pub Label);

impl Answers {
    pub fn set(&mut self, guard: Guard, name: Label, allowed: bool) {
        self.answered[guard as usize].put(name, true);
        self.allowed[guard as usize].put(name, allowed);
    }

    pub fn allows(&self, guard: Guard, rule: &Rule) -> Result<bool, Unanswered> {
        if !rule.definition.guards.contains(&guard) {
            Ok(true)
        } else if self.answered[guard as usize].has(rule.name) {
            Ok(self.allowed[guard as usize].has(rule.name))
        } else {
            Err(Unanswered(guard, rule.name))
        }
    }
}

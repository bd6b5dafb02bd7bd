//! Decides which abilities start, stop, pause and resume.

use super::guards::{Answers, Guard, Unanswered};
use super::labels::{Label, Mask};
use super::rules::{InputMode, Rule, Rules};
use super::state::{Change, State};

/// What keeps an ability from starting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Obstacle {
    NoInput,
    /// It has had the one start that a hold allows.
    HoldSpent,
    Condition,
    BlockedBy(Label),
    SuspendedBy(Label),
    GroupHeldBy(Label),
}

impl State {
    /// Takes in the presses since the last tick. A press flips a toggle, and a hold that has had
    /// its one start is freed by a release or a new press.
    pub fn read_input(&mut self, rules: &Rules) {
        if self.pressed == 0 && self.latched == Mask::EMPTY {
            return;
        }
        for rule in &rules.list {
            let pressed = self.pressed & rule.action != 0;
            let on = self.latched.has(rule.name);
            match rule.definition.input_mode {
                InputMode::Toggle => self.latched.put(rule.name, on != pressed),
                _ => self.latched.put(rule.name, on && !pressed && self.held & rule.action != 0),
            }
            if pressed {
                self.forced.put(rule.name, false);
            }
        }
    }

    /// The value of `input` for this ability.
    pub fn input(&self, rule: &Rule) -> bool {
        match rule.definition.input_mode {
            _ if rule.action == 0 => false,
            InputMode::Press => match rule.input_buffer {
                Some(buffer) => self.timers.labels().has(buffer),
                None => self.pressed & rule.action != 0,
            },
            InputMode::Toggle => self.latched.has(rule.name),
            InputMode::Hold | InputMode::Repeat => {
                (self.held | self.pressed) & rule.action != 0 || self.forced.has(rule.name)
            }
        }
    }

    /// Every label that is on.
    pub fn all_labels(&self, rules: &Rules, sensors: Mask) -> Mask {
        let running = self.running();
        let outside = sensors | self.labels | self.timers.labels();
        rules.list.iter().filter(|r| running.has(r.name)).fold(outside, |all, r| all | r.labels)
    }

    /// Runs until nothing changes. That is bounded, because an ability starts at most once and
    /// resumes at most once in a tick. An error leaves the state half resolved.
    pub fn resolve(
        &mut self,
        rules: &Rules,
        sensors: Mask,
        answers: &Answers,
    ) -> Result<(), Unanswered> {
        let mut labels = self.all_labels(rules, sensors);
        let mut resumed = Mask::EMPTY;
        // Those that a script started run for a tick at least, like those that start here.
        let begun = self.pending.iter().filter(|event| event.0 == Change::Started);
        let mut started: Mask = begun.map(|event| event.1).collect();
        let mut barred = Mask::EMPTY;
        loop {
            let before = self.pending.len();
            for rule in &rules.list {
                if (self.active - started).has(rule.name)
                    && !(self.continues(rule, labels)
                        && answers.allows(Guard::CanContinue, rule)?)
                {
                    self.stop(rule);
                    let press = rule.definition.input_mode == InputMode::Press && self.input(rule);
                    barred.put(rule.name, !press);
                    labels = self.all_labels(rules, sensors);
                }
            }
            for rule in &rules.list {
                if (self.suspended - resumed).has(rule.name)
                    && self.suspender(rules, rule).is_none()
                {
                    resumed.put(rule.name, true);
                    self.suspended.put(rule.name, false);
                    self.pending.push((Change::Resumed, rule.name));
                    self.suspend_others(rules, rule);
                    labels = self.all_labels(rules, sensors);
                }
            }
            for rule in &rules.list {
                if !(self.active | started | barred).has(rule.name)
                    && self.obstacle(rules, rule, labels).is_none()
                    && answers.allows(Guard::CanStart, rule)?
                {
                    started.put(rule.name, true);
                    barred |= self.start(rules, rule);
                    labels = self.all_labels(rules, sensors);
                }
            }
            if self.pending.len() == before {
                return Ok(());
            }
        }
    }

    fn continues(&self, rule: &Rule, mut labels: Mask) -> bool {
        let input = self.input(rule);
        labels.put(Label::INPUT, input);
        match &rule.runs_while {
            Some(condition) => condition.holds(&labels),
            None if rule.action == 0 => true,
            None if rule.definition.input_mode == InputMode::Press => rule.has_clip(),
            None => input,
        }
    }

    pub fn obstacle(&self, rules: &Rules, rule: &Rule, mut labels: Mask) -> Option<Obstacle> {
        if rule.action != 0 {
            if !self.input(rule) {
                return Some(Obstacle::NoInput);
            }
            if rule.definition.input_mode == InputMode::Hold && self.latched.has(rule.name) {
                return Some(Obstacle::HoldSpent);
            }
            labels.put(Label::INPUT, true);
        }
        if rule.start_condition().is_some_and(|(_, _, condition)| !condition.holds(&labels)) {
            return Some(Obstacle::Condition);
        }
        self.conflict(rules, rule)
    }

    /// The other ability, if any, that keeps `rule` from starting.
    pub fn conflict(&self, rules: &Rules, rule: &Rule) -> Option<Obstacle> {
        let running = self.running();
        rules.list.iter().filter(|other| self.active.has(other.name)).find_map(|other| {
            let outranks = other.definition.priority >= rule.definition.priority;
            if running.has(other.name) && other.blocks.has(rule.name) {
                Some(Obstacle::BlockedBy(other.name))
            } else if rule.stops.has(other.name) {
                None
            } else if running.has(other.name) && other.suspends.has(rule.name) {
                Some(Obstacle::SuspendedBy(other.name))
            } else {
                (rule.rivals.has(other.name) && outranks)
                    .then_some(Obstacle::GroupHeldBy(other.name))
            }
        })
    }

    pub fn suspender(&self, rules: &Rules, rule: &Rule) -> Option<Label> {
        let running = self.running();
        let suspends = |other: &&Rule| running.has(other.name) && other.suspends.has(rule.name);
        rules.list.iter().find(suspends).map(|other| other.name)
    }

    /// Returns the abilities that it stopped.
    fn start(&mut self, rules: &Rules, rule: &Rule) -> Mask {
        let ousted = self.active & (rule.stops | rule.rivals);
        rules.list.iter().filter(|other| ousted.has(other.name)).for_each(|other| self.stop(other));
        self.active.put(rule.name, true);
        if rule.action != 0
            && matches!(rule.definition.input_mode, InputMode::Hold | InputMode::Toggle)
        {
            self.latched.put(rule.name, true);
        }
        self.timers.clear(rule.consumes);
        rule.timed_on_start.iter().for_each(|&(label, span)| self.timers.set(label, span));
        self.pending.push((Change::Started, rule.name));
        self.suspend_others(rules, rule);
        ousted
    }

    /// Starts it whatever its input and `starts_when` say, unless a conflict forbids.
    pub fn force(&mut self, rules: &Rules, rule: &Rule) -> bool {
        if self.active.has(rule.name) || self.conflict(rules, rule).is_some() {
            return false;
        }
        // A run that began and ended with no tick in it is forgotten, so the queue is bounded.
        if let Some(first) = self.pending.iter().position(|&e| e == (Change::Started, rule.name)) {
            let mut index = 0;
            self.pending.retain(|event| {
                index += 1;
                index <= first || event.1 != rule.name
            });
        }
        self.start(rules, rule);
        self.forced.put(rule.name, rule.action != 0);
        true
    }

    pub fn stop(&mut self, rule: &Rule) {
        if !self.active.has(rule.name) {
            return;
        }
        for mask in [&mut self.active, &mut self.suspended, &mut self.forced] {
            mask.put(rule.name, false);
        }
        if rule.definition.input_mode == InputMode::Toggle {
            self.latched.put(rule.name, false);
        }
        self.clocks.retain(|(name, _)| *name != rule.name);
        rule.timed_on_stop.iter().for_each(|&(label, span)| self.timers.set(label, span));
        self.pending.push((Change::Stopped, rule.name));
    }

    pub fn suspend_others(&mut self, rules: &Rules, rule: &Rule) {
        let paused = self.running() & rule.suspends;
        self.suspended |= paused;
        let in_order = rules.list.iter().filter(|other| paused.has(other.name));
        self.pending.extend(in_order.map(|other| (Change::Suspended, other.name)));
    }
}

impl Rule {
    pub(super) fn has_clip(&self) -> bool {
        !self.definition.motion_clip.is_empty()
    }

    /// With its property's name and its text. An ability with nothing else to say when it starts
    /// goes by `runs_while`, or it would start only to stop.
    pub(super) fn start_condition(&self) -> Option<(&str, &str, &super::Condition)> {
        match (&self.starts_when, &self.runs_while) {
            (Some(condition), _) => Some(("starts_when", &self.definition.starts_when, condition)),
            (None, Some(condition)) if self.action == 0 => {
                Some(("runs_while", &self.definition.runs_while, condition))
            }
            _ => None,
        }
    }
}

//! Says in words why an ability is not running.

use super::Abilities;
use super::guards::Guard;
use super::labels::{Label, Mask};
use super::resolve::Obstacle;
use super::rules::{InputMode, Rule};

impl Abilities {
    /// Empty if it is running. `labels` are from `Abilities::labels`.
    pub fn why_not(&self, rule: &Rule, mut labels: Mask) -> String {
        let (state, rules) = (&self.state, &*self.rules);
        if state.suspended.has(rule.name) {
            return match state.suspender(rules, rule) {
                Some(other) => format!("suspended by {}", self.name(other)),
                None => "it resumes on the next tick".into(),
            };
        }
        if state.active.has(rule.name) {
            return String::new();
        }
        // Every obstacle is listed, or a press that was refused would only say "no input".
        let first = state.obstacle(rules, rule, labels);
        let input = first.filter(|one| matches!(one, Obstacle::NoInput | Obstacle::HoldSpent));
        labels.put(Label::INPUT, rule.action != 0);
        let unmet = rule.start_condition().filter(|(_, _, condition)| !condition.holds(&labels));
        let obstacles = [state.conflict(rules, rule), unmet.map(|_| Obstacle::Condition), input];
        let reasons: Vec<String> =
            obstacles.into_iter().flatten().map(|one| self.describe(one, rule, labels)).collect();
        if !reasons.is_empty() {
            reasons.join("; ")
        } else if rule.definition.guards.contains(&Guard::CanStart) {
            "it waits for _can_start() to return true".into()
        } else {
            "it starts on the next tick".into()
        }
    }

    fn describe(&self, obstacle: Obstacle, rule: &Rule, labels: Mask) -> String {
        let action = &rule.definition.action;
        match obstacle {
            Obstacle::NoInput => match rule.definition.input_mode {
                InputMode::Press => format!("action {action} is not pressed"),
                InputMode::Toggle => format!("action {action} is toggled off"),
                InputMode::Hold | InputMode::Repeat => format!("action {action} is not held"),
            },
            Obstacle::HoldSpent => format!("action {action} must be released and held again"),
            Obstacle::Condition => self.describe_condition(rule, labels),
            Obstacle::BlockedBy(other) => format!("blocked by {}", self.name(other)),
            Obstacle::SuspendedBy(other) => format!("suspended by {}", self.name(other)),
            Obstacle::GroupHeldBy(other) => format!(
                "{} holds the group {} with no lower priority",
                self.name(other),
                rule.definition.exclusive_group
            ),
        }
    }

    fn describe_condition(&self, rule: &Rule, labels: Mask) -> String {
        let Some((property, text, condition)) = rule.start_condition() else {
            return String::new();
        };
        let mut facts = Vec::new();
        condition.trace(&labels, |label| {
            let value = if labels.has(label) { "on" } else { "off" };
            let fact = format!("{} is {value}", self.name(label));
            if !facts.contains(&fact) {
                facts.push(fact);
            }
        });
        if facts.is_empty() {
            return "only start_ability starts it".into();
        }
        format!("{property} \"{}\" is false: {}", text.trim(), facts.join(", "))
    }
}

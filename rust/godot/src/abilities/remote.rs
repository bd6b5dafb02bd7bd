//! The abilities of a body that another peer moves. No script of theirs is called.

use gravity_core::abilities::Change;
use gravity_core::motion::NodeId;
use gravity_core::network::{Event, Step};

use super::{AbilityEvent, AbilitySet};

impl AbilitySet {
    /// Does what the updates say has happened in `delta` seconds. `frame` is what the body is shown on.
    pub fn show(&mut self, steps: &[Step], frame: Option<NodeId>, delta: f32) {
        if !steps.is_empty() {
            self.refresh();
        }
        for step in steps {
            let changes = match step {
                Step::Event(Event::Started(number)) => self.core.show_start(*number),
                Step::Look(look) => self.core.show_look(look, frame),
                Step::Event(_) => Vec::new(),
            };
            changes.into_iter().for_each(|(change, label)| self.queue_signal(change, label));
            if matches!(step, Step::Event(Event::JUMP | Event::Jumped)) {
                self.events.push_back(AbilityEvent::Jumped);
            }
        }
        self.core.show_time(delta);
        self.update_claim();
    }

    pub fn forget_jumps(&mut self) {
        self.events.retain(|event| !matches!(event, AbilityEvent::Jumped));
    }

    /// The body is to move itself from now on.
    pub fn take_over(&mut self) {
        for (change, label) in self.core.take_over() {
            self.queue_signal(change, label);
        }
    }

    /// What other peers have to be told of a signal. The start of the standard jump stands for its `jumped`.
    pub fn event_for_peers(&self, signal: &AbilityEvent, has_standard_jump: bool) -> Option<Event> {
        match signal {
            AbilityEvent::Jumped => (!has_standard_jump).then_some(Event::Jumped),
            AbilityEvent::Changed(Change::Started, name) => {
                self.core.rules().named(&name.to_string())?.number().map(Event::Started)
            }
            AbilityEvent::Changed(..) => None,
        }
    }
}

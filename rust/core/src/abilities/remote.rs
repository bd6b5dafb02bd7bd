//! The abilities of a body that another peer moves. They do nothing here. They are only told what runs,
//! so that the body's signals, its state and its animation are those of the original.
//!
//! An ability's **number** is the same on every peer that has the same abilities: the standard ones come
//! first, and then the user's in the order in which they were given.

use super::labels::{Label, Mask};
use super::rules::Rule;
use super::state::{Change, Grip, Side};
use super::timers::Micros;
use super::{Abilities, ClipClock, standard};
use crate::motion::NodeId;
use crate::network::Look;

/// The one label of a script's that is sent. The animator plays a throw for it.
const THROW: &str = "carry_throw";

impl Rule {
    /// Returns `None` for one that is too far down a long list to have a bit in a `Look`.
    pub fn number(&self) -> Option<u8> {
        let number = self.custom.map_or(self.name.index(), |index| standard::NAMES.len() + index);
        u8::try_from(number).ok().filter(|number| u32::from(*number) < u64::BITS)
    }
}

impl Abilities {
    pub fn look(&self, is_on_floor: bool) -> Look {
        let active = self.rules.list.iter().filter(|rule| self.state.active.has(rule.name));
        Look {
            is_on_floor,
            is_crouched: self.state.memory.crouched,
            is_pushing: false,
            is_throwing: self.find(THROW).is_some_and(|it| self.labels_that_are_set().has(it)),
            state: self.state.reported.0,
            active: active.filter_map(Rule::number).fold(0, |all, number| all | 1 << number),
        }
    }

    /// Starts an ability, after stopping it and those that it ousts. Returns the changes.
    pub fn show_start(&mut self, number: u8) -> Vec<(Change, Label)> {
        let Some(rule) = self.rules.list.iter().find(|rule| rule.number() == Some(number)) else {
            return Vec::new();
        };
        let (name, mut active) = (rule.name, self.state.active - (rule.stops | rule.rivals));
        active.put(name, false);
        let mut changes = self.show_active(active);
        active.put(name, true);
        changes.extend(self.show_active(active));
        changes
    }

    /// Makes the state that of `look`, and returns the changes. `frame` is what the body is shown on.
    pub fn show_look(&mut self, look: &Look, frame: Option<NodeId>) -> Vec<(Change, Label)> {
        let is_active = |rule: &&Rule| rule.number().is_some_and(|it| look.active >> it & 1 != 0);
        let changes =
            self.show_active(self.rules.list.iter().filter(is_active).map(|it| it.name).collect());
        let (state, is_sitting) = (Label(look.state), self.is_sitting());
        // This peer may lack the ability that the state is from.
        let plain = if look.is_on_floor { Label::IDLE } else { Label::FREEFALL };
        self.state.reported = if self.rules.is_state(state) { state } else { plain };
        self.state.memory.crouched = look.is_crouched;
        let seat = frame.filter(|_| is_sitting);
        self.state.memory.grip =
            seat.map(|node| Grip { node, anchor: glam::Vec3::ZERO, side: Side::Forward });
        // It fails only if the body has no room for another label.
        let _ = self.set_label(THROW, look.is_throwing, 0.0);
        self.state.labels.put(Label::SEAT_CHOSEN, is_sitting);
        self.state.labels.put(Label::WATER, self.state.active.has(Label::SWIMMING));
        changes
    }

    /// Whether the body is shown in free fall.
    pub fn is_falling(&self) -> bool {
        self.state.active.has(Label::FREEFALL)
    }

    /// Lets time pass for the timed labels, and for the clips that the running abilities play.
    pub fn show_time(&mut self, delta: f32) {
        self.pass_time(delta);
        for name in (self.state.running() & self.rules.with_clips).iter() {
            let played = self.state.clock(name).map_or(0, |clock| clock.usec.0);
            let usec = Micros(played.saturating_add(Micros::of_tick(delta).0));
            self.state.set_clock(name, ClipClock { usec, began_on_floor: true });
        }
    }

    /// The body is to move itself from now on. The user's abilities stop, since their memories are on the
    /// other peer. Returns the changes.
    pub fn take_over(&mut self) -> Vec<(Change, Label)> {
        (self.state.held, self.state.pressed) = (0, 0);
        let _ = self.set_label(THROW, false, 0.0);
        self.show_active(self.state.active & self.rules.standard)
    }

    /// Returns the changes that lead to these abilities being active. Which of them are suspended follows
    /// from the rules.
    fn show_active(&mut self, active: Mask) -> Vec<(Change, Label)> {
        let mut suspended = Mask::EMPTY;
        for rule in self.rules.list.iter().filter(|rule| active.has(rule.name)) {
            if !suspended.has(rule.name) {
                suspended |= rule.suspends & active;
            }
        }
        let state = &mut self.state;
        let kinds = [
            (Change::Stopped, state.active - active),
            (Change::Resumed, (state.suspended - suspended) & active),
            (Change::Started, active - state.active),
            (Change::Suspended, suspended - state.suspended),
        ];
        (state.active, state.suspended) = (active, suspended);
        (state.forced, state.latched) = (Mask::EMPTY, Mask::EMPTY);
        state.pending.clear();
        state.clocks.retain(|(name, _)| active.has(*name));
        self.changed();
        kinds
            .into_iter()
            .flat_map(|(change, names)| names.iter().map(move |it| (change, it)))
            .collect()
    }
}

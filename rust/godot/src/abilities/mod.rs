//! The movement profile, the user's abilities, and one body's set of them.
//!
//! Only `context`, which hands the body to a script, names the body's class.

mod ability;
mod anchor;
mod commands;
mod context;
mod edits;
mod instance;
mod profile;
mod remote;
mod roster;
mod saving;
mod tick;
mod turns;

use std::collections::VecDeque;
use std::rc::Rc;

use godot::prelude::*;
use gravity_core::abilities::{Abilities, Change, ClipStep, Definition, Intent, Label, StateCopy};

pub use self::ability::GravityAbility;
pub use self::anchor::SharedAnchor;
pub use self::instance::ScriptCall;
pub use self::profile::GravityMovementProfile;
pub use self::roster::Action;
pub use self::tick::BodyParts;
pub use self::turns::{Shared, Turn};
use crate::tracked::Tracked;
use crate::volumes::SeatClaim;

/// A signal that the body has yet to send.
pub enum AbilityEvent {
    Jumped,
    Changed(Change, StringName),
}

/// Reads an ability's `motion_clip` between two times, or says why it cannot. It returns `None` once
/// its animator has left the body.
pub type ClipSource = Rc<dyn Fn(&Definition, [f32; 2]) -> Option<Result<ClipStep, String>>>;

/// One body's intent, abilities and their state.
#[derive(Default)]
pub struct AbilitySet {
    pub intent: Intent,
    /// The buttons of a command that the next tick has yet to take. They wait outside the state, since a
    /// rollback may set its snapshot after its command.
    pub commanded: Option<u64>,
    /// The body's animator sets it.
    pub clip_source: Option<ClipSource>,
    /// Counts the times that an ability has begun again the state that the body was in.
    pub state_repeats: u8,
    profile: Option<Gd<GravityMovementProfile>>,
    core: Tracked<Abilities>,
    roster: roster::Roster,
    /// The last tick found a ladder, water or a seat.
    near_volume: bool,
    /// Shows other bodies the seat that this one has.
    claim: SeatClaim,

    calls: VecDeque<ScriptCall>,
    /// A callback is running.
    calling: bool,
    events: VecDeque<AbilityEvent>,
    /// The state that `movement_state_changed` last reported. Until it has, the state counts as idle.
    sent_state: Option<String>,
    /// The reported label, and the roster's revision, under which `sent_state` was last found right.
    sent_for: Option<(Label, u64)>,
}

impl AbilitySet {
    pub fn profile(&self) -> Option<Gd<GravityMovementProfile>> {
        self.profile.clone()
    }

    pub fn set_profile(&mut self, profile: Option<Gd<GravityMovementProfile>>) {
        self.profile = profile;
    }

    pub fn core(&self) -> &Abilities {
        &self.core
    }

    pub fn claim(&self) -> &SeatClaim {
        &self.claim
    }

    pub fn enter_space(&mut self, space: Rid) {
        self.claim.move_to(space);
    }

    /// The share of its full height that the body's shape should have.
    pub fn height_share(&self) -> f32 {
        self.core.crouch_share()
    }

    pub fn movement_state(&self) -> StringName {
        self.core.movement_state().into()
    }

    /// Whether any signal is waiting to be sent.
    pub fn has_events(&mut self) -> bool {
        !self.events.is_empty() || self.is_state_unsent()
    }

    pub fn event_count(&self) -> usize {
        self.events.len()
    }

    pub fn next_event(&mut self) -> Option<AbilityEvent> {
        self.events.pop_front()
    }

    pub fn is_state_unsent(&mut self) -> bool {
        let now = Some((self.core.reported(), self.roster.revision));
        if self.sent_for != now && self.sent_state() == self.core.movement_state() {
            self.sent_for = now;
        }
        self.sent_for != now
    }

    fn sent_state(&self) -> &str {
        self.sent_state.as_deref().unwrap_or("idle")
    }

    /// Returns the old and the new `movement_state`, once for each change.
    pub fn take_state_change(&mut self) -> Option<(StringName, StringName)> {
        if !self.is_state_unsent() {
            return None;
        }
        let from = StringName::from(self.sent_state());
        // The text is replaced in place, so that a change of state seldom allocates.
        self.core.movement_state().clone_into(self.sent_state.get_or_insert_default());
        self.sent_for = None;
        Some((from, self.movement_state()))
    }

    /// Returns a copy of the state for `try_to_rest`, or `None` if this tick is sure to call a script.
    pub fn copy_state(&mut self, runs_abilities: bool) -> Option<StateCopy> {
        self.refresh();
        let calls =
            self.roster.unchecked || !self.calls.is_empty() || self.updates().next().is_some();
        (!(calls && runs_abilities)).then(|| self.core.copy_state())
    }

    /// Whether the tick since the copy was made changed nothing. If so, `is_undisturbed` notices any change
    /// from now on.
    pub fn try_to_rest(&mut self, copy: &StateCopy) -> bool {
        self.core.watch();
        self.core.is_unchanged_since(copy)
            && !self.core.asked_guard()
            && !self.near_volume
            && !self.has_events()
    }

    pub fn is_undisturbed(&mut self) -> bool {
        self.refresh();
        self.core.is_untouched()
    }
}

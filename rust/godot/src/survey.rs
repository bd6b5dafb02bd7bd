//! Decides when a list of zones, areas or volumes has to be looked through for changes.
//!
//! Godot announces few changes to a node, so each pass looks at every member of each list. That look is a
//! **survey**. A rollback replays many ticks in one frame, and a long list would then cost far more than
//! the ticks. So a replayed tick goes by the frame's last survey of a long list, unless a script has called
//! `rollback_sync_node()` since, as it has to after moving anything. What is near a body is still read
//! afresh in every pass.

use std::cell::Cell;

use crate::engine::physics_frame;

/// A list of up to this many is surveyed in every pass, which takes about as long as a tick.
const SHORT_LIST: usize = 64;

thread_local! {
    static ROUND: Cell<u64> = const { Cell::new(0) };
    /// The physics frame in which the round began.
    static FRAME: Cell<Option<u64>> = const { Cell::new(None) };
}

/// Every list is due for a survey.
pub fn begin_round() {
    ROUND.set(ROUND.get() + 1);
    FRAME.set(Some(physics_frame()));
}

/// As `begin_round`, unless this physics frame has had one.
pub fn begin_round_for_replay() {
    if FRAME.get() != Some(physics_frame()) {
        begin_round();
    }
}

/// The round in which one list was last surveyed.
#[derive(Default)]
pub struct Survey(Option<u64>);

impl Survey {
    /// Ask once in a pass, for a list of that length, and survey it if the answer is yes.
    pub fn is_due(&mut self, length: usize) -> bool {
        self.0.replace(ROUND.get()) != Some(ROUND.get()) || length <= SHORT_LIST
    }
}

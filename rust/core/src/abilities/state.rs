//! What abilities leave for the next tick, as bits. `saved.rs` has the same by name.

use glam::Vec3;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::clip_motion::ClipClock;
use super::labels::{Label, Mask};
use super::rules::Actions;
use super::standard;
use super::timers::Timers;
use crate::motion::{Frame, NodeId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Started,
    Stopped,
    Suspended,
    Resumed,
}

/// The horizontal axis of a ladder that its climber faces.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Side {
    #[default]
    Forward,
    Back,
    Left,
    Right,
}

impl Side {
    pub const ALL: [Self; 4] = [Self::Forward, Self::Back, Self::Left, Self::Right];

    pub fn axis(self, ladder: &Frame) -> Vec3 {
        ladder.pose.rotation
            * match self {
                Self::Forward => Vec3::NEG_Z,
                Self::Back => Vec3::Z,
                Self::Left => Vec3::NEG_X,
                Self::Right => Vec3::X,
            }
    }
}

/// The ladder or seat that carries the body.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Grip {
    pub node: NodeId,
    /// The body's origin after the last tick: in a ladder's space, or in the world's for a seat.
    pub anchor: Vec3,
    pub side: Side,
}

/// What the standard abilities remember.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Memory {
    /// The next move is a launch.
    pub launched: bool,
    /// The buffered press came from `request_jump`, which no release follows.
    pub full_jump: bool,
    /// Releasing the action would still lower this jump.
    pub jump_cuttable: bool,
    /// The shape is the crouched one.
    pub crouched: bool,
    pub grip: Option<Grip>,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct State {
    /// Abilities that have started and not stopped, suspended ones too.
    pub active: Mask,
    pub suspended: Mask,
    /// Started by a script, which stands in for their input.
    pub forced: Mask,
    /// Toggles that are on, and holds that have had their one start.
    pub latched: Mask,
    /// Labels that are on until they are cleared, and the last reading of the ladder, water and seat sensors.
    pub labels: Mask,
    pub timers: Timers,
    pub held: Actions,
    /// Went down since the last tick, whether or not they are still held.
    pub pressed: Actions,
    /// Changes whose effects, callbacks and signals are still pending.
    /// With room for all that the standard abilities make in a tick, so that it never allocates.
    pub pending: SmallVec<[(Change, Label); 16]>,
    pub memory: Memory,
    /// Those of the abilities that are in the middle of a motion clip.
    pub clocks: Vec<(Label, ClipClock)>,
    /// A standard state, the ability whose `reported_state` it is, or one of its `state_labels`.
    pub reported: Label,
}

impl State {
    pub fn new() -> Self {
        Self {
            active: Mask::EMPTY,
            suspended: Mask::EMPTY,
            forced: Mask::EMPTY,
            latched: Mask::EMPTY,
            labels: Mask::EMPTY,
            timers: Timers::default(),
            held: 0,
            pressed: 0,
            pending: SmallVec::new(),
            memory: Memory::default(),
            clocks: Vec::new(),
            reported: Label::IDLE,
        }
    }

    /// The grip, unless the ability that took it has stopped.
    pub fn grip(&self) -> Option<Grip> {
        self.memory.grip.filter(|_| standard::among(self.active).any(|ability| ability.grips))
    }

    pub fn clock(&self, name: Label) -> Option<ClipClock> {
        self.clocks.iter().find(|(own, _)| *own == name).map(|(_, clock)| *clock)
    }

    pub fn set_clock(&mut self, name: Label, clock: ClipClock) {
        self.clocks.retain(|(own, _)| *own != name);
        self.clocks.push((name, clock));
    }

    pub fn running(&self) -> Mask {
        self.active - self.suspended
    }
}

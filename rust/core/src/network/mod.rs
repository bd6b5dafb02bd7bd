//! What crosses a network: a body as other peers see it, and one tick of a player's input.
//!
//! 1. On the body's authority, a [`Sender`] looks at the body after each tick, and notes its events.
//! 2. An [`Update`] holds the latest look and the latest events in at most 32 bytes. It depends on no
//!    earlier update, so any may be lost, and any netcode may carry it.
//! 3. On another peer, a [`Playback`] keeps the updates, and shows the body a little in the past.
//!
//! All bytes that are read here may come from a stranger.

mod clock;
mod command;
mod path;
mod playback;
mod sender;
#[cfg(test)]
mod tests;
mod update;
mod wire;

pub use self::command::Command;
pub use self::playback::{Playback, Shown, Step};
pub use self::sender::Sender;
pub use self::update::{Event, Look, Place, Update};

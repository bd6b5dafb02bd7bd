//! The navigation region that bakes for any gravity, and the agent that walks a body over it.

mod agent;
mod colliders;
mod crowd;
mod editor;
mod job;
mod map;
mod region;
mod surfaces;

pub use self::agent::GravityNavigationAgent3D;
use crate::listener::listener;

/// Lets go of every engine object before the library is unloaded.
pub fn shut_down() {
    crowd::shut_down();
    map::shut_down();
}

//! Moves a shape through the world on contact planes.
//!
//! A move is made in strides, each short enough that one query where it aims is to be trusted.
//! That query's contacts become planes, and the stride is solved against them.

mod advance;
mod contacts;
mod fly;
mod order;
mod pass;
mod report;
mod ride;
mod shortcut;
mod solver;
mod steps;
mod strides;
mod survey;
mod walk;

use glam::Vec3;

pub use advance::Mover;
pub use contacts::Contacts;
pub use order::{MoveMode, MoveOutcome, MoveRequest};
pub use report::{Collision, MoveReport, Push, SurfaceKind};
pub use ride::{Ride, change_carrier, ride};
pub use shortcut::{is_floor_still, repeat_resting_query};

use crate::motion::{Motion, Support};

/// A script has written `velocity`. On a floor that is relative to the floor, as it is written.
pub fn adopt_velocity(motion: &mut Motion, velocity: Vec3) {
    motion.velocity = velocity;
    if let Support::Floor(floor) = &mut motion.support {
        floor.landing = false;
    }
}

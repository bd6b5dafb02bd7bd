//! Moves a hull through the world on contact planes.

mod order;

pub use order::{Gait, Order, Outcome};

use glam::Vec3;

use crate::motion::{Motion, Support};

/// A script has written `velocity`. On a floor that is relative to the floor, as it is written.
pub fn adopt_velocity(motion: &mut Motion, velocity: Vec3) {
    motion.velocity = velocity;
    if let Support::Floor(floor) = &mut motion.support {
        floor.landing = false;
    }
}

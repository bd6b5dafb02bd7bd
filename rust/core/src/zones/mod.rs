//! Gravity zones: their fields, their volumes, and how they blend.

mod blend;
mod field;
mod index;
mod mesh;
mod placement;
mod shape;
mod sketch;
#[cfg(test)]
mod tests;
mod zone;

use glam::Vec3;

pub use self::blend::{ZoneSample, blend};
pub use self::field::Field;
pub use self::index::{Index, Slot};
pub use self::placement::{Bounds, Placement};
pub use self::shape::{Part, Shape};
pub use self::sketch::arrow;
pub use self::zone::{Answer, Falloff, Influence, Tuning, Zone};
use crate::motion::{Frame, NodeId};

/// What the zones round a position say, taken together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ZoneReading {
    /// The position is in at least one zone, whether or not any has an answer.
    pub inside: bool,
    /// The unit up, if the zones have an answer.
    pub up: Option<Vec3>,
    /// The pull in m/s², if the zones give one. A surface zone gives a pull and no up.
    pub pull: Option<f32>,
    /// The zone in charge hands the choice of up to the surface sweep.
    pub surface: bool,
    /// The strongest zone.
    pub dominant: Option<NodeId>,
    /// Equal on two ticks when the same zones gave `up`, so that its change is due to travel.
    pub signature: u32,
    /// The zone that carries airborne bodies with it, as it stands now.
    pub carrier: Option<Frame>,
}

impl ZoneReading {
    /// The acceleration in m/s², pointing down, if the zones have an answer.
    pub fn gravity(&self) -> Option<Vec3> {
        Some(self.up? * -self.pull?)
    }
}

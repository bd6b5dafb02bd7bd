//! Gravity zones: their fields, their volumes, and how they blend.

mod area;
mod blend;
mod field;
mod gizmo_lines;
mod index;
#[cfg(test)]
pub(crate) mod tests;
mod zone;

use glam::Vec3;

pub use self::area::{AreaGravity, PlainArea};
pub use self::blend::{CarrierSample, ZoneSample, blend, shares};
pub use self::field::Field;
pub use self::gizmo_lines::arrow;
pub use self::index::{Slot, SpatialIndex};
pub use self::zone::{Falloff, FieldSample, InfluenceCurve, Zone, ZoneSettings};
use crate::motion::{Frame, NodeId};

/// The combined result of the zones at one position.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct ZoneReading {
    /// The position is in at least one zone, whether or not any has a direction there.
    pub inside: bool,
    /// The unit up vector, or `None` where the zones define no direction.
    pub up: Option<Vec3>,
    /// The pull in m/s². A surface zone has a pull and no up.
    pub pull: Option<f32>,
    /// The dominant zone is a surface zone, so up comes from wall walking.
    pub surface: bool,
    /// The zone of greatest weight.
    pub dominant: Option<NodeId>,
    /// A hash of the zones that contribute to `up`. While it stays the same, any change of `up`
    /// is due to the body's own movement.
    pub signature: u32,
    /// The smallest zone here that carries bodies, of any priority, with its current pose.
    pub carrier: Option<Frame>,
}

impl ZoneReading {
    /// Returns the acceleration in m/s², or `None` where a pull has no direction.
    pub fn gravity(&self) -> Option<Vec3> {
        let weightless = self.pull == Some(0.0) && !self.surface;
        Some(self.up.or(weightless.then_some(Vec3::ZERO))? * -self.pull?)
    }
}

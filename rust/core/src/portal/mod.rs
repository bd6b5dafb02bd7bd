//! Portals. A body whose centre goes in by the front of one comes out of the front of its exit.
//!
//! The wall that a portal is on stays solid to the physics engine. `hole` cuts the opening out of it
//! in the answers that the mover gets, and `crossing` takes the body to the exit. Both work from where
//! the body and the portal are now, so a portal adds nothing to a snapshot.

mod crossing;
mod hole;
#[cfg(test)]
mod tests;

use glam::{Vec2, Vec3};

pub use self::crossing::{Crossing, FarSide, HALF_TURN};
pub use self::hole::{Holes, Surface};
use crate::motion::Frame;

/// One end of a portal: a rectangle in its frame's XY plane, whose front is +Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Opening {
    pub frame: Frame,
    /// The size, as a multiple of `SIZE`.
    pub scale: f32,
}

impl Opening {
    /// In metres. The portal's scene is built round it.
    pub const SIZE: Vec2 = Vec2::new(1.6, 2.4);

    pub fn half_size(&self) -> Vec2 {
        0.5 * self.scale * Self::SIZE
    }

    pub fn normal(&self) -> Vec3 {
        -self.frame.pose.forward()
    }

    /// Whether a point is straight in front of it, and no further off than `distance`.
    pub fn is_within(&self, point: Vec3, distance: f32) -> bool {
        let point = self.frame.pose.local_point(point);
        self.covers(point, 0.0) && point.z < distance
    }

    /// Whether a point in the opening's axes is straight in front of it, or behind it.
    pub fn covers(&self, point: Vec3, inset: f32) -> bool {
        point.truncate().abs().cmplt(self.half_size() - inset).all()
    }
}

/// A way through a portal, as one body finds it in one tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Passage {
    pub entry: Opening,
    pub exit: Opening,
    /// What the entry is on, unless it stands free.
    pub surface: Option<Surface>,
}

impl Passage {
    /// Whether a body with this centre is on the side that it can enter from. A wall keeps a body at
    /// its back a whole radius away. One that is nearer has been overtaken by the portal.
    pub fn faces(&self, centre: Vec3, radius: f32) -> bool {
        let slack = if self.surface.is_some() { 0.5 * radius } else { 0.0 };
        self.entry.frame.pose.local_point(centre).z >= -slack
    }
}

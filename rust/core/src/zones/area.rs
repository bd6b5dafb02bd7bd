//! The gravity of Godot's own areas: what the engine makes of it, and the nearest to it of a zone's.

use glam::Vec3;

use super::field::Field;
use super::zone::{Falloff, Zone};
use crate::math::square;

/// All that an `Area3D`'s gravity can be.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AreaGravity {
    /// An acceleration in world axes.
    Uniform(Vec3),
    /// Toward a point of the area. With a `unit_distance` above zero, it is `strength` at that
    /// distance and falls off with the inverse square.
    Point { strength: f32, unit_distance: f32 },
}

impl AreaGravity {
    /// The acceleration of a body whose origin is `offset` from the area's point.
    pub fn at(&self, offset: Vec3) -> Vec3 {
        match *self {
            Self::Uniform(gravity) => gravity,
            Self::Point { strength, unit_distance } => {
                let Some(up) = offset.try_normalize() else { return Vec3::ZERO };
                let falloff =
                    if unit_distance > 0.0 { square(unit_distance / offset.length()) } else { 1.0 };
                up * -strength * falloff
            }
        }
    }
}

/// The gravity of an `Area3D` that is no zone, or of a world.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PlainArea {
    pub gravity: AreaGravity,
    /// Its point, in world space.
    pub point: Vec3,
    /// It replaces the sum of the areas of higher priority, and does not add to that sum.
    pub replaces_higher: bool,
    /// The areas of lower priority, and the world, do not count.
    pub hides_lower: bool,
}

impl PlainArea {
    /// Combines the gravity of `areas` at `position` as the engine does. They come with the highest
    /// priority first, and the world last.
    pub fn sum(areas: impl Iterator<Item = Self>, position: Vec3) -> Vec3 {
        let mut sum = Vec3::ZERO;
        for area in areas {
            let higher = if area.replaces_higher { Vec3::ZERO } else { sum };
            sum = higher + area.gravity.at(position - area.point);
            if area.hides_lower {
                break;
            }
        }
        sum
    }
}

impl Zone {
    /// Returns the area gravity that matches this zone's, with its point at the zone's origin. Under a
    /// falloff that areas lack, the two match at `pull_distance`. `None` for a field that they lack.
    pub fn area_gravity(&self) -> Option<AreaGravity> {
        let settings = &self.settings;
        let strength = if settings.inverted { -settings.pull } else { settings.pull };
        match self.field() {
            Field::Surface => None,
            _ if strength == 0.0 => Some(AreaGravity::Uniform(Vec3::ZERO)),
            Field::Directional => {
                Some(AreaGravity::Uniform(self.placement.normal_to_parent(Vec3::Y) * -strength))
            }
            Field::Point if settings.falloff == Falloff::InverseSquare => {
                let unit = self.placement.vector_to_parent(Vec3::Y * settings.pull_distance);
                Some(AreaGravity::Point { strength, unit_distance: unit.length() })
            }
            Field::Point => Some(AreaGravity::Point { strength, unit_distance: 0.0 }),
            _ => None,
        }
    }
}

//! The fields. Each returns the direction and distance from its core to a point.

use glam::{Vec2, Vec3};

use crate::geometry::PlacedShape;
use crate::geometry::distance::{Separation, from_box, from_outline, from_segment, revolved};

/// What a zone pulls toward, in the zone's own space. Round cores have Y as their axis.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Field {
    #[default]
    Point,
    /// Up is +Y everywhere. Distance is the height above the origin.
    Directional,
    Segment {
        height: f32,
    },
    Box {
        size: Vec3,
    },
    Disc {
        radius: f32,
    },
    Ring {
        radius: f32,
    },
    /// Its tip is at +Y, and the origin is half way up.
    Cone {
        radius: f32,
        height: f32,
    },
    /// The nearest of these: a path, or the shapes of a collider.
    Shapes(Vec<PlacedShape>),
    /// Has no direction: up comes from wall walking.
    Surface,
}

impl Field {
    /// Whether the field's weight fades with distance from a core.
    pub fn has_core(&self) -> bool {
        !matches!(self, Self::Directional | Self::Surface)
    }

    pub(super) fn separation(&self, point: Vec3) -> Separation {
        match self {
            Self::Point => Separation::along(point),
            Self::Directional => Separation { direction: Vec3::Y, distance: point.y },
            Self::Segment { height } => from_segment(point, height * 0.5),
            Self::Box { size } => from_box(point, size * 0.5),
            Self::Disc { radius } => revolved(point, |at| {
                let offset = Vec2::new((at.x - radius).max(0.0), at.y);
                (offset, offset.length())
            }),
            Self::Ring { radius } => revolved(point, |at| {
                let offset = Vec2::new(at.x - radius, at.y);
                (offset, offset.length())
            }),
            Self::Cone { radius, height } => {
                let half = height * 0.5;
                from_outline(point, &[(0.0, -half), (*radius, -half), (0.0, half)])
            }
            Self::Shapes(parts) => {
                let each = parts.iter().map(|part| part.separation(point));
                each.min_by(|a, b| a.distance.total_cmp(&b.distance)).unwrap_or_default()
            }
            Self::Surface => Separation::default(),
        }
    }
}

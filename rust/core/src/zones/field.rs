//! The fields. Each returns the direction and distance from its core to a point.

use glam::{Vec2, Vec3, Vec3Swizzles};

use super::shape::PlacedShape;
use crate::math::direction;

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

/// The direction and signed distance to a point from the nearest point of a core.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Separation {
    /// A unit vector, or zero where several directions are equally short.
    pub direction: Vec3,
    /// Negative inside a solid core, where `direction` is the shortest way out.
    pub distance: f32,
}

impl Separation {
    pub fn along(offset: Vec3) -> Self {
        Self { direction: direction(offset).unwrap_or_default(), distance: offset.length() }
    }

    /// Returns the separation from a core that is inflated by `radius`.
    pub fn inflated(self, radius: f32) -> Self {
        Self { distance: self.distance - radius, ..self }
    }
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

pub fn from_segment(point: Vec3, half: f32) -> Separation {
    Separation::along(point - Vec3::Y * point.y.max(-half).min(half))
}

pub fn from_box(point: Vec3, half: Vec3) -> Separation {
    let beyond = point.abs() - half;
    let outside = Separation::along(beyond.max(Vec3::ZERO).copysign(point));
    if outside.direction != Vec3::ZERO {
        return outside;
    }
    let axis = beyond.max_position();
    let direction = direction(Vec3::AXES[axis] * point[axis]).unwrap_or_default();
    Separation { direction, distance: beyond[axis] }
}

/// Returns the separation from the solid made by revolving a convex outline of (radius, height)
/// corners about Y. The outline starts on the axis at the bottom and ends on it at the top.
pub fn from_outline(point: Vec3, outline: &[(f32, f32)]) -> Separation {
    revolved(point, |at| {
        let mut inside = true;
        let mut nearest = (Vec2::ZERO, f32::INFINITY);
        for ends in outline.windows(2) {
            let (start, end) = (Vec2::from(ends[0]), Vec2::from(ends[1]));
            let along = (end - start).normalize_or(Vec2::X);
            let outward = -along.perp();
            let travelled = (at - start).dot(along);
            let on_side = travelled.max(0.0).min(start.distance(end));
            let offset = at - start - along * on_side;
            let behind = offset.dot(outward) < 0.0;
            inside &= behind;
            if offset.length() < nearest.1 {
                let facing = on_side == travelled;
                nearest = (if facing { outward } else { offset }, offset.length());
            }
        }
        (nearest.0, if inside { -nearest.1 } else { nearest.1 })
    })
}

/// Solves a round core in the half plane through its axis and `point`. `profile` takes a (radius,
/// height) and returns the outward direction, of any length, and the distance.
fn revolved(point: Vec3, profile: impl Fn(Vec2) -> (Vec2, f32)) -> Separation {
    let radial = point.xz();
    let (out, distance) = profile(Vec2::new(radial.length(), point.y));
    let sideways = radial.normalize_or_zero() * out.x;
    let direction = direction(Vec3::new(sideways.x, out.y, sideways.y)).unwrap_or_default();
    Separation { direction, distance }
}

//! Where a point is relative to a shape: whether it is inside, how far off, and in which direction.

use glam::{Vec2, Vec3, Vec3Swizzles};
use parry3d::query::PointQuery;

use super::convex::Support;
use super::shell::Shell;
use super::{Bounds, ConvexShape, Shape};
use crate::math::direction;

/// The direction and signed distance to a point from the nearest point of a shape.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Separation {
    /// A unit vector, or zero where several directions are equally short.
    pub direction: Vec3,
    /// Negative inside a solid shape, where `direction` is the shortest way out.
    pub distance: f32,
}

impl Separation {
    pub fn along(offset: Vec3) -> Self {
        Self { direction: direction(offset).unwrap_or_default(), distance: offset.length() }
    }

    /// Returns the separation from a shape that is inflated by `radius`.
    pub fn inflated(self, radius: f32) -> Self {
        Self { distance: self.distance - radius, ..self }
    }
}

impl Shape<'_> {
    /// Whether a point can be measured against it: its sizes are finite, and it has a face if it is
    /// made of faces. The answers below mean nothing for any other shape.
    pub fn is_measurable(&self) -> bool {
        match *self {
            Self::Convex(ConvexShape::Hull(_)) | Self::Mesh(_) | Self::HeightMap(_) => {
                self.shell().is_some()
            }
            Self::Convex(ref convex) => convex.extent(Vec3::ONE).is_finite(),
            Self::HalfSpace { normal, offset } => {
                direction(normal).is_some() && (offset / normal.length()).is_finite()
            }
            Self::Polyline(_) => true,
        }
    }

    pub(super) fn contains(&self, point: Vec3) -> bool {
        match *self {
            Self::Convex(ConvexShape::Capsule { radius, half_spine: 0.0 }) => {
                point.length_squared() <= radius * radius
            }
            Self::Convex(ConvexShape::Box { half_size }) => point.abs().cmple(half_size).all(),
            Self::Polyline(_) => false,
            _ => match self.shell() {
                Some(shell) => shell.contains(point),
                None => self.separation(point).distance <= 0.0,
            },
        }
    }

    pub(super) fn separation(&self, point: Vec3) -> Separation {
        match *self {
            Self::Convex(ConvexShape::Capsule { radius, half_spine }) => {
                from_segment(point, half_spine).inflated(radius)
            }
            Self::Convex(ConvexShape::Cylinder { radius, half_height: half }) => {
                from_outline(point, &[(0.0, -half), (radius, -half), (radius, half), (0.0, half)])
            }
            Self::Convex(ConvexShape::Box { half_size }) => from_box(point, half_size),
            Self::Convex(ConvexShape::Hull(_)) | Self::Mesh(_) | Self::HeightMap(_) => {
                let nowhere = Separation { direction: Vec3::ZERO, distance: f32::INFINITY };
                self.shell().map_or(nowhere, |shell| shell.separation(point))
            }
            Self::HalfSpace { normal, offset } => {
                let direction = normal.normalize_or_zero();
                Separation { direction, distance: point.dot(direction) - offset / normal.length() }
            }
            Self::Polyline(ref line) => {
                Separation::along(point - line.project_local_point(point, false).point)
            }
        }
    }

    /// Returns `None` if the shape has no finite volume.
    pub(super) fn furthest_point(&self, toward: Vec3) -> Option<Vec3> {
        match (self.shell(), self) {
            (Some(shell), _) => Some(shell.vertices().support(toward.as_dvec3()).as_vec3()),
            (None, Self::Convex(convex)) => {
                let on_core = convex.support(toward.as_dvec3()).as_vec3();
                Some(on_core + toward.normalize_or_zero() * convex.rounding())
            }
            (None, _) => None,
        }
    }

    pub(super) fn bounds(&self) -> Bounds {
        match (self.shell(), self) {
            (Some(shell), _) => shell.bounds(),
            (None, Self::Convex(convex)) => Bounds::from_extent(|axis| convex.extent(axis)),
            (None, Self::HalfSpace { .. }) => Bounds::INFINITE,
            (None, _) => Bounds::EMPTY,
        }
    }

    /// The faces of a shape that no formula measures.
    fn shell(&self) -> Option<&Shell> {
        match self {
            Self::Convex(ConvexShape::Hull(hull)) => hull.shell(),
            Self::Mesh(mesh) => mesh.shell(),
            Self::HeightMap(map) => map.shell(),
            _ => None,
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

/// Solves a round shape in the half plane through its axis and `point`. `profile` takes a (radius,
/// height) and returns the outward direction, of any length, and the distance.
pub fn revolved(point: Vec3, profile: impl Fn(Vec2) -> (Vec2, f32)) -> Separation {
    let radial = point.xz();
    let (out, distance) = profile(Vec2::new(radial.length(), point.y));
    let sideways = radial.normalize_or_zero() * out.x;
    let direction = direction(Vec3::new(sideways.x, out.y, sideways.y)).unwrap_or_default();
    Separation { direction, distance }
}

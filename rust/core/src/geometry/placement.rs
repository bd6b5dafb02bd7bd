//! An invertible transform, scale included, and a shape that is placed by one.

use glam::{Mat3A, Vec3};

use super::distance::Separation;
use super::{Bounds, Shape};

/// A transform from local space to its parent's, with its inverse.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Placement {
    basis: Mat3A,
    inverse: Mat3A,
    origin: Vec3,
}

impl Default for Placement {
    fn default() -> Self {
        Self { basis: Mat3A::IDENTITY, inverse: Mat3A::IDENTITY, origin: Vec3::ZERO }
    }
}

impl Placement {
    /// Returns `None` if the transform is not finite, or has a scale of zero on any axis.
    pub fn new(basis: Mat3A, origin: Vec3) -> Option<Self> {
        /// The editor turns a scale of zero into 0.00001, which is meant as zero all the same.
        const MIN_SCALE: f32 = 2e-5;
        let thinnest = basis.x_axis.length().min(basis.y_axis.length()).min(basis.z_axis.length());
        if !(thinnest > MIN_SCALE && basis.determinant().is_normal() && origin.is_finite()) {
            return None;
        }
        let inverse = basis.inverse();
        inverse.is_finite().then_some(Self { basis, inverse, origin })
    }

    /// Returns it moved to `origin`, or `None` if that is not finite.
    pub fn at(&self, origin: Vec3) -> Option<Self> {
        origin.is_finite().then_some(Self { origin, ..*self })
    }

    pub fn origin(&self) -> Vec3 {
        self.origin
    }

    pub fn point_to_local(&self, parent: Vec3) -> Vec3 {
        self.inverse * (parent - self.origin)
    }

    pub fn point_to_parent(&self, local: Vec3) -> Vec3 {
        self.basis * local + self.origin
    }

    pub fn vector_to_local(&self, parent: Vec3) -> Vec3 {
        self.inverse * parent
    }

    pub fn vector_to_parent(&self, local: Vec3) -> Vec3 {
        self.basis * local
    }

    /// Returns a unit normal that stays perpendicular to a stretched surface. Zero stays zero.
    pub fn normal_to_parent(&self, local: Vec3) -> Vec3 {
        (self.inverse.transpose() * local).normalize_or_zero()
    }

    /// The result is not normalized.
    pub fn normal_to_local(&self, parent: Vec3) -> Vec3 {
        self.basis.transpose() * parent
    }

    pub fn bounds_to_parent(&self, local: Bounds) -> Bounds {
        if !local.is_finite() {
            return local;
        }
        let centre = self.point_to_parent(local.min.midpoint(local.max));
        Bounds::around(centre, self.basis.abs() * ((local.max - local.min) * 0.5))
    }

    /// Returns this placement in the local space of `other`. Both must have the same parent.
    pub fn seen_from(&self, other: &Self) -> Self {
        Self {
            basis: other.inverse * self.basis,
            inverse: self.inverse * other.basis,
            origin: other.point_to_local(self.origin),
        }
    }

    /// Rounded so coarsely that rounding noise seldom changes it.
    pub fn quantized(&self) -> Self {
        const STEPS: f32 = 256.0;
        let round = |v: f32| (v * STEPS).round() / STEPS;
        let basis = Mat3A::from_cols_array(&self.basis.to_cols_array().map(round));
        Self::new(basis, self.origin.map(round)).unwrap_or(*self)
    }
}

/// A shape with its transform in the space of a zone or of the world.
#[derive(Clone, Debug, PartialEq)]
pub struct PlacedShape {
    pub shape: Shape<'static>,
    pub placement: Placement,
}

impl PlacedShape {
    pub fn bounds(&self) -> Bounds {
        self.placement.bounds_to_parent(self.shape.bounds())
    }

    /// Zero or less inside a solid shape.
    pub fn distance(&self, point: Vec3) -> f32 {
        self.separation(point).distance
    }

    pub fn contains(&self, point: Vec3) -> bool {
        self.shape.contains(self.placement.point_to_local(point))
    }

    pub fn separation(&self, point: Vec3) -> Separation {
        let local = self.shape.separation(self.placement.point_to_local(point));
        let stretch = self.placement.vector_to_parent(local.direction).length();
        let direction = self.placement.normal_to_parent(local.direction);
        Separation { direction, distance: local.distance * stretch }
    }

    /// Returns the furthest point along `toward`, or `None` if the shape has no finite volume.
    pub fn furthest_point(&self, toward: Vec3) -> Option<Vec3> {
        let local = self.shape.furthest_point(self.placement.normal_to_local(toward))?;
        Some(self.placement.point_to_parent(local))
    }
}

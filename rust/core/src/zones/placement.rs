//! Where a zone or a shape stands, scale included, and the box round it.

use glam::{Mat3A, Vec3};

/// An axis-aligned box. It is empty when `min` exceeds `max`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    pub min: Vec3,
    pub max: Vec3,
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3::INFINITY, max: Vec3::NEG_INFINITY };
    pub const ENDLESS: Self = Self { min: Vec3::NEG_INFINITY, max: Vec3::INFINITY };

    pub fn around(centre: Vec3, half: Vec3) -> Self {
        Self { min: centre - half, max: centre + half }
    }

    pub fn is_empty(&self) -> bool {
        self.min.cmpgt(self.max).any()
    }

    /// Neither empty nor endless.
    pub fn is_finite(&self) -> bool {
        (self.max - self.min).is_finite()
    }

    pub fn contains(&self, point: Vec3) -> bool {
        (self.min.cmple(point) & point.cmple(self.max)).all()
    }

    pub fn encloses(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn grown(self, by: f32) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    /// The centres of the cells of a grid with `count` cells along each side.
    pub fn grid(self, count: usize) -> impl Iterator<Item = Vec3> {
        (0..count.pow(3)).map(move |i| {
            let cell = [i % count, i / count % count, i / count / count].map(|n| n as f32 + 0.5);
            self.min + (self.max - self.min) * Vec3::from(cell) / count as f32
        })
    }
}

/// A transform that can be undone. "Inner" is its own space, and "outer" its parent's.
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
    /// None if it is not finite, or squashes an axis flat.
    pub fn new(basis: Mat3A, origin: Vec3) -> Option<Self> {
        /// The editor turns a scale of zero into 0.00001, which is meant as zero all the same.
        const FLATTEST: f32 = 2e-5;
        let thinnest = basis.x_axis.length().min(basis.y_axis.length()).min(basis.z_axis.length());
        if !(thinnest > FLATTEST && basis.determinant().is_normal() && origin.is_finite()) {
            return None;
        }
        let inverse = basis.inverse();
        inverse.is_finite().then_some(Self { basis, inverse, origin })
    }

    pub fn inner_point(&self, outer: Vec3) -> Vec3 {
        self.inverse * (outer - self.origin)
    }

    pub fn outer_point(&self, inner: Vec3) -> Vec3 {
        self.basis * inner + self.origin
    }

    pub fn inner_vector(&self, outer: Vec3) -> Vec3 {
        self.inverse * outer
    }

    pub fn outer_vector(&self, inner: Vec3) -> Vec3 {
        self.basis * inner
    }

    /// Carries a normal outward, so that it stays square to a stretched surface. Zero stays zero.
    pub fn outer_normal(&self, inner: Vec3) -> Vec3 {
        (self.inverse.transpose() * inner).normalize_or_zero()
    }

    /// Carries a normal inward, at any length.
    pub fn inner_normal(&self, outer: Vec3) -> Vec3 {
        self.basis.transpose() * outer
    }

    pub fn outer_bounds(&self, inner: Bounds) -> Bounds {
        if !inner.is_finite() {
            return inner;
        }
        let centre = self.outer_point(inner.min.midpoint(inner.max));
        Bounds::around(centre, self.basis.abs() * ((inner.max - inner.min) * 0.5))
    }

    /// This placement as seen from inside `other`, when both have the same outer space.
    pub fn seen_from(&self, other: &Self) -> Self {
        Self {
            basis: other.inverse * self.basis,
            inverse: self.inverse * other.basis,
            origin: other.inner_point(self.origin),
        }
    }

    /// Rounded so coarsely that rounding noise seldom changes it.
    pub(super) fn coarse(&self) -> Self {
        const STEPS: f32 = 256.0;
        let round = |v: f32| (v * STEPS).round() / STEPS;
        let basis = Mat3A::from_cols_array(&self.basis.to_cols_array().map(round));
        Self::new(basis, self.origin.map(round)).unwrap_or(*self)
    }
}

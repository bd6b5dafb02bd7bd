//! An angle that grounds are tested against.

use glam::Vec3;
use serde::{Deserialize, Serialize};

/// A slope's angle, with the cosine that tests against it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(from = "f32", into = "f32")]
pub struct Slope {
    angle: f32,
    cos: f32,
}

impl Slope {
    /// A slope built at exactly the limit passes, though contact normals are only good to 0.1°.
    const ALLOWANCE: f32 = 0.005;
    /// Short of vertical, so that a floor always has a height.
    const STEEPEST: f32 = 1.55;

    pub fn new(angle: f32) -> Self {
        Self { angle, cos: libm::cosf(angle.clamp(0.0, Self::STEEPEST) + Self::ALLOWANCE) }
    }

    pub fn angle(self) -> f32 {
        self.angle
    }

    pub fn cos(self) -> f32 {
        self.cos
    }

    /// Returns whether ground with this normal is no steeper than the slope.
    pub fn admits(self, normal: Vec3, up: Vec3) -> bool {
        normal.dot(up) >= self.cos
    }
}

impl From<f32> for Slope {
    fn from(angle: f32) -> Self {
        Self::new(angle)
    }
}

impl From<Slope> for f32 {
    fn from(slope: Slope) -> Self {
        slope.angle
    }
}

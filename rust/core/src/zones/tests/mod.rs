//! Tests of the zones, by topic.

mod blending;
mod broad_phase;
mod fields;

use fastrand::Rng;

use super::*;
use crate::geometry::{Bounds, ConvexShape, PlacedShape, Placement, Shape};

pub fn within(rng: &mut Rng, half: f32) -> Vec3 {
    (Vec3::new(rng.f32(), rng.f32(), rng.f32()) * 2.0 - 1.0) * half
}

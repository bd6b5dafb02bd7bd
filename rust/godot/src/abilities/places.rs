//! Ladders, water and seats: the Area3Ds that groups mark, and which of them a body is at.

use gravity_core::abilities::Places;

use crate::body::GravityCharacterBody3D;

/// Scripts may have changed the level since the last call.
#[allow(dead_code)]
pub fn begin_pass() {}

pub fn find(_body: &GravityCharacterBody3D) -> Places {
    Places::default()
}

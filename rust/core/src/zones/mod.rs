//! Gravity zones: their fields, their volumes, and how they blend.

use glam::Vec3;

use crate::motion::{Frame, NodeId};

/// What the zones round a position say, taken together.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// The position is in at least one zone, whether or not any has an answer.
    pub inside: bool,
    /// The unit up, if the zones have an answer.
    pub up: Option<Vec3>,
    /// The pull in m/s², if the zones give one. A surface zone gives a pull and no up.
    pub pull: Option<f32>,
    /// The zone in charge hands the choice of up to the surface sweep.
    pub surface: bool,
    /// The strongest zone.
    pub dominant: Option<NodeId>,
    /// Equal on two ticks when the same zones gave `up`, so that its change is due to travel.
    pub signature: u32,
    /// The zone that carries airborne bodies with it, as it stands now.
    pub carrier: Option<Frame>,
}

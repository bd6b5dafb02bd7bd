//! The mover on a world of parry shapes. These tests show that its geometry is right, and the
//! scenarios in `tests/` show that it copes with real engines.

mod air;
mod properties;
pub(crate) mod scene;
mod slopes;
mod steps;
mod walls;
mod world;

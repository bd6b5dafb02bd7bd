//! The rig behind a real mover, in a world of parry shapes. These tests show that its geometry is
//! right, and the scenarios in `tests/` show that it copes with real engines.

mod film;
mod following;
mod obstacles;
mod portals;
mod random_walks;
mod trail;
mod turning;

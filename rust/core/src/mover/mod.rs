//! Moves a shape through the world by solving against contact planes.
//!
//! [`Mover::advance`] splits a move into `substeps`, each short enough that one overlap query at
//! its target can be trusted. `contacts` turns that query into planes. `ground` (with `steps`) or
//! `air` then asks the `solver` for the nearest free position. `platform` carries the body before
//! the move and hands velocity over after it, and `push` works out impulses for rigid bodies.
//! A world answers the overlap queries of flat shapes by means of `Shape::collide`.

mod advance;
mod air;
mod character;
mod contacts;
mod context;
mod crest;
mod debris;
mod depenetrate;
mod ground;
mod platform;
mod push;
mod report;
mod request;
mod solver;
mod steps;
mod substeps;
#[cfg(test)]
pub(crate) mod tests;
mod tolerances;

pub use advance::Mover;
pub use contacts::Contacts;
pub use platform::{FrameView, Ride, adopt_velocity, ride_in_place};
pub use report::{Collision, MoveReport, Push, SurfaceKind};
pub use request::{MoveMode, MoveOutcome, MoveRequest};

//! Moves a shape through the world by solving against contact planes.
//!
//! [`Mover::advance`] splits a move into `substeps`, each short enough that one overlap query at
//! its target can be trusted. `contacts` turns that query into planes. `ground` (with `steps`) or
//! `air` then asks the `solver` for the nearest free position. `push` and `blows` work out impulses
//! for rigid bodies. All of this is in a frame that stands still: `crate::frames` deals with those that move.
//! A world answers the overlap queries of flat shapes by means of `Shape::collide`.

mod advance;
mod air;
mod blows;
mod brink;
mod character;
mod contacts;
mod context;
mod crest;
mod debris;
mod depenetrate;
mod dismount;
mod ground;
mod one_way;
mod push;
mod report;
mod request;
mod solver;
mod steps;
mod substeps;
#[cfg(test)]
pub(crate) mod tests;
pub(crate) mod tolerances;

pub use advance::{MoveFrame, Moved, Mover};
pub use contacts::Contacts;
pub use ground::Ground;
pub use one_way::OneWayRule;
pub use push::AT_REST;
pub use push::press_on_floor;
pub use report::{Collision, MoveReport, Push, SurfaceKind};
pub use request::{MoveMode, MoveOutcome, MoveRequest};

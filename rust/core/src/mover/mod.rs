//! Moves a hull through the world on contact planes.

mod order;

pub use order::{Gait, Order, Outcome};

//! All that scripts see of the body. These files declare names and hand the work on.

mod abilities;
mod contact;
mod influence;
mod methods;
mod mover;
mod properties;
mod saving;
mod stock_names;

pub use contact::GravityContact3D;
pub use mover::{GravityMover3D, SHADOWING_METHODS};

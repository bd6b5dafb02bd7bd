//! Carries rigid bodies with a moving zone, so that they behave as if it stood still.
//!
//! The physics engine goes on simulating them in world space. Before each step, a [`Carrier`] works
//! out how the zone will move during it. Each body's [`Load`] then takes the zone's share out of the
//! last step, and puts its share of the coming one in.

mod carrier;
mod history;
mod load;
mod twist;

pub use self::carrier::{Carrier, HullMotion};
pub use self::history::PoseHistory;
pub use self::load::{CargoState, Followed, Load};
pub use self::twist::{Twist, Velocity};

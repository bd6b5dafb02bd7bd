//! The geometry of a view that follows a character: smooth between ticks, steady under any up.
//!
//! A [`Trail`] watches the body from tick to tick. In each drawn frame, [`Rig::update`] turns a point
//! of that trail into the camera's pose, and is the place to start reading. It sees the level through
//! the trait [`Level`].

mod aim;
mod ball;
mod between_ticks;
mod boom;
mod cartwheel;
mod cuts;
mod dodger;
pub mod fade;
mod foresight;
mod held_stick;
mod inputs;
mod level;
mod odometer;
mod offsets;
mod orbit;
mod outlook;
mod reframe;
mod rig;
mod shot;
mod sight;
mod spring;
mod step_ease;
#[cfg(test)]
mod tests;
mod trail;
mod turn_budget;
mod up_ease;
mod way_back;
mod window;
mod wish;

pub use cartwheel::Cartwheel;
pub use cuts::{CutWatch, SteeringView};
pub use held_stick::HeldStick;
pub use inputs::{Controls, Framing, Subject};
pub use level::{Beyond, Hit, Level};
pub use orbit::Orbit;
pub use rig::{Placement, Rig};
pub use shot::ZoneView;
pub use step_ease::StepEase;
pub use trail::{Cut, TargetSample, Trail, TrailPoint, UpMode};
pub use window::Portal;

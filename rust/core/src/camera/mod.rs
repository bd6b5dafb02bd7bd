//! The geometry of a view that follows a character: smooth between ticks, steady under any up.

mod boom;
mod cartwheel;
mod held_stick;
mod orbit;
mod step_ease;
mod trail;

pub use boom::Boom;
pub use cartwheel::Cartwheel;
pub use held_stick::HeldStick;
pub use orbit::Orbit;
pub use step_ease::StepEase;
pub use trail::{Cut, TargetSample, Trail, TrailPoint};

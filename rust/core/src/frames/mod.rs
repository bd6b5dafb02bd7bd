//! Moving frames. Inside one, everything behaves as it would if the frame stood still.
//!
//! A character has at most two frames. Its **carrier** is the zone that holds it, as a ship's cabin
//! does. Its **platform** is the node that it stands on, or last stood on.
//!
//! A tick uses them in three steps:
//!
//! 1. [`ride`] sorts the frames' teleports from their motion (`teleports`, by `teleport_rule`). It
//!    then moves the body as far as the frames have moved (`follow`), and returns that as a [`Ride`].
//! 2. [`move_in_frame`] has the mover make the body's own move, as if the frame stood still. The
//!    mover sees the world through a [`FrameView`].
//! 3. `hand_over` passes the body between floor and air, and from one frame to the next.
//!
//! [`end_tick`] comes last.
//!
//! # The velocities
//!
//! | Name | Of what | Relative to |
//! |---|---|---|
//! | `Motion::velocity` | the body | the platform while on it, and the carrier in the air |
//! | `Motion::world_velocity` | the body, as it really went in the last tick | the world |
//! | `Motion::inherited_velocity` | the platform (or ladder, seat, water), when the body left it | the carrier |
//! | `Forces::velocity` | what wind and blows add to the body's own | nothing: it is a difference |
//! | `Frames::platform_drift` | the platform, now that the body is in the air | the carrier |
//! | `TrackedFrame::world_velocity` | a frame, at the body | the world |
//!
//! With no carrier, "relative to the carrier" is relative to the world.
//!
//! # A jump on a moving platform
//!
//! One thing holds from before the takeoff until after the landing: **the body's velocity through
//! the world is `Motion::velocity` plus that of the frame which it is relative to.** A change of frame
//! changes both terms and not their sum. There are two exceptions: `platform_on_leave` may withhold some
//! of the platform's velocity at the takeoff, and `MAX_SKID` limits what is left after the landing.
//!
//! Take a platform that goes east at 3 m/s, and no carrier.
//!
//! - **Standing.** `velocity` is zero. Each ride moves the body 3 m/s east.
//! - **Takeoff.** The ride comes first, as on any other tick. The jump then sets `velocity` to 5 m/s
//!   up, and the body moves by that. Only now does `hand_over` add the platform's 3 m/s to
//!   `velocity`, since the ride has already made this tick's eastward move. It also notes those
//!   3 m/s as `inherited_velocity`, so that steering in the air works on the rest and never brakes them.
//! - **In the air.** The flight is free: if the platform stops, the body flies on. But the body has to
//!   meet the platform's walls as if they stood still. So the ride moves it by the platform's present
//!   velocity, the `platform_drift`, and its own move is by `velocity` less that. The two add up to
//!   `velocity`, whatever the platform does.
//! - **Landing.** `hand_over` takes the platform's velocity off `velocity` again, and what is left is a
//!   skid. A new platform's velocity is a guess until the next ride measures it: see [`Status`].
//!
//! Rigid bodies are moved by the engine's solver, whose steps have to be predicted. So `cargo` carries
//! them by a method of its own, and shares only the teleport rule.

pub mod cargo;
mod follow;
mod hand_over;
mod history;
mod obstacles;
mod own_move;
mod ride;
mod teleport_rule;
mod teleports;
#[cfg(test)]
mod tests;
mod view;
mod world;

pub use self::hand_over::adopt_velocity;
pub use self::history::{Frames, Jitter, Status, TrackedFrame};
pub use self::obstacles::{Sighting, Sightings, Suspect};
pub use self::own_move::{find_floor_underfoot, move_in_frame, snap_to_floor};
pub use self::ride::{Ride, ride, ride_in_place};
pub use self::teleports::end_tick;
pub use self::view::{FrameMover, FrameView};
pub use self::world::{FrameState, FrameWorld};

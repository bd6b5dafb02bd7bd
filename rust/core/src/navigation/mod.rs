//! Navigation under any gravity: baking a mesh, and following paths over it.
//!
//! Finding a path is left to Godot's navigation server.

mod bake;
mod corridor;
mod funnel;
mod route;
mod surface;
#[cfg(test)]
mod tests;
mod triangle;

pub use self::bake::{
    BakeError, BakeProgress, BakeSettings, GravityField, Level, LevelShape, NavMesh, Up,
};
pub use self::corridor::pull_taut;
pub use self::route::{Route, Steering, Waypoint};
pub use self::surface::Surface;

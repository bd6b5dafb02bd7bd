//! Navigation under any gravity: baking a mesh, finding a route over it, and following the route.

mod bake;
mod follower;
mod map;
mod route;
mod surface;
#[cfg(test)]
mod tests;
mod triangle;
mod turns;

pub use self::bake::{
    BakeError, BakeProgress, BakeSettings, GravityField, Level, LevelShape, NavMesh, Up,
};
pub use self::follower::{
    Actions, Follower, Gravity, Hit, LinkEntry, Manner, Other, Presence, Prowess, Senses, Stance,
    Surroundings,
};
pub use self::map::{Atlas, Chart, Joining, Limits, Link, LinkWay, Piece, Terms};
pub use self::route::{Route, Waypoint};
pub use self::surface::Surface;
pub use self::turns::Turns;

//! Shapes, and all that is measured on them.
//!
//! [`Shape`] is the one type for a collider, a zone's volume and what a bake reads. Its convex
//! case, [`ConvexShape`], has the support function, and is also what a character is made of. Three
//! kinds of question are asked of a shape, each in a file that has one arm for each kind of shape:
//!
//! - `distance`: is a point inside, and which way is the surface? Zones ask that.
//! - `narrow_phase`: where does a convex shape touch it? The mover asks that.
//! - `triangulate`: what are its faces? The navigation bake asks that.
//!
//! Hulls, meshes and height maps are shared by their clones, and never change. Each builds the
//! index that a question needs when that question is first asked.

mod bounds;
mod contact_pair;
mod convex;
pub mod distance;
mod height_map;
mod hull;
mod mesh;
mod narrow_phase;
mod placement;
mod resize;
mod shape;
mod shell;
mod triangulate;

pub use self::bounds::Bounds;
pub use self::contact_pair::{CONTACT_RANGE, CONTACT_TOLERANCE, ContactPair};
pub use self::convex::ConvexShape;
pub use self::mesh::Mesh;
pub use self::placement::{PlacedShape, Placement};
pub use self::shape::Shape;

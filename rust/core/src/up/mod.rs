//! Which way is up, and turning to it.

mod turn;

pub use turn::{adopt_pose, adopt_up, reset};

//! What a body draws of itself, in the game and in the editor.

mod draw;
mod gizmo;

pub use draw::follow_setting;

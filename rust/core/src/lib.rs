//! The character, with no engine in it. `docs/ARCHITECTURE.md` has the map.

pub mod abilities;
pub mod animation;
pub mod camera;
pub mod fault;
pub mod forces;
pub mod frames;
pub mod geometry;
pub mod math;
pub mod motion;
pub mod mover;
pub mod navigation;
pub mod portal;
pub mod saving;
pub mod settings;
pub mod shape;
pub mod up;
pub mod world;
pub mod zones;

//! Riding and cargo, in worlds with no engine.

mod cargo;
mod platforms;

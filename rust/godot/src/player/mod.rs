//! The camera, input and animator that make a body a player.

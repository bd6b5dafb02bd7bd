//! The nodes that bake a navigation mesh under any gravity, and steer a body along it.

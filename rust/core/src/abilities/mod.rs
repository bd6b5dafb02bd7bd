//! Abilities: all locomotion, talking through one bit mask.

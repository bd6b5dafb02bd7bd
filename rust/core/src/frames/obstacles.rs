//! Tells the level geometry that stands still from that which travels with a body's frame.
//!
//! An engine does not say which colliders make up a ship. A collider is an obstacle if it has kept
//! its place while the frame has moved, so it has to be seen twice. Until then there is only a guess.

use serde::{Deserialize, Serialize};

use crate::motion::NodeId;

/// Where a collider was in the last tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sighting {
    pub node: NodeId,
    /// A hash of its transform.
    pub place: u32,
}

impl Sighting {
    pub fn new(node: NodeId, transform: [f32; 12]) -> Self {
        Self { node, place: crc32fast::hash(transform.map(f32::to_le_bytes).as_flattened()) }
    }
}

/// A collider near the body's path that shows no sign of moving.
#[derive(Clone, Copy)]
pub struct Suspect {
    pub sighting: Sighting,
    /// The guess, which goes by the scene tree.
    pub seems_obstacle: bool,
}

/// The suspects of the last tick. A snapshot holds them, so they are few.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sightings {
    list: [Sighting; Self::CAPACITY],
    count: u8,
}

impl Default for Sightings {
    fn default() -> Self {
        Self { list: [Sighting { node: NodeId(0), place: 0 }; Self::CAPACITY], count: 0 }
    }
}

/// Keeps the first `CAPACITY`.
impl FromIterator<Sighting> for Sightings {
    fn from_iter<I: IntoIterator<Item = Sighting>>(sightings: I) -> Self {
        let mut kept = Self::default();
        for (slot, sighting) in kept.list.iter_mut().zip(sightings) {
            *slot = sighting;
            kept.count += 1;
        }
        kept
    }
}

impl Sightings {
    pub const CAPACITY: usize = 6;

    pub fn as_slice(&self) -> &[Sighting] {
        &self.list[..self.count.into()]
    }

    pub fn is_obstacle(&self, suspect: &Suspect) -> bool {
        self.has_kept_its_place(suspect).unwrap_or(suspect.seems_obstacle)
    }

    /// Replaces the sightings with this tick's. If there are too many, it first keeps those whose
    /// guess has proved wrong, and then those whose guess is untried.
    pub fn update(&mut self, mut suspects: Vec<Suspect>) {
        suspects.sort_unstable_by_key(|suspect| {
            let rank = match self.has_kept_its_place(suspect) {
                Some(is_obstacle) if is_obstacle != suspect.seems_obstacle => 0,
                None => 1,
                Some(_) => 2,
            };
            (rank, suspect.sighting)
        });
        // A node such as a `GridMap` has many colliders.
        suspects.dedup_by_key(|suspect| suspect.sighting.node);
        *self = suspects.iter().map(|suspect| suspect.sighting).collect();
    }

    fn has_kept_its_place(&self, Suspect { sighting, .. }: &Suspect) -> Option<bool> {
        self.as_slice().iter().find(|last| last.node == sighting.node).map(|last| last == sighting)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wrong_guess_is_put_right_among_more_suspects_than_are_kept() {
        // Every one is taken for a part of the ship, but the last stands still.
        let suspects = |tick: u32| -> Vec<_> {
            let sighting =
                |id| Sighting { node: NodeId(id), place: if id == 11 { 0 } else { tick } };
            (0..12).map(|id| Suspect { sighting: sighting(id), seems_obstacle: false }).collect()
        };
        let mut sightings = Sightings::default();
        for tick in 0..10 {
            let now = suspects(tick);
            let obstacles: Vec<_> = (0..12).filter(|&id| sightings.is_obstacle(&now[id])).collect();
            assert_eq!(obstacles, if tick < 2 { vec![] } else { vec![11] }, "tick {tick}");
            sightings.update(now);
        }
    }
}

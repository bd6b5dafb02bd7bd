//! Finds the zones near a position without looking at the rest.

use glam::Vec3;
use parry3d::bounding_volume::Aabb;
use parry3d::partitioning::{Bvh, BvhBuildStrategy};

use super::placement::Bounds;

/// An item is found from at least this far outside its bounds, in metres. Whoever asks can then
/// notice that it has come nearer since it was last placed.
const MARGIN: f32 = 1.0;

/// A tree of fewer items is shallow however it grew.
const WORTH_REBUILDING: usize = 32;

/// So few items are quicker to go through than to look up.
const FEW: usize = 4;

/// An item's place in an [`Index`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slot(u32);

struct Entry<T> {
    item: T,
    /// Looser than the item's bounds, so that small moves leave the tree alone.
    loose: Bounds,
}

pub struct Index<T> {
    entries: Vec<Option<Entry<T>>>,
    vacant: Vec<u32>,
    tree: Bvh,
    /// Items that the tree cannot hold, because they have no end.
    endless: Vec<u32>,
    insertions: usize,
}

impl<T> Default for Index<T> {
    fn default() -> Self {
        let tree = Bvh::new();
        Self { entries: Vec::new(), vacant: Vec::new(), tree, endless: Vec::new(), insertions: 0 }
    }
}

impl<T> Index<T> {
    pub fn is_empty(&self) -> bool {
        self.entries.len() == self.vacant.len()
    }

    pub fn insert(&mut self, item: T, bounds: Bounds) -> Slot {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            self.entries.push(None);
            self.entries.len() as u32 - 1
        });
        self.entries[slot as usize] = Some(Entry { item, loose: Bounds::EMPTY });
        self.place(Slot(slot), bounds);
        Slot(slot)
    }

    pub fn remove(&mut self, Slot(slot): Slot) {
        if self.entries[slot as usize].take().is_some() {
            self.unlink(slot);
            self.vacant.push(slot);
        }
    }

    pub fn place(&mut self, Slot(slot): Slot, bounds: Bounds) {
        let Some(entry) = &mut self.entries[slot as usize] else { return };
        let fits = entry.loose.encloses(&bounds.grown(MARGIN));
        if fits && bounds.grown(3.0 * MARGIN).encloses(&entry.loose) {
            return;
        }
        let loose = bounds.grown(2.0 * MARGIN);
        entry.loose = loose;
        self.unlink(slot);
        if fits_tree(&loose) {
            self.tree.insert(to_aabb(&loose), slot);
            self.keep_balanced();
        } else if !loose.is_empty() {
            self.endless.push(slot);
        }
    }

    /// Visits every item whose bounds hold `point`, and some that are close, in no fixed order.
    pub fn near(&self, point: Vec3, mut visit: impl FnMut(&T)) {
        if self.entries.len() <= FEW {
            let entries = self.entries.iter().flatten();
            return entries.filter(|it| it.loose.contains(point)).for_each(|it| visit(&it.item));
        }
        let mut visit_slot = |slot: u32| {
            if let Some(entry) = &self.entries[slot as usize] {
                visit(&entry.item);
            }
        };
        let holding =
            self.tree.leaves(|node| (node.mins().cmple(point) & point.cmple(node.maxs())).all());
        holding.for_each(&mut visit_slot);
        self.endless.iter().copied().for_each(visit_slot);
    }

    fn unlink(&mut self, slot: u32) {
        self.tree.remove(slot);
        self.endless.retain(|&other| other != slot);
    }

    /// A tree grown leaf by leaf gets deep. Rebuilding it this seldom costs each insertion little.
    fn keep_balanced(&mut self) {
        self.insertions += 1;
        let count = self.tree.leaf_count() as usize;
        if count >= WORTH_REBUILDING && self.insertions * 2 > count {
            self.insertions = 0;
            let leaves = self.entries.iter().enumerate().filter_map(|(slot, entry)| {
                let loose = &entry.as_ref()?.loose;
                fits_tree(loose).then(|| (slot, to_aabb(loose)))
            });
            self.tree = Bvh::from_iter(BvhBuildStrategy::Binned, leaves);
        }
    }
}

/// The tree compares the volumes of boxes, which must not overflow.
fn fits_tree(bounds: &Bounds) -> bool {
    const WIDEST: f32 = 1e10;
    bounds.is_finite() && Bounds::around(Vec3::ZERO, Vec3::splat(WIDEST)).encloses(bounds)
}

fn to_aabb(bounds: &Bounds) -> Aabb {
    Aabb::new(bounds.min, bounds.max)
}

//! Which seats are taken. It mirrors each body's own state, so a snapshot restores it too.

use std::cell::RefCell;
use std::collections::BTreeMap;

use gravity_core::motion::NodeId;

thread_local! {
    /// How many bodies hold each volume.
    static HOLDERS: RefCell<BTreeMap<NodeId, usize>> = const { RefCell::new(BTreeMap::new()) };
}

/// One body's hold on a volume. It ends when this is dropped.
#[derive(Default)]
pub struct SeatClaim(Option<NodeId>);

impl SeatClaim {
    #[inline]
    pub fn set(&mut self, volume: Option<NodeId>) {
        let old = std::mem::replace(&mut self.0, volume);
        if old == volume {
            return;
        }
        HOLDERS.with_borrow_mut(|holders| {
            if let Some(count) = old.and_then(|old| holders.get_mut(&old)) {
                *count -= 1;
            }
            if let Some(volume) = volume {
                *holders.entry(volume).or_default() += 1;
            }
            holders.retain(|_, count| *count > 0);
        });
    }

    pub fn is_held_by_another(&self, volume: NodeId) -> bool {
        self.0 != Some(volume) && HOLDERS.with_borrow(|holders| holders.contains_key(&volume))
    }
}

impl Drop for SeatClaim {
    fn drop(&mut self) {
        self.set(None);
    }
}

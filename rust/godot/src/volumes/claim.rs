//! Which seats are taken. It mirrors each body's own state, so a snapshot restores it too.

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::builtin::Rid;
use gravity_core::motion::NodeId;

thread_local! {
    /// How many bodies hold each volume, in each physics space. Two peers in one tree have the same ids.
    static HOLDERS: RefCell<BTreeMap<(u64, NodeId), usize>> = const { RefCell::new(BTreeMap::new()) };
}

/// One body's hold on a volume. It ends when this is dropped.
#[derive(Default)]
pub struct SeatClaim {
    space: u64,
    volume: Option<NodeId>,
}

impl SeatClaim {
    /// The body has entered this physics space.
    pub fn move_to(&mut self, space: Rid) {
        let volume = self.volume;
        self.set(None);
        self.space = space.to_u64();
        self.set(volume);
    }

    #[inline]
    pub fn set(&mut self, volume: Option<NodeId>) {
        let old = std::mem::replace(&mut self.volume, volume);
        if old == volume {
            return;
        }
        HOLDERS.with_borrow_mut(|holders| {
            if let Some(count) = old.and_then(|old| holders.get_mut(&(self.space, old))) {
                *count -= 1;
            }
            if let Some(volume) = volume {
                *holders.entry((self.space, volume)).or_default() += 1;
            }
            holders.retain(|_, count| *count > 0);
        });
    }

    pub fn is_held_by_another(&self, volume: NodeId) -> bool {
        self.volume != Some(volume)
            && HOLDERS.with_borrow(|holders| holders.contains_key(&(self.space, volume)))
    }
}

impl Drop for SeatClaim {
    fn drop(&mut self) {
        self.set(None);
    }
}

//! The colliders and frames that a body lately met.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::motion::{Frame, NodeId};
use smallvec::SmallVec;

use super::ColliderInfo;
use crate::identity;

/// More than one move meets, and few enough to search in a line.
const MAX_CACHED: usize = 16;

#[derive(Default)]
pub struct ColliderCache {
    /// Each with the value that `uses` had when it was last used.
    entries: SmallVec<[(ColliderInfo, u64); 1]>,
    uses: u64,
}

impl ColliderCache {
    pub fn by_rid(&mut self, rid: Rid) -> Option<&mut ColliderInfo> {
        let index = self.find(|info| info.rid() == rid)?;
        Some(self.touch(index))
    }

    /// Looks in `body`'s tree for a node that it has not met, as after a restored snapshot.
    pub fn by_id(&mut self, id: NodeId, body: &Node) -> Option<&mut ColliderInfo> {
        if let Some(index) = self.find_latest(|info| info.id() == Some(id)) {
            return Some(self.touch(index));
        }
        let node = identity::find(body, id)?;
        Some(self.add(ColliderInfo::of_frame(id, node)))
    }

    /// Returns the character whose surface is at `point`, if it is one of these.
    pub fn character_at(&self, point: Vec3, normal: Vec3) -> Option<Rid> {
        let mut infos = self.entries.iter().rev().map(|(info, _)| info);
        let is_there = |info: &&ColliderInfo| {
            info.peer().is_some_and(|peer| is_alive(info) && peer.is_at(point, normal))
        };
        infos.find(is_there).map(ColliderInfo::rid)
    }

    /// Whether the frame's node is somewhere else now.
    pub fn has_moved(&self, frame: &Frame) -> bool {
        self.find_latest(|info| info.id() == Some(frame.node) && info.node().is_some())
            .is_some_and(|index| self.entries[index].0.has_left(frame))
    }

    pub fn add(&mut self, info: ColliderInfo) -> &mut ColliderInfo {
        if self.entries.len() == MAX_CACHED {
            let oldest = (0..MAX_CACHED).min_by_key(|&index| self.entries[index].1);
            self.entries.swap_remove(oldest.unwrap_or_default());
        }
        self.entries.push((info, 0));
        self.touch(self.entries.len() - 1)
    }

    /// Passes over the entries of freed nodes.
    #[inline]
    fn find(&self, is_wanted: impl Fn(&ColliderInfo) -> bool) -> Option<usize> {
        self.entries.iter().rposition(|(info, _)| is_wanted(info) && is_alive(info))
    }

    /// A node such as a `GridMap` has an entry for each of its bodies.
    #[inline]
    fn find_latest(&self, is_wanted: impl Fn(&ColliderInfo) -> bool) -> Option<usize> {
        let entries = self.entries.iter().enumerate();
        let wanted = entries.filter(|(_, (info, _))| is_wanted(info) && is_alive(info));
        wanted.max_by_key(|(_, (_, used))| *used).map(|(index, _)| index)
    }

    fn touch(&mut self, index: usize) -> &mut ColliderInfo {
        self.uses += 1;
        let (info, used) = &mut self.entries[index];
        *used = self.uses;
        info
    }
}

fn is_alive(info: &ColliderInfo) -> bool {
    info.node().is_none_or(Gd::is_instance_valid)
}

//! Which characters ride on which: in a seat, on a ladder, or standing on its back.
//!
//! A mount has to tick before its rider, or the rider would trail it by a tick. And nothing may ride
//! on what it is carrying, or each would lift the other without end.

use std::cell::RefCell;
use std::collections::BTreeMap;

use godot::classes::CharacterBody3D;
use godot::prelude::*;

/// A longer chain of riders is cut here. Two characters that stand on each other make an endless one.
const MAX_CHAIN: usize = 32;

thread_local! {
    /// Each rider's mount.
    static MOUNTS: RefCell<BTreeMap<InstanceId, InstanceId>> = const { RefCell::new(BTreeMap::new()) };
}

/// One rider's entry in the list. It is removed when this is dropped.
#[derive(Default)]
pub struct Riding(Option<(InstanceId, InstanceId)>);

impl Riding {
    #[inline]
    pub fn set(&mut self, rider: InstanceId, mount: Option<InstanceId>) {
        let entry = mount.map(|mount| (rider, mount));
        if std::mem::replace(&mut self.0, entry) != entry {
            MOUNTS.with_borrow_mut(|mounts| match mount {
                Some(mount) => mounts.insert(rider, mount),
                None => mounts.remove(&rider),
            });
        }
    }
}

impl Drop for Riding {
    fn drop(&mut self) {
        if let Some((rider, _)) = self.0 {
            self.set(rider, None);
        }
    }
}

pub fn has_riders() -> bool {
    MOUNTS.with_borrow(|mounts| !mounts.is_empty())
}

/// How many characters are under this one.
pub fn depth(rider: InstanceId) -> usize {
    chain(rider).count() - 1
}

/// Whether `node` moves with `body`: it is under it in the tree, or is a part of one of its riders.
pub fn is_carried_by(node: &Gd<Node3D>, body: &Gd<Node3D>) -> bool {
    let id = body.instance_id();
    body.is_ancestor_of(node) || character_of(node).is_some_and(|it| chain(it).any(|it| it == id))
}

/// The character that `node` is, or else the nearest one above it in the tree.
pub fn character_of(node: &Gd<Node3D>) -> Option<InstanceId> {
    lineage::<CharacterBody3D>(node).next().map(|character| character.instance_id())
}

/// `node` and the nodes that move it, nearest first, as far as they are of class `T`.
pub fn lineage<T: Inherits<Node3D>>(node: &Gd<Node3D>) -> impl Iterator<Item = Gd<T>> + use<T> {
    let nodes = std::iter::successors(Some(node.clone()), |node| node.get_parent_node_3d());
    nodes.filter_map(|node| node.try_cast().ok())
}

/// A character, its mount, that mount's mount, and so on.
fn chain(rider: InstanceId) -> impl Iterator<Item = InstanceId> {
    let mount_of = |rider: &InstanceId| MOUNTS.with_borrow(|mounts| mounts.get(rider).copied());
    std::iter::successors(Some(rider), mount_of).take(MAX_CHAIN)
}

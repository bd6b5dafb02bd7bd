//! Keeps a copy of a node's collision shapes, and notices when they change.

use std::rc::Rc;

use glam::Mat3A;
use godot::classes::CollisionObject3D;
use godot::prelude::*;
use gravity_core::zones::{PlacedShape, Placement, ZoneShape};
use smallvec::SmallVec;

use super::shared_shapes::SharedShape;
pub use super::watch::OnChange;
use super::watch::Watched;
use crate::convert::{ToCore, is_same};

pub fn placement(transform: Transform3D) -> Option<Placement> {
    let [x, y, z] = transform.basis.to_cols().map(|column| column.core().into());
    Placement::new(Mat3A::from_cols(x, y, z), transform.origin.core())
}

struct Slot {
    watched: Watched,
    shared: Rc<SharedShape>,
    shape: Option<ZoneShape>,
    transform: Transform3D,
    disabled: bool,
}

/// The shapes or the curve of one node, as last seen.
#[derive(Default)]
pub struct ShapeSet {
    slots: Vec<Slot>,
}

/// One update of a [`ShapeSet`], which is given each current shape in turn.
pub struct ShapeUpdate<'a> {
    slots: &'a mut Vec<Slot>,
    on_change: &'a OnChange,
    count: usize,
    changed: bool,
}

impl ShapeSet {
    /// Replaces the set with the shapes that `list` adds. Returns whether anything changed.
    pub fn update(&mut self, on_change: &OnChange, list: impl FnOnce(&mut ShapeUpdate)) -> bool {
        let mut update =
            ShapeUpdate { slots: &mut self.slots, on_change, count: 0, changed: false };
        list(&mut update);
        let changed = update.changed || update.count < update.slots.len();
        update.slots.truncate(update.count);
        changed
    }

    /// How many shapes there are, usable or not.
    pub fn len(&self) -> usize {
        self.slots.len()
    }

    /// The resources of the shapes that are not disabled.
    pub fn enabled(&self) -> SmallVec<[InstanceId; 4]> {
        let enabled = self.slots.iter().filter(|slot| !slot.disabled);
        enabled.map(|slot| slot.watched.resource.instance_id_unchecked()).collect()
    }

    /// The usable shapes, each with whether it is disabled.
    pub fn parts(&self) -> impl Iterator<Item = (PlacedShape, bool)> {
        self.slots.iter().filter_map(|slot| {
            let (shape, placement) = (slot.shape.clone()?, placement(slot.transform)?);
            Some((PlacedShape { shape, placement }, slot.disabled))
        })
    }
}

impl ShapeUpdate<'_> {
    /// Adds a `Shape3D` or a `Curve3D`.
    pub fn resource(
        &mut self,
        resource: Gd<impl Inherits<Resource>>,
        transform: Transform3D,
        disabled: bool,
    ) {
        // A cast is a call into the engine, so only a new resource gets one.
        let known =
            self.slots.get(self.count).map(|it| it.watched.resource.instance_id_unchecked());
        if known != Some(resource.instance_id_unchecked()) {
            let watched = Watched::new(resource.upcast(), self.on_change);
            self.slots.insert(
                self.count,
                Slot {
                    shared: SharedShape::of(&watched.resource),
                    watched,
                    shape: None,
                    transform,
                    disabled,
                },
            );
        }
        let slot = &mut self.slots[self.count];
        self.count += 1;
        if slot.watched.take_change() {
            slot.shape = slot.shared.get();
            self.changed = true;
        }
        self.changed |= !is_same(&slot.transform, &transform) || slot.disabled != disabled;
        (slot.transform, slot.disabled) = (transform, disabled);
    }

    /// Adds every shape of `object`, transformed by `outer` if there is one.
    pub fn shapes_of(&mut self, object: &CollisionObject3D, outer: Option<Transform3D>) {
        for &owner in object.get_shape_owners().as_slice() {
            let owner = owner as u32;
            let inner = object.shape_owner_get_transform(owner);
            let transform = outer.map_or(inner, |outer| outer * inner);
            let disabled = object.is_shape_owner_disabled(owner);
            for i in 0..object.shape_owner_get_shape_count(owner) {
                if let Some(shape) = object.shape_owner_get_shape(owner, i) {
                    self.resource(shape, transform, disabled);
                }
            }
        }
    }
}

//! Reads a shape resource once for all the zones, areas and volumes that use it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use godot::prelude::*;
use gravity_core::geometry::Shape;

use super::shape_reader;
use super::watch::{OnChange, Watched};

thread_local! {
    /// By the resource's instance id.
    static BUILT: RefCell<BTreeMap<InstanceId, Weak<SharedShape>>> =
        const { RefCell::new(BTreeMap::new()) };
}

/// The shape built from one resource, for as long as anything uses it.
pub struct SharedShape {
    watched: Watched,
    shape: RefCell<Option<Shape<'static>>>,
}

impl SharedShape {
    pub fn of(resource: &Gd<Resource>) -> Rc<Self> {
        let id = resource.instance_id();
        BUILT.with_borrow(|built| built.get(&id)?.upgrade()).unwrap_or_else(|| {
            let ignore: OnChange = Rc::new(|| ());
            let watched = Watched::new(resource.clone(), &ignore);
            let shared = Rc::new(Self { watched, shape: RefCell::default() });
            BUILT.with_borrow_mut(|built| built.insert(id, Rc::downgrade(&shared)));
            shared
        })
    }

    /// Returns the shape, which is built again only if the resource has changed. Returns `None`
    /// for a ray, and for a resource that is empty or has a size that is not finite.
    pub fn get(&self) -> Option<Shape<'static>> {
        if self.watched.take_change() {
            let shape = shape_reader::from_resource(self.watched.resource.clone());
            self.shape.replace(shape.filter(Shape::is_measurable));
        }
        self.shape.borrow().clone()
    }
}

impl Drop for SharedShape {
    fn drop(&mut self) {
        let id = self.watched.resource.instance_id_unchecked();
        // The map may be gone already as the thread ends.
        let _ = BUILT.try_with(|built| built.borrow_mut().remove(&id));
    }
}

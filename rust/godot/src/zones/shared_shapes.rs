//! Builds the core's shape from a Godot resource. All users of one mesh share one built copy.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, ConcavePolygonShape3D, ConvexPolygonShape3D, Curve3D,
    CylinderShape3D, HeightMapShape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use gravity_core::math::direction;
use gravity_core::zones::ZoneShape;

use super::watch::{OnChange, Watched};
use crate::convert::ToCore;

thread_local! {
    /// By the resource's instance id.
    static BUILT: RefCell<BTreeMap<InstanceId, Weak<SharedShape>>> =
        const { RefCell::new(BTreeMap::new()) };
}

/// The shape built from one resource, for as long as anything uses it.
pub struct SharedShape {
    watched: Watched,
    shape: RefCell<Option<ZoneShape>>,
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

    /// Returns the shape, which is built again only if the resource has changed.
    pub fn get(&self) -> Option<ZoneShape> {
        if self.watched.take_change() {
            self.shape.replace(read(self.watched.resource.clone()));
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

/// Returns `None` for a resource that is empty, with a size that is not finite, or for a ray.
fn read(resource: Gd<Resource>) -> Option<ZoneShape> {
    let finite = |size: f32| size.is_finite().then_some(size);
    let points = |points: PackedVector3Array| -> Vec<Vec3> {
        points.as_slice().iter().map(|point| point.core()).collect()
    };
    match_class! { resource,
        sphere @ SphereShape3D => Some(ZoneShape::Sphere { radius: finite(sphere.get_radius())? }),
        cuboid @ BoxShape3D => {
            let size = cuboid.get_size().core();
            size.is_finite().then_some(ZoneShape::Box { size })
        },
        capsule @ CapsuleShape3D => {
            let (radius, height) = (finite(capsule.get_radius())?, finite(capsule.get_height())?);
            Some(ZoneShape::Capsule { radius, height })
        },
        cylinder @ CylinderShape3D => {
            let (radius, height) = (finite(cylinder.get_radius())?, finite(cylinder.get_height())?);
            Some(ZoneShape::Cylinder { radius, height })
        },
        boundary @ WorldBoundaryShape3D => {
            let Plane { normal, d } = boundary.get_plane();
            let distance = finite(d / normal.length())?;
            Some(ZoneShape::HalfSpace { normal: direction(normal.core())?, distance })
        },
        convex @ ConvexPolygonShape3D => ZoneShape::hull(&points(convex.get_points())),
        concave @ ConcavePolygonShape3D => ZoneShape::triangles(&points(concave.get_faces())),
        map @ HeightMapShape3D => {
            ZoneShape::height_map(map.get_map_width() as usize, map.get_map_data().as_slice())
        },
        curve @ Curve3D => ZoneShape::polyline(&points(curve.get_baked_points())),
        _ => None,
    }
}

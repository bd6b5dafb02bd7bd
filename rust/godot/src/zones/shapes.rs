//! Reads Godot's collision shapes into the core's, and notices when they change.

use std::cell::Cell;
use std::rc::Rc;

use glam::{Mat3A, Vec3};
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    Curve3D, CylinderShape3D, HeightMapShape3D, SphereShape3D, WorldBoundaryShape3D,
};
use godot::prelude::*;
use gravity_core::math::direction;
use gravity_core::zones::{Part, Placement, Shape};

use crate::convert::ToCore;

/// Tells a zone's record that it has to look again.
pub type Alarm = Rc<dyn Fn()>;

pub fn placement(transform: Transform3D) -> Option<Placement> {
    let [x, y, z] = transform.basis.to_cols().map(|column| column.core().into());
    Placement::new(Mat3A::from_cols(x, y, z), transform.origin.core())
}

/// A callable to connect in the editor too. gdext warns at exit about every plain Rust callable
/// connected there, for the sake of hot reloading, which this library does not do.
pub fn listener(heard: impl Fn() + 'static) -> Callable {
    Callable::from_fn("tell_zone", move |_| heard()).bind(&[Variant::nil()])
}

/// A resource, with a connection to its `changed` signal for as long as this lives.
pub struct Watched {
    pub resource: Gd<Resource>,
    changed: Rc<Cell<bool>>,
    listener: Callable,
}

impl Watched {
    pub fn new(mut resource: Gd<Resource>, alarm: &Alarm) -> Self {
        let changed = Rc::new(Cell::new(true));
        let (flag, alarm) = (changed.clone(), alarm.clone());
        let listener = listener(move || {
            flag.set(true);
            alarm();
        });
        resource.connect("changed", &listener);
        Self { resource, changed, listener }
    }

    /// True at first, and once after each change.
    pub fn take_change(&self) -> bool {
        self.changed.take()
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.resource.disconnect("changed", &self.listener);
    }
}

struct Member {
    watched: Watched,
    shape: Option<Shape>,
    transform: Transform3D,
    disabled: bool,
}

/// The shapes or the curve of one node, as last seen.
#[derive(Default)]
pub struct ShapeSet {
    members: Vec<Member>,
}

/// One look at a node's shapes, which are shown to it in turn.
pub struct Survey<'a> {
    members: &'a mut Vec<Member>,
    alarm: &'a Alarm,
    seen: usize,
    changed: bool,
}

impl ShapeSet {
    /// Takes what `show` shows as the whole set, and says whether it differs from the last.
    pub fn survey(&mut self, alarm: &Alarm, show: impl FnOnce(&mut Survey)) -> bool {
        let mut survey = Survey { members: &mut self.members, alarm, seen: 0, changed: false };
        show(&mut survey);
        let changed = survey.changed || survey.seen < survey.members.len();
        survey.members.truncate(survey.seen);
        changed
    }

    /// The usable shapes, each with whether it is disabled.
    pub fn parts(&self) -> impl Iterator<Item = (Part, bool)> {
        self.members.iter().filter_map(|member| {
            let (shape, placement) = (member.shape.clone()?, placement(member.transform)?);
            Some((Part { shape, placement }, member.disabled))
        })
    }
}

impl Survey<'_> {
    /// Shows a `Shape3D` or a `Curve3D`.
    pub fn resource(
        &mut self,
        resource: Gd<impl Inherits<Resource>>,
        transform: Transform3D,
        disabled: bool,
    ) {
        // A cast is a call into the engine, so only a new resource gets one.
        let known =
            self.members.get(self.seen).map(|it| it.watched.resource.instance_id_unchecked());
        if known != Some(resource.instance_id_unchecked()) {
            let watched = Watched::new(resource.upcast(), self.alarm);
            self.members.insert(self.seen, Member { watched, shape: None, transform, disabled });
        }
        let member = &mut self.members[self.seen];
        self.seen += 1;
        if member.watched.take_change() {
            member.shape = read(member.watched.resource.clone());
            self.changed = true;
        }
        self.changed |= (member.transform, member.disabled) != (transform, disabled);
        (member.transform, member.disabled) = (transform, disabled);
    }

    /// Shows every shape of `object`, placed by `outer` where that is given.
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

/// None for a resource with nothing in it, with a size that is not finite, or for a ray.
fn read(resource: Gd<Resource>) -> Option<Shape> {
    let finite = |size: f32| size.is_finite().then_some(size);
    let points = |points: PackedVector3Array| -> Vec<Vec3> {
        points.as_slice().iter().map(|point| point.core()).collect()
    };
    match_class! { resource,
        sphere @ SphereShape3D => Some(Shape::Sphere { radius: finite(sphere.get_radius())? }),
        cuboid @ BoxShape3D => {
            let size = cuboid.get_size().core();
            size.is_finite().then_some(Shape::Box { size })
        },
        capsule @ CapsuleShape3D => {
            let (radius, height) = (finite(capsule.get_radius())?, finite(capsule.get_height())?);
            Some(Shape::Capsule { radius, height })
        },
        cylinder @ CylinderShape3D => {
            let (radius, height) = (finite(cylinder.get_radius())?, finite(cylinder.get_height())?);
            Some(Shape::Cylinder { radius, height })
        },
        boundary @ WorldBoundaryShape3D => {
            let Plane { normal, d } = boundary.get_plane();
            let distance = finite(d / normal.length())?;
            Some(Shape::HalfSpace { normal: direction(normal.core())?, distance })
        },
        convex @ ConvexPolygonShape3D => Shape::hull(&points(convex.get_points())),
        concave @ ConcavePolygonShape3D => Shape::triangles(&points(concave.get_faces())),
        map @ HeightMapShape3D => {
            Shape::terrain(map.get_map_width() as usize, map.get_map_data().as_slice())
        },
        curve @ Curve3D => Shape::wire(&points(curve.get_baked_points())),
        _ => None,
    }
}

//! Converts between Godot's shapes and the core's.
//!
//! Godot has each shape in two forms: a resource, and the data that the physics server holds. A
//! query names only the second, which may have no resource at all.

use glam::Vec3;
use godot::classes::physics_server_3d::ShapeType;
use godot::classes::{
    BoxShape3D, CapsuleShape3D, CollisionObject3D, ConcavePolygonShape3D, ConvexPolygonShape3D,
    Curve3D, CylinderShape3D, HeightMapShape3D, PhysicsServer3D, Shape3D, SphereShape3D,
    WorldBoundaryShape3D,
};
use godot::prelude::*;
use gravity_core::geometry::{ConvexShape, Shape};

use super::queries::field;
use crate::convert::{ToCore, ToEngine};

/// A capsule with a shorter half spine, in metres, is given to the engine as a sphere.
const MIN_HALF_SPINE: f32 = 0.0005;

/// Reads a `Shape3D` or a `Curve3D`. Returns `None` for a ray, and for a curve that is no line.
pub fn from_resource(resource: Gd<Resource>) -> Option<Shape<'static>> {
    match_class! { resource,
        it @ WorldBoundaryShape3D => Some(half_space(it.get_plane())),
        it @ ConcavePolygonShape3D => Some(Faces::of_resource(&it).to_shape()),
        it @ HeightMapShape3D => {
            Some(Shape::height_map(it.get_map_width() as usize, it.get_map_data().to_vec()))
        },
        it @ Curve3D => Shape::polyline(points(&it.get_baked_points())),
        other => Some(ConvexResource::new(other.try_cast().ok()?).ok()?.read().into()),
    }
}

/// Lists each shape of a node as its owner and its index in that owner, which Godot's methods take.
pub fn shape_slots(node: &CollisionObject3D) -> impl Iterator<Item = (u32, i32)> {
    let owners = node.get_shape_owners();
    let owners = (0..owners.len()).map(move |index| owners[index] as u32);
    owners.flat_map(|owner| (0..node.shape_owner_get_shape_count(owner)).map(move |it| (owner, it)))
}

/// A CSG node hides its collision shape, but makes a new mesh whenever that changes. So the mesh's
/// id tells when to read the shape again. It is called by name, since a build of Godot may leave
/// CSG out.
pub fn csg_mesh(csg: &mut Object) -> Option<InstanceId> {
    let meshes: VarArray = csg.call("get_meshes", &[]).try_to().ok()?;
    meshes.get(1)?.object_id()
}

/// Lends `each` the shape that the server has as `rid`. A mesh is too dear to read for each query,
/// so `mesh` supplies it. Returns `None` for a kind of shape that only the engine knows.
pub fn from_server<T>(
    rid: Rid,
    server: &PhysicsServer3D,
    mesh: impl FnOnce() -> Option<Shape<'static>>,
    each: impl FnOnce(&Shape) -> T,
) -> Option<T> {
    let data = || server.shape_get_data(rid);
    let with_radius_and_height = |make: fn(f32, f32) -> ConvexShape| {
        let data = data().try_to().ok()?;
        Some(make(field(&data, "radius")?, field(&data, "height")?))
    };
    let heights: PackedFloat32Array;
    let shape = match server.shape_get_type(rid) {
        ShapeType::CAPSULE => with_radius_and_height(ConvexShape::capsule)?.into(),
        ShapeType::SPHERE => ConvexShape::sphere(data().try_to().ok()?).into(),
        ShapeType::CYLINDER => with_radius_and_height(ConvexShape::cylinder)?.into(),
        ShapeType::BOX => {
            ConvexShape::Box { half_size: data().try_to::<Vector3>().ok()?.core() }.into()
        }
        ShapeType::CONVEX_POLYGON => ConvexShape::hull(points(&data().try_to().ok()?)).into(),
        ShapeType::WORLD_BOUNDARY => half_space(data().try_to().ok()?),
        ShapeType::CONCAVE_POLYGON => mesh()?,
        ShapeType::HEIGHTMAP => {
            let data = data().try_to().ok()?;
            heights = field(&data, "heights")?;
            Shape::height_map(field::<u32>(&data, "width")? as usize, heights.as_slice())
        }
        _ => return None,
    };
    Some(each(&shape))
}

/// A convex shape's resource. A cast is a call into the engine, so one that is polled is cast once.
pub enum ConvexResource {
    Capsule(Gd<CapsuleShape3D>),
    Sphere(Gd<SphereShape3D>),
    Cylinder(Gd<CylinderShape3D>),
    Box(Gd<BoxShape3D>),
    Hull(Gd<ConvexPolygonShape3D>),
}

impl ConvexResource {
    /// Hands back a shape that is not convex.
    pub fn new(shape: Gd<Shape3D>) -> Result<Self, Gd<Shape3D>> {
        (shape.try_cast().map(Self::Capsule))
            .or_else(|shape| shape.try_cast().map(Self::Sphere))
            .or_else(|shape| shape.try_cast().map(Self::Cylinder))
            .or_else(|shape| shape.try_cast().map(Self::Box))
            .or_else(|shape| shape.try_cast().map(Self::Hull))
    }

    pub fn read(&self) -> ConvexShape {
        match self {
            Self::Capsule(it) => ConvexShape::capsule(it.get_radius(), it.get_height()),
            Self::Sphere(it) => ConvexShape::sphere(it.get_radius()),
            Self::Cylinder(it) => ConvexShape::cylinder(it.get_radius(), it.get_height()),
            Self::Box(it) => ConvexShape::cuboid(it.get_size().core()),
            Self::Hull(it) => ConvexShape::hull(points(&it.get_points())),
        }
    }

    /// Whether the resource still has the size of `shape`. It allocates nothing.
    pub fn matches(&self, shape: &ConvexShape) -> bool {
        match (self, shape) {
            (Self::Hull(it), ConvexShape::Hull(hull)) => {
                points(&it.get_points()).eq(hull.points().iter().copied())
            }
            _ => self.read() == *shape,
        }
    }
}

/// The data of a concave shape, still in Godot's array.
pub struct Faces {
    /// Godot copies an array that is shared before it writes to it. So while this is held, an array
    /// at the same address has the same vertices.
    vertices: PackedVector3Array,
    is_two_sided: bool,
}

impl Faces {
    /// A resource shares its array on both engines.
    pub fn of_resource(mesh: &ConcavePolygonShape3D) -> Self {
        Self { vertices: mesh.get_faces(), is_two_sided: mesh.is_backface_collision_enabled() }
    }

    /// Jolt shares its array, and Godot Physics copies every vertex.
    pub fn of_server(rid: Rid, server: &PhysicsServer3D) -> Option<Self> {
        let data = server.shape_get_data(rid).try_to().ok()?;
        let is_two_sided = field(&data, "backface_collision").unwrap_or(false);
        Some(Self { vertices: field(&data, "faces")?, is_two_sided })
    }

    pub fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.vertices.as_slice(), other.vertices.as_slice());
        self.is_two_sided == other.is_two_sided && (std::ptr::eq(own, others) || own == others)
    }

    pub fn to_shape(&self) -> Shape<'static> {
        let (triangles, _) = self.vertices.as_slice().as_chunks::<3>();
        Shape::mesh(triangles.iter().map(|corners| corners.map(ToCore::core)), self.is_two_sided)
    }
}

fn half_space(plane: Plane) -> Shape<'static> {
    Shape::HalfSpace { normal: plane.normal.core(), offset: plane.d }
}

fn points(array: &PackedVector3Array) -> impl Iterator<Item = Vec3> {
    array.as_slice().iter().map(|point| point.core())
}

/// Returns a new resource of the same shape.
pub fn to_resource(shape: &ConvexShape) -> Gd<Shape3D> {
    match *shape {
        ConvexShape::Capsule { radius, half_spine } if half_spine < MIN_HALF_SPINE => {
            let mut sphere = SphereShape3D::new_gd();
            sphere.set_radius(radius);
            sphere.upcast()
        }
        ConvexShape::Capsule { radius, half_spine } => {
            let mut capsule = CapsuleShape3D::new_gd();
            capsule.set_radius(radius);
            capsule.set_height(2.0 * (half_spine + radius));
            capsule.upcast()
        }
        ConvexShape::Cylinder { radius, half_height } => {
            let mut cylinder = CylinderShape3D::new_gd();
            cylinder.set_radius(radius);
            cylinder.set_height(2.0 * half_height);
            cylinder.upcast()
        }
        ConvexShape::Box { half_size } => {
            let mut cuboid = BoxShape3D::new_gd();
            cuboid.set_size((2.0 * half_size).engine());
            cuboid.upcast()
        }
        ConvexShape::Hull(ref hull) => {
            let mut convex = ConvexPolygonShape3D::new_gd();
            convex.set_points(&hull.points().iter().map(|point| point.engine()).collect());
            convex.upcast()
        }
    }
}

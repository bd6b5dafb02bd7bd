//! Reads the real shapes of colliders from the physics server, for the core's narrow phase.

use std::rc::Rc;

use glam::Affine3A;
use godot::classes::physics_server_3d::{BodyState, ShapeType};
use godot::classes::{CollisionObject3D, ConcavePolygonShape3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::mover::{Geometry, HeightField, TriangleMesh};
use gravity_core::shape::ConvexShape;

use super::exact::NearbyShape;
use super::queries::field;
use crate::convert::ToCore;

/// Past this many meshes in a world, the one that was used longest ago is dropped.
const MAX_MESHES: usize = 256;
/// A body with more shapes than this is made of small ones, which are quicker to copy than to find.
const MAX_SHAPES_SEARCHED: usize = 32;

/// Calls `each` with a shape and its global transform. Returns `None` for a soft body or a kind of
/// shape that only the engine knows.
pub fn read(
    shape: &NearbyShape,
    server: &PhysicsServer3D,
    meshes: &mut MeshCache,
    each: impl FnOnce(&Geometry, Affine3A),
) -> Option<()> {
    (!shape.is_soft).then_some(())?;
    let rid = server.body_get_shape(shape.body, shape.index);
    let data = || server.shape_get_data(rid);
    let radius_and_height = || {
        let data = data().try_to().ok()?;
        field::<f32>(&data, "radius").zip(field::<f32>(&data, "height"))
    };
    let heights: PackedFloat32Array;
    let geometry = match server.shape_get_type(rid) {
        ShapeType::BOX => Geometry::Convex(ConvexShape::Box {
            half_size: data().try_to::<Vector3>().ok()?.core(),
        }),
        ShapeType::SPHERE => Geometry::Convex(ConvexShape::Capsule {
            radius: data().try_to().ok()?,
            half_spine: 0.0,
        }),
        ShapeType::CAPSULE => {
            let (radius, height) = radius_and_height()?;
            Geometry::Convex(ConvexShape::Capsule { radius, half_spine: 0.5 * height - radius })
        }
        ShapeType::CYLINDER => {
            let (radius, height) = radius_and_height()?;
            Geometry::Convex(ConvexShape::Cylinder { radius, half_height: 0.5 * height })
        }
        ShapeType::CONVEX_POLYGON => {
            let points: PackedVector3Array = data().try_to().ok()?;
            let points = points.as_slice().iter().map(|point| point.core()).collect();
            Geometry::Convex(ConvexShape::Convex { points })
        }
        ShapeType::WORLD_BOUNDARY => {
            let plane: Plane = data().try_to().ok()?;
            Geometry::HalfSpace { normal: plane.normal.core(), offset: plane.d }
        }
        ShapeType::HEIGHTMAP => {
            let data = data().try_to().ok()?;
            let [width, depth] = ["width", "depth"].map(|key| field::<u32>(&data, key));
            heights = field(&data, "heights")?;
            let (width, depth) = (width? as usize, depth? as usize);
            Geometry::HeightField(HeightField { width, depth, heights: heights.as_slice() })
        }
        ShapeType::CONCAVE_POLYGON => Geometry::Mesh(meshes.get(rid, shape, server)?),
        _ => return None,
    };
    each(&geometry, global_transform(shape, server)?);
    Some(())
}

/// Where queries see the body that a shape belongs to.
pub fn body_transform(shape: &NearbyShape, server: &PhysicsServer3D) -> Option<Transform3D> {
    server.body_get_state(shape.body, BodyState::TRANSFORM).try_to().ok()
}

pub fn global_transform(shape: &NearbyShape, server: &PhysicsServer3D) -> Option<Affine3A> {
    let Transform3D { basis, origin } =
        body_transform(shape, server)? * server.body_get_shape_transform(shape.body, shape.index);
    let [x, y, z] = basis.to_cols().map(|axis| axis.core().into());
    Some(Affine3A::from_cols(x, y, z, origin.core().into()))
}

/// The meshes that a world's bodies lately met, the latest last. Each use checks for an edit.
#[derive(Default)]
pub struct MeshCache(Vec<CachedMesh>);

struct CachedMesh {
    rid: Rid,
    faces: Faces,
    csg_mesh: Option<InstanceId>,
    mesh: Rc<TriangleMesh>,
}

impl MeshCache {
    fn get(
        &mut self,
        rid: Rid,
        shape: &NearbyShape,
        server: &PhysicsServer3D,
    ) -> Option<Rc<TriangleMesh>> {
        let index = self.0.iter().rposition(|cached| cached.rid == rid);
        let csg_mesh = csg_mesh(shape);
        let cached = match index.map(|index| self.0.remove(index)) {
            Some(old) if csg_mesh.is_some() && old.csg_mesh == csg_mesh => old,
            old => {
                let faces = Faces::of_resource(rid, shape).or_else(|| Faces::of(rid, server))?;
                let same = old.filter(|old| old.faces.is_same(&faces));
                let mesh = same.map_or_else(|| Rc::new(faces.build()), |old| old.mesh);
                CachedMesh { rid, faces, csg_mesh, mesh }
            }
        };
        if self.0.len() == MAX_MESHES {
            self.0.remove(0);
        }
        let mesh = cached.mesh.clone();
        self.0.push(cached);
        Some(mesh)
    }
}

/// A CSG node hides its shape resource, but makes a new mesh whenever it changes that.
fn csg_mesh(shape: &NearbyShape) -> Option<InstanceId> {
    let mut csg = shape.owner.clone().filter(|owner| owner.is_class("CSGShape3D"))?;
    let meshes: VarArray = csg.call("get_meshes", &[]).try_to().ok()?;
    meshes.get(1)?.object_id()
}

/// The data of a concave shape.
struct Faces {
    /// Godot copies an array that is shared before it writes to it. So while this is held, an array
    /// at the same address has the same vertices.
    vertices: PackedVector3Array,
    is_two_sided: bool,
}

impl Faces {
    /// Jolt shares its array, and Godot Physics copies every vertex.
    fn of(rid: Rid, server: &PhysicsServer3D) -> Option<Self> {
        let data = server.shape_get_data(rid).try_to().ok()?;
        let is_two_sided = field(&data, "backface_collision").unwrap_or(false);
        Some(Self { vertices: field(&data, "faces")?, is_two_sided })
    }

    /// A resource shares its array on both engines.
    fn of_resource(rid: Rid, shape: &NearbyShape) -> Option<Self> {
        let node = shape.owner.clone()?.try_cast::<CollisionObject3D>().ok()?;
        // The node logs an error if it is asked about a shape that only the server was given.
        let owners = node.get_shape_owners();
        let slots = owners.as_slice().iter().flat_map(|&owner| {
            (0..node.shape_owner_get_shape_count(owner as u32)).map(move |it| (owner as u32, it))
        });
        let (owner, slot) = slots
            .take(MAX_SHAPES_SEARCHED)
            .find(|&(owner, slot)| node.shape_owner_get_shape_index(owner, slot) == shape.index)?;
        let resource = node.shape_owner_get_shape(owner, slot).filter(|it| it.get_rid() == rid)?;
        let mesh = resource.try_cast::<ConcavePolygonShape3D>().ok()?;
        Some(Self {
            vertices: mesh.get_faces(),
            is_two_sided: mesh.is_backface_collision_enabled(),
        })
    }

    fn is_same(&self, other: &Self) -> bool {
        let (own, others) = (self.vertices.as_slice(), other.vertices.as_slice());
        self.is_two_sided == other.is_two_sided && (std::ptr::eq(own, others) || own == others)
    }

    fn build(&self) -> TriangleMesh {
        let (triangles, _) = self.vertices.as_slice().as_chunks::<3>();
        let triangles = triangles.iter().map(|corners| corners.map(ToCore::core));
        TriangleMesh::new(triangles, self.is_two_sided)
    }
}

//! Keeps the concave shapes that the narrow phase has met, so that each is read and indexed once.

use godot::classes::{CollisionObject3D, ConcavePolygonShape3D, PhysicsServer3D};
use godot::prelude::*;
use gravity_core::geometry::Shape;

use super::exact::NearbyShape;
use super::shape_reader::{Faces, csg_mesh, shape_slots};

/// Past this many meshes in a world, the one that was used longest ago is dropped.
const MAX_MESHES: usize = 256;
/// A body with more shapes than this is made of small ones, which are quicker to copy than to find.
const MAX_SHAPES_SEARCHED: usize = 32;

/// The meshes that a world's bodies lately met, the latest last. Each use checks for an edit.
#[derive(Default)]
pub struct MeshCache(Vec<CachedMesh>);

struct CachedMesh {
    rid: Rid,
    faces: Faces,
    csg_mesh: Option<InstanceId>,
    mesh: Shape<'static>,
}

impl MeshCache {
    pub fn get(
        &mut self,
        rid: Rid,
        shape: &NearbyShape,
        server: &PhysicsServer3D,
    ) -> Option<Shape<'static>> {
        let index = self.0.iter().rposition(|cached| cached.rid == rid);
        let csg = shape.owner.clone().filter(|owner| owner.is_class("CSGShape3D"));
        let csg_mesh = csg.and_then(|mut csg| csg_mesh(&mut csg));
        let cached = match index.map(|index| self.0.remove(index)) {
            Some(old) if csg_mesh.is_some() && old.csg_mesh == csg_mesh => old,
            old => {
                let faces =
                    faces_of_resource(rid, shape).or_else(|| Faces::of_server(rid, server))?;
                let same = old.filter(|old| old.faces.is_same(&faces));
                let mesh = same.map_or_else(|| faces.to_shape(), |old| old.mesh);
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

/// Returns the faces from the shape's resource, if its node has one. That copies nothing.
fn faces_of_resource(rid: Rid, shape: &NearbyShape) -> Option<Faces> {
    let node = shape.owner.clone()?.try_cast::<CollisionObject3D>().ok()?;
    // The node logs an error if it is asked about a shape that only the server was given.
    let (owner, slot) = shape_slots(&node)
        .take(MAX_SHAPES_SEARCHED)
        .find(|&(owner, slot)| node.shape_owner_get_shape_index(owner, slot) == shape.index)?;
    let resource = node.shape_owner_get_shape(owner, slot).filter(|it| it.get_rid() == rid)?;
    let mesh = resource.try_cast::<ConcavePolygonShape3D>().ok()?;
    Some(Faces::of_resource(&mesh))
}

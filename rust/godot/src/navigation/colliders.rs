//! Copies colliders out of the scene tree, so that a bake can read them on any thread.

use std::collections::HashMap;

use godot::classes::navigation_mesh::SourceGeometryMode;
use godot::classes::{
    AnimatableBody3D, CollisionObject3D, MeshLibrary, NavigationMesh, RigidBody3D, Shape3D,
    StaticBody3D,
};
use godot::prelude::*;
use gravity_core::geometry::Shape;
use gravity_core::navigation::LevelShape;

use crate::convert::affine;
use crate::space::{shape_reader, ship};

#[derive(Default)]
pub struct Colliders {
    pub list: Vec<LevelShape>,
    /// A shape that many colliders share is read once.
    shapes: HashMap<InstanceId, Option<Shape<'static>>>,
}

impl Colliders {
    /// Returns the level's colliders that `mesh` asks for, placed by `from_world`.
    pub fn of_level(region: &Gd<Node3D>, mesh: &NavigationMesh, from_world: Transform3D) -> Self {
        let mode = mesh.get_source_geometry_mode();
        let mut pending = vec![region.clone().upcast::<Node>()];
        if mode != SourceGeometryMode::ROOT_NODE_CHILDREN {
            let group = region.get_tree().get_nodes_in_group(&mesh.get_source_group_name());
            pending = group.iter_shared().collect();
        }
        let (mut colliders, mask) = (Self::default(), mesh.get_collision_mask());
        let mut seen = std::collections::HashSet::new();
        while let Some(node) = pending.pop() {
            if !seen.insert(node.instance_id()) {
                continue;
            }
            if mode != SourceGeometryMode::GROUPS_EXPLICIT {
                pending.extend(node.get_children().iter_shared());
            }
            if let Some(node) = node.try_cast().ok().filter(|node| is_in_mask(node, mask)) {
                let transform = from_world * node.get_global_transform();
                match node.try_cast::<RigidBody3D>() {
                    Ok(body) => colliders.add_if_ship(region, &body, transform, mesh),
                    Err(node) => colliders.add_node(node, transform),
                }
            }
        }
        if mode == SourceGeometryMode::ROOT_NODE_CHILDREN {
            colliders.add_ship_above(region, mask, from_world);
        }
        colliders
    }

    /// A rigid body's shapes have to be its own children, so a region that is to move with one cannot
    /// be their parent. An animatable body can be put under its region, and is taken only for want of that.
    fn add_ship_above(&mut self, region: &Gd<Node3D>, mask: u32, from_world: Transform3D) {
        let Some(body) = ship::body_above(region) else { return };
        let is_ship = body.clone().try_cast::<RigidBody3D>().is_ok()
            || (self.list.is_empty() && body.clone().try_cast::<AnimatableBody3D>().is_ok());
        if is_ship && body.get_collision_layer() & mask != 0 {
            self.add_body(&body, from_world * body.get_global_transform());
        }
    }

    /// A rigid body is level if the region rides on it, or if it is built like a ship. Any other is a
    /// loose prop, which will not stay where it is.
    fn add_if_ship(
        &mut self,
        region: &Gd<Node3D>,
        body: &Gd<RigidBody3D>,
        transform: Transform3D,
        mesh: &NavigationMesh,
    ) {
        let first = self.list.len();
        self.add_body(body, transform);
        let zones = body.find_children_ex("*").type_("GravityZone3D").owned(false).done();
        let axes = affine(transform).matrix3.into();
        let (shapes, height) = (&self.list[first..], mesh.get_agent_height());
        if !body.is_ancestor_of(region)
            && !LevelShape::make_a_ship(shapes, axes, height, !zones.is_empty())
        {
            self.list.truncate(first);
        }
    }

    /// Adds the enabled shapes of `body`, as if it stood at `transform`.
    pub fn add_body(&mut self, body: &CollisionObject3D, transform: Transform3D) {
        for (owner, slot) in shape_reader::shape_slots(body) {
            if !body.is_shape_owner_disabled(owner) {
                let transform = transform * body.shape_owner_get_transform(owner);
                self.add_shape(body.shape_owner_get_shape(owner, slot), transform);
            }
        }
    }

    /// CSG and GridMap are called by name, since a build of Godot may leave their modules out.
    fn add_node(&mut self, mut node: Gd<Node3D>, transform: Transform3D) {
        if let Ok(body) = node.clone().try_cast::<StaticBody3D>() {
            self.add_body(&body, transform);
        } else if node.is_class("GridMap") {
            self.add_grid_map(node, transform);
        } else if node.is_class("CSGShape3D")
            && node.call("is_root_shape", &[]).booleanize()
            && node.get("use_collision").booleanize()
        {
            // CSG rebuilds at the end of the frame, which is too late for a bake in `_ready`.
            if node.has_method("_update_shape") {
                node.call("_update_shape", &[]);
            }
            self.add_shape(node.call("bake_collision_shape", &[]).try_to().ok(), transform);
        }
    }

    fn add_grid_map(&mut self, mut map: Gd<Node3D>, transform: Transform3D) -> Option<()> {
        let library = map.get("mesh_library").try_to::<Gd<MeshLibrary>>().ok()?;
        let items = library.get_item_list();
        let scale = Vector3::splat(map.get("cell_scale").try_to().ok()?);
        for cell in map.call("get_used_cells", &[]).try_to::<Array<Vector3i>>().ok()?.iter_shared()
        {
            let cell = [cell.to_variant()];
            let item = map.call("get_cell_item", &cell).try_to().ok()?;
            if !items.contains(item) {
                continue;
            }
            let basis = map.call("get_cell_item_basis", &cell).try_to::<Basis>().ok()?;
            let origin = map.call("map_to_local", &cell).try_to().ok()?;
            let placed = transform * Transform3D::new(basis.scaled(scale), origin);
            // Shapes and their transforms take turns.
            let shapes: Vec<_> = library.get_item_shapes(item).iter_shared().collect();
            for [shape, offset] in shapes.as_chunks().0 {
                self.add_shape(shape.try_to().ok(), placed * offset.try_to::<Transform3D>().ok()?);
            }
        }
        Some(())
    }

    fn add_shape(&mut self, shape: Option<Gd<Shape3D>>, transform: Transform3D) {
        let Some(shape) = shape else { return };
        let known = self.shapes.entry(shape.instance_id());
        if let Some(shape) = known.or_insert_with(|| shape_reader::from_resource(shape.upcast())) {
            self.list.push(LevelShape { shape: shape.clone(), transform: affine(transform) });
        }
    }
}

fn is_in_mask(node: &Gd<Node3D>, mask: u32) -> bool {
    node.get("collision_layer").try_to::<u32>().is_ok_and(|layers| layers & mask != 0)
}

//! A region's mesh as agents use it, and the settings that the server needs to hold the same mesh.

use std::cell::Cell;
use std::rc::Rc;

use glam::Vec3;
use godot::classes::{NavigationRegion3D, NavigationServer3D, PhysicsBody3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::navigation::Surface;

use crate::convert::{ToCore, ToEngine, affine, pose_like};

/// Has `map` join polygons by corners rounded to a tenth of its cell, as Godot 4.6's default map
/// does. Godot 4.4's, and any map from `map_create()`, round to a whole cell, which would confuse
/// the small polygons on stairs and edges.
pub fn merge_finely(map: Rid) {
    const MERGE_SCALE: f32 = 0.1;
    let mut server = NavigationServer3D::singleton();
    let scale = server.map_get_merge_rasterizer_cell_scale(map).min(MERGE_SCALE);
    // A new map reports this scale, but uses it only once it has been changed.
    server.map_set_merge_rasterizer_cell_scale(map, 0.5 * scale);
    server.map_set_merge_rasterizer_cell_scale(map, scale);
}

/// Has the server build `region` on the main thread. Godot 4.6 loses a change that is made while it
/// builds on another, such as a bake that ends just after the region entered the tree.
pub fn build_at_once(region: Rid) {
    const METHOD: &str = "region_set_use_async_iterations";
    let mut server = NavigationServer3D::singleton();
    // Godot 4.4 always does so, and has no such method.
    if server.has_method(METHOD) {
        server.call(METHOD, &[region.to_variant(), false.to_variant()]);
    }
}

/// The place and the axes of a region, without its scale.
#[derive(Clone)]
pub struct RegionSpace {
    /// The number of the region's RID.
    pub key: u64,
    /// It may have been freed.
    node: Gd<NavigationRegion3D>,
    /// The region's last transform, and the same as a pose.
    placed: Cell<(Transform3D, Pose)>,
}

impl RegionSpace {
    /// The nearest physics body over the region, which is its ship if the physics engine moves it.
    pub fn hull(&self) -> Option<Gd<PhysicsBody3D>> {
        let parent = self.node.is_instance_valid().then(|| self.node.get_parent())?;
        std::iter::successors(parent, |it| it.get_parent()).find_map(|it| it.try_cast().ok())
    }

    /// Where the region is now, or `None` if it has gone.
    pub fn pose(&self) -> Option<Pose> {
        if !self.node.is_instance_valid() || !self.node.is_inside_tree() {
            return None;
        }
        let transform = Some(self.node.get_global_transform()).filter(Transform3D::is_finite)?;
        let pose = pose_like(transform, &self.placed.get());
        self.placed.set((transform, pose));
        Some(pose)
    }
}

/// A region's mesh, in the region's axes but in metres.
pub struct RegionSurface {
    pub space: RegionSpace,
    pub surface: Rc<Surface>,
    /// Packed arrays are copied on write, so this is the mesh's own array until the mesh changes.
    vertices: PackedVector3Array,
    polygon_count: i32,
    scale: Transform3D,
}

impl RegionSurface {
    /// Returns `known` if that is still right, and `None` for a region that has no mesh or is outside
    /// the tree.
    pub fn of(region: &Gd<NavigationRegion3D>, known: Option<Self>) -> Option<Self> {
        /// The rounding of a turn changes a scale by less than this.
        const SAME_SCALE: f32 = 1e-3;
        let mesh = region.get_navigation_mesh().filter(|_| region.is_inside_tree())?;
        let (vertices, polygon_count) = (mesh.get_vertices(), mesh.get_polygon_count());
        let basis = region.get_global_transform().basis;
        let scale = Transform3D::new(basis.core().engine().transposed() * basis, Vector3::ZERO);
        let known = known.filter(|it| {
            std::ptr::eq(it.vertices.as_slice(), vertices.as_slice())
                && it.polygon_count == polygon_count
                && affine(it.scale).abs_diff_eq(affine(scale), SAME_SCALE)
        });
        if known.is_some() {
            return known;
        }
        let outlines = (0..polygon_count).map(|polygon| {
            let indices = mesh.get_polygon(polygon);
            let corners = indices.as_slice().iter().rev().filter_map(|&i| vertices.get(i as usize));
            corners.map(|corner| (scale * corner).core()).collect::<Vec<Vec3>>()
        });
        let surface = Rc::new(Surface::new(outlines));
        let key = region.get_rid().to_u64();
        let space = RegionSpace { key, node: region.clone(), placed: Cell::default() };
        Some(Self { space, surface, vertices, polygon_count, scale })
    }
}

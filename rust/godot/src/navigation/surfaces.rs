//! What agents share about each region: its mesh with adjacency, and whether it is on the move.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use glam::Vec3;
use godot::classes::{NavigationLink3D, NavigationRegion3D, NavigationServer3D};
use godot::prelude::*;
use gravity_core::math::Pose;
use gravity_core::navigation::Surface;

use super::physics_frame;
use crate::convert::{ToCore, ToEngine, affine, pose_like};

/// For this many ticks after a region's last move, the server may still have it at an old place.
const SETTLING_TICKS: u64 = 120;

/// Where a region was last seen, and the physics frame in which it last moved.
struct LastSeen {
    transform: Transform3D,
    moved_at: Option<u64>,
}

thread_local! {
    /// Weak, so that a surface goes with the last agent that uses it.
    static SURFACES: RefCell<BTreeMap<InstanceId, Weak<RegionSurface>>> = RefCell::default();
    /// Of every `GravityNavigationRegion3D` in a tree.
    static LAST_SEEN: RefCell<BTreeMap<InstanceId, LastSeen>> = RefCell::default();
}

pub fn note_transform(region: &Gd<NavigationRegion3D>) {
    let transform = region.get_global_transform();
    LAST_SEEN.with_borrow_mut(|regions| {
        let new = LastSeen { transform, moved_at: None };
        let seen = regions.entry(region.instance_id()).or_insert(new);
        if seen.transform != transform {
            *seen = LastSeen { transform, moved_at: Some(physics_frame()) };
        }
    });
}

pub fn forget(region: InstanceId) {
    LAST_SEEN.with_borrow_mut(|regions| regions.remove(&region));
}

pub fn moving_regions() -> Vec<Gd<NavigationRegion3D>> {
    let now = physics_frame();
    LAST_SEEN.with_borrow(|regions| {
        let is_moving = |it: &LastSeen| it.moved_at.is_some_and(|at| now < at + SETTLING_TICKS);
        let moving = regions.iter().filter(|(_, seen)| is_moving(seen));
        moving.filter_map(|(&id, _)| Gd::try_from_instance_id(id).ok()).collect()
    })
}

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

/// A region's mesh, in the region's axes but in metres.
pub struct RegionSurface {
    pub surface: Surface,
    /// It may have been freed.
    region: Gd<NavigationRegion3D>,
    /// The region's last transform, and the same as a pose.
    placed: Cell<(Transform3D, Pose)>,
    /// Packed arrays are copied on write, so this is the mesh's own array until the mesh changes.
    vertices: PackedVector3Array,
    scale: Transform3D,
    still_map: OnceCell<StillMap>,
}

impl RegionSurface {
    /// Returns `None` for a region that has no mesh or is outside the tree.
    pub fn of(region: &Gd<NavigationRegion3D>) -> Option<Rc<Self>> {
        let mesh = region.get_navigation_mesh().filter(|_| region.is_inside_tree())?;
        let (id, vertices) = (region.instance_id(), mesh.get_vertices());
        let basis = region.get_global_transform().basis;
        let scale = Transform3D::new(basis.core().engine().transposed() * basis, Vector3::ZERO);
        let cached = SURFACES.with_borrow(|surfaces| surfaces.get(&id)?.upgrade()).filter(|it| {
            std::ptr::eq(it.vertices.as_slice(), vertices.as_slice())
                && affine(it.scale).abs_diff_eq(affine(scale), 1e-3)
        });
        if cached.is_some() {
            return cached;
        }
        let outlines = (0..mesh.get_polygon_count()).map(|polygon| {
            let indices = mesh.get_polygon(polygon);
            let corners = indices.as_slice().iter().rev().filter_map(|&i| vertices.get(i as usize));
            corners.map(|corner| (scale * corner).core()).collect::<Vec<Vec3>>()
        });
        let surface = Surface::new(outlines);
        let (region, placed, still_map) = (region.clone(), Cell::default(), OnceCell::new());
        let new = Rc::new(Self { surface, region, placed, vertices, scale, still_map });
        SURFACES.with_borrow_mut(|surfaces| {
            surfaces.retain(|_, surface| surface.strong_count() > 0);
            surfaces.insert(id, Rc::downgrade(&new));
        });
        Some(new)
    }

    pub fn region(&self) -> Option<&Gd<NavigationRegion3D>> {
        Some(&self.region).filter(|it| it.is_instance_valid() && it.is_inside_tree())
    }

    /// Where the surface is now, or `None` if its region has gone.
    pub fn pose(&self) -> Option<Pose> {
        let transform = self.region()?.get_global_transform();
        let pose = pose_like(transform, &self.placed.get());
        self.placed.set((transform, pose));
        Some(pose)
    }

    /// Returns a map of just this region and the links under it, in the surface's own space.
    ///
    /// The server rebuilds the world's map on a thread, so that has a moving region where it was
    /// some frames ago. This one never moves.
    pub fn still_map(&self) -> Option<Rid> {
        let region = self.region()?;
        let map = self.still_map.get_or_init(|| StillMap::new(region, self.scale));
        map.follow_links(region);
        Some(map.map)
    }
}

struct StillMap {
    map: Rid,
    region: Rid,
    /// Each link's node, and its copy.
    links: Vec<(InstanceId, Rid)>,
}

impl StillMap {
    fn new(original: &Gd<NavigationRegion3D>, scale: Transform3D) -> Self {
        let mut server = NavigationServer3D::singleton();
        let (map, region, world_map) =
            (server.map_create(), server.region_create(), original.get_navigation_map());
        let (cell_size, cell_height) =
            (server.map_get_cell_size(world_map), server.map_get_cell_height(world_map));
        let link_radius = server.map_get_link_connection_radius(world_map);
        server.map_set_cell_size(map, cell_size);
        server.map_set_cell_height(map, cell_height);
        merge_finely(map);
        server.map_set_link_connection_radius(map, link_radius);
        server.map_set_use_edge_connections(map, false);
        server.map_set_use_async_iterations(map, false);
        server.map_set_active(map, true);
        build_at_once(region);
        server.region_set_owner_id(region, original.instance_id().to_i64() as u64);
        server.region_set_navigation_layers(region, u32::MAX);
        server.region_set_transform(region, scale);
        server.region_set_map(region, map);
        server.region_set_navigation_mesh(region, original.get_navigation_mesh().as_ref());
        let nodes = original.find_children_ex("*").type_("NavigationLink3D").owned(false).done();
        let links = nodes.iter_shared().map(|node| {
            let link = server.link_create();
            server.link_set_owner_id(link, node.instance_id().to_i64() as u64);
            server.link_set_map(link, map);
            (node.instance_id(), link)
        });
        Self { map, region, links: links.collect() }
    }

    /// Copies what may have changed in each link. The server ignores a value that it already has.
    fn follow_links(&self, region: &Gd<NavigationRegion3D>) {
        /// Ends are rounded to this, in metres, so that the region's own motion changes nothing.
        const GRID: Vector3 = Vector3::splat(1.0 / 16.0);
        let mut server = NavigationServer3D::singleton();
        let from_world = region.get_global_transform().core().engine().affine_inverse();
        for &(id, link) in &self.links {
            let node = Gd::<NavigationLink3D>::try_from_instance_id(id).ok();
            let node = node.filter(|node| node.is_inside_tree() && node.is_enabled());
            server.link_set_enabled(link, node.is_some());
            let Some(node) = node else { continue };
            server.link_set_start_position(
                link,
                (from_world * node.get_global_start_position()).snapped(GRID),
            );
            server.link_set_end_position(
                link,
                (from_world * node.get_global_end_position()).snapped(GRID),
            );
            server.link_set_bidirectional(link, node.is_bidirectional());
            server.link_set_navigation_layers(link, node.get_navigation_layers());
            server.link_set_enter_cost(link, node.get_enter_cost());
            server.link_set_travel_cost(link, node.get_travel_cost());
        }
    }
}

impl Drop for StillMap {
    fn drop(&mut self) {
        let mut server = NavigationServer3D::singleton();
        for rid in self.links.iter().map(|link| link.1).chain([self.region, self.map]) {
            server.free_rid(rid);
        }
    }
}

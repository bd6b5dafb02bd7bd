//! What the agents on one navigation map share: its regions and links, its crowd, and its turns.
//!
//! It is read from the nodes, since the server's own copy is some frames behind them.

use std::cell::{Cell, Ref, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use godot::classes::{NavigationLink3D, NavigationRegion3D, NavigationServer3D};
use godot::prelude::*;
use gravity_core::navigation::{Atlas, Joining, Link, Piece, Terms, Turns};

use super::crowd::Crowd;
use super::region::GravityNavigationRegion3D;
use super::surfaces::{RegionSpace, RegionSurface};
use crate::convert::ToCore;
use crate::engine::physics_frame;

thread_local! {
    /// A map outlives its agents, so that one which comes alone need not read every mesh again.
    static MAPS: RefCell<BTreeMap<u64, Rc<SharedMap>>> = RefCell::default();
}

pub fn shut_down() {
    MAPS.take();
}

pub struct SharedMap {
    pub rid: Rid,
    atlas: RefCell<Atlas>,
    /// By the numbers of their RIDs.
    regions: RefCell<BTreeMap<u64, RegionSurface>>,
    /// The instance id of the node of each region and link.
    owners: RefCell<BTreeMap<u64, i64>>,
    /// Some region has no `NavigationRegion3D`, as in a `GridMap`, so only the server has its mesh.
    is_partial: Cell<bool>,
    /// The physics frame in which the server was last asked, and its count of the map's changes.
    checked: Cell<Option<(u64, u32)>>,
    turns: RefCell<Turns>,
    crowd: RefCell<Option<(u64, Rc<Crowd>)>>,
}

impl SharedMap {
    pub fn of(rid: Rid) -> Rc<Self> {
        MAPS.with_borrow_mut(|maps| {
            if !maps.contains_key(&rid.to_u64()) {
                let alive = NavigationServer3D::singleton().get_maps();
                maps.retain(|_, map| alive.contains(map.rid));
            }
            let new = || Self {
                rid,
                atlas: RefCell::default(),
                regions: RefCell::default(),
                owners: RefCell::default(),
                is_partial: Cell::default(),
                checked: Cell::default(),
                turns: RefCell::default(),
                crowd: RefCell::default(),
            };
            maps.entry(rid.to_u64()).or_insert_with(|| Rc::new(new())).clone()
        })
    }

    pub fn atlas(&self) -> Ref<'_, Atlas> {
        self.atlas.borrow()
    }

    pub fn space(&self, key: u64) -> Option<RegionSpace> {
        self.regions.borrow().get(&key).map(|region| region.space.clone())
    }

    pub fn owner(&self, key: u64) -> i64 {
        self.owners.borrow().get(&key).copied().unwrap_or(0)
    }

    pub fn is_partial(&self) -> bool {
        self.is_partial.get()
    }

    pub fn take_turn(&self, who: u64, claim: f32) -> bool {
        self.turns.borrow_mut().ask(physics_frame(), who, claim)
    }

    /// Everyone as they were when the first agent asked in this physics frame.
    pub fn crowd(&self) -> Rc<Crowd> {
        let (mut known, frame) = (self.crowd.borrow_mut(), physics_frame());
        known.take_if(|(then, _)| *then != frame);
        known.get_or_insert_with(|| (frame, Rc::new(Crowd::on(self.rid)))).1.clone()
    }

    /// Reads the map again if the server has heard of a change.
    pub fn keep_up(&self, frame: u64) {
        let last = self.checked.get();
        if last.is_some_and(|(then, _)| then == frame) || !self.exists() {
            return;
        }
        let changes = NavigationServer3D::singleton().map_get_iteration_id(self.rid);
        self.checked.set(Some((frame, changes)));
        if last.is_none_or(|(_, known)| known != changes) {
            self.read();
        }
    }

    /// Reads every region and link. A mesh is read only if it has changed.
    pub fn read(&self) {
        // Another agent is using the atlas, and a script that it called has made this one search.
        let Ok(mut atlas) = self.atlas.try_borrow_mut() else { return };
        if !self.exists() {
            return atlas.update(Vec::new(), Vec::new(), Joining::default());
        }
        let server = NavigationServer3D::singleton();
        self.owners.borrow_mut().clear();
        let bridges_gaps = server.map_get_use_edge_connections(self.rid);
        let cell = server.map_get_cell_size(self.rid);
        let joining = Joining {
            merge_distance: cell * server.map_get_merge_rasterizer_cell_scale(self.rid),
            gap: if bridges_gaps { server.map_get_edge_connection_margin(self.rid) } else { 0.0 },
            link_radius: server.map_get_link_connection_radius(self.rid),
        };
        let links = server.map_get_links(self.rid);
        let links = links.iter_shared().filter_map(|link| self.read_link(link)).collect();
        atlas.update(self.read_regions(), links, joining);
    }

    /// Whether any region has a mesh on these layers, or is baking one.
    pub fn expects_a_mesh(&self, layers: u32) -> bool {
        let server = NavigationServer3D::singleton();
        if !self.exists() {
            return false;
        }
        // The server has yet to hear of the regions of a new map.
        server.map_get_iteration_id(self.rid) == 0
            || server.map_get_regions(self.rid).iter_shared().any(|rid| {
                let owner = node_of::<NavigationRegion3D>(server.region_get_owner_id(rid) as i64);
                let Some(region) = owner else { return true };
                // One that has been read, and has no ground, will not come to have any.
                let is_bare = |it: &RegionSurface| it.surface.polygon_count() == 0;
                let is_bare = self.regions.borrow().get(&rid.to_u64()).is_some_and(is_bare);
                let mesh = region.get_navigation_mesh();
                let ours = region.clone().try_cast::<GravityNavigationRegion3D>();
                region.get_navigation_layers() & layers != 0
                    && (mesh.is_some() && (!is_bare || region.is_baking())
                        || ours.is_ok_and(|region| region.bind().bake_progress().is_some()))
            })
    }

    /// A script may free a map of its own while agents are on it.
    fn exists(&self) -> bool {
        NavigationServer3D::singleton().get_maps().contains(self.rid)
    }

    fn read_regions(&self) -> Vec<Piece> {
        let server = NavigationServer3D::singleton();
        let (mut known, mut pieces) = (self.regions.take(), Vec::new());
        self.is_partial.set(false);
        for rid in server.map_get_regions(self.rid).iter_shared() {
            let (key, owner) = (rid.to_u64(), server.region_get_owner_id(rid) as i64);
            self.owners.borrow_mut().insert(key, owner);
            let Some(node) = node_of::<NavigationRegion3D>(owner) else {
                let was_freed = owner != 0 && node_of::<Object>(owner).is_none();
                self.is_partial.set(self.is_partial.get() || !was_freed);
                continue;
            };
            let Some(region) = RegionSurface::of(&node, known.remove(&key)) else { continue };
            pieces.extend(region.space.pose().filter(|_| node.is_enabled()).map(|pose| Piece {
                key,
                surface: region.surface.clone(),
                pose,
                terms: Terms {
                    layers: node.get_navigation_layers(),
                    enter_cost: node.get_enter_cost(),
                    travel_cost: node.get_travel_cost(),
                },
                bridges_gaps: node.get_use_edge_connections(),
            }));
            self.regions.borrow_mut().insert(key, region);
        }
        pieces
    }

    fn read_link(&self, rid: Rid) -> Option<Link> {
        let server = NavigationServer3D::singleton();
        let (key, owner) = (rid.to_u64(), server.link_get_owner_id(rid) as i64);
        self.owners.borrow_mut().insert(key, owner);
        let ends = match node_of::<NavigationLink3D>(owner) {
            Some(node) if node.is_inside_tree() && node.is_enabled() => {
                [node.get_global_start_position(), node.get_global_end_position()]
            }
            None if server.link_get_enabled(rid) => {
                [server.link_get_start_position(rid), server.link_get_end_position(rid)]
            }
            _ => return None,
        };
        let terms = Terms {
            layers: server.link_get_navigation_layers(rid),
            enter_cost: server.link_get_enter_cost(rid),
            travel_cost: server.link_get_travel_cost(rid),
        };
        let is_two_way = server.link_is_bidirectional(rid);
        let link = Link { key, ends: ends.map(ToCore::core), is_two_way, terms };
        ends.iter().all(|end| end.is_finite()).then_some(link)
    }
}

pub fn node_of<T: GodotClass>(id: i64) -> Option<Gd<T>> {
    Gd::try_from_instance_id(InstanceId::try_from_i64(id)?).ok()
}

//! Names for nodes and peers that hold in another process.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::prelude::*;
use gravity_core::motion::NodeId;

/// Past this many the paths are forgotten, since a game may spawn colliders without end.
const MAX_PATHS: usize = 1 << 17;

thread_local! {
    /// The path behind each id that has been a body's frame, or that `index_tree` has seen.
    static PATHS: RefCell<HashMap<NodeId, Box<str>>> = RefCell::default();
    /// `PATHS` has every collider in the tree.
    static COMPLETE: Cell<bool> = const { Cell::new(false) };
    /// `PATHS` is to have every `Node3D`, since an ability's anchor may be on any.
    static WANTS_ALL: Cell<bool> = const { Cell::new(false) };
    static LISTENING: Cell<bool> = const { Cell::new(false) };
}

/// The id of a node that is in the tree.
pub fn id_of(node: &Node) -> NodeId {
    NodeId::of_path(&node.get_path().to_string())
}

/// As `id_of`, for a node that `find` may be asked for.
pub fn remember(node: &Node) -> NodeId {
    let path = node.get_path().to_string();
    let id = NodeId::of_path(&path);
    PATHS.with_borrow_mut(|paths| {
        if paths.len() >= MAX_PATHS {
            paths.clear();
            COMPLETE.set(false);
        }
        paths.entry(id).or_insert_with(|| path.into());
    });
    id
}

/// Returns the collider or zone that has this id now. Only an id from another process costs a walk
/// of the tree, and only the first.
pub fn find(tree: &mut Gd<SceneTree>, id: NodeId) -> Option<Gd<Node3D>> {
    let path = || PATHS.with_borrow(|paths| paths.get(&id).map(|path| NodePath::from(&**path)));
    let path = path().or_else(|| {
        index_tree(tree);
        path()
    })?;
    tree.get_root()?.get_node_or_null(&path)?.try_cast().ok()
}

/// As `find`, for any `Node3D`.
pub fn find_any(tree: &mut Gd<SceneTree>, id: NodeId) -> Option<Gd<Node3D>> {
    if !PATHS.with_borrow(|paths| paths.contains_key(&id)) && !WANTS_ALL.replace(true) {
        COMPLETE.set(false);
    }
    find(tree, id)
}

/// Remembers every collider that is in the tree, and from then on every one that is added.
#[cold]
fn index_tree(tree: &mut Gd<SceneTree>) {
    if COMPLETE.replace(true) {
        return;
    }
    let mut pending: Vec<Gd<Node>> = tree.get_root().map(Gd::upcast).into_iter().collect();
    while let Some(node) = pending.pop() {
        pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        remember_if_wanted(&node);
    }
    if !LISTENING.replace(true) {
        tree.signals().node_added().connect(|node| remember_if_wanted(&node));
    }
}

/// Bodies, areas, CSG, grid maps and terrain addons have no base class in common but this method.
fn remember_if_wanted(node: &Node) {
    let is_wanted =
        node.has_method("get_collision_layer") || (WANTS_ALL.get() && node.is_class("Node3D"));
    if is_wanted && node.is_inside_tree() {
        remember(node);
    }
}

/// This machine's id in `node`'s multiplayer game. `None` before a connection or after one, when
/// Godot would log an error if asked for it.
pub fn peer_id(node: &Node) -> Option<i32> {
    let peer = node.get_multiplayer()?.get_multiplayer_peer()?;
    (peer.get_connection_status() != ConnectionStatus::DISCONNECTED).then(|| peer.get_unique_id())
}

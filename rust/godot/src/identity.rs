//! Names for nodes and peers that hold in another process.

use godot::classes::multiplayer_peer::ConnectionStatus;
use godot::prelude::*;
use gravity_core::motion::NodeId;

/// The id of a node that is in the tree.
pub fn id_of(node: &Node) -> NodeId {
    NodeId::of_path(&node.get_path().to_string())
}

/// The node at or under `root` that has this id. It walks the tree, so keep the answer.
pub fn find(root: Gd<Node>, id: NodeId) -> Option<Gd<Node3D>> {
    let mut pending = vec![root];
    while let Some(node) = pending.pop() {
        pending.extend(node.get_children_ex().include_internal(true).done().iter_shared());
        if let Ok(spatial) = node.try_cast::<Node3D>()
            && id_of(&spatial) == id
        {
            return Some(spatial);
        }
    }
    None
}

/// This machine's id in `node`'s multiplayer game. Nothing before a connection or after one, when
/// Godot would log an error if asked for it.
pub fn peer_id(node: &Node) -> Option<i32> {
    let peer = node.get_multiplayer()?.get_multiplayer_peer()?;
    (peer.get_connection_status() != ConnectionStatus::DISCONNECTED).then(|| peer.get_unique_id())
}

//! Brings a node the events that the interface has left, whatever script the node has.
//!
//! A script's `_unhandled_input` replaces the Rust one of the same node, and no notification stands
//! in for it. So an internal child, which has no script, listens in the node's place.

use godot::classes::InputEvent;
use godot::classes::node::InternalMode;
use godot::prelude::*;

/// Takes the relay's parent, and the event.
type Handler = fn(Gd<Node>, Gd<InputEvent>);

/// Passes unhandled input to the GravityPlayerInput or GravityCamera3D above it.
#[derive(GodotClass)]
#[class(init, internal, base = Node)]
struct GravityInputRelay {
    /// A relay that `duplicate()` has made has no handler. Its parent then gets a new relay.
    handler: Option<Handler>,
    base: Base<Node>,
}

#[godot_api]
impl INode for GravityInputRelay {
    #[func(gd_self)]
    fn unhandled_input(this: Gd<Self>, event: Gd<InputEvent>) {
        let handler = this.bind().handler;
        if let Some((handler, parent)) = handler.zip(this.get_parent()) {
            handler(parent, event);
        }
    }
}

/// Gives `node` its relay, unless it has that from an earlier time in the tree.
pub fn attach(node: &mut Node, handler: Handler) {
    let children = node.get_children_ex().include_internal(true).done();
    let mut relays =
        children.iter_shared().filter_map(|it| it.try_cast::<GravityInputRelay>().ok());
    if !relays.any(|relay| relay.bind().handler.is_some()) {
        let relay = Gd::from_init_fn(|base| GravityInputRelay { handler: Some(handler), base });
        node.add_child_ex(&relay).internal(InternalMode::FRONT).done();
    }
}

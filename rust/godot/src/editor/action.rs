//! One step of the editor's undo history.

use godot::classes::{EditorInterface, EditorUndoRedoManager};
use godot::prelude::*;

use super::edited_root;

/// Nothing changes until `commit`.
pub struct Action {
    history: Gd<EditorUndoRedoManager>,
    root: Option<Gd<Node>>,
}

impl Action {
    /// Begins a step in the history of the scene or the file that holds `subject`.
    pub fn new(name: &str, subject: &Gd<impl Inherits<Object>>) -> Option<Self> {
        let mut history = EditorInterface::singleton().get_editor_undo_redo()?;
        let subject = subject.clone().upcast::<Object>();
        history.create_action_ex(name).custom_context(&subject).backward_undo_ops(true).done();
        history.force_fixed_history();
        Some(Self { history, root: edited_root() })
    }

    pub fn set(&mut self, object: &Gd<impl Inherits<Object>>, property: &str, value: Variant) {
        let object = object.clone().upcast::<Object>();
        if object.get(property) == value {
            return;
        }
        if let Ok(node) = object.clone().try_cast() {
            self.make_instances_editable(&node);
        }
        self.history.add_do_property(&object, property, &value);
        self.history.add_undo_property(&object, property, &object.get(property));
    }

    /// Null removes the entry, which setting it as a property would not.
    pub fn set_meta(&mut self, node: &Gd<Node>, name: &str, value: Variant) {
        self.make_instances_editable(node);
        let old = if node.has_meta(name) { node.get_meta(name) } else { Variant::nil() };
        self.history.add_do_method(node, "set_meta", vslice![name, value]);
        self.history.add_undo_method(node, "set_meta", vslice![name, old]);
    }

    /// Makes `child`, which is new, a part of the edited scene.
    pub fn add_child(&mut self, parent: &Gd<Node>, child: &Gd<Node>) {
        self.history.add_do_method(parent, "add_child", vslice![*child, true]);
        self.history.add_do_method(child, "set_owner", vslice![self.root]);
        self.history.add_do_reference(child);
        self.history.add_undo_method(parent, "remove_child", vslice![*child]);
    }

    pub fn commit(mut self) {
        self.history.commit_action();
    }

    /// Turns on Editable Children for each instance that `node` is in. Without that, a change to
    /// the node is not saved.
    fn make_instances_editable(&mut self, node: &Gd<Node>) {
        let Some(root) = &self.root else { return };
        let owners = std::iter::successors(node.get_owner(), |owner| owner.get_owner());
        for owner in owners.filter(|it| root.is_ancestor_of(it) && !root.is_editable_instance(it)) {
            self.history.add_do_method(root, "set_editable_instance", vslice![owner, true]);
            self.history.add_undo_method(root, "set_editable_instance", vslice![owner, false]);
        }
    }
}

//! Messages about bad input: each names the object and the fix, and is given once.

use std::cell::RefCell;

use godot::global::{push_error, push_warning};
use godot::prelude::*;

/// The faults that one object has already reported, so that one made every tick is told once.
#[derive(Default)]
pub struct LogOnce(RefCell<Vec<String>>);

impl LogOnce {
    /// Reports `message`, unless this object has reported that `topic` before.
    pub fn error(&self, about: &Gd<Object>, topic: &str, message: &str) {
        if self.is_new(topic) {
            error(about, message);
        }
    }

    /// As `error`, for something that works but is unlikely to be what was meant.
    pub fn warn(&self, about: &Gd<Object>, topic: &str, message: &str) {
        if self.is_new(topic) {
            push_warning(&[format!("{}: {message}", describe(about)).to_variant()]);
        }
    }

    /// The fault is mended: report it again if it comes back.
    pub fn forget(&self, topic: &str) {
        self.0.borrow_mut().retain(|told| told != topic);
    }

    fn is_new(&self, topic: &str) -> bool {
        let mut told = self.0.borrow_mut();
        let new = !told.iter().any(|old| old == topic);
        if new {
            told.push(topic.to_owned());
        }
        new
    }
}

/// Reports `message` every time.
pub fn error(about: &Gd<Object>, message: &str) {
    push_error(&[format!("{}: {message}", describe(about)).to_variant()]);
}

/// The class, with the node's path or the resource's file where it has one.
pub fn describe(object: &Gd<Object>) -> String {
    let name = if let Ok(node) = object.clone().try_cast::<Node>() {
        if node.is_inside_tree() {
            node.get_path().to_string()
        } else {
            node.get_name().to_string()
        }
    } else if let Ok(resource) = object.clone().try_cast::<Resource>() {
        resource.get_path().to_string()
    } else {
        String::new()
    };
    let class = object.get_class();
    if name.is_empty() { class.to_string() } else { format!("{class} \"{name}\"") }
}

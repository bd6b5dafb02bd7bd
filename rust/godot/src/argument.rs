//! Reads a node that a script has passed to a method or a setter.
//!
//! Every such parameter is a `Variant`. To a typed one, Godot passes a freed node as a dangling
//! pointer, which nothing can check. A resource needs no such care: a variable keeps it alive.

use godot::global::type_string;
use godot::prelude::*;

use crate::log_once::describe;

/// The error is a message that names `taker`, what it was given and the fix.
pub fn node<T: Inherits<Node>>(taker: &str, given: &Variant) -> Result<Gd<T>, String> {
    given.try_to().map_err(|_| {
        let found = match given.get_type() {
            VariantType::NIL => "null".into(),
            VariantType::OBJECT => {
                given.try_to().map_or("a freed object".into(), |it| describe(&it))
            }
            other => format!("a value of type {}", type_string(other.ord().into())),
        };
        let class = T::class_id();
        format!("{taker} was given {found}, which is ignored. Give it a node of class {class}.")
    })
}

/// As `node`, where null is allowed.
pub fn optional_node<T: Inherits<Node>>(
    taker: &str,
    given: &Variant,
) -> Result<Option<Gd<T>>, String> {
    if given.is_nil() { Ok(None) } else { node(taker, given).map(Some) }
}

//! Reads the enum properties that the body inherits from `CharacterBody3D`.
//!
//! A script may set those to any number, on which gdext's own getters panic. So they are read
//! as plain numbers.

use std::sync::LazyLock;

use godot::classes::{CharacterBody3D, ClassDb};
use godot::prelude::*;

use crate::setting::Setting;

/// The property's name, which is made once since a tick reads it.
pub struct InheritedEnum(LazyLock<StringName>);

pub static MOTION_MODE: InheritedEnum = InheritedEnum(LazyLock::new(|| "motion_mode".into()));
pub static PLATFORM_ON_LEAVE: InheritedEnum =
    InheritedEnum(LazyLock::new(|| "platform_on_leave".into()));

impl InheritedEnum {
    /// Returns `None` for a number that is none of the enum's constants.
    pub fn get<E: Setting<Property = i32>>(&self, body: &Gd<CharacterBody3D>) -> Option<E> {
        // `Object::get` takes half as long, but would call a script's `_get` while the body is bound.
        let number = match body.get_script() {
            None => body.get(&*self.0),
            Some(_) => ClassDb::singleton().class_get_property(body, &*self.0),
        };
        E::from_property(number.try_to().ok()?)
    }
}

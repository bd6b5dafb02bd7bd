//! Array and dictionary properties that take typed and untyped values alike, as Godot's own do.

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

#[derive(Default)]
pub struct Coerced<T>(pub T);

macro_rules! coerced_property {
    ($name:ident<$held:ty>, $any:ty, $upcast:ident, $convert:expr, on_use: $note:expr) => {
        impl GodotConvert for $name<$held> {
            type Via = $any;
            fn godot_shape() -> GodotShape {
                <$held>::godot_shape()
            }
        }

        impl Var for $name<$held> {
            type PubType = $any;
            fn var_get(field: &Self) -> $any {
                $note;
                field.0.clone().$upcast()
            }
            fn var_set(field: &mut Self, value: $any) {
                $note;
                field.0 = value.to_variant().try_to().unwrap_or_else(|_| $convert(&value));
            }
            fn var_pub_get(field: &Self) -> $any {
                Self::var_get(field)
            }
            fn var_pub_set(field: &mut Self, value: $any) {
                Self::var_set(field, value);
            }
        }

        impl Export for $name<$held> {}
    };
}
pub(crate) use coerced_property;

coerced_property!(Coerced<VarDictionary>, AnyDictionary, upcast_any_dictionary, untyped, on_use: {});
coerced_property!(Coerced<Dictionary<StringName, StringName>>, AnyDictionary, upcast_any_dictionary, by_name, on_use: {});
coerced_property!(Coerced<Dictionary<StringName, f32>>, AnyDictionary, upcast_any_dictionary, by_name, on_use: {});

/// A literal in a script is untyped, and may have a String for a StringName or an int for a float.
fn by_name<V: godot::meta::Element>(entries: &AnyDictionary) -> Dictionary<StringName, V> {
    let mut typed = Dictionary::new();
    for (key, value) in entries.iter_shared() {
        match value.try_to_relaxed::<V>() {
            Ok(value) => {
                typed.set(&StringName::from(&key.stringify()), godot::meta::owned_into_arg(value))
            }
            Err(_) => {
                godot_error!("The entry \"{key}\": {value} is of the wrong type, and is left out.")
            }
        }
    }
    typed
}

pub fn untyped(entries: &AnyDictionary) -> VarDictionary {
    let mut copy = VarDictionary::new();
    entries.iter_shared().for_each(|(key, value)| copy.set(&key, &value));
    copy
}

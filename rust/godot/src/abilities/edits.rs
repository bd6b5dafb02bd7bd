//! Properties that count their edits, so that a body need not read its resources on every tick.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::ability::GravityAbility;

static TUNING: AtomicU64 = AtomicU64::new(0);
static RULES: AtomicU64 = AtomicU64::new(0);

/// How often any profile's numbers, and any ability or list of them, may have changed.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Edits {
    pub tuning: u64,
    pub rules: u64,
}

impl Edits {
    pub fn now() -> Self {
        Self { tuning: TUNING.load(Ordering::Relaxed), rules: RULES.load(Ordering::Relaxed) }
    }

    pub fn note_tuning() {
        TUNING.fetch_add(1, Ordering::Relaxed);
    }

    pub fn note_rules() {
        RULES.fetch_add(1, Ordering::Relaxed);
    }
}

macro_rules! counted {
    ($(#[$doc:meta])* $name:ident, on_set: $set:expr) => {
        $(#[$doc])*
        #[derive(Default)]
        pub struct $name<T>(pub T);

        impl<T> Deref for $name<T> {
            type Target = T;
            fn deref(&self) -> &T {
                &self.0
            }
        }

        impl<T: GodotConvert> GodotConvert for $name<T> {
            type Via = T::Via;
            fn godot_shape() -> GodotShape {
                T::godot_shape()
            }
        }

        impl<T: Var> Var for $name<T> {
            type PubType = T::Via;
            fn var_get(field: &Self) -> T::Via {
                T::var_get(&field.0)
            }
            fn var_set(field: &mut Self, value: T::Via) {
                $set;
                T::var_set(&mut field.0, value);
            }
            fn var_pub_get(field: &Self) -> T::Via {
                Self::var_get(field)
            }
            fn var_pub_set(field: &mut Self, value: T::Via) {
                Self::var_set(field, value);
            }
        }

        impl<T: Export> Export for $name<T> {}
    };
}

counted! {
    /// A number of a profile.
    TuningValue, on_set: Edits::note_tuning()
}
counted! {
    /// A part of an ability's definition.
    RuleValue, on_set: Edits::note_rules()
}

/// An array or a dictionary. A script that reads one may go on to change it in place. It takes
/// typed and untyped ones alike, as Godot's own classes do.
#[derive(Default)]
pub struct RuleCollection<T>(pub T);

/// As `RuleCollection`, for data that is no part of any rule.
#[derive(Default)]
pub struct Coerced<T>(pub T);

pub type Abilities = Array<Option<Gd<GravityAbility>>>;

macro_rules! lent {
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

lent!(RuleCollection<Abilities>, AnyArray, upcast_any_array, abilities, on_use: Edits::note_rules());
lent!(RuleCollection<VarDictionary>, AnyDictionary, upcast_any_dictionary, untyped, on_use: Edits::note_rules());
lent!(Coerced<VarDictionary>, AnyDictionary, upcast_any_dictionary, untyped, on_use: {});

lent!(Coerced<Dictionary<StringName, StringName>>, AnyDictionary, upcast_any_dictionary, by_name, on_use: {});
lent!(Coerced<Dictionary<StringName, f32>>, AnyDictionary, upcast_any_dictionary, by_name, on_use: {});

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

/// Anything but an ability becomes an empty entry, which the body reports.
fn abilities(entries: &AnyArray) -> Abilities {
    entries.iter_shared().map(|entry| entry.try_to().ok()).collect()
}

fn untyped(entries: &AnyDictionary) -> VarDictionary {
    let mut copy = VarDictionary::new();
    entries.iter_shared().for_each(|(key, value)| copy.set(&key, &value));
    copy
}

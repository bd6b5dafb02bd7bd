//! Properties that count their edits, so that a body need not read its resources on every tick.

use std::ops::Deref;
use std::sync::atomic::{AtomicU64, Ordering};

use godot::meta::shape::GodotShape;
use godot::prelude::*;
use godot::register::property::{Export, Var};

use super::ability::GravityAbility;
use crate::coerced::{coerced_property, untyped};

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

impl<T> RuleValue<T> {
    /// For a setter that has checked the value.
    pub fn set_if_some(&mut self, checked: Option<T>) {
        if let Some(value) = checked {
            self.0 = value;
            Edits::note_rules();
        }
    }
}

/// An array or a dictionary that is part of the rules. A script that reads one may go on to change it
/// in place.
#[derive(Default)]
pub struct RuleCollection<T>(pub T);

pub type Abilities = Array<Option<Gd<GravityAbility>>>;

coerced_property!(RuleCollection<Abilities>, AnyArray, upcast_any_array, abilities, on_use: Edits::note_rules());
coerced_property!(RuleCollection<VarDictionary>, AnyDictionary, upcast_any_dictionary, untyped, on_use: Edits::note_rules());

/// Anything but an ability becomes an empty entry, which the body reports.
fn abilities(entries: &AnyArray) -> Abilities {
    entries.iter_shared().map(|entry| entry.try_to().ok()).collect()
}

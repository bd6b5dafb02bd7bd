//! How each type in the core's tables of settings appears as a property.

use glam::Vec3;
use godot::prelude::*;
use gravity_core::settings::{Range, Slope};

use crate::convert::{ToCore, ToEngine};
use crate::log_once::ObjectLog;

/// The type that scripts see for a setting of the type `T`.
pub type Property<T> = <T as Setting>::Property;

pub trait Setting: Sized {
    type Property;

    fn to_property(self) -> Self::Property;

    /// Returns `None` for a number that is none of an enum's constants.
    fn from_property(value: Self::Property) -> Option<Self>;

    /// Returns whether a script may set this value, and says once why not.
    fn accepts(_log: &ObjectLog, _name: &str, _value: Self::Property, _: Option<Range>) -> bool {
        true
    }
}

macro_rules! unchecked {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            type Property = Self;
            fn to_property(self) -> Self {
                self
            }
            fn from_property(value: Self) -> Option<Self> {
                Some(value)
            }
        }
    )*};
}
unchecked!(bool, u32);

macro_rules! numbers {
    ($($type:ty),*) => {$(
        impl Setting for $type {
            type Property = f32;
            fn to_property(self) -> f32 {
                self.into()
            }
            fn from_property(value: f32) -> Option<Self> {
                Some(value.into())
            }
            fn accepts(log: &ObjectLog, name: &str, value: f32, range: Option<Range>) -> bool {
                match range {
                    Some(Range::Between(min, max)) => log.within(name, value, min..=max).is_some(),
                    _ => log.non_negative(name, value).is_some(),
                }
            }
        }
    )*};
}
numbers!(f32, Slope);

impl Setting for Vec3 {
    type Property = Vector3;
    fn to_property(self) -> Vector3 {
        self.engine()
    }
    fn from_property(value: Vector3) -> Option<Self> {
        Some(value.core())
    }
    fn accepts(log: &ObjectLog, name: &str, value: Vector3, _: Option<Range>) -> bool {
        log.finite(name, value).is_some()
    }
}

/// Makes each of the core's enums a `Setting`, whose property is the number of a constant.
macro_rules! choices {
    ($($type:ty),*) => {$(
        impl $crate::setting::Setting for $type {
            type Property = i32;
            fn to_property(self) -> i32 {
                self as i32
            }
            fn from_property(value: i32) -> Option<Self> {
                Self::ALL.get(usize::try_from(value).ok()?).copied()
            }
            fn accepts(
                log: &$crate::log_once::ObjectLog,
                name: &str,
                value: i32,
                _: Option<gravity_core::settings::Range>,
            ) -> bool {
                log.choice(name, value, Self::ALL.len() as i32).is_some()
            }
        }
    )*};
}
pub(crate) use choices;

//! The settings of a body and of its movement profile. Each is declared once, as a row of a table:
//!
//! ```text
//! /// The tooltip and the F1 help.
//! #[export(range = (0.0, 20.0, 0.1, or_greater, suffix = "m/s"))]
//! walk_speed: f32 = 5.0, Range::ZeroOrMore;
//! ```
//!
//! A row has gdext's attributes for the inspector, then the name, the type and the default. A number
//! ends with the range that it is held to, which may be wider than the inspector's slider.
//!
//! A table is a macro that hands its rows to another macro. This crate makes a struct of them, which
//! is also the JSON, and ignores the attributes. The Godot classes make their properties of them.

mod body;
mod profile;
mod slope;

pub use self::body::*;
pub use self::profile::*;
pub use self::slope::Slope;

/// The values that a number may have.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Range {
    ZeroOrMore,
    /// From 0 to π. The body takes a greater angle too, and does the same with it as with π.
    Angle,
    Between(f32, f32),
}

impl Range {
    /// The least value and the greatest.
    pub fn bounds(self) -> (f32, f32) {
        match self {
            Self::ZeroOrMore => (0.0, f32::MAX),
            Self::Angle => (0.0, std::f32::consts::PI),
            Self::Between(min, max) => (min, max),
        }
    }
}

/// A setting that is a number, as `edit_numbers` shows it.
#[derive(Clone, Copy)]
pub struct Number {
    pub name: &'static str,
    pub value: f32,
    pub default: f32,
    pub range: Range,
}

impl Number {
    /// Says what is wrong, if the value is out of its range.
    pub fn fault(self) -> Option<String> {
        let (Self { name, value, range, .. }, (min, max)) = (self, self.range.bounds());
        if (min..=max).contains(&value) {
            return None;
        }
        let wanted = match range {
            Range::ZeroOrMore => "0 or more".to_owned(),
            Range::Angle => "from 0 to 3.14, in radians".to_owned(),
            Range::Between(..) => format!("from {min} to {max}"),
        };
        Some(format!("{name} is {value}; make it {wanted}"))
    }
}

/// Declares the type of an enum setting. The values are in the order of the property's constants.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($value:ident),* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case")]
        pub enum $name { $($value),* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$value),*];
        }
    };
}
use choice;

/// Declares a struct with a field for each row of a table.
macro_rules! settings_struct {
    ($(#[$doc:meta])* $struct:ident: $($section:ident {
        $($(#$attribute:tt)* $name:ident: $type:ty = $default:expr $(, $range:expr)?;)*
    })*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $struct {
            $($(pub $name: $type,)*)*
        }

        impl Default for $struct {
            fn default() -> Self {
                Self { $($($name: $default,)*)* }
            }
        }

        impl $struct {
            /// Replaces each setting that has a range with what `edit` returns for it.
            pub fn edit_numbers(&mut self, mut edit: impl FnMut($crate::settings::Number) -> f32) {
                let defaults = Self::default();
                $($($(
                    self.$name = edit($crate::settings::Number {
                        name: stringify!($name),
                        value: self.$name.into(),
                        default: defaults.$name.into(),
                        range: $range,
                    })
                    .into();
                )?)*)*
            }
        }
    };
}
use settings_struct;

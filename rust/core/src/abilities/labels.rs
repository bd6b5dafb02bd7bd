//! Labels: named bits, the mask that holds them, and the names that every body knows.

use std::ops::{BitAnd, BitOr, BitOrAssign, Sub, SubAssign};

/// The index of a name in one body's table. Only the standard ones are the same in every body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label(pub(super) u8);

/// A set of labels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Mask([u64; 4]);

impl Mask {
    pub const CAPACITY: usize = 256;
    pub const EMPTY: Self = Self([0; 4]);

    #[inline]
    pub fn has(&self, label: Label) -> bool {
        self.0[usize::from(label.0 >> 6)] >> (label.0 & 63) & 1 != 0
    }

    #[inline]
    pub fn put(&mut self, label: Label, on: bool) {
        let word = &mut self.0[usize::from(label.0 >> 6)];
        *word = *word & !(1 << (label.0 & 63)) | u64::from(on) << (label.0 & 63);
    }

    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self & other != Self::EMPTY
    }

    pub fn iter(self) -> impl Iterator<Item = Label> {
        (0..4u8).flat_map(move |word| {
            let some = |bits: u64| (bits != 0).then_some(bits);
            std::iter::successors(some(self.0[usize::from(word)]), move |b| some(b & (b - 1)))
                .map(move |bits| Label(word << 6 | bits.trailing_zeros() as u8))
        })
    }

    #[inline]
    fn zip(self, other: Self, join: impl Fn(u64, u64) -> u64) -> Self {
        let (a, b) = (self.0, other.0);
        Self([join(a[0], b[0]), join(a[1], b[1]), join(a[2], b[2]), join(a[3], b[3])])
    }
}

impl BitOr for Mask {
    type Output = Self;
    #[inline]
    fn bitor(self, other: Self) -> Self {
        self.zip(other, |a, b| a | b)
    }
}

impl BitAnd for Mask {
    type Output = Self;
    #[inline]
    fn bitand(self, other: Self) -> Self {
        self.zip(other, |a, b| a & b)
    }
}

impl Sub for Mask {
    type Output = Self;
    #[inline]
    fn sub(self, other: Self) -> Self {
        self.zip(other, |a, b| a & !b)
    }
}

impl BitOrAssign for Mask {
    fn bitor_assign(&mut self, other: Self) {
        *self = *self | other;
    }
}

impl SubAssign for Mask {
    fn sub_assign(&mut self, other: Self) {
        *self = *self - other;
    }
}

impl FromIterator<Label> for Mask {
    fn from_iter<T: IntoIterator<Item = Label>>(labels: T) -> Self {
        let mut mask = Self::EMPTY;
        labels.into_iter().for_each(|label| mask.put(label, true));
        mask
    }
}

macro_rules! standard_labels {
    ($($(#$doc:tt)* $ability:ident $module:ident)*; $($constant:ident $name:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Index { $($ability,)* $($constant),* }
        impl Label {
            $(pub const $ability: Self = Self(Index::$ability as u8);)*
            $(pub const $constant: Self = Self(Index::$constant as u8);)*
        }
        /// The names that every body knows, each at its label's index.
        pub(super) const STANDARD_NAMES: &[&str] = &[$(stringify!($module),)* $($name),*];
    };
}

macro_rules! after_abilities { ($($abilities:tt)*) => { standard_labels! {
    $($abilities)*;
    // The sensors.
    GROUND "ground" STEEP_GROUND "steep_ground" WALL "wall" CEILING "ceiling" MOVING "moving"
    MOVE_INPUT "move_input" LOOK_INPUT "look_input" CLIMB "climb" WATER "water"
    WATER_SURFACE "water_surface" SEAT "seat" TIPPED "tipped" IN_ZONE "in_zone" RISING "rising"
    FLOATING "floating" IDLE "idle" CRAMPED "cramped" INPUT "input"
    // What the standard abilities set or obey.
    ON_FOOT "on_foot" HAS_ACTION "has_action" COYOTE "coyote" JUMP_BUFFER "jump_buffer"
    CONTROL_LOCK "control_lock" ROOTED "rooted" WEIGHTLESS "weightless" KNOCKED "knocked"
    RECOVERING "recovering" CLIMB_COOLDOWN "climb_cooldown" SEAT_USED "seat_used"
    SEAT_CHOSEN "seat_chosen" STOP_AT_LEDGES "stop_at_ledges" DROP_THROUGH "drop_through"
}}}
crate::standard_abilities!(after_abilities);

impl Label {
    /// Sensors are read from the world, and nothing else may set one.
    pub fn is_sensor(self) -> bool {
        (Self::GROUND.0..=Self::INPUT.0).contains(&self.0)
    }

    /// For a standard ability, its bit of `standard_abilities`.
    pub const fn flag(self) -> u32 {
        1 << self.0
    }

    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// Whether a condition could name `name`.
pub fn is_valid_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(is_name_character)
        && !["and", "or", "not", "true", "false"].iter().any(|word| name.eq_ignore_ascii_case(word))
}

pub(super) fn is_name_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The candidate that is spelled most like `name`.
pub fn nearest<'a>(name: &str, candidates: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    /// Enough to tell names apart, and it keeps the comparison of a huge one quick.
    const COMPARED: usize = 64;
    let fold = |text: &str| text.chars().take(COMPARED).collect::<String>().to_lowercase();
    let name = fold(name);
    candidates
        .map(|other| (strsim::normalized_damerau_levenshtein(&name, &fold(other)), other))
        .reduce(|best, next| if next.0 > best.0 { next } else { best })
        .map(|(_, other)| other)
}

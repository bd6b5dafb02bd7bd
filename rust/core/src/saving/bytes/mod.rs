//! A snapshot's bytes: a version, the fields as postcard writes them, and a CRC-32 of both.
//!
//! Released versions never change. So no layout here is derived from a type: each struct is taken
//! apart field by field and each enum has its own table, and a change to one does not compile, or
//! fails the test of the saved files, until it is given a new version.

mod reader;
mod writer;

use self::reader::Reader;
use self::writer::Writer;
use super::{MAX_BYTES, State, check_size, check_version, check_written_size};
use crate::motion::Motion;

const VERSION: u8 = 3;
const CHECKSUM_BYTES: usize = 4;

/// The usual names. Each is saved as one bit in a set, or as one byte by itself. Any other name is
/// spelled out.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "running", "jumping", "freefall", "turning", "sprinting", "crouching", "slipping", "climbing",
    "swimming", "sitting", "falling_down", "getting_up", "dead", "climb", "water", "water_surface",
    "seat", "cramped", "seat_used", "coyote", "jump_buffer", "control_lock", "knocked",
    "recovering", "climb_cooldown", "rooted", "weightless", "idle", "floating",
];
const ACTIONS: &[&str] = &["jump", "sprint", "crouch"];
/// Stands in place of a name's index, to say that the name is spelled out next. It fits in six
/// bits, because the byte's other two may hold a `Change`.
const SPELLED: u8 = 63;

impl State {
    /// Equal states give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut to = Writer { bytes: Vec::with_capacity(256), flags: Flags::default() };
        to.put(VERSION);
        to.motion(&self.motion);
        to.abilities(&self.abilities);
        seal(to.bytes)
    }

    /// As `to_bytes`, but gives the reason in place of bytes that `from_bytes` would refuse.
    pub fn to_checked_bytes(&self) -> Result<Vec<u8>, String> {
        self.check()?;
        let bytes = self.to_bytes();
        check_written_size(&bytes, MAX_BYTES)?;
        Ok(bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        check_size(bytes, MAX_BYTES)?;
        let (content, checksum) = bytes
            .split_last_chunk::<CHECKSUM_BYTES>()
            .ok_or("it is empty or cut short; pass on all of a movement_snapshot")?;
        if crc32fast::hash(content).to_le_bytes() != *checksum {
            return Err("checksum: it is cut short, damaged, or not a movement_snapshot".into());
        }
        let mut from = Reader { bytes: content, flags: Flags::default() };
        let version: u8 = from.take().ok_or("version: it is missing")?;
        check_version(version.into(), VERSION.into())?;
        let motion = from.motion(version).ok_or("motion: its bytes are malformed")?;
        let abilities = from.abilities(version).filter(|_| from.bytes.is_empty());
        Self { motion, abilities: abilities.ok_or("abilities: their bytes are malformed")? }
            .checked()
    }
}

impl Motion {
    /// As `==`, except that the sign of a zero counts, as it does in a snapshot.
    pub fn is_identical(&self, other: &Self) -> bool {
        let bytes = |motion| {
            let mut to = Writer::default();
            to.motion(motion);
            to.bytes
        };
        self == other && bytes(self) == bytes(other)
    }
}

pub(super) fn seal(mut content: Vec<u8>) -> Vec<u8> {
    content.extend(crc32fast::hash(&content).to_le_bytes());
    content
}

/// Booleans are packed eight to a byte. The next byte is taken from the stream when the last is
/// used up.
#[derive(Default)]
struct Flags {
    /// For the writer, the byte's place; for the reader, its value.
    byte: usize,
    left: u32,
}

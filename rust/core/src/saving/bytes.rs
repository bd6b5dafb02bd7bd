//! A snapshot's bytes: a version, the fields as postcard writes them, and a CRC-32 of both.
//!
//! Released versions never change. So no layout here is derived from a type: each struct is taken
//! apart field by field and each enum has its own table, and a change to one does not compile, or
//! fails the test of the saved files, until it is given a new version.

use std::borrow::Cow;

use glam::{Quat, Vec3};
use serde::{Deserialize, Serialize};

use super::{State, check_size, check_version};
use crate::abilities::{Change, Grip, Memory, Micros, Name, Saved, Side};
use crate::math::Pose;
use crate::motion::{Floor, Footing, Frame, Motion, NodeId, Support, UpSource};

const VERSION: u8 = 1;
const CHECKSUM_BYTES: usize = 4;
/// More entries than a body can have in any list.
const LONGEST_LIST: usize = 2048;

/// The names that cost a bit in a set, or a byte alone. Any other is spelled out.
#[rustfmt::skip]
const LABELS: &[&str] = &[
    "running", "jumping", "freefall", "turning", "sprinting", "crouching", "slipping", "climbing",
    "swimming", "sitting", "falling_down", "getting_up", "dead", "climb", "water", "water_surface",
    "seat", "cramped", "seat_used", "coyote", "jump_buffer", "control_lock", "knocked",
    "recovering", "climb_cooldown", "rooted", "weightless", "idle", "floating",
];
const ACTIONS: &[&str] = &["jump", "sprint", "crouch"];
/// In place of a name's number: it is spelled out next. Two bits of its byte are left for a change.
const SPELLED: u8 = 63;

const FOOTINGS: [Footing; 4] = [Footing::Face, Footing::LoneFace, Footing::Edge, Footing::Wedge];
const SIDES: [Side; 4] = [Side::Forward, Side::Back, Side::Left, Side::Right];
const CHANGES: [Change; 4] = [Change::Started, Change::Stopped, Change::Suspended, Change::Resumed];

impl State {
    /// Equal states give equal bytes.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut to = Writer { bytes: Vec::with_capacity(256), flags: Flags::default() };
        to.put(VERSION);
        to.motion(&self.motion);
        to.abilities(&self.abilities);
        seal(to.bytes)
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        check_size(bytes)?;
        let (content, checksum) = bytes
            .split_last_chunk::<CHECKSUM_BYTES>()
            .ok_or("it is empty or cut short; pass on all of a movement_snapshot")?;
        if crc32fast::hash(content).to_le_bytes() != *checksum {
            return Err("checksum: it is cut short, damaged, or not a movement_snapshot".into());
        }
        let mut from = Reader { bytes: content, flags: Flags::default() };
        let version: u8 = from.take().ok_or("version: it is missing")?;
        check_version(version.into(), VERSION.into())?;
        let motion = from.motion().ok_or("motion: its bytes are malformed")?;
        let abilities = from.abilities().filter(|_| from.bytes.is_empty());
        Self { motion, abilities: abilities.ok_or("abilities: their bytes are malformed")? }
            .checked()
    }
}

pub(super) fn seal(mut content: Vec<u8>) -> Vec<u8> {
    content.extend(crc32fast::hash(&content).to_le_bytes());
    content
}

/// Yes-or-no fields share bytes. One is taken from the stream whenever the last is used up.
#[derive(Default)]
struct Flags {
    /// For the writer, the byte's place; for the reader, its value.
    byte: usize,
    left: u32,
}

struct Writer {
    bytes: Vec<u8>,
    flags: Flags,
}

impl Writer {
    fn put(&mut self, value: impl Serialize) {
        // Plain values always serialise, and a short snapshot would be refused when it is read.
        let _ = postcard::to_io(&value, &mut self.bytes);
    }

    fn flag(&mut self, on: bool) {
        if self.flags.left == 0 {
            self.flags = Flags { byte: self.bytes.len(), left: u8::BITS };
            self.bytes.push(0);
        }
        self.flags.left -= 1;
        self.bytes[self.flags.byte] |= u8::from(on) << self.flags.left;
    }

    fn choice(&mut self, place: u8, bits: u32) {
        (0..bits).for_each(|bit| self.flag(place >> bit & 1 != 0));
    }

    fn option<T>(&mut self, value: Option<T>, write: impl FnOnce(&mut Self, T)) {
        self.flag(value.is_some());
        if let Some(value) = value {
            write(self, value);
        }
    }

    fn list<T>(&mut self, items: &[T], mut write: impl FnMut(&mut Self, &T)) {
        self.option((!items.is_empty()).then_some(items), |to, items| {
            to.put(items.len());
            items.iter().for_each(|item| write(to, item));
        });
    }

    /// As `put`, in one copy.
    fn numbers<const N: usize>(&mut self, numbers: [f32; N]) {
        self.bytes.extend_from_slice(numbers.map(f32::to_le_bytes).as_flattened());
    }

    fn vector(&mut self, vector: Vec3) {
        self.numbers(vector.to_array());
    }

    fn node(&mut self, NodeId(hash): NodeId) {
        self.bytes.extend_from_slice(&hash.to_le_bytes());
    }

    fn pose(&mut self, Pose { origin, rotation }: Pose) {
        self.vector(origin);
        self.numbers(rotation.to_array());
    }

    fn frame(&mut self, Frame { node, pose }: Frame) {
        self.node(node);
        self.pose(pose);
    }

    fn motion(&mut self, motion: &Motion) {
        let Motion {
            pose,
            velocity,
            real_velocity,
            platform_velocity,
            target_up,
            own_gravity_up,
            up_source,
            pull,
            in_zone,
            dominant_zone,
            support,
            boarding,
            wall,
            on_ceiling,
            fall_height,
        } = *motion;
        self.pose(pose);
        for vector in [velocity, real_velocity, platform_velocity, target_up] {
            self.vector(vector);
        }
        self.option(own_gravity_up, Self::vector);
        match up_source {
            UpSource::Kept => self.choice(0, 3),
            UpSource::Script => self.choice(1, 3),
            UpSource::Surface => self.choice(2, 3),
            UpSource::Engine => self.choice(3, 3),
            UpSource::Zones(signature) => {
                self.choice(4, 3);
                self.put(signature.to_le_bytes());
            }
        }
        self.put(pull);
        self.flag(in_zone);
        self.option(dominant_zone, Self::node);
        self.flag(matches!(support, Support::Floor(_)));
        match support {
            Support::Floor(Floor { footing, normal, point, frame, landing, slip }) => {
                let place = match footing {
                    Footing::Face => 0,
                    Footing::LoneFace => 1,
                    Footing::Edge => 2,
                    Footing::Wedge => 3,
                };
                self.choice(place, 2);
                self.vector(normal);
                self.vector(point);
                self.option(frame, Self::frame);
                self.flag(landing);
                self.put(slip);
            }
            Support::Air { carrier } => self.option(carrier, Self::frame),
        }
        self.flag(boarding);
        self.option(wall, Self::vector);
        self.flag(on_ceiling);
        self.put(fall_height);
    }

    /// `tag` is two bits that go in the same byte.
    fn name(&mut self, Name(name): &Name, tag: u8) {
        match LABELS.iter().position(|word| word == name) {
            Some(place) => self.put(tag << 6 | place as u8),
            None => self.put((tag << 6 | SPELLED, name)),
        }
    }

    fn set(&mut self, names: &[Name], words: &[&str]) {
        let (mut mask, mut others) = (0u64, Vec::new());
        for Name(name) in names {
            match words.iter().position(|word| word == name) {
                Some(place) => mask |= 1 << place,
                None => others.push(name),
            }
        }
        self.put(mask);
        self.list(&others, |to, name| to.put(name));
    }

    fn abilities(&mut self, saved: &Saved) {
        let Saved {
            active,
            suspended,
            forced,
            latched,
            labels,
            timers_usec,
            held,
            pressed,
            pending,
            standard: Memory { launched, full_jump, jump_cuttable, crouched, grip },
            reported,
            memories,
        } = saved;
        for names in [active, suspended, forced, latched, labels] {
            self.set(names, LABELS);
        }
        self.list(timers_usec, |to, (name, Micros(left))| {
            to.name(name, 0);
            to.put(left);
        });
        self.set(held, ACTIONS);
        self.set(pressed, ACTIONS);
        self.list(pending, |to, (change, name)| {
            let place = match change {
                Change::Started => 0,
                Change::Stopped => 1,
                Change::Suspended => 2,
                Change::Resumed => 3,
            };
            to.name(name, place);
        });
        for on in [launched, full_jump, jump_cuttable, crouched] {
            self.flag(*on);
        }
        self.option(*grip, |to, Grip { node, anchor, side }| {
            to.node(node);
            to.vector(anchor);
            let place = match side {
                Side::Forward => 0,
                Side::Back => 1,
                Side::Left => 2,
                Side::Right => 3,
            };
            to.choice(place, 2);
        });
        self.name(reported, 0);
        self.list(memories, |to, (Name(name), bytes)| to.put((name, bytes)));
    }
}

/// Each method undoes the writer's of the same name, and gives nothing for malformed bytes.
/// Fields of a struct are read in the order in which they are written here.
struct Reader<'a> {
    bytes: &'a [u8],
    flags: Flags,
}

impl<'a> Reader<'a> {
    fn take<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let (value, rest) = postcard::take_from_bytes(self.bytes).ok()?;
        self.bytes = rest;
        Some(value)
    }

    fn flag(&mut self) -> Option<bool> {
        if self.flags.left == 0 {
            self.flags = Flags { byte: self.take::<u8>()?.into(), left: u8::BITS };
        }
        self.flags.left -= 1;
        Some(self.flags.byte >> self.flags.left & 1 != 0)
    }

    fn choice(&mut self, bits: u32) -> Option<usize> {
        (0..bits).map(|bit| Some(usize::from(self.flag()?) << bit)).sum()
    }

    fn option<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<Option<T>> {
        if self.flag()? { read(self).map(Some) } else { Some(None) }
    }

    fn list<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = self.option(Self::take::<usize>)?.unwrap_or(0);
        (count <= LONGEST_LIST).then(|| (0..count).map(|_| read(self)).collect())?
    }

    fn vector(&mut self) -> Option<Vec3> {
        self.take().map(Vec3::from_array)
    }

    fn node(&mut self) -> Option<NodeId> {
        self.take().map(u32::from_le_bytes).map(NodeId)
    }

    fn pose(&mut self) -> Option<Pose> {
        Some(Pose { origin: self.vector()?, rotation: Quat::from_array(self.take()?) })
    }

    fn frame(&mut self) -> Option<Frame> {
        Some(Frame { node: self.node()?, pose: self.pose()? })
    }

    fn motion(&mut self) -> Option<Motion> {
        Some(Motion {
            pose: self.pose()?,
            velocity: self.vector()?,
            real_velocity: self.vector()?,
            platform_velocity: self.vector()?,
            target_up: self.vector()?,
            own_gravity_up: self.option(Self::vector)?,
            up_source: match self.choice(3)? {
                0 => UpSource::Kept,
                1 => UpSource::Script,
                2 => UpSource::Surface,
                3 => UpSource::Engine,
                4 => UpSource::Zones(u32::from_le_bytes(self.take()?)),
                _ => return None,
            },
            pull: self.take::<f32>()?,
            in_zone: self.flag()?,
            dominant_zone: self.option(Self::node)?,
            support: match self.option(Self::floor)? {
                Some(floor) => Support::Floor(floor),
                None => Support::Air { carrier: self.option(Self::frame)? },
            },
            boarding: self.flag()?,
            wall: self.option(Self::vector)?,
            on_ceiling: self.flag()?,
            fall_height: self.take::<f32>()?,
        })
    }

    fn floor(&mut self) -> Option<Floor> {
        Some(Floor {
            footing: FOOTINGS[self.choice(2)?],
            normal: self.vector()?,
            point: self.vector()?,
            frame: self.option(Self::frame)?,
            landing: self.flag()?,
            slip: self.take::<f32>()?,
        })
    }

    fn spelled(&mut self) -> Option<Name> {
        self.take::<&str>().map(|text| Name(text.to_owned().into()))
    }

    fn name(&mut self) -> Option<(Name, usize)> {
        let byte: u8 = self.take()?;
        let name = match byte & SPELLED {
            SPELLED => self.spelled()?,
            place => Name(Cow::Borrowed(LABELS.get(usize::from(place))?)),
        };
        Some((name, usize::from(byte >> 6)))
    }

    fn set(&mut self, words: &[&'static str]) -> Option<Vec<Name>> {
        let mask = self.take::<u64>().filter(|mask| mask >> words.len() == 0)?;
        let mut names = self.list(Self::spelled)?;
        let listed = words.iter().enumerate().filter(|(place, _)| mask >> place & 1 != 0);
        names.extend(listed.map(|(_, word)| Name(Cow::Borrowed(word))));
        Some(names)
    }

    fn abilities(&mut self) -> Option<Saved> {
        Some(Saved {
            active: self.set(LABELS)?,
            suspended: self.set(LABELS)?,
            forced: self.set(LABELS)?,
            latched: self.set(LABELS)?,
            labels: self.set(LABELS)?,
            timers_usec: self.list(|from| Some((from.name()?.0, Micros(from.take::<u64>()?))))?,
            held: self.set(ACTIONS)?,
            pressed: self.set(ACTIONS)?,
            pending: self.list(|from| from.name().map(|(name, tag)| (CHANGES[tag], name)))?,
            standard: Memory {
                launched: self.flag()?,
                full_jump: self.flag()?,
                jump_cuttable: self.flag()?,
                crouched: self.flag()?,
                grip: self.option(|from| {
                    let (node, anchor) = (from.node()?, from.vector()?);
                    Some(Grip { node, anchor, side: SIDES[from.choice(2)?] })
                })?,
            },
            reported: self.name()?.0,
            memories: self.list(|from| Some((from.spelled()?, from.take::<&[u8]>()?.to_vec())))?,
        })
    }
}
